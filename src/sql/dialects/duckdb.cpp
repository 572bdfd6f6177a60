// A bound tree as SQL that gives Snowflake's results on DuckDB.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/overloaded.h"
#include "sql/dialects/engine_writer.h"
#include "sql/dialects/formats.h"
#include "sql/functions.h"

namespace glossa::sql {
namespace {

using Kind = Type::Kind;

std::string duckdb_type(Type type) {
  constexpr std::array kNames = {"VARCHAR", "BOOLEAN", "BIGINT",    "DECIMAL",     "DOUBLE", "VARCHAR", "BLOB",
                                 "DATE",    "TIME",    "TIMESTAMP", "TIMESTAMPTZ", "JSON",   "JSON",    "JSON"};
  if (type.kind == Kind::Decimal) return fmt::format("DECIMAL({},{})", type.precision, type.scale);
  return kNames.at(static_cast<std::size_t>(type.kind));
}

// The casts that DuckDB makes otherwise, as templates in which {C} is CAST or TRY_CAST, and {X} is what
// becomes of text that cannot be read.
struct Conversion {
  Kind from;
  Kind to;
  std::string_view duckdb;
};

// DuckDB alone would take 1_000 and 0x10.
constexpr std::string_view kFromDigits =
    "coalesce(TRY_CAST(CASE WHEN NOT regexp_matches({1}, '[_xXbB]') THEN {1} END AS {T}), {X})";
// A long number counts from 1970 in units that its length tells.
constexpr std::string_view kFromCalendar =
    "coalesce(CAST(coalesce(TRY_CAST({1w} AS TIMESTAMP), CASE WHEN regexp_full_match({1}, '\\d{{9,19}') THEN "
    "make_timestamp(CAST(CAST({1} AS HUGEINT) * 1000000 // "
    "CASE WHEN length({1}) < 12 THEN 1 WHEN length({1}) < 15 THEN 1000 WHEN length({1}) < 18 THEN 1000000 "
    "ELSE 1000000000 END AS BIGINT)) END) AS {T}), {X})";
constexpr std::string_view kFromEpoch = "make_timestamp(CAST(CAST({1} AS DECIMAL(38,6)) * 1000000 AS BIGINT))";

constexpr auto kConversions = std::to_array<Conversion>({
    {Kind::Float, Kind::Integer, "{C}(round({1}) AS {T})"},
    // By its digits, or the quotient 1.005, a float just short of that, would round down.
    {Kind::Float, Kind::Decimal, "{C}(CAST({1} AS VARCHAR) AS {T})"},
    {Kind::Float, Kind::Text, "regexp_replace(CAST({1} AS VARCHAR), '\\.0$', '')"},
    {Kind::Timestamp, Kind::Text, "strftime({1}, '%Y-%m-%d %H:%M:%S.%g')"},
    {Kind::TimestampTz, Kind::Text,
     "strftime({1}, '%Y-%m-%d %H:%M:%S.%g ') || rpad(replace(strftime({1}, '%z'), ':', ''), 5, '0')"},
    {Kind::TimestampTz, Kind::Time, "CAST(CAST({1} AS TIMESTAMP) AS TIME)"},
    {Kind::Binary, Kind::Text, "hex({1})"},
    {Kind::Text, Kind::Binary, "unhex({1})"},
    {Kind::Text, Kind::Integer, kFromDigits},
    {Kind::Text, Kind::Decimal, kFromDigits},
    {Kind::Text, Kind::Float, kFromDigits},
    {Kind::Text, Kind::Boolean,
     "coalesce(TRY_CAST(CASE lower({1}) WHEN 'on' THEN 't' WHEN 'off' THEN 'f' ELSE {1} END AS {T}), {X})"},
    {Kind::Text, Kind::Date, kFromCalendar},
    {Kind::Text, Kind::Timestamp, kFromCalendar},
    {Kind::Text, Kind::TimestampTz, "coalesce(TRY_CAST(TRY_CAST({1w} AS TIMESTAMP) || {1z} AS {T}), {X})"},
    {Kind::Text, Kind::Time, "coalesce(TRY_CAST({1h} AS {T}), {X})"},
    {Kind::Integer, Kind::Timestamp, kFromEpoch},
    {Kind::Decimal, Kind::Timestamp, kFromEpoch},
    {Kind::Float, Kind::Timestamp, kFromEpoch},
    {Kind::Integer, Kind::TimestampTz, "to_timestamp({1})"},
    {Kind::Decimal, Kind::TimestampTz, "to_timestamp({1})"},
    {Kind::Float, Kind::TimestampTz, "to_timestamp({1})"},
    {Kind::Variant, Kind::Text, "{1} ->> '$'"},
    {Kind::Variant, Kind::Array,
     "CASE json_type({1}) WHEN 'ARRAY' THEN {1} WHEN 'NULL' THEN NULL ELSE "
     "CASE WHEN {1} NOTNULL THEN json_array({1}) END END"},
    {Kind::Variant, Kind::Object,
     "CASE WHEN json_type({1}) = 'OBJECT' THEN {1} WHEN json_type({1}) <> 'NULL' THEN error('not an OBJECT') END"},
});

std::string_view conversion(Type from, Type to) {
  const Kind source = from.is_json() ? Kind::Variant : from.kind;
  const auto* found = std::ranges::find_if(
      kConversions, [&](const Conversion& known) { return known.from == source && known.to == to.kind; });
  if (found != kConversions.end()) return found->duckdb;
  if (to.is_json()) return from.is_json() ? "{1}" : from.kind == Kind::Unknown ? "CAST({1} AS {T})" : "to_json({1})";
  return "{C}({1} AS {T})";
}

class DuckDbWriter : public EngineWriter {
 public:
  explicit DuckDbWriter(bool wide) : wide_(wide) {}

