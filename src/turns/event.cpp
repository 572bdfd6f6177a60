#include "turns/event.h"

#include <algorithm>
#include <array>

#include "base/overloaded.h"

namespace glossa::turns {

std::string_view show(Outcome outcome) {
  static constexpr std::array kNames = {"answer", "definition", "clarify", "decline", "error"};
  return kNames.at(static_cast<std::size_t>(outcome));
}

void Turn::add(Event event) {
  std::visit(Overloaded{
                 [&](ToolCall& call) { tools.push_back(std::move(call)); },
                 [&](Interpretation& meaning) { interpretation = std::move(meaning.text); },
                 [&](Citation& citation) { definitions.push_back(std::move(citation.node)); },
                 [&](Table& rows) { table = std::move(rows); },
                 [&](Warning& warning) {
                   if (!std::ranges::contains(warnings, warning)) warnings.push_back(std::move(warning));
                 },
                 [&](Reply& last) { reply = std::move(last); },
             },
             event);
}

}  // namespace glossa::turns
