#pragma once

// Prices and costs are exact, and in whatever one currency the prices are written in.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace glossa::turns {

// In trillionths, so that a price with six decimals gives a whole cost for one token.
using Money = __int128_t;

// In millionths.
struct Prices {
  std::int64_t per_1000_messages = 0;
  std::int64_t per_million_input = 0;  // tokens
  std::int64_t per_million_output = 0;

  Money of_messages(std::int64_t successes) const { return Money{successes} * per_1000_messages * 1000; }
  Money of_tokens(std::int64_t input, std::int64_t output) const {
    return (Money{input} * per_million_input) + (Money{output} * per_million_output);
  }
};

// "67.5" gives 67500000. Nothing unless it is a plain number from 0 to a million with at most six decimals.
std::optional<std::int64_t> parse_price(std::string_view text);
std::string show_price(std::int64_t price);
// With every decimal that is not a trailing zero, and at least two.
std::string show_money(Money amount);

}  // namespace glossa::turns
