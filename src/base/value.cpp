#include "base/value.h"

#include <fmt/format.h>

#include <array>
#include <charconv>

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

}  // namespace glossa
