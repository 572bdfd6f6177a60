#pragma once

// The built-in orchestrator's rule for function tools, in questions of the form "the A of S".
//
// A is what the view cannot place and a tool's name, or an ontology node that its function represents, covers.
// The tool's arguments are filled by name: from the dimensions of the rows that S is in a view, or else from the
// result of a tool that finds S by name.

#include "agent/specification.h"
#include "agent/wording.h"

namespace glossa::agent {

// The most rows of a view that a tool is called for in one answer.
inline constexpr std::size_t kMaxToolCalls = 200;

struct ToolAnswer {
  turns::Outcome outcome = turns::Outcome::Decline;
  Offer said;
  Nodes cited;
  bool follows_up = false;
};

struct ToolRun {
  session::Context& context;
  const Specification& specification;
  const Tools& tools;
  const turns::Sink& emit;  // is told of the calls and the tables
};

// Nothing if the question is neither of that form nor a reply to one that is. If a tool fails, it throws: no answer
// rests on only some of the calls.
std::optional<ToolAnswer> answer_with_tools(const ToolRun& run, const Understanding& understood);

}  // namespace glossa::agent
