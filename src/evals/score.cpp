#include "evals/score.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>

#include "base/json.h"

namespace glossa::evals {
namespace {

using turns::Outcome;

constexpr double kTolerance = 1e-6;

// A cell as it is compared: a number, or text in which a date has one spelling.
struct Cell {
  std::optional<double> number;
  std::optional<std::string> text;

  explicit Cell(const Value& value) : number(as_number(value)) {
    if (number || is_null(value)) return;
    text = to_text(value);
    if (const auto moment = Timestamp::parse(*text)) text = moment->iso();
    // "12.5" is a number, and "012" a code.
    if (const Json written = Json::parse(*text, nullptr, false); written.is_number()) {
      number = written.get<double>();
      text.reset();
    }
  }
  bool matches(const Cell& other) const {
    return number && other.number ? about_equal(*number, *other.number, kTolerance) : *this == other;
  }
  bool operator==(const Cell&) const = default;
};

using Cells = std::vector<std::vector<Cell>>;

Cells project(const std::vector<Row>& rows, const std::vector<std::size_t>& columns, bool ordered) {
  Cells cells(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (const std::size_t column : columns) cells[i].emplace_back(rows[i][column]);
  }
  // Text first, so that rounding in a number cannot change the order of rows that have a label.
  const auto key = [](const std::vector<Cell>& row) {
    std::pair<std::vector<std::optional<std::string>>, std::vector<std::optional<double>>> parts;
    for (const Cell& cell : row) {
      parts.first.push_back(cell.text);
      parts.second.push_back(cell.number.transform([](double x) { return std::round(x * 1e4); }));
    }
    return parts;
  };
  if (!ordered) std::ranges::sort(cells, {}, key);
  return cells;
}

// Finds a column of `actual` for each expected one after those in `chosen`.
bool assign(const std::vector<Row>& actual, const std::vector<Row>& expected, bool ordered,
            std::vector<std::size_t> chosen) {
  std::vector<std::size_t> leading(chosen.size());
  std::iota(leading.begin(), leading.end(), 0);
  const auto same_row = [](const auto& a, const auto& b) { return std::ranges::equal(a, b, &Cell::matches); };
  if (!std::ranges::equal(project(actual, chosen, ordered), project(expected, leading, ordered), same_row))
    return false;
  if (chosen.size() == expected.front().size()) return true;
  chosen.emplace_back();
  for (std::size_t column = 0; column < actual.front().size(); ++column) {
    if (std::ranges::contains(std::span(chosen).first(chosen.size() - 1), column)) continue;
    chosen.back() = column;
    if (assign(actual, expected, ordered, chosen)) return true;
  }
  return false;
}

std::string sample(const std::vector<Row>& rows) {
  std::vector<std::string> cells;
  for (const Value& value : rows.empty() ? Row{} : rows.front()) cells.push_back(to_text(value));
  return rows.size() == 1 ? fmt::format("({})", fmt::join(cells, ", "))
                          : fmt::format("{} rows{}", rows.size(),
                                        rows.empty() ? "" : fmt::format(" from ({})", fmt::join(cells, ", ")));
}

}  // namespace

std::string_view show(Verdict verdict) {
  static constexpr std::array kNames = {"right", "wrong", "declined", "clarified"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

bool holds_rows(const std::vector<Row>& actual, const std::vector<Row>& expected, bool ordered) {
  if (actual.size() != expected.size()) return false;
  return expected.empty() ||
         (expected.front().size() <= actual.front().size() && assign(actual, expected, ordered, {}));
}

Score score(const Case& asked, const turns::Turn& turn) {
  const Outcome outcome = turn.reply.outcome;
  if (outcome != Outcome::Answer) {
    if (outcome == asked.expected) return {};
    return {outcome == Outcome::Clarify ? Verdict::Clarified : Verdict::Declined, false,
            turn.reply.text.substr(0, turn.reply.text.find('\n'))};
  }
  const std::vector<Row>& rows = turn.table.result.rows;
  if (std::ranges::any_of(asked.results, [&](const auto& right) { return holds_rows(rows, right, asked.ordered); })) {
    return {.answered = true};
  }
  const std::string wanted =
      asked.results.empty() ? "to " + std::string(show(asked.expected)) : sample(asked.results.front());
  return {Verdict::Wrong, true, fmt::format("expected {}, got {} for: {}", wanted, sample(rows), turn.interpretation)};
}

void Tally::add(const Case& asked, const Score& result) {
  ++cases;
  ++*std::array{&right, &wrong, &declined, &clarified}.at(static_cast<std::size_t>(result.verdict));
  if (result.answered) ++answers;
  if (result.verdict == Verdict::Wrong && asked.has_caveat) ++wrong_with_caveat;
}

}  // namespace glossa::evals
