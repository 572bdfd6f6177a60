#include "evals/score.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/json.h"
#include "base/text.h"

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

using Series = std::vector<Cell>;  // one column

std::vector<Series> by_column(const std::vector<Row>& rows) {
  std::vector<Series> columns(rows.front().size());
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < columns.size(); ++i) columns[i].emplace_back(row[i]);
  }
  return columns;
}

// The positions of the rows, sorted unless their order matters.
std::vector<std::size_t> arrange(const std::vector<const Series*>& columns, bool ordered) {
  std::vector<std::size_t> rows(columns.front()->size());
  std::iota(rows.begin(), rows.end(), 0);
  const auto rounded = [](const Cell& cell) {
    return cell.number.transform([](double x) { return std::round(x * 1e4); });
  };
  // Text first, so that rounding in a number cannot change the order of rows that have a label.
  const auto before = [&](std::size_t a, std::size_t b) {
    for (const Series* column : columns) {
      if ((*column)[a].text != (*column)[b].text) return (*column)[a].text < (*column)[b].text;
    }
    for (const Series* column : columns) {
      if (rounded((*column)[a]) != rounded((*column)[b])) return rounded((*column)[a]) < rounded((*column)[b]);
    }
    return false;
  };
  if (!ordered) std::ranges::sort(rows, before);
  return rows;
}

// The search for a column of the actual result for each expected one.
class ColumnPairing {
 public:
  ColumnPairing(const std::vector<Row>& actual, const std::vector<Row>& expected, bool ordered)
      : actual_(by_column(actual)), expected_(by_column(expected)), ordered_(ordered) {}

  bool complete() {
    if (wanted_.size() == expected_.size()) return true;
    wanted_.push_back(&expected_[wanted_.size()]);
    std::vector<const Series*> tried;
    for (const Series& column : actual_) {
      // The twin of a column that led nowhere leads nowhere, and trying every order of twins would never end.
      const auto is_twin = [&](const Series* other) { return *other == column; };
      if (std::ranges::contains(chosen_, &column) || std::ranges::any_of(tried, is_twin)) continue;
      chosen_.push_back(&column);
      if (rows_agree()) {
        if (complete()) return true;
        tried.push_back(&column);
      }
      chosen_.pop_back();
    }
    wanted_.pop_back();
    return false;
  }

 private:
  bool rows_agree() const {
    return std::ranges::equal(arrange(chosen_, ordered_), arrange(wanted_, ordered_), [&](auto got, auto wanted) {
      return std::ranges::equal(chosen_, wanted_,
                                [&](const Series* a, const Series* b) { return (*a)[got].matches((*b)[wanted]); });
    });
  }

  std::vector<Series> actual_;
  std::vector<Series> expected_;
  bool ordered_;
  std::vector<const Series*> chosen_;
  std::vector<const Series*> wanted_;
};

std::string sample(const std::vector<Row>& rows) {
  std::vector<std::string> cells;
  for (const Value& value : rows.empty() ? Row{} : rows.front()) cells.push_back(to_text(value));
  return rows.size() == 1 ? fmt::format("({})", fmt::join(cells, ", "))
                          : fmt::format("{} rows{}", rows.size(),
                                        rows.empty() ? "" : fmt::format(" from ({})", fmt::join(cells, ", ")));
}

std::string wrong_rows(const Case& asked, const turns::Turn& turn) {
  const std::vector<Row>& rows = turn.table.result.rows;
  const auto holds = [&](const std::vector<Row>& right) { return holds_rows(rows, right, asked.ordered); };
  if (asked.expected == Outcome::Answer && (asked.results.empty() || std::ranges::any_of(asked.results, holds))) {
    return "";
  }
  const std::string wanted =
      asked.results.empty() ? "to " + std::string(show(asked.expected)) : sample(asked.results.front());
  return fmt::format("expected {}, got {} for: {}", wanted, sample(rows), turn.interpretation);
}

