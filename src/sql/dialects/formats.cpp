#include "sql/dialects/formats.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"

namespace glossa::sql {
namespace {

struct Element {
  std::string_view written;
  std::string_view printing;  // empty if DuckDB has nothing that prints the same
  std::string_view reading;
};

// An element comes before any that is a prefix of it.
constexpr auto kElements = std::to_array<Element>({
    {"YYYY", "%Y", "%Y"}, {"UUUU", "%Y", "%Y"},  {"YY", "%y", "%y"},   {"MMMM", "%B", "%B"}, {"MON", "%b", "%b"},
    {"MM", "%m", "%m"},   {"DD", "%d", "%d"},    {"DY", "%a", "%a"},   {"HH24", "%H", "%H"}, {"HH12", "%I", "%I"},
    {"HH", "%H", "%H"},   {"AM", "%p", "%p"},    {"PM", "%p", "%p"},   {"MI", "%M", "%M"},   {"SS", "%S", "%S"},
    {"FF3", "%g", "%f"},  {"FF6", "%f", "%f"},   {"FF9", "%n", "%n"},  {"FF0", "", "%f"},    {"FF1", "", "%f"},
    {"FF2", "", "%f"},    {"FF4", "", "%f"},     {"FF5", "", "%f"},    {"FF7", "", "%n"},    {"FF8", "", "%n"},
    {"FF", "%n", "%f"},   {"TZH:TZM", "", "%z"}, {"TZHTZM", "", "%z"}, {"TZH", "", "%z"},    {"TZM", "", ""},
    {"AUTO", "", ""},
});

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

}  // namespace

std::string date_format(const Expr& format, DateUse use) {
  const auto& written = std::get<std::string>(format.value);
  const std::string folded = upper(written);
  std::string result;
  bool quoted = false;
  for (std::size_t at = 0; at < written.size();) {
    const auto* element = std::ranges::find_if(kElements, [&](const Element& known) {
      return std::string_view(folded).substr(at).starts_with(known.written);
    });
    if (!quoted && element != kElements.end()) {
      const std::string_view translated = use == DateUse::Print ? element->printing : element->reading;
      if (translated.empty()) {
        throw unsupported("the format element " + std::string(element->written), format.span).hint("leave it out");
      }
      if (use != DateUse::ReadWallClock || translated != "%z") result += translated;
      at += element->written.size();
    } else if (const char c = written[at++]; c == '"') {
      quoted = !quoted;
    } else {
      result.append(c == '%' ? 2 : 1, c);
    }
  }
  return result;
}

std::string number_format(const Expr& format) {
  const std::string folded = upper(std::get<std::string>(format.value));
  std::string_view rest = folded;
  if (rest == "TM9" || rest == "TM") return "regexp_replace(CAST({1} AS VARCHAR), '\\.0*$|(\\.\\d*[1-9])0+$', '\\1')";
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

  const std::string digits = fmt::format("CAST(CAST(abs({{1}}) AS DECIMAL(38, {})) AS VARCHAR)", fraction.size());
  std::string before = fmt::format("split_part({}, '.', 1)", digits);
  if (zeros > 1) before = fmt::format("lpad({0}, CAST(greatest(length({0}), {1}) AS INTEGER), '0')", before, zeros);
  if (grouped)
    before = fmt::format("ltrim(reverse(regexp_replace(reverse({}), '\\d\\d\\d', '\\0,', 'g')), ',')", before);
  std::string after = whole.size() < picture.size() ? "'.'" : "''";
  if (!fraction.empty()) {
    // Zeros at the end are blank where the format has a 9.
    const std::size_t kept = fraction.find_last_of('0') + 1;
    after = fmt::format("'.' || left(split_part({0}, '.', 2), {1}) || rtrim(split_part({0}, '.', 2)[{2}:], '0')",
                        digits, kept, kept + 1);
  }
  std::string overflow(picture);
  std::ranges::replace_if(overflow, [](char c) { return c == '0' || c == '9'; }, '#');
  const std::string sign = fmt::format("CASE WHEN {{1}} < 0 THEN '-' ELSE '{}' END || '{}'", plus ? "+" : "", dollar);
  std::string number = fmt::format("{} || {}", sign, before);
  std::string too_long = fmt::format("{} || '{}'", sign, overflow);
  if (!compact) {
    number = fmt::format("lpad({}, {}, ' ')", number, 1 + dollar.size() + whole.size());
    after = fmt::format("rpad({}, {}, ' ')", after, picture.size() - whole.size());
    too_long = fmt::format("lpad({}, {}, ' ')", too_long, 1 + dollar.size() + picture.size());
  }
  return fmt::format("CASE WHEN length({0}) > {1} THEN {2} WHEN {{1}} IS NOT NULL THEN {3} || {4} END", before,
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
