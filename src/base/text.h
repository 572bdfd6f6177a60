#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace glossa {

// ASCII only, as for SQL keywords and unquoted identifiers.
std::string upper(std::string_view text);
std::string lower(std::string_view text);
bool equals_ignoring_case(std::string_view a, std::string_view b);
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::string_view trim(std::string_view text);

// The offset of the first byte that is not well-formed UTF-8, if there is one.
std::optional<std::size_t> first_invalid_utf8(std::string_view text);

// Without case, accents and compatibility forms: "São Paulo" and "SAO PAULO" fold alike.
std::string fold(std::string_view text);

// A run of letters and digits: folded, with its byte range in the original.
struct Word {
  std::string text;
  std::size_t begin = 0;
  std::size_t end = 0;
};

// Everything else separates words, underscores included. Each Han or kana character is a word.
std::vector<Word> words(std::string_view text);

// The singular of a folded English noun, by its regular endings: "categories" gives "category". Both numbers of a
// noun give the same text, which need not be a word.
std::string singular(std::string_view word);

// Insertions, deletions, replacements and swaps of neighbours, counted in bytes. Gives `limit + 1` past `limit`.
std::size_t edit_distance(std::string_view a, std::string_view b, std::size_t limit);

// The candidate that `typed` most likely misspells, ignoring case, if any is close.
std::optional<std::string> nearest(std::string_view typed, const std::vector<std::string>& candidates);
// "did you mean X?", or "" if nothing is close.
std::string did_you_mean(std::string_view typed, const std::vector<std::string>& candidates);

// "a", "a and b", "a, b and c".
std::string enumerate(const std::vector<std::string>& items, std::string_view conjunction = "and");

// Terminal columns.
std::size_t display_width(std::string_view text);
// Safe to show on one line of a terminal: control characters become spaces, malformed bytes U+FFFD.
std::string printable(std::string_view text);

}  // namespace glossa
