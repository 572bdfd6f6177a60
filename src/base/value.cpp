#include "base/value.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/overloaded.h"

namespace glossa {

std::string Type::show() const {
  static constexpr std::array kNames = {"NULL",         "BOOLEAN", "NUMBER(38,0)", "NUMBER", "FLOAT",
                                        "VARCHAR",      "BINARY",  "DATE",         "TIME",   "TIMESTAMP_NTZ",
                                        "TIMESTAMP_TZ", "VARIANT", "OBJECT",       "ARRAY"};
  return kind == Kind::Decimal ? fmt::format("NUMBER({},{})", precision, scale) : kNames.at(static_cast<int>(kind));
}

std::optional<double> as_number(const Value& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return static_cast<double>(*integer);
  if (const auto* real = std::get_if<double>(&value)) return *real;
  const auto* exact = std::get_if<Decimal>(&value);
  if (exact == nullptr) return std::nullopt;
  double number = 0;
  std::from_chars(exact->digits.data(), exact->digits.data() + exact->digits.size(), number);
  return number;
}

std::string to_text(const Value& value) {
  return std::visit(Overloaded{
                        [](std::monostate) { return std::string("NULL"); },
                        [](const Decimal& exact) { return exact.digits; },
                        [](const std::string& text) { return text; },
                        [](Date date) { return date.iso(); },
                        [](Timestamp moment) { return moment.iso(); },
                        [](const JsonText& json) { return json.text; },
                        [](auto scalar) { return fmt::to_string(scalar); },
                    },
                    value);
}

std::string to_figure(const Value& value) {
  std::string text = to_text(value);
  if (!as_number(value)) return text;
  if (const auto* real = std::get_if<double>(&value)) {
    text = std::abs(*real) >= 1000 ? fmt::format("{:.2f}", *real) : fmt::format("{:.6g}", *real);
    if (text.ends_with(".00")) text.resize(text.size() - 3);
  }
  // So many places come from a type that was to hold any number, not from the data.
  if (const std::size_t point = text.find('.'); std::holds_alternative<Decimal>(value) && point != text.npos) {
    if (text.size() - point > 9) text.resize(std::max(text.find_last_not_of('0') + 1, point + 3));
  }
  const std::size_t first = text.starts_with('-') ? 1 : 0;
  for (std::size_t at = std::min(text.find_first_not_of("0123456789", first), text.size()); at > first + 3;) {
    text.insert(at -= 3, ",");
  }
  return text;
}

bool about_equal(const Value& a, const Value& b, double tolerance) {
  const auto x = as_number(a);
  const auto y = as_number(b);
  if (!x || !y) return a == b;
  return *x == *y || std::abs(*x - *y) <= tolerance * std::max({std::abs(*x), std::abs(*y), 1.0});
}

}  // namespace glossa
