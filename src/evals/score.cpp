#include "evals/score.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace glossa::evals {
namespace {

using turns::Outcome;

std::string sample(const std::vector<Row>& rows) {
  std::vector<std::string> cells;
  for (const Value& value : rows.empty() ? Row{} : rows.front()) cells.push_back(to_text(value));
  return rows.size() == 1 ? fmt::format("({})", fmt::join(cells, ", "))
                          : fmt::format("{} rows{}", rows.size(),
                                        rows.empty() ? "" : fmt::format(" from ({})", fmt::join(cells, ", ")));
}

std::string wrong_rows(const Case& asked, const turns::Turn& turn) {
  const std::vector<Row>& rows = turn.table.result.rows;
  // An answer in prose alone has no table, which is not an empty one.
  const bool has_table = !rows.empty() || !turn.table.result.columns.empty();
  const auto holds = [&](const std::vector<Row>& right) { return has_table && holds_rows(rows, right, asked.order); };
  if (asked.expected == Outcome::Answer && (asked.results.empty() || std::ranges::any_of(asked.results, holds))) {
    return "";
  }
  const std::string wanted = !asked.results.empty()                  ? sample(asked.results.front())
                             : asked.expected == Outcome::Definition ? "a definition"
                                                                     : "to " + std::string(show(asked.expected));
  const auto holds_in_any_order = [&](const std::vector<Row>& right) { return has_table && holds_rows(rows, right); };
  if (std::ranges::any_of(asked.results, holds_in_any_order)) {
    return "got the expected rows in another order for: " + turn.interpretation;
  }
  return fmt::format("expected {}, got {} for: {}", wanted, has_table ? sample(rows) : "no table", turn.interpretation);
}

std::string wrong_citations(const Case& asked, const turns::Turn& turn) {
  std::vector<std::string> cited;
  cited.reserve(turn.definitions.size());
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
