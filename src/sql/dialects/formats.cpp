#include "sql/dialects/formats.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "sql/binder/typing.h"
#include "sql/dialects/engine_writer.h"

namespace glossa::sql {
namespace {

struct Element {
  std::string_view written;
  std::string_view printing;  // in DuckDB; empty if it has nothing that prints the same
  std::string_view reading;
  std::string_view definition;  // what prints it on any engine
  std::string_view pattern;     // what reads it on any engine
};

#define DIGITS(number, width) "LPAD(" number ", " #width ", '0')"
constexpr std::string_view kFullYear = DIGITS("YEAR($1)", 4);
constexpr std::string_view kFullHour = DIGITS("HOUR($1)", 2);
constexpr std::string_view kHalfOfDay = "CASE WHEN HOUR($1) < 12 THEN 'AM' WHEN HOUR($1) >= 12 THEN 'PM' END";
constexpr std::string_view kNanoseconds = DIGITS("NANOSECOND($1)", 9);
constexpr std::string_view kTwoDigits = "([0-9][0-9]?)";
constexpr std::string_view kFraction = "([0-9]+)";
constexpr std::string_view kOffset = "(Z|[+-][0-9][0-9]:?[0-9]?[0-9]?)";

// An element comes before any that is a prefix of it.
constexpr auto kElements = std::to_array<Element>({
    {"YYYY", "%Y", "%Y", kFullYear, "([0-9]{4})"},
    {"UUUU", "%Y", "%Y", kFullYear, "([0-9]{4})"},
    {"YY", "%y", "%y", DIGITS("YEAR($1) % 100", 2)},
    {"MMMM", "%B", "%B",
     "SPLIT_PART('January February March April May June July August September October November December', ' ', "
     "MONTH($1))"},
    {"MON", "%b", "%b", "MONTHNAME($1)", "([A-Za-z]{3})"},
    {"MM", "%m", "%m", DIGITS("MONTH($1)", 2), kTwoDigits},
    {"DD", "%d", "%d", DIGITS("DAY($1)", 2), kTwoDigits},
    {"DY", "%a", "%a", "DAYNAME($1)"},
    {"HH24", "%H", "%H", kFullHour, kTwoDigits},
    {"HH12", "%I", "%I", DIGITS("(HOUR($1) + 11) % 12 + 1", 2)},
    {"HH", "%H", "%H", kFullHour, kTwoDigits},
    {"AM", "%p", "%p", kHalfOfDay},
    {"PM", "%p", "%p", kHalfOfDay},
    {"MI", "%M", "%M", DIGITS("MINUTE($1)", 2), kTwoDigits},
    {"SS", "%S", "%S", DIGITS("SECOND($1)", 2), kTwoDigits},
    {"FF3", "%g", "%f", "LEFT(" DIGITS("NANOSECOND($1)", 9) ", 3)", kFraction},
    {"FF6", "%f", "%f", "LEFT(" DIGITS("NANOSECOND($1)", 9) ", 6)", kFraction},
    {"FF9", "%n", "%n", kNanoseconds, kFraction},
    {"FF0", "", "%f", "", kFraction},
    {"FF1", "", "%f", "", kFraction},
    {"FF2", "", "%f", "", kFraction},
    {"FF4", "", "%f", "", kFraction},
    {"FF5", "", "%f", "", kFraction},
    {"FF7", "", "%n", "", kFraction},
    {"FF8", "", "%n", "", kFraction},
    {"FF", "%n", "%f", kNanoseconds, kFraction},
    {"TZH:TZM", "", "%z", "", kOffset},
    {"TZHTZM", "", "%z", "", kOffset},
    {"TZH", "", "%z", "", kOffset},
    {"TZM"},
    {"AUTO"},
});

// An element of a date format, or else text that stands for itself.
struct Piece {
  const Element* element = nullptr;
  std::string text;
};

// Throws for an element that lacks what is `needed`.
std::vector<Piece> pieces_of(const Expr& format, std::string_view Element::* needed) {
  const auto& written = std::get<std::string>(format.value);
  const std::string folded = upper(written);
  std::vector<Piece> pieces;
  bool quoted = false;
  for (std::size_t at = 0; at < written.size();) {
    const auto* element = std::ranges::find_if(kElements, [&](const Element& known) {
      return std::string_view(folded).substr(at).starts_with(known.written);
    });
    if (!quoted && element != kElements.end()) {
      if ((element->*needed).empty()) {
        throw unsupported("the format element " + std::string(element->written), format.span).hint("leave it out");
      }
      pieces.push_back({element});
      at += element->written.size();
    } else if (const char c = written[at++]; c == '"') {
      quoted = !quoted;
    } else {
      if (pieces.empty() || pieces.back().element != nullptr) pieces.emplace_back();
      pieces.back().text += c;
    }
  }
  return pieces;
}

// A regular expression that matches just this text, but for the length of its blanks.
std::string pattern_of_text(std::string_view text) {
  std::string pattern;
  for (const char c : text) {
    if (std::string_view("\\^$.|?*+()[]{}").contains(c)) pattern += '\\';
    pattern += c == ' ' ? " +" : std::string(1, c);
  }
  return pattern;
}

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

}  // namespace

std::string date_format(const Expr& format, DateUse use) {
  const auto needed = use == DateUse::Print ? &Element::printing : &Element::reading;
  std::string result;
  for (const auto& [element, text] : pieces_of(format, needed)) {
    if (element != nullptr && (use != DateUse::ReadWallClock || element->*needed != "%z")) result += element->*needed;
    for (const char c : text) result.append(c == '%' ? 2 : 1, c);
  }
  return result;
}

ExprPtr printed_date(Expr call) {
  if (call.args[0]->type.kind == Type::Kind::Time) {
    call.args[0] = seal({.kind = Expr::Kind::Cast, .args = {call.args[0]}}, {Type::Kind::Timestamp});
  }
  std::vector<ExprPtr> parts = {defined("IFF($1 IS NULL, NULL, '')", call)};
  for (const auto& [element, text] : pieces_of(*call.args[1], &Element::definition)) {
    parts.push_back(element != nullptr ? defined(element->definition, call) : typed_literal(text));
  }
  return typed_call("CONCAT", std::move(parts), call.span);
}

ExprPtr read_date(const Expr& call) {
  std::string pattern;
  std::map<std::string_view, std::string> groups = {{"%Y", "1970"}, {"%m", "01"}, {"%d", "01"}, {"%H", "00"},
                                                    {"%M", "00"},   {"%S", "00"}, {"%f", "0"}};
  int count = 0;
  for (const auto& [element, text] : pieces_of(*call.args[1], &Element::pattern)) {
    pattern += element != nullptr ? std::string(element->pattern) : pattern_of_text(text);
    if (element != nullptr)
      groups[element->pattern == kFraction ? "%f" : element->reading] = fmt::format("\\{}", ++count);
  }
  const bool zoned = call.type.kind == Type::Kind::TimestampTz;
  if (count > 9 || (zoned && groups.contains("%b"))) throw unsupported("this date format", call.span);
  std::string usual =
      fmt::format("{}:{}:{}.{}{}", groups["%H"], groups["%M"], groups["%S"], groups["%f"], zoned ? groups["%z"] : "");
  if (call.type.kind != Type::Kind::Time) {
    usual.insert(0, groups.contains("%b") ? fmt::format("{}-{}-{} ", groups["%d"], groups["%b"], groups["%Y"])
                                          : fmt::format("{}-{}-{} ", groups["%Y"], groups["%m"], groups["%d"]));
  }
  Expr parts{.type = kText, .span = call.span, .args = call.args};
  parts.args.push_back(typed_literal("^ *" + pattern + " *$"));
  parts.args.push_back(typed_literal(usual));
  const ExprPtr respelt = defined("IFF(REGEXP_LIKE($1, $3), REGEXP_REPLACE($1, $3, $4), $1 || ' as ' || $2)", parts);
  return typed_cast(respelt, call.type, call.function.starts_with("TRY_"));
}

ExprPtr in_iso_spelling(char part, const ExprPtr& text) {
  constexpr std::string_view kDay =
      "([0-9]{4}[-/][0-9]{1,2}[-/][0-9]{1,2}|[0-9]{1,2}/[0-9]{1,2}/[0-9]{4}|[0-9]{1,2}-[A-Za-z]{3}-[0-9]{4})";
  constexpr std::string_view kClock =
      "([01]?[0-9]|2[0-3]):[0-5]?[0-9](:[0-5]?[0-9]([.][0-9]+)?)?( ?(Z|UTC|[+-][0-9]{2}(:?[0-9]{2})?))?";
  constexpr std::string_view kToMicroseconds = "[0-9]+:[0-9:]+(?:[.][0-9]{1,6})?";
  const Expr call{.type = kText, .span = text->span, .args = {text}};
  if (part == 'z') {
    return defined(
        "COALESCE(REGEXP_SUBSTR(REPLACE(REPLACE($1, 'UTC', 'Z'), 'Z', '+00:00'), "
        "':[0-9.]+ ?([+-][0-9:]+)', 1, 1, 'e'), '')",
        call);
  }
  if (part == 'h') {
    return defined(fmt::format("IFF(REGEXP_LIKE($1, ' *({}[ T])?{} *'), REGEXP_SUBSTR($1, '{}'), NULL)", kDay, kClock,
                               kToMicroseconds),
                   call);
  }
  std::string iso = "LOWER(TRIM($1))";
  const auto respell = [&](std::string_view pattern, std::string_view replacement) {
    iso = fmt::format("REGEXP_REPLACE({}, '^{}', '{}')", iso, pattern, replacement);
  };
  respell("([0-9]{1,2})/([0-9]+)/([0-9]{4})", R"(\\3-\\1-\\2)");
  respell("([0-9]+)-([a-z]+)-([0-9]+)", R"(\\3-\\2-\\1)");
  respell(fmt::format("([0-9]+).([0-9a-z]+).([0-9]+).?({})?.*", kToMicroseconds), R"(\\1-\\2-\\3 \\4)");
  int number = 0;
  for (const char* month : {"jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"}) {
    iso = fmt::format("REPLACE({}, '{}', '{}')", iso, month, ++number);
  }
  // The first test is a short cut for the usual spellings.
  return defined(
      fmt::format("CASE WHEN REGEXP_LIKE($1, '[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}( [01][0-9]:[0-5][0-9]:[0-5][0-9])?') "
                  "THEN $1 WHEN REGEXP_LIKE($1, ' *{}([ T]{})? *') THEN RTRIM({}) END",
                  kDay, kClock, iso),
      call);
}

std::string number_format(const Expr& format) {
  const std::string folded = upper(std::get<std::string>(format.value));
  std::string_view rest = folded;
  if (rest == "TM9" || rest == "TM")
    return "IFF(REGEXP_LIKE($1, '.*[.][0-9]*'), RTRIM(RTRIM($1, '0'), '.'), $1::VARCHAR)";
  const bool compact = take(rest, "FM");
  const bool plus = take(rest, "S");
  const std::string_view dollar = take(rest, "$") ? "$" : "";
  const std::string_view picture = rest.substr(0, rest.find_first_not_of("09,."));
  const std::string_view whole = picture.substr(0, picture.find('.'));
  const std::string_view fraction = picture.substr(std::min(whole.size() + 1, picture.size()));
  const std::size_t zeros = whole.size() - std::min(whole.find('0'), whole.size());
  const bool grouped = whole.contains(',');
  if (picture.size() != rest.size() || whole.empty() || picture.size() > 38 || (grouped && zeros > 3) ||
      fraction.find_first_of(",.") != std::string_view::npos) {
    throw unsupported("this number format", format.span).hint("use FM, S, $, 9, 0, commas and a point, in that order");
  }

  const std::string digits = fmt::format("ABS($1)::NUMBER(38, {})::VARCHAR", fraction.size());
  std::string before = fmt::format("split_part({}, '.', 1)", digits);
  if (zeros > 1) before = fmt::format("lpad({0}, greatest(length({0}), {1}), '0')", before, zeros);
  if (grouped)
    before = fmt::format("ltrim(reverse(regexp_replace(reverse({}), '([0-9]{{3}})', '\\\\1,')), ',')", before);
  std::string after = whole.size() < picture.size() ? "'.'" : "''";
  if (!fraction.empty()) {
    // Zeros at the end are blank where the format has a 9.
    const std::size_t kept = fraction.find_last_of('0') + 1;
    after = fmt::format("'.' || left(split_part({0}, '.', 2), {1}) || rtrim(substr(split_part({0}, '.', 2), {2}), '0')",
                        digits, kept, kept + 1);
  }
  std::string overflow(picture);
  std::ranges::replace_if(overflow, [](char c) { return c == '0' || c == '9'; }, '#');
  const std::string sign = fmt::format("CASE WHEN $1 < 0 THEN '-' ELSE '{}' END || '{}'", plus ? "+" : "", dollar);
  std::string number = fmt::format("{} || {}", sign, before);
  std::string too_long = fmt::format("{} || '{}'", sign, overflow);
  if (!compact) {
    number = fmt::format("lpad({}, {}, ' ')", number, 1 + dollar.size() + whole.size());
    after = fmt::format("rpad({}, {}, ' ')", after, picture.size() - whole.size());
    too_long = fmt::format("lpad({}, {}, ' ')", too_long, 1 + dollar.size() + picture.size());
  }
  return fmt::format("CASE WHEN length({0}) > {1} THEN {2} WHEN $1 IS NOT NULL THEN {3} || {4} END", before,
                     whole.size(), too_long, number, after);
}

std::string regex_flags(const Expr& parameters) {
  std::string flags;
  for (const char c : std::get<std::string>(parameters.value)) {
    if (!std::string_view("cimes").contains(c)) {
      throw invalid("invalid parameter for a regular expression", parameters.span).hint("use c, i, m, e and s");
    }
    if (c == 'c') std::erase(flags, 'i');
    if (c != 'c' && c != 'e' && !flags.contains(c)) flags += c;
  }
  return flags.empty() ? "" : "(?" + flags + ")";
}

}  // namespace glossa::sql