std::string wrong_citations(const Case& asked, const turns::Turn& turn) {
  std::vector<std::string> cited;
  for (const ontology::Node& node : turn.definitions) cited.push_back(node.qualified());
  for (const std::string& wanted : asked.definitions) {
    const auto is_it = [name = fold(trim(wanted))](const ontology::Node& node) {
      return name == fold(node.qualified()) || name == fold(node.name);
    };
    if (std::ranges::any_of(turn.definitions, is_it)) continue;
    return fmt::format("expected it to cite {}, but it cited {}", wanted, cited.empty() ? "nothing" : enumerate(cited));
  }
  return "";
}

std::string wrong_tools(const Case& asked, const turns::Turn& turn) {
  if (!asked.tools) return "";
  std::vector<std::string> called;
  auto next = asked.tools->begin();
  for (const turns::ToolCall& call : turn.tools) {
    called.push_back(call.name);
    if (next == asked.tools->end()) continue;
    if (equals_ignoring_case(*next, call.name) || equals_ignoring_case(*next, call.type)) ++next;
  }
  if (asked.tools->empty() ? called.empty() : next == asked.tools->end()) return "";
  const auto in_order = [](const std::vector<std::string>& tools) {
    return tools.empty() ? "no tool" : fmt::to_string(fmt::join(tools, " then "));
  };
  return fmt::format("expected it to call {}, but it called {}", in_order(*asked.tools), in_order(called));
}

std::optional<double> share(int part, int whole) {
  return whole == 0 ? std::nullopt : std::optional(static_cast<double>(part) / whole);
}

}  // namespace

std::string_view show(Verdict verdict) {
  static constexpr std::array kNames = {"right", "wrong", "declined", "clarified", "broken", "skipped"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

bool holds_rows(const std::vector<Row>& actual, const std::vector<Row>& expected, bool ordered) {
  if (actual.size() != expected.size()) return false;
  return expected.empty() ||
         (expected.front().size() <= actual.front().size() && ColumnPairing(actual, expected, ordered).complete());
}

Score score(const Case& asked, const turns::Turn& turn) {
  const Outcome outcome = turn.reply.outcome;
  Score result{.expected = asked.expected, .outcome = outcome, .has_caveat = asked.has_caveat};
  if (outcome != Outcome::Answer && outcome != asked.expected &&
      (outcome != Outcome::Definition || !asked.or_definition)) {
    result.verdict = outcome == Outcome::Clarify ? Verdict::Clarified : Verdict::Declined;
    result.reason = turn.reply.text.substr(0, turn.reply.text.find('\n'));
    return result;
  }
  if (outcome == Outcome::Answer) result.reason = wrong_rows(asked, turn);
  if (result.reason.empty()) result.reason = wrong_citations(asked, turn);
  if (result.reason.empty()) result.reason = wrong_tools(asked, turn);
  if (!result.reason.empty()) result.verdict = Verdict::Wrong;
  return result;
}

void Tally::add(const Score& result) {
  ++cases;
  ++*std::array{&right, &wrong, &declined, &clarified, &broken, &skipped}.at(static_cast<std::size_t>(result.verdict));
  if (!result.asked()) return;
  if (result.outcome == Outcome::Answer) ++answers;
  if (result.outcome == Outcome::Error) ++errors;
  if (result.verdict == Verdict::Wrong && result.has_caveat) ++wrong_with_caveat;
  if (result.expected == Outcome::Answer || result.expected == Outcome::Definition) {
    ++answerable;
    if (result.verdict == Verdict::Right || result.verdict == Verdict::Wrong) ++attempted;
    if (result.verdict == Verdict::Right) ++correct;
  } else if (result.outcome == Outcome::Decline || result.outcome == Outcome::Clarify) {
    ++held_back;
  }
}

std::array<Rate, 4> Tally::rates() const {
  return {{{"right", share(right, cases - skipped)},
           {"accuracy", share(correct, attempted)},
           {"completeness", share(attempted, answerable)},
           {"restraint", share(held_back, asked() - answerable)}}};
}

}  // namespace glossa::evals
