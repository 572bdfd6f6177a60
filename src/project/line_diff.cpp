#include "project/line_diff.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"

namespace glossa::project {
namespace {

using Lines = std::vector<std::string_view>;

constexpr std::size_t kMaxComparedPairs = 4'000'000;  // of lines; past it, a change is shown as one block
constexpr std::ptrdiff_t kNeighbours = 2;

// Each line with its mark, by a longest common subsequence.
std::vector<std::pair<char, std::string_view>> marked_lines(const Lines& a, const Lines& b) {
  const std::size_t head = std::ranges::mismatch(a, b).in1 - a.begin();
  std::size_t tail = 0;
  while (head + tail < std::min(a.size(), b.size()) && a[a.size() - 1 - tail] == b[b.size() - 1 - tail]) ++tail;
  const std::size_t rows = a.size() - head - tail;
  const std::size_t columns = b.size() - head - tail;
  const bool small = rows * columns <= kMaxComparedPairs;
  std::vector<std::vector<int>> common(small ? rows + 1 : 0, std::vector<int>(columns + 1));
  for (std::size_t i = small ? rows : 0; i-- > 0;) {
    for (std::size_t j = columns; j-- > 0;) {
      common[i][j] =
          a[head + i] == b[head + j] ? common[i + 1][j + 1] + 1 : std::max(common[i + 1][j], common[i][j + 1]);
    }
  }
  std::vector<std::pair<char, std::string_view>> marked;
  marked.reserve(a.size() + columns);
  for (std::size_t i = 0; i < head; ++i) marked.emplace_back(' ', a[i]);
  for (std::size_t i = 0, j = 0; i < rows || j < columns;) {
    if (i < rows && j < columns && a[head + i] == b[head + j]) {
      marked.emplace_back(' ', a[head + i++]);
      ++j;
    } else if (i < rows && (j == columns || !small || common[i + 1][j] >= common[i][j + 1])) {
      marked.emplace_back('-', a[head + i++]);
    } else {
      marked.emplace_back('+', b[head + j++]);
    }
  }
  for (std::size_t i = a.size() - tail; i < a.size(); ++i) marked.emplace_back(' ', a[i]);
  return marked;
}

}  // namespace

Lines lines_of(std::string_view text) {
  Lines lines;
  for (const auto line : std::views::split(text, '\n')) lines.emplace_back(line.begin(), line.end());
  if (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

std::string line_diff(std::string_view before, std::string_view after) {
  const auto marked = marked_lines(lines_of(before), lines_of(after));
  std::string diff;
  bool skipped = false;
  for (std::ptrdiff_t i = 0; i < std::ssize(marked); ++i) {
    const auto first = marked.begin() + std::max<std::ptrdiff_t>(i - kNeighbours, 0);
    const auto last = marked.begin() + std::min(i + kNeighbours + 1, std::ssize(marked));
    const bool is_near = std::any_of(first, last, [](const auto& line) { return line.first != ' '; });
    if (is_near && skipped && !diff.empty()) diff += "  ...\n";
    if (is_near) diff += fmt::format("{} {}\n", marked[i].first, printable(marked[i].second));
    skipped = !is_near;
  }
  return diff;
}

}  // namespace glossa::project
