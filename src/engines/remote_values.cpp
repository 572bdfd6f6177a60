// The types and values of remote engines, in Glossa's terms.

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <chrono>

#include "base/json.h"
#include "base/text.h"
#include "engines/remote_client.h"

namespace glossa::engines {
namespace {

using Kind = Type::Kind;

constexpr int kMostDigits = 38;
// Of PostgreSQL's NUMERIC with no precision, whose values each have their own scale, and keep any digits past this.
constexpr int kScaleOfAnyNumeric = 9;
constexpr std::int64_t kMicrosPerSecond = 1'000'000;

const std::map<sql::Dialect, std::map<std::string, Kind>> kNativeKinds = {
    {sql::Dialect::Postgres,
     {{"boolean", Kind::Boolean},
      {"smallint", Kind::Integer},
      {"integer", Kind::Integer},
      {"bigint", Kind::Integer},
      {"numeric", Kind::Decimal},
      {"real", Kind::Float},
      {"double precision", Kind::Float},
      {"bytea", Kind::Binary},
      {"date", Kind::Date},
      {"time without time zone", Kind::Time},
      {"timestamp without time zone", Kind::Timestamp},
      {"timestamp with time zone", Kind::TimestampTz},
      {"json", Kind::Variant},
      {"jsonb", Kind::Variant}}},
    {sql::Dialect::Trino,
     {{"boolean", Kind::Boolean},
      {"tinyint", Kind::Integer},
      {"smallint", Kind::Integer},
      {"integer", Kind::Integer},
      {"bigint", Kind::Integer},
      {"decimal", Kind::Decimal},
      {"real", Kind::Float},
      {"double", Kind::Float},
      {"varbinary", Kind::Binary},
      {"date", Kind::Date},
      {"time", Kind::Time},
      {"timestamp", Kind::Timestamp},
      {"timestamp with time zone", Kind::TimestampTz},
      {"json", Kind::Variant},
      {"array", Kind::Array},
      {"map", Kind::Variant},
      {"row", Kind::Variant}}},
    {sql::Dialect::RemoteSnowflake,
     {{"boolean", Kind::Boolean},
      {"number", Kind::Decimal},
      {"float", Kind::Float},
      {"decfloat", Kind::Float},
      {"binary", Kind::Binary},
      {"date", Kind::Date},
      {"time", Kind::Time},
      {"timestamp_ntz", Kind::Timestamp},
      {"timestamp_ltz", Kind::TimestampTz},
      {"timestamp_tz", Kind::TimestampTz},
      {"variant", Kind::Variant},
      {"object", Kind::Object},
      {"array", Kind::Array}}},
};

// Reads the parts of a cell from left to right.
class CellReader {
 public:
  explicit CellReader(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }

