#include "server/statements/cells.h"

#include <fmt/chrono.h>
#include <fmt/compile.h>

#include <cmath>

#include "base/text.h"
#include "base/wire_type.h"
#include "session/parameters.h"

namespace glossa::server {
namespace {

using Kind = Type::Kind;

constexpr std::int64_t kSecond = 1'000'000;
constexpr std::int64_t kMinute = 60 * kSecond;
constexpr std::int64_t kDay = 1440 * kMinute;
constexpr int kMaxTextBytes = 16 << 20;

// The parameters that may format a type, the strongest first.
std::vector<std::string> format_parameters(Kind kind) {
  static const std::map<Kind, std::vector<std::string>> kParameters = {
      {Kind::Binary, {"BINARY_OUTPUT_FORMAT"}},
      {Kind::Date, {"DATE_OUTPUT_FORMAT"}},
      {Kind::Time, {"TIME_OUTPUT_FORMAT"}},
      {Kind::Timestamp, {"TIMESTAMP_NTZ_OUTPUT_FORMAT", "TIMESTAMP_OUTPUT_FORMAT"}},
      {Kind::TimestampTz, {"TIMESTAMP_TZ_OUTPUT_FORMAT", "TIMESTAMP_OUTPUT_FORMAT"}},
  };
  return kParameters.contains(kind) ? kParameters.at(kind) : std::vector<std::string>();
}

std::string epoch_seconds(std::int64_t micros) {
  return fmt::format(FMT_COMPILE("{}{}.{:06}000"), micros < 0 ? "-" : "", std::abs(micros / kSecond),
                     std::abs(micros % kSecond));
}

// Times of day and zoned timestamps travel as text.
Timestamp moment_of(const Value& value, Kind kind) {
  if (const auto* date = std::get_if<Date>(&value)) return {date->days * kDay};
  if (const auto* moment = std::get_if<Timestamp>(&value)) return *moment;
  if (const auto moment = Timestamp::parse((kind == Kind::Time ? "1970-01-01T" : "") + to_text(value))) return *moment;
  throw unsupported("sending the value " + to_text(value)).hint("cast it to VARCHAR");
}

// By a format such as 'YYYY-MM-DD HH24:MI:SS.FF3 TZHTZM'.
std::string formatted(Timestamp local, std::int64_t offset_minutes, const std::string& format) {
  // An element comes before any that is a prefix of it. {0} is the time, {1} its nanoseconds, {2} to {4} the offset.
  static const std::vector<std::pair<std::string_view, std::string_view>> kElements = {
      {"YYYY", "{0:%Y}"},   {"YY", "{0:%y}"}, {"MMMM", "{0:%B}"}, {"MON", "{0:%b}"},  {"MM", "{0:%m}"},
      {"DD", "{0:%d}"},     {"DY", "{0:%a}"}, {"HH24", "{0:%H}"}, {"HH12", "{0:%I}"}, {"HH", "{0:%H}"},
      {"AM", "{0:%p}"},     {"PM", "{0:%p}"}, {"MI", "{0:%M}"},   {"SS", "{0:%S}"},   {"FF", "{1}"},
      {"TZH", "{2}{3:02}"}, {"TZM", "{4:02}"}};
  const std::chrono::sys_time<std::chrono::microseconds> time{std::chrono::microseconds(local.micros)};
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
  const std::string folded = upper(format);
  std::string text;
  bool quoted = false;
  for (std::size_t at = 0; at < format.size();) {
    const auto element = std::ranges::find_if(
        kElements, [&](const auto& known) { return std::string_view(folded).substr(at).starts_with(known.first); });
    if (quoted || element == kElements.end()) {
      const char c = format[at++];
      if (c == '"') quoted = !quoted;
      if (c != '"') text += c;
      continue;
    }
    at += element->first.size();
    std::string nanos = fmt::format("{:06}000", (time - seconds).count());
    if (element->first == "FF" && is_digit(format[at])) nanos.resize(format[at++] - '0');
    text += fmt::format(fmt::runtime(element->second), seconds, nanos, offset_minutes < 0 ? '-' : '+',
                        std::abs(offset_minutes) / 60, std::abs(offset_minutes) % 60);
  }
  return text;
}

void append_string(const std::string& text, std::string& out) {
  if (std::ranges::any_of(text, [](unsigned char c) { return c < ' ' || c > '~' || c == '"' || c == '\\'; })) {
    out += dump(text);
  } else {
    out.append(1, '"').append(text).append(1, '"');
  }
}

}  // namespace

Json row_type(const Columns& columns) {
  Json described = Json::array();
  for (const auto& [name, type] : columns) {
    const std::string_view kind = wire_name(type);
    Json precision;
    Json scale;
    if (kind == "fixed") {
      precision = type.kind == Kind::Decimal ? type.precision : 38;
      scale = type.scale;
    } else if (kind.starts_with("time")) {
      precision = 0;
      scale = 9;
    }
    const Json length = kind == "text" || kind == "binary" ? Json(kMaxTextBytes) : Json();
    described.push_back({{"name", name},
                         {"database", ""},
                         {"schema", ""},
                         {"table", ""},
                         {"type", kind},
                         {"precision", precision},
                         {"scale", scale},
                         {"length", length},
                         {"byteLength", length},
                         {"nullable", true},
                         {"collation", nullptr}});
  }
  return described;
}

RowWriter::RowWriter(const Columns& columns, Protocol protocol, const session::Caller& caller, std::string time_zone,
                     bool nullable)
    : protocol_(protocol), time_zone_(std::move(time_zone)), nullable_(nullable) {
  for (const Column& column : columns) {
    Style& style = styles_.emplace_back(column.type.kind);
    for (const std::string& name : format_parameters(style.kind)) {
      if (protocol == Protocol::SqlApi && style.format.empty()) style.format = session::parameter(caller, name);
    }
    if (style.kind == Kind::Binary && !style.format.empty() && upper(style.format) != "HEX") {
      throw unsupported("a BINARY_OUTPUT_FORMAT other than HEX");
    }
  }
}

std::string RowWriter::text_of(const Value& value, const Style& style) const {
  if (style.kind == Kind::Boolean && protocol_ == Protocol::Driver) return value == Value(true) ? "1" : "0";
  if (const auto* real = std::get_if<double>(&value); real != nullptr && !std::isfinite(*real)) {
    return std::isnan(*real) ? "NaN" : *real > 0 ? "inf" : "-inf";
  }
  if (style.kind != Kind::Time && !Type{style.kind}.has_date()) return to_text(value);

  const Timestamp moment = moment_of(value, style.kind);
  const Timestamp local = style.kind == Kind::TimestampTz ? moment.in_zone(time_zone_).value() : moment;
  const std::int64_t offset = (local.micros - moment.micros) / kMinute;
  if (!style.format.empty()) return formatted(local, offset, style.format);
  if (style.kind == Kind::Date) return std::to_string(moment.date().days);
  return epoch_seconds(moment.micros) + (style.kind == Kind::TimestampTz ? fmt::format(" {}", offset + 1440) : "");
}

void RowWriter::write(const Row& row, std::string& out) const {
  out += '[';
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (i > 0) out += ',';
    if (is_null(row[i])) {
      out += nullable_ ? "null" : "\"null\"";
    } else {
      append_string(text_of(row[i], styles_[i]), out);
    }
  }
  out += ']';
}

}  // namespace glossa::server
