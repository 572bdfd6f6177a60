#pragma once

// Prices and costs are exact, and in whatever one currency the prices are written in.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace glossa::turns {

// In trillionths, so that a price with six decimals gives a whole cost for one token.
using Money = __int128_t;

// An external agent's, in millionths. A price of 0 says that it is free, and none that it is not known.
struct Prices {
  std::optional<std::int64_t> per_1000_messages;
  std::optional<std::int64_t> per_million_input;  // tokens
  std::optional<std::int64_t> per_million_output;

  Money of_messages(std::int64_t successes) const { return Money{successes} * per_1000_messages.value_or(0) * 1000; }

  // Of a turn that has ended, whose tokens may not have been recorded. Nothing if no price applies to it.
  std::optional<Money> of_turn(bool succeeded, std::optional<std::int64_t> input,
                               std::optional<std::int64_t> output) const {
    const bool by_tokens = (input && per_million_input) || (output && per_million_output);
    if (!per_1000_messages && !by_tokens && (succeeded || input || output)) return std::nullopt;
    return of_messages(succeeded ? 1 : 0) + (Money{input.value_or(0)} * per_million_input.value_or(0)) +
           (Money{output.value_or(0)} * per_million_output.value_or(0));
  }
};

// "67.5" gives 67500000. Nothing unless it is a plain number from 0 to a million with at most six decimals.
std::optional<std::int64_t> parse_price(std::string_view text);
std::string show_price(std::int64_t price);
// With every decimal that is not a trailing zero, and at least two.
std::string show_money(Money amount);

}  // namespace glossa::turns
