#include "turns/event.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/json.h"
#include "base/overloaded.h"
#include "base/uuid.h"

namespace glossa::turns {

namespace {

void time_steps(Turn& turn, const Event& event) {
  const Timestamp now = Timestamp::now();
  const Timestamp before = std::exchange(turn.latest, now);
  const auto end = [&](const std::string& call) -> Step* {
    const auto step = std::ranges::find(turn.steps.rbegin(), turn.steps.rend(), call, &Step::call);
    if (call.empty() || step == turn.steps.rend()) return nullptr;
    step->ended = now;
    return &*step;
  };
  if (const auto* call = std::get_if<ToolCall>(&event)) {
    turn.steps.push_back({call->id, now});
  } else if (std::holds_alternative<Usage>(event)) {
    turn.steps.push_back({"", before, now});
  } else if (const auto* result = std::get_if<ToolResult>(&event)) {
    if (Step* step = end(result->call)) step->failed = result->failed;
  } else if (const auto* table = std::get_if<Table>(&event)) {
    Step* step = end(table->call);
    if (step == nullptr && table->sql.empty()) return;
    if (step == nullptr) step = &turn.steps.emplace_back("", before, now);
    step->sql = table->sql;
    if (!table->result.columns.empty()) step->rows = std::ssize(table->result.rows);
  } else if (const auto* reply = std::get_if<Reply>(&event)) {
    for (Step& step : turn.steps) {
      if (step.ended != Timestamp() || reply->ending == Reply::Ending::Paused) continue;
      step.ended = now;
      step.failed = reply->outcome == Outcome::Error || reply->outcome == Outcome::Decline;
      if (&step == &turn.steps.back()) step.sql = reply->failed_sql;
    }
  }
}

}  // namespace

std::string_view show(Outcome outcome) {
  static constexpr std::array kNames = {"answer", "definition", "clarify", "decline", "error"};
  return kNames.at(static_cast<std::size_t>(outcome));
}

std::string new_call_id() { return "toolu_" + new_uuid(); }

ToolCall query_call(std::string_view type, std::string name, std::string_view query) {
  return {new_call_id(), std::string(type), std::move(name), dump({{"query", query}})};
}

void Turn::add(Event event) {
  time_steps(*this, event);
  std::visit(Overloaded{
                 [&](ToolCall& call) { tools.push_back(std::move(call)); },
                 [&](ToolResult& result) { results.push_back(std::move(result)); },
                 [&](Suggestions& next) { suggestions = std::move(next.questions); },
                 [&](Usage& call) { usage.push_back(std::move(call)); },
                 [&](Interpretation& meaning) { interpretation = std::move(meaning.text); },
                 [&](Citation& citation) { definitions.push_back(std::move(citation.node)); },
                 [&](Table& rows) { table = std::move(rows); },
                 [&](Warning& warning) {
                   if (!std::ranges::contains(warnings, warning)) warnings.push_back(std::move(warning));
                 },
                 [&](Reply& last) { reply = std::move(last); },
                 [](Started&) {},
                 [](Status&) {},
                 [](TextDelta&) {},
             },
             event);
}

}  // namespace glossa::turns
