#include "turns/event.h"

#include <algorithm>
#include <array>

#include "base/json.h"
#include "base/overloaded.h"
#include "base/uuid.h"

namespace glossa::turns {

std::string_view show(Outcome outcome) {
  static constexpr std::array kNames = {"answer", "definition", "clarify", "decline", "error"};
  return kNames.at(static_cast<std::size_t>(outcome));
}

std::string new_call_id() { return "toolu_" + new_uuid(); }

ToolCall query_call(std::string_view type, std::string name, std::string_view query) {
  return {new_call_id(), std::string(type), std::move(name), dump({{"query", query}})};
}

void Turn::add(Event event) {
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
