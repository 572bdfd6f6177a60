#include "turns/money.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/number.h"

namespace glossa::turns {
namespace {

constexpr std::int64_t kMillion = 1'000'000;

}  // namespace

std::optional<std::int64_t> parse_price(std::string_view text) {
  const std::size_t point = std::min(text.find('.'), text.size());
  std::string digits(text.substr(0, point));
  const std::string_view fraction = text.substr(std::min(point + 1, text.size()));
  if (fraction.size() > 6 || (digits.empty() && fraction.empty())) return std::nullopt;
  digits.append(fraction).append(6 - fraction.size(), '0');
  const auto price = parse_number<std::uint64_t>(digits);
  if (!price || *price > kMillion * kMillion) return std::nullopt;
  return static_cast<std::int64_t>(*price);
}

std::string show_price(std::int64_t price) { return show_money(Money{price} * kMillion); }

std::string show_money(Money amount) {
  constexpr Money kUnit = Money{kMillion} * kMillion;
  std::string text = fmt::format("{}.{:012}", amount / kUnit, amount % kUnit);
  text.resize(std::max(text.find_last_not_of('0'), text.find('.') + 2) + 1);
  return text;
}

}  // namespace glossa::turns
