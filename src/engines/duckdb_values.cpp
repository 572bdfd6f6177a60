#include "engines/duckdb_values.h"

#include <fmt/ranges.h>

#include <limits>
#include <map>
#include <memory>

#include "base/error.h"

namespace glossa::engines {
namespace {

using Kind = Type::Kind;

const std::map<duckdb_type, Kind> kKinds = {
    {DUCKDB_TYPE_BOOLEAN, Kind::Boolean},
    {DUCKDB_TYPE_TINYINT, Kind::Integer},
    {DUCKDB_TYPE_SMALLINT, Kind::Integer},
    {DUCKDB_TYPE_INTEGER, Kind::Integer},
    {DUCKDB_TYPE_BIGINT, Kind::Integer},
    {DUCKDB_TYPE_UTINYINT, Kind::Integer},
    {DUCKDB_TYPE_USMALLINT, Kind::Integer},
    {DUCKDB_TYPE_UINTEGER, Kind::Integer},
    {DUCKDB_TYPE_UBIGINT, Kind::Integer},
    {DUCKDB_TYPE_HUGEINT, Kind::Integer},
    {DUCKDB_TYPE_DECIMAL, Kind::Decimal},
    {DUCKDB_TYPE_FLOAT, Kind::Float},
    {DUCKDB_TYPE_DOUBLE, Kind::Float},
    {DUCKDB_TYPE_VARCHAR, Kind::Text},
    {DUCKDB_TYPE_BLOB, Kind::Binary},
    {DUCKDB_TYPE_DATE, Kind::Date},
    {DUCKDB_TYPE_TIME, Kind::Time},
    {DUCKDB_TYPE_TIMESTAMP, Kind::Timestamp},
    {DUCKDB_TYPE_TIMESTAMP_S, Kind::Timestamp},
    {DUCKDB_TYPE_TIMESTAMP_MS, Kind::Timestamp},
    {DUCKDB_TYPE_TIMESTAMP_NS, Kind::Timestamp},
    {DUCKDB_TYPE_TIMESTAMP_TZ, Kind::TimestampTz},
};

template <class T>
T& cell(void* data, idx_t row) {
  return static_cast<T*>(data)[row];
}

__int128 whole_number(duckdb_type storage, void* data, idx_t row) {
  switch (storage) {
    case DUCKDB_TYPE_TINYINT:
      return static_cast<__int128>(cell<std::int8_t>(data, row));
    case DUCKDB_TYPE_UTINYINT:
      return cell<std::uint8_t>(data, row);
    case DUCKDB_TYPE_SMALLINT:
      return cell<std::int16_t>(data, row);
    case DUCKDB_TYPE_USMALLINT:
      return cell<std::uint16_t>(data, row);
    case DUCKDB_TYPE_INTEGER:
      return cell<std::int32_t>(data, row);
    case DUCKDB_TYPE_UINTEGER:
      return cell<std::uint32_t>(data, row);
    case DUCKDB_TYPE_UBIGINT:
      return cell<std::uint64_t>(data, row);
    case DUCKDB_TYPE_HUGEINT:
      return (static_cast<__int128>(cell<duckdb_hugeint>(data, row).upper) << 64) |
             cell<duckdb_hugeint>(data, row).lower;
    default:
      return cell<std::int64_t>(data, row);
  }
}

Value exact_number(__int128 units, int scale) {
  using Bounds = std::numeric_limits<std::int64_t>;
  if (scale == 0 && units >= Bounds::min() && units <= Bounds::max()) return static_cast<std::int64_t>(units);
  std::string digits = fmt::to_string(units < 0 ? -units : units);
  if (std::ssize(digits) <= scale) digits.insert(0, scale + 1 - digits.size(), '0');
  if (scale > 0) digits.insert(digits.size() - scale, ".");
  return Decimal{units < 0 ? "-" + digits : std::move(digits)};
}

Timestamp moment(duckdb_type storage, std::int64_t ticks) {
  if (storage == DUCKDB_TYPE_TIMESTAMP_NS) return {ticks / 1000};
  return {ticks * (storage == DUCKDB_TYPE_TIMESTAMP_S ? 1'000'000 : storage == DUCKDB_TYPE_TIMESTAMP_MS ? 1000 : 1)};
}

std::string_view bytes(void* data, idx_t row) {
  auto& text = cell<duckdb_string_t>(data, row);
  return {duckdb_string_t_data(&text), duckdb_string_t_length(text)};
}

std::string hexadecimal(std::string_view raw) {
  return fmt::format("{:02X}",
                     fmt::join(std::span(reinterpret_cast<const unsigned char*>(raw.data()), raw.size()), ""));
}

}  // namespace

ColumnReader::ColumnReader(duckdb_result& result, idx_t column) : column_(column) {
  const Handle<duckdb_logical_type, duckdb_destroy_logical_type> logical{duckdb_column_logical_type(&result, column)};
  storage_ = duckdb_get_type_id(logical.raw);
  if (const auto known = kKinds.find(storage_); known != kKinds.end()) type_.kind = known->second;
  if (type_.kind == Kind::Decimal) {
    type_.precision = duckdb_decimal_width(logical.raw);
    type_.scale = duckdb_decimal_scale(logical.raw);
    storage_ = duckdb_decimal_internal_type(logical.raw);
  }
  const std::unique_ptr<char, decltype(&duckdb_free)> alias(duckdb_logical_type_get_alias(logical.raw), duckdb_free);
  if (alias && std::string_view(alias.get()) == "JSON") type_.kind = Kind::Variant;
}

std::size_t ColumnReader::read(duckdb_data_chunk chunk, std::span<Row> rows) const {
  duckdb_vector vector = duckdb_data_chunk_get_vector(chunk, column_);
  void* data = duckdb_vector_get_data(vector);
  std::uint64_t* validity = duckdb_vector_get_validity(vector);
  const bool has_bytes = storage_ == DUCKDB_TYPE_VARCHAR || storage_ == DUCKDB_TYPE_BLOB;
  std::size_t size = rows.size() * sizeof(Value);
  for (idx_t row = 0; row < rows.size(); ++row) {
    const bool is_valid = duckdb_validity_row_is_valid(validity, row);
    rows[row][column_] = is_valid ? value(data, row) : Value();
    if (is_valid && has_bytes) size += bytes(data, row).size();
  }
  return size;
}

Value ColumnReader::value(void* data, idx_t row) const {
  switch (type_.kind) {
    case Kind::Boolean:
      return cell<bool>(data, row);
    case Kind::Integer:
    case Kind::Decimal:
      return exact_number(whole_number(storage_, data, row), type_.scale);
    case Kind::Float:
      return storage_ == DUCKDB_TYPE_FLOAT ? cell<float>(data, row) : cell<double>(data, row);
    case Kind::Text:
      return std::string(bytes(data, row));
    case Kind::Variant:
      return JsonText{std::string(bytes(data, row))};
    case Kind::Binary:
      return hexadecimal(bytes(data, row));
    case Kind::Date:
      return Date{cell<std::int32_t>(data, row)};
    case Kind::Time:
      return Timestamp{cell<std::int64_t>(data, row)}.iso().substr(std::size("YYYY-MM-DD"));
    case Kind::Timestamp:
      return moment(storage_, cell<std::int64_t>(data, row));
    case Kind::TimestampTz:
      return Timestamp{cell<std::int64_t>(data, row)}.iso() + "Z";
    default:
      throw unsupported(fmt::format("the type of result column {}", column_ + 1)).hint("cast it to VARCHAR");
  }
}

}  // namespace glossa::engines
