#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace glossa {

// Nothing unless all of `text` is a decimal number that fits the type. It takes no spaces and no plus sign.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), number);
  return fault == std::errc{} && end == text.end() ? std::optional(number) : std::nullopt;
}

// The same, if it is not negative.
template <class Number>
std::optional<Number> parse_count(std::string_view text) {
  const std::optional<Number> number = parse_number<Number>(text);
  return number && *number >= 0 ? number : std::nullopt;
}

}  // namespace glossa
