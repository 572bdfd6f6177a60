#include "engines/notation.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <ctime>
#include <span>
#include <utility>

#include "base/text.h"

namespace glossa::engines {
namespace {

using Kind = Type::Kind;
using Family = Notation::Family;

// Longer ones first. Each may stand before or after a number.
constexpr std::string_view kCurrencies[] = {"US$", "R$",  "A$",  "C$",  "$",   "€",   "£",   "¥",   "￥",  "₹",   "₩",
                                            "₽",   "zł",  "Kč",  "kr",  "USD", "EUR", "GBP", "CHF", "JPY", "CAD", "AUD",
                                            "CNY", "INR", "SEK", "NOK", "DKK", "PLN", "BRL", "MXN", "%"};
// After a number and a space. Not "m" or "k", which may multiply it.
constexpr std::string_view kMeasures[] = {"kg", "mg", "g",  "t", "lbs", "lb",  "oz", "km",  "cm", "mm",
                                          "mi", "ft", "ml", "l", "L",   "m²",  "m³", "kWh", "kW", "°C",
                                          "°F", "ms", "s",  "h", "GB",  "min", "MB", "pcs"};
constexpr std::string_view kNothings[] = {
    "na", "n/a", "n.a.", "nan",  "nat",  "null",  "none",  "nil",     "-",       "--",     "–",      "—",     ".",
    "..", "?",   "\\n",  "<na>", "#n/a", "#ref!", "#num!", "#div/0!", "#value!", "#name?", "#null!", "(null)"};
constexpr std::string_view kMonthNames[] = {"january", "february", "march",     "april",   "may",      "june",
                                            "july",    "august",   "september", "october", "november", "december"};
constexpr std::string_view kDayNames[] = {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};
constexpr std::string_view kOrdinals[] = {"st", "nd", "rd", "th"};
// What typography makes of a number's characters. A space that cannot break is sure to be between thousands.
constexpr std::pair<std::string_view, char> kLookalikes[] = {
    {"\u00A0", ' '}, {"\u202F", ' '}, {"\u2009", ' '}, {"−", '-'},  {"–", '-'},  {"－", '-'}, {"’", '\''},
    {"．", '.'},     {"，", ','},     {"０", '0'},     {"１", '1'}, {"２", '2'}, {"３", '3'}, {"４", '4'},
    {"５", '5'},     {"６", '6'},     {"７", '7'},     {"８", '8'}, {"９", '9'}, {"％", '%'}};

bool is_ascii_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

std::string in_ascii(std::string_view cell) {
  std::string text;
  while (!cell.empty()) {
    const auto* like = std::ranges::find_if(kLookalikes, [&](const auto& one) { return cell.starts_with(one.first); });
    const bool known = like != std::end(kLookalikes);
    text += known ? like->second : cell.front();
    cell.remove_prefix(known ? like->first.size() : 1);
  }
  return text;
}

// Takes a text apart from its front.
struct CellScanner {
  std::string_view rest;