  bool accept(char symbol) {
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  // 0 if no digit is next.
  int number() {
    unsigned value = 0;
    rest_ = {std::from_chars(rest_.begin(), rest_.end(), value).ptr, rest_.end()};
    return static_cast<int>(value);
  }

  std::optional<Date> date() {
    const int year = number();
    const int month = accept('-') ? number() : 0;
    return Date::of(year, month, accept('-') ? number() : 0);
  }

  // HH[:MM[:SS[.fraction]]], in microseconds.
  std::int64_t clock() {
    std::int64_t seconds = std::int64_t{3600} * number();
    if (accept(':')) seconds += std::int64_t{60} * number();
    if (accept(':')) seconds += number();
    std::int64_t micros = seconds * kMicrosPerSecond;
    if (!accept('.')) return micros;
    for (std::int64_t unit = kMicrosPerSecond / 10; !rest_.empty() && is_digit(rest_[0]); unit /= 10) {
      micros += unit * (rest_[0] - '0');
      rest_.remove_prefix(1);
    }
    return micros;
  }

 private:
  std::string_view rest_;
};

Type decimal_type(sql::Dialect dialect, std::string_view arguments) {
  CellReader reader(arguments);
  const int precision = reader.number();
  const int scale = reader.accept(',') ? reader.number() : 0;
  if (precision == 0 || std::max(precision, scale) > kMostDigits) {
    return {Kind::Decimal, kMostDigits, precision == 0 ? kScaleOfAnyNumeric : std::min(scale, 2 * kScaleOfAnyNumeric)};
  }
  if (reader.accept('-')) return {Kind::Decimal, kMostDigits, 0};
  // All of Snowflake's integers are NUMBER(38,0).
  if (scale == 0 && (precision <= 18 || dialect == sql::Dialect::RemoteSnowflake)) return {Kind::Integer};
  return {Kind::Decimal, std::max(precision, scale), scale};
}

// This and the readers below give nothing for a text that no engine would send.
std::optional<Value> read_float(std::string_view text) {
  double number = 0;
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), number);
  if (fault != std::errc{} || end != text.end()) return std::nullopt;
  return number;
}

std::optional<Value> read_boolean(std::string_view text) {
  if (text == "t" || text == "1" || equals_ignoring_case(text, "true")) return true;
  if (text == "f" || text == "0" || equals_ignoring_case(text, "false")) return false;
  return std::nullopt;
}

bool is_digits(std::string_view text) { return std::ranges::all_of(text, is_digit); }

// With `scale` digits after the point, and more only where dropping them would change it.
std::optional<Value> read_exact(std::string_view text, int scale) {
  const std::string_view whole = text.substr(0, text.find('.'));
  std::string fraction(text.substr(std::min(whole.size() + 1, text.size())));
  const std::string_view digits = whole.substr(whole.starts_with('-') ? 1 : 0);
  const bool is_plain = digits == "0" || (!digits.empty() && digits[0] != '0' && is_digits(digits));
  if (!is_plain || !is_digits(fraction)) return read_float(text);
  fraction.resize(std::max<std::size_t>(fraction.find_last_not_of('0') + 1, scale), '0');
  if (!fraction.empty()) return Decimal{fmt::format("{}.{}", whole, fraction)};
  std::int64_t number = 0;
  const bool fits = std::from_chars(whole.begin(), whole.end(), number).ec == std::errc{};
  return fits ? Value(number) : Value(Decimal{std::string(whole)});
}

// The moment in UTC when a zone's clocks show `local`. The zone is an offset, a name, or nothing for UTC.
std::optional<Timestamp> in_utc(Timestamp local, std::string_view zone) {
  CellReader reader(zone);
  if (reader.accept('+')) return Timestamp{local.micros - reader.clock()};
  if (reader.accept('-')) return Timestamp{local.micros + reader.clock()};
  if (zone.empty() || zone == "UTC") return local;
  const std::chrono::local_time<std::chrono::microseconds> shown{std::chrono::microseconds(local.micros)};
  try {
    const auto moment = std::chrono::locate_zone(zone)->to_sys(shown, std::chrono::choose::earliest);
    return Timestamp{moment.time_since_epoch().count()};
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

std::optional<Value> read_moment(std::string_view text, Kind kind) {
  CellReader reader(text);
  if (kind == Kind::Time) {
    if (text.find(':') != 2) return std::nullopt;
    return text.starts_with("24") ? std::string(text) : Timestamp{reader.clock()}.iso().substr(std::size("YYYY-MM-DD"));
  }
  const std::optional<Date> day = reader.date();
  const bool has_far_year = text.find('-') > 4 ? text.contains('-') && is_digits(text.substr(1, 4))
                                               : text.starts_with('-') || text.starts_with("0000-");
  if (text.ends_with("infinity") || text.ends_with(" BC") || (!day && has_far_year)) return std::string(text);
  if (!day) return std::nullopt;
  if (kind == Kind::Date) return *day;
  Timestamp moment{day->days * (86'400 * kMicrosPerSecond)};
  if (reader.accept(' ') || reader.accept('T')) moment.micros += reader.clock();
  if (kind == Kind::Timestamp) return moment;
  return in_utc(moment, trim(reader.rest())).transform([](Timestamp utc) { return Value(utc.iso() + "Z"); });
}

// Writes JSON without spaces and with sorted keys. Numbers keep their digits, which a parser would round.
class JsonCompactor {
 public:
  explicit JsonCompactor(std::string_view text) : rest_(text) {}

  std::string value(std::size_t depth = 0) {
    if (depth > kMaxJsonDepth) throw Error(ErrorKind::Limit, "a JSON value of the result is nested too deeply");
    const std::string_view first = token();
    if (first != "[" && first != "{") return std::string(first == "undefined" ? "null" : first);  // Snowflake's NULL
    std::vector<std::pair<std::string, std::string>> members;
    while (!at_close()) {
      std::string key = first == "{" ? std::string(token()) : "";
      members.emplace_back(std::move(key), value(depth + 1));
    }
    const auto unquoted = [](const auto& member) {
      return std::string_view(member.first).substr(0, member.first.size() - 1);
    };
    if (first == "{") std::ranges::stable_sort(members, {}, unquoted);
    std::string text(first);
    for (const auto& [key, member] : members)
      text += (text.size() > 1 ? "," : "") + key + (key.empty() ? "" : ":") + member;
    return text += token();
  }

 private:
  static constexpr std::size_t kMaxJsonDepth = 500;

  bool at_close() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n,:"), rest_.size()));
    return rest_.empty() || rest_[0] == ']' || rest_[0] == '}';
  }

  std::string_view token() {
    std::size_t end = 1;
    if (!at_close() && rest_[0] == '"') {
      while (end < rest_.size() && rest_[end] != '"') end += rest_[end] == '\\' ? 2 : 1;
      ++end;
    } else if (!at_close() && rest_[0] != '[' && rest_[0] != '{') {
      end = rest_.find_first_of(" \t\r\n,:]}");
    }
    const std::string_view taken = rest_.substr(0, end);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view rest_;
};

std::optional<Value> read_json(std::string_view text) {
  std::string compact = JsonCompactor(text).value();
  if (!Json::accept(compact)) return std::nullopt;
  return JsonText{std::move(compact)};
}

std::optional<Value> read_as(std::string_view text, Type type) {
  switch (type.kind) {
    case Kind::Boolean:
      return read_boolean(text);
    case Kind::Integer:
    case Kind::Decimal:
      return read_exact(text, type.scale);
    case Kind::Float:
      return read_float(text);
    case Kind::Binary:
      return upper(text.starts_with("\\x") ? text.substr(2) : text);
    case Kind::Date:
    case Kind::Time:
    case Kind::Timestamp:
    case Kind::TimestampTz:
      return read_moment(text, type.kind);
    default:
      return type.is_json() ? read_json(text) : Value(std::string(text));
  }
}

}  // namespace

Type type_from_native(sql::Dialect dialect, std::string_view native) {
  if (native.ends_with("[]")) return {Kind::Array};
  if (native == "money") return {Kind::Decimal, 20, 3};  // the server's locale gives it 0, 2 or 3 places
  std::string name = lower(native);
  std::string arguments;
  if (const std::size_t open = name.find('('), close = name.rfind(')'); open < close && close != name.npos) {
    arguments = name.substr(open + 1, close - open - 1);
    std::erase(arguments, ' ');
    name.erase(open, close - open + 1);
  }
  const std::map<std::string, Kind>& kinds = kNativeKinds.at(dialect);
  const auto known = kinds.find(name);
  if (known == kinds.end()) return {Kind::Text};
  return known->second == Kind::Decimal ? decimal_type(dialect, arguments) : Type{known->second};
}

Error unreadable_cell(const RemoteServer& server, Type type) {
  return remote_failure(server, fmt::format("the server sent a value that cannot be read as {}", type.show()));
}

Value read_cell(const RemoteServer& server, std::string_view text, Type type) {
  std::optional<Value> value = read_as(text, type);
  return value ? std::move(*value) : throw unreadable_cell(server, type);
}

}  // namespace glossa::engines