 private:
  std::string type_name(Type type) const override { return duckdb_type(type); }
  std::string failure(const std::string& message) const override { return "error(" + message + ")"; }

  std::string factor(std::int64_t power) const override {
    return wide_ ? fmt::format("CAST({} AS DECIMAL(38,0))", power) : std::to_string(power);
  }

  void literal(const Expr& expr) override {
    put(std::visit(Overloaded{
                       [](double real) { return "CAST(" + standard_string(to_text(real)) + " AS DOUBLE)"; },
                       [](const std::string& text) { return standard_string(text); },
                       [](Date date) { return "CAST(" + standard_string(date.iso()) + " AS DATE)"; },
                       [](Timestamp moment) { return "CAST(" + standard_string(moment.iso()) + " AS TIMESTAMP)"; },
                       [](const JsonText& json) { return "CAST(" + standard_string(json.text) + " AS JSON)"; },
                       [&](const auto&) { return to_text(expr.value); },
                   },
                   expr.value));
  }

  void cast(const Expr& expr) override { enclosed(conversion(expr.args[0]->type, expr.type), expr); }

  void interval(const Expr& expr) override { enclosed("INTERVAL ({1}) " + expr.function, expr); }

  void call(const Expr& expr) override {
    if (expr.bound.function != nullptr) return enclosed(expr.bound.function->duckdb, expr);
    put(expr.function);  // ROLLUP, CUBE or GROUPING SETS
    fill(" ({*})", expr);
  }

  void operation(const Expr& expr) override {
    const bool grows = expr.op == Op::Add || expr.op == Op::Subtract || expr.op == Op::Multiply;
    if (!wide_ || !grows || (expr.type.kind != Kind::Integer && expr.type.kind != Kind::Decimal)) {
      return Writer::operation(expr);
    }
    const Type left = expr.args[0]->type;
    const std::string widened = left.kind == Kind::Integer ? "HUGEINT" : type_name({Kind::Decimal, 38, left.scale});
    fill(fmt::format("CAST({{1}} AS {}) {} {{2}}", widened, describe(expr.op).text), expr);
  }

  // A variant that holds a number sorts as one.
  void order_key(const OrderKey& key) override {
    if (key.expr->type.kind != Kind::Variant) return EngineWriter::order_key(key);
    fill("CASE WHEN {1} NOTNULL THEN row(TRY_CAST({1} ->> '$' AS DOUBLE), {1} ->> '$') END", {.args = {key.expr}});
    direction(key);
  }

  void table(const TableRef& table) override {
    if (table.kind != TableRef::Kind::Function) return Writer::table(table);
    put("LATERAL ");
    call(*table.arguments[0].expr);
    alias(table.alias);
    identifiers(table.column_aliases);
  }

  void special_argument(char how, const ExprPtr& arg, const Expr& call) override {
    if (how == '@') return wall_clock(call);
    if (how == '~') return put(standard_string(arg ? regex_flags(*arg) : ""));
    put(standard_string(date_format(*arg, how == '^' ? DateUse::Read : DateUse::Print)));
  }

  void wall_clock(const Expr& expr) {
    const std::string format = date_format(*expr.args[1], DateUse::ReadWallClock);
    const bool zoned = format != date_format(*expr.args[1], DateUse::Read);
    fill(zoned ? R"(regexp_replace({1}, '(Z|[+-]\d\d:?\d?\d?)$', ''), )" : "{1}, ", expr);
    put(standard_string(format));
  }

  bool wide_;
};

template <bool Wide>
constexpr DialectRules kRules = {
    .query = [](const Query& query) { return DuckDbWriter(Wide).text(query); },
    .expression = [](const Expr& expr) { return DuckDbWriter(Wide).text(expr); },
    .type = duckdb_type,
    .string = standard_string,
};

}  // namespace

const DialectRules kDuckDbRules = kRules<false>;
const DialectRules kDuckDbWideRules = kRules<true>;

}  // namespace glossa::sql
