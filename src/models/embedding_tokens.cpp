#include "models/embedding_tokens.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <ranges>
#include <span>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace glossa::models {
namespace {

using Point = utf8proc_int32_t;

constexpr std::size_t kLongestWord = 100;  // characters; a longer one is [UNK]
constexpr auto kMarks = std::to_array<std::string_view>({"[CLS]", "[SEP]", "[UNK]", "[PAD]", "[MASK]"});
constexpr auto kIdeographs = std::to_array<std::pair<Point, Point>>({{0x3400, 0x4DBF},
                                                                     {0x4E00, 0x9FFF},
                                                                     {0xF900, 0xFAFF},
                                                                     {0x20000, 0x2A6DF},
                                                                     {0x2A700, 0x2B81F},
                                                                     {0x2B920, 0x2CEAF},
                                                                     {0x2F800, 0x2FA1F}});

enum class Role { Ignored, Space, Alone, Letter };

Role role_of(Point point) {
  if (point == '\t' || point == '\n' || point == '\r') return Role::Space;
  const utf8proc_category_t category = utf8proc_category(point);
  if (point == 0xFFFD || category >= UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_MN) return Role::Ignored;
  if (category >= UTF8PROC_CATEGORY_ZS) return Role::Space;
  const bool punctuation =
      point < 0x80 ? std::ispunct(point) != 0 : category >= UTF8PROC_CATEGORY_PC && category <= UTF8PROC_CATEGORY_PO;
  const auto holds = [&](const auto& block) { return point >= block.first && point <= block.second; };
  return punctuation || std::ranges::any_of(kIdeographs, holds) ? Role::Alone : Role::Letter;
}

// Takes the first character off `text`, and gives it canonically decomposed. A malformed byte gives nothing.
std::vector<Point> take_character(std::string_view& text) {
  Point point = 0;
  const auto length =
      utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &point);
  text.remove_prefix(std::max<utf8proc_ssize_t>(length, 1));
  if (length < 1) return {};
  std::vector<Point> parts(4);  // no canonical decomposition is longer
  parts.resize(utf8proc_decompose_char(point, parts.data(), std::ssize(parts), UTF8PROC_DECOMPOSE, nullptr));
  return parts;
}

void append_lower(Point point, std::string& word) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  word.append(reinterpret_cast<const char*>(bytes.data()), utf8proc_encode_char(utf8proc_tolower(point), bytes.data()));
}

}  // namespace

WordPieces::WordPieces(std::string_view vocabulary) {
  for (const auto [id, line] : std::views::enumerate(std::views::split(vocabulary, '\n'))) {
    ids_.emplace(trim(std::string_view(line)), id);
  }
  for (const std::string_view mark : kMarks) {
    if (!ids_.contains(std::string(mark))) throw invalid("the embedding model's vocab.txt lacks " + std::string(mark));
  }
}

// Takes the longest known piece, again and again.
void WordPieces::split(const std::string& word, std::vector<std::int64_t>& ids) const {
  const std::size_t before = ids.size();
  for (std::size_t begin = 0; begin < word.size();) {
    std::string piece = (begin > 0 ? "##" : "") + word.substr(begin);
    std::size_t end = word.size();
    for (; end > begin && !ids_.contains(piece); --end) piece.pop_back();
    if (end == begin) {
      ids.resize(before);
      return ids.push_back(ids_.at("[UNK]"));
    }
    ids.push_back(ids_.at(piece));
    begin = end;
  }
}

std::vector<std::int64_t> WordPieces::encode(std::string_view text, std::size_t most) const {
  std::vector<std::int64_t> ids = {ids_.at("[CLS]")};
  std::string word;
  std::size_t letters = 0;
  const auto end_word = [&] {
    split(std::exchange(letters, 0) > kLongestWord ? "[UNK]" : word, ids);
    word.clear();
  };
  while (!text.empty() && ids.size() < most) {
    const auto* mark = std::ranges::find_if(kMarks, [&](std::string_view known) { return text.starts_with(known); });
    if (mark != kMarks.end()) {
      end_word();
      ids.push_back(ids_.at(std::string(*mark)));
      text.remove_prefix(mark->size());
      continue;
    }
    for (const Point point : take_character(text)) {
      const Role role = role_of(point);
      if (role == Role::Ignored) continue;
      if (role != Role::Letter) end_word();
      if (role != Role::Space && ++letters <= kLongestWord) append_lower(point, word);
      if (role == Role::Alone) end_word();
    }
  }
  end_word();
  ids.resize(std::min(ids.size(), most - 1));
  ids.push_back(ids_.at("[SEP]"));
  return ids;
}

}  // namespace glossa::models