  bool take(char c) {
    if (rest.empty() || rest.front() != c) return false;
    rest.remove_prefix(1);
    return true;
  }
  std::string_view take_while(bool (*belongs)(char)) {
    std::size_t length = 0;
    while (length < rest.size() && belongs(rest[length])) ++length;
    const std::string_view taken = rest.substr(0, length);
    rest.remove_prefix(length);
    return taken;
  }
  std::string_view digits() { return take_while(is_digit); }
  std::string_view letters() { return take_while(is_ascii_letter); }
  // Punctuation between the parts of a date.
  std::string_view gap() {
    return take_while([](char c) { return c == '-' || c == '/' || c == '.' || c == ' ' || c == ','; });
  }
};

int whole(std::string_view digits) {
  int number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

// Takes the sign and the unit from around a number, in whichever order they stand. Gives the sign, or 0.
char strip_number(std::string_view& text, std::string_view& unit) {
  char sign = 0;
  for (std::size_t size = 0; size != text.size() && !text.empty();) {
    if (is_digit(text.front()) && is_digit(text.back())) break;
    size = text.size();
    if (sign == 0 && text.front() == '(' && text.back() == ')') {
      sign = '-';
      text = text.substr(1, size - 2);
    } else if (sign == 0 && (text.front() == '-' || text.front() == '+')) {
      sign = text.front();
      text.remove_prefix(1);
    } else if (sign == 0 && text.back() == '-') {
      sign = '-';
      text.remove_suffix(1);
    }
    for (const std::string_view currency : kCurrencies) {
      if (!unit.empty() || !(text.starts_with(currency) || text.ends_with(currency))) continue;
      unit = currency;
      text = text.substr(text.starts_with(currency) ? currency.size() : 0, text.size() - currency.size());
    }
    const std::size_t space = text.rfind(' ');
    const auto* measure = std::ranges::find(kMeasures, space == text.npos ? "" : text.substr(space + 1));
    if (unit.empty() && measure != std::end(kMeasures)) {
      unit = *measure;
      text = text.substr(0, space);
    }
    text = trim(text);
  }
  return sign;
}

// The groups after the first, of three digits or, as in India, of two before the last.
bool read_thousands(CellScanner& scanner, char mark, std::string_view first, CellReading& reading) {
  const char between = scanner.rest.empty() ? mark : scanner.rest.front();
  if (between == mark || !std::string_view(",. '").contains(between)) return true;
  if (first.empty() || first.size() > 3 || first.front() == '0') return false;
  std::string_view group;
  while (scanner.take(between)) {
    group = scanner.digits();
    if (group.size() != 3 && (group.size() != 2 || between != ',')) return false;
    reading.plain += group;
    reading.digits += static_cast<int>(group.size());
  }
  reading.by_convention = between == ',' || between == '.';
  reading.like_phone = between == ' ' || between == '.';
  return group.size() == 3;
}

bool read_number(std::string_view text, char mark, CellReading& reading) {
  const bool has_dash = text.ends_with('-') || text.starts_with('-');
  const char sign = strip_number(text, reading.unit);
  if (text.empty() && has_dash && is_currency(reading.unit)) text = "0";  // as accountants write it: $ -
  CellScanner scanner{text};
  const std::string_view first = scanner.digits();
  if (sign == '-') reading.plain += '-';
  reading.plain += first;
  reading.digits = static_cast<int>(first.size());
  if (!read_thousands(scanner, mark, first, reading)) return false;
  std::string_view decimals;
  if (scanner.take(mark)) {
    decimals = scanner.digits();
    reading.plain.append(1, '.').append(decimals);
    reading.by_convention = true;
  }
  if (decimals.empty() && (first.empty() || (mark == ',' && text.ends_with(',')))) return false;
  int power = 0;
  if (scanner.take('e') || scanner.take('E')) {
    const bool down = scanner.take('-');
    const bool has_sign = down || scanner.take('+');
    const std::string_view exponent = scanner.digits();
    if (exponent.empty() || exponent.size() > 3) return false;
    power = down ? -whole(exponent) : whole(exponent);
    reading.exponent = has_sign || !decimals.empty();
    reading.like_code = !reading.exponent;  // 12E4
  }
  const int hundredths = reading.unit == "%" ? 2 : 0;
  if (power != hundredths) reading.plain += fmt::format("e{}", power - hundredths);
  reading.kind = Kind::Decimal;
  reading.scale = static_cast<int>(decimals.size()) + hundredths;
  reading.needed_scale = static_cast<int>(decimals.find_last_not_of('0') + 1) + hundredths - power;
  reading.like_code |=
      (first.size() > 1 && first.front() == '0') || (sign == '+' && reading.digits > 6 && decimals.empty());
  return scanner.rest.empty();
}

// H:MM[:SS[.fraction]] [AM|PM], added to `plain`.
bool read_clock(CellScanner& scanner, std::string& plain) {
  const std::string_view hour = scanner.digits();
  if (hour.empty() || hour.size() > 2 || !scanner.take(':')) return false;
  const std::string_view minute = scanner.digits();
  const std::string_view second = scanner.take(':') ? scanner.digits() : "00";
  const std::string_view fraction = scanner.take('.') || scanner.take(',') ? scanner.digits() : "";
  int hours = whole(hour);
  CellScanner ahead = scanner;
  ahead.take(' ');
  if (const std::string half = lower(ahead.letters()); half == "am" || half == "pm") {
    if (hours > 12) return false;
    hours = hours % 12 + (half == "pm" ? 12 : 0);
    scanner = ahead;
  }
  plain.append({static_cast<char>('0' + hours / 10), static_cast<char>('0' + hours % 10), ':'});
  plain.append(minute).append(1, ':').append(second);
  if (!fraction.empty()) plain.append(1, '.').append(fraction);
  return hours < 24 && minute.size() == 2 && minute < "60" && second.size() == 2 && second < "60";
}

// What may follow a date: a time of day, and then a zone.
bool read_time_of_day(CellScanner scanner, CellReading& reading) {
  if (scanner.rest.empty()) return true;
  scanner.take(',');
  const bool is_iso = scanner.take('T');
  if (!is_iso && !scanner.take(' ')) return false;
  reading.plain += is_iso ? 'T' : ' ';
  reading.kind = Kind::Timestamp;
  if (!read_clock(scanner, reading.plain)) return false;
  if (scanner.rest.empty()) return true;
  reading.kind = Kind::TimestampTz;
  reading.unit = "zone";
  scanner.take(' ');
  const bool is_utc = scanner.rest == "Z" || scanner.rest == "UTC" || scanner.rest == "GMT";
  reading.plain += is_utc ? "Z" : scanner.rest;
  if (is_utc) return true;
  if (!scanner.take('+') && !scanner.take('-')) return false;
  const std::size_t length = scanner.digits().size() + (scanner.take(':') ? scanner.digits().size() : 0);
  return scanner.rest.empty() && (length == 2 || length == 4);
}

// From 1; 0 if it is none of them, nor the first three letters or more of one.
int number_of(std::string_view name, std::span<const std::string_view> names) {
  if (name.size() < 3) return 0;
  const std::string start = lower(name);
  const auto found = std::ranges::find_if(names, [&](std::string_view one) { return one.starts_with(start); });
  return found == names.end() ? 0 : static_cast<int>(found - names.begin()) + 1;
}

// The three parts of a date as they stand, and which is which.
struct DateParts {
  std::array<std::string_view, 3> parts;
  std::array<std::string_view, 2> gaps;
  std::size_t year = 2;
  std::size_t month = 1;
  std::size_t day = 0;
  bool named_month = false;
  bool by_convention = false;
};

std::optional<DateParts> split_date(CellScanner& scanner, bool day_first) {
  DateParts date;
  for (std::size_t i = 0; i < 3; ++i) {
    if (i > 0) date.gaps[i - 1] = scanner.gap();
    date.parts[i] = scanner.digits();
    if (date.parts[i].empty() && i < 2 && !date.named_month) {
      date.parts[i] = scanner.letters();
      date.named_month = true;
      date.month = i;
      date.day = 1 - i;
    }
    if (date.parts[i].empty()) return std::nullopt;
    const bool is_ordinal = std::ranges::contains(kOrdinals, scanner.rest.substr(0, 2));
    if (i < 2 && is_ordinal) scanner.rest.remove_prefix(2);
  }
  if (date.month == 1 && date.parts[0].size() == 4) std::swap(date.year, date.day);
  const std::size_t year_digits = date.parts[date.year].size();
  if ((year_digits != 4 && year_digits != 2) || date.parts[date.day].size() > 2) return std::nullopt;
  if (date.named_month) return date.gaps[1].empty() ? std::nullopt : std::optional(date);
  if (date.gaps[0] != date.gaps[1] || date.gaps[0].size() != 1 || !std::string_view("-/.").contains(date.gaps[0]))
    return std::nullopt;
  const bool dotted = date.gaps[0] == ".";
  if (dotted && year_digits == 2 && date.parts[0].size() + date.parts[1].size() < 4) return std::nullopt;  // a version
  date.by_convention = date.year == 2 && !dotted;
  if (date.by_convention && !day_first) std::swap(date.day, date.month);
  return date.parts[date.month].size() <= 2 ? std::optional(date) : std::nullopt;
}

bool read_date(std::string_view text, bool day_first, CellReading& reading) {
  if (CellScanner ahead{text}; number_of(ahead.letters(), kDayNames) > 0 && !ahead.gap().empty()) text = ahead.rest;
  CellScanner scanner{text};
  const std::optional<DateParts> date = split_date(scanner, day_first);
  if (!date) return false;
  reading.short_year = date->parts[date->year].size() == 2;
  const int year = whole(date->parts[date->year]) + (reading.short_year ? 2000 : 0);
  const int month =
      date->named_month ? number_of(date->parts[date->month], kMonthNames) : whole(date->parts[date->month]);
  const int day = whole(date->parts[date->day]);
  const std::optional<Date> found = Date::of(year, month, day);
  if (!found || year < 1) return false;
  const bool is_iso = date->year == 0 && date->gaps[0] == "-" && text.size() - scanner.rest.size() == 10;
  if (is_iso && !date->named_month) {
    reading.plain += text.substr(0, 10);
  } else {
    reading.plain += found->iso();
  }
  reading.kind = Kind::Date;
  reading.by_convention = date->by_convention && day != month;
  return read_time_of_day(scanner, reading);
}

bool read_serial_date(std::string_view text, CellReading& reading) {
  constexpr double kUnixEpoch = 25'569;
  constexpr double kFirstSureDay = 61;  // after the 29 February 1900 that spreadsheets count
  constexpr double kLastDay = 2'958'466;
  std::string pointed(text);
  std::ranges::replace(pointed, ',', '.');
  double days = 0;
  const char* end = pointed.data() + pointed.size();
  if (std::from_chars(pointed.data(), end, days).ptr != end || !(days >= kFirstSureDay && days < kLastDay))
    return false;
  const Timestamp moment{std::llround((days - kUnixEpoch) * 86'400) * 1'000'000};
  reading.kind = days == std::floor(days) ? Kind::Date : Kind::Timestamp;
  reading.plain += reading.kind == Kind::Date ? moment.date().iso() : moment.iso();
  return true;
}

bool read_by_format(std::string_view text, const std::string& format, CellReading& reading) {
  if (format == kSerialDates) return read_serial_date(text, reading);
  if (format == kMonthsOnly) {
    return std::ranges::any_of(std::array{"%Y-%m", "%Y/%m", "%m/%Y", "%b-%Y", "%b %Y"}, [&](const char* one) {
      reading.plain.clear();
      return read_by_format(text, one, reading);
    });
  }
  const std::string terminated(text);
  std::tm parts{.tm_mday = 1, .tm_year = -1900};
  const char* rest = ::strptime(terminated.c_str(), format.c_str(), &parts);
  const std::optional<Date> date = Date::of(parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday);
  if (rest == nullptr || !date || parts.tm_year + 1900 < 1000) return false;
  reading.kind = Kind::Date;
  reading.plain += date->iso();
  const auto in_format = [&](std::string_view field) { return format.contains(field); };
  if (std::ranges::none_of(std::array{"%H", "%I", "%T", "%R"}, in_format)) return read_time_of_day({rest}, reading);
  const long offset = std::abs(parts.tm_gmtoff) / 60;
  const std::string zone = fmt::format("{}{:02}:{:02}", parts.tm_gmtoff < 0 ? '-' : '+', offset / 60, offset % 60);
  const std::string clock = fmt::format(" {:02}:{:02}:{:02}{}{}", parts.tm_hour, parts.tm_min, parts.tm_sec, rest,
                                        in_format("%z") ? zone : "");
  return read_time_of_day({clock}, reading);
}

}  // namespace

bool Notation::read(std::string_view cell, CellReading& reading) const {
  constexpr std::size_t kLongestFigure = 400;
  if (cell.size() > kLongestFigure) return false;
  std::string ascii;
  if (family != Family::Truth && std::ranges::any_of(cell, [](char c) { return (c & 0x80) != 0; }))
    cell = ascii = in_ascii(cell);
  std::string plain = std::move(reading.plain);  // keeps its room
  plain.clear();
  reading = {.plain = std::move(plain)};
  if (family == Family::Number) return read_number(cell, convention.front(), reading);
  if (family == Family::Moment) {
    const bool built_in = convention == "day" || convention == "month";
    return built_in ? read_date(cell, convention == "day", reading) : read_by_format(cell, convention, reading);
  }
  if (family == Family::Clock) {
    CellScanner scanner{cell};
    reading.kind = Kind::Time;
    // 12:30 may as well be minutes and seconds, or a score.
    return cell.size() > 5 && read_clock(scanner, reading.plain) && scanner.rest.empty();
  }
  reading.kind = Kind::Boolean;
  reading.plain += cell;
  return equals_ignoring_case(cell, "true") || equals_ignoring_case(cell, "false");
}

std::string Notation::option_for(std::string_view cell) const {
  CellScanner scanner{cell};
  const std::optional<DateParts> date = split_date(scanner, convention == "day");
  if (family != Family::Moment || !date) return convention;
  std::array<std::string_view, 3> fields;
  fields[date->year] = date->parts[date->year].size() == 2 ? "%y" : "%Y";
  fields[date->month] = date->named_month ? "%b" : "%m";
  fields[date->day] = "%d";
  return fmt::format("{}{}{}{}{}", fields[0], date->gaps[0], fields[1], date->gaps[1], fields[2]);
}

std::vector<Notation> notations(const std::string& decimal, const std::string& date_format) {
  std::vector<Notation> all;
  if (!date_format.empty()) all.push_back({Family::Moment, date_format});
  if (decimal != ",") all.push_back({Family::Number, "."});
  if (decimal != ".") all.push_back({Family::Number, ","});
  all.insert(all.end(), {{Family::Moment, "day"}, {Family::Moment, "month"}, {Family::Clock}, {Family::Truth}});
  return all;
}

std::optional<Family> family_of(std::string_view cell) {
  static const std::vector<Notation> kAll = notations("", "");
  CellReading reading;
  for (const Notation& notation : kAll) {
    if (!cell.empty() && notation.read(cell, reading)) return notation.family;
  }
  return std::nullopt;
}

bool stands_for_nothing(std::string_view cell) {
  if (cell.starts_with("0000-00-00")) return true;  // MySQL's
  return !cell.empty() && cell.size() < 8 && !is_digit(cell.back()) && std::ranges::contains(kNothings, lower(cell));
}

bool is_currency(std::string_view unit) { return unit != "%" && std::ranges::contains(kCurrencies, unit); }

bool is_unit(std::string_view cell) {
  const bool bracketed =
      (cell.starts_with('(') && cell.ends_with(')')) || (cell.starts_with('[') && cell.ends_with(']'));
  return bracketed || cell == "m" || std::ranges::contains(kCurrencies, cell) || std::ranges::contains(kMeasures, cell);
}

}  // namespace glossa::engines
