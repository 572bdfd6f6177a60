#include "base/text.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <numeric>

namespace glossa {
namespace {

constexpr utf8proc_int32_t kMalformed = -1;

// Calls visit(code point or kMalformed, offset, length) for each character.
template <class Visit>
void each_character(std::string_view text, Visit visit) {
  for (std::size_t at = 0; at < text.size();) {
    if (const auto byte = static_cast<unsigned char>(text[at]); byte < 0x80) {
      visit(utf8proc_int32_t{byte}, at++, std::size_t{1});
      continue;
    }
    utf8proc_int32_t point = kMalformed;
    const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data() + at),
                                         static_cast<utf8proc_ssize_t>(text.size() - at), &point);
    const std::size_t size = length > 0 ? length : 1;
    visit(point, at, size);
    at += size;
  }
}

char ascii_upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }
char ascii_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

bool in_word(utf8proc_int32_t point) {
  if (point < 0x80) return (point >= '0' && point <= '9') || ((point | 0x20) >= 'a' && (point | 0x20) <= 'z');
  const auto category = utf8proc_category(point);
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
}

bool written_without_spaces(utf8proc_int32_t point) { return point >= 0x3040 && point <= 0x9FFF; }

}  // namespace

std::string upper(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), ascii_upper);
  return result;
}

std::string lower(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), ascii_lower);
  return result;
}

bool equals_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, ascii_upper, ascii_upper);
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpace);
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::optional<std::size_t> first_invalid_utf8(std::string_view text) {
  unsigned char bits = 0;
  for (const char c : text) bits |= static_cast<unsigned char>(c);
  if (bits < 0x80) return std::nullopt;
  std::optional<std::size_t> first;
  each_character(text, [&](auto point, std::size_t at, std::size_t) {
    if (point == kMalformed && !first) first = at;
  });
  return first;
}

std::string fold(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return lower(text);
  constexpr int kOptions =
      UTF8PROC_COMPAT | UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD | UTF8PROC_STRIPMARK | UTF8PROC_IGNORE | UTF8PROC_LUMP;
  utf8proc_uint8_t* bytes = nullptr;
  const auto length =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), static_cast<utf8proc_ssize_t>(text.size()),
                   &bytes, static_cast<utf8proc_option_t>(kOptions));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(bytes, &std::free);
  if (length < 0) return lower(text);
  // Unicode takes no stroke or ligature apart, but people type them so.
  static constexpr auto kPlain = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"ø", "o"}, {"ł", "l"}, {"đ", "d"}, {"ð", "d"}, {"ħ", "h"}, {"ı", "i"}, {"æ", "ae"}, {"œ", "oe"}, {"þ", "th"}});
  std::string folded;
  for (std::string_view rest(reinterpret_cast<const char*>(bytes), length); !rest.empty();) {
    const auto letter = std::ranges::find(kPlain, rest.substr(0, 2), [](const auto& each) { return each.first; });
    folded += letter == kPlain.end() ? rest.substr(0, 1) : letter->second;
    rest.remove_prefix(letter == kPlain.end() ? 1 : 2);
  }
  return folded;
}

std::vector<Word> words(std::string_view text) {
  std::vector<Word> found;
  bool open = false;
  each_character(text, [&](auto point, std::size_t at, std::size_t size) {
    const bool letter = in_word(point);
    const bool alone = written_without_spaces(point);
    if (letter && (!open || alone)) found.push_back({.begin = at});
    if (letter) found.back().end = at + size;
    open = letter && !alone;
  });
  for (Word& word : found) word.text = fold(text.substr(word.begin, word.end - word.begin));
  return found;
}

std::string singular(std::string_view word) {
  const auto ends = [&](std::string_view ending) { return word.size() > ending.size() + 1 && word.ends_with(ending); };
  const auto without = [&](std::size_t count) { return std::string(word.substr(0, word.size() - count)); };
  if (ends("ies")) return without(3) + "y";
  if (ends("ie")) return without(2) + "y";
  if (ends("s") && !ends("ss")) word.remove_suffix(1);
  if (ends("sse") || ends("che") || ends("she") || ends("xe")) return without(1);
  return ends("use") ? without(2) : std::string(word);
}

std::size_t edit_distance(std::string_view a, std::string_view b, std::size_t limit) {
  if (std::max(a.size(), b.size()) - std::min(a.size(), b.size()) > limit) return limit + 1;
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> old(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) row[j] = std::min(row[j], older[j - 2] + 1);
    }
    if (std::ranges::min(row) > limit) return limit + 1;
  }
  return std::min(row.back(), limit + 1);
}

std::optional<std::string> nearest(std::string_view typed, const std::vector<std::string>& candidates) {
  const std::string wanted = lower(typed);
  std::optional<std::string> best;
  std::size_t best_distance = std::max<std::size_t>(typed.size() / 3, 1) + 1;
  for (const std::string& candidate : candidates) {
    const std::size_t distance = edit_distance(wanted, lower(candidate), best_distance);
    if (distance < best_distance) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best;
}

std::string did_you_mean(std::string_view typed, const std::vector<std::string>& candidates) {
  const auto best = nearest(typed, candidates);
  return best ? "did you mean " + *best + "?" : "";
}

std::string enumerate(const std::vector<std::string>& items, std::string_view conjunction) {
  std::string text;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) text += i + 1 < items.size() ? ", " : " " + std::string(conjunction) + " ";
    text += items[i];
  }
  return text;
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  each_character(text, [&](auto point, std::size_t, std::size_t) {
    width += point == kMalformed ? 1 : utf8proc_charwidth(point);
  });
  return width;
}

std::string printable(std::string_view text) {
  std::string result;
  each_character(text, [&](auto point, std::size_t at, std::size_t size) {
    if (point == kMalformed) {
      result += "\uFFFD";
    } else {
      result += utf8proc_category(point) == UTF8PROC_CATEGORY_CC ? " " : text.substr(at, size);
    }
  });
  return result;
}

}  // namespace glossa
