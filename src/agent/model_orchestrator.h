#pragma once

// A model chooses the tools and words the reply. Its Analyst tools are the built-in orchestrator, so every rule of that
// holds for each call, and its prose is shown only once it has been checked.

#include "agent/request.h"
#include "agent/specification.h"
#include "agent/tool.h"
#include "agent/understanding.h"
#include "analyst/model.h"

namespace glossa::agent {

inline constexpr int kMaxModelRounds = 12;              // of tool calls, in one run
inline constexpr std::size_t kMaxCallsInRound = 16;     // further ones are refused
inline constexpr std::size_t kMaxRowsShown = 100;       // to the model, of one result
inline constexpr std::size_t kMaxResultBytes = 32'000;  // the same, of any tool's
inline constexpr std::size_t kMaxTurnsShown = 10;

// What the built-in orchestrator hands over.
struct Groundwork {
  const Understanding& understood;  // the question, as it reads without a model
  const ontology::Glossary* glossary = nullptr;
  std::span<const analyst::ViewSource> views;
  // Has it answer a question, with the views of one Analyst tool or, for "", of all.
  std::function<void(const std::string& tool, const std::string& question, const turns::Sink&)> ask;
  std::function<std::vector<CallableTool>()> other_tools;  // those that are not the client's
};

// For a specification that names a model which the caller cannot use.
Warning unavailable_model(const std::string& name);

// Whether it has generic tools or MCP servers.
bool has_other_tools(const Specification& specification);

// Not if the user has a choice to make, nor if the question rests on a term that no tool can know.
bool suits_model(const Specification& specification, const Understanding& understood);

// The last event is a Reply. If the model fails, the built-in orchestrator's is given.
void orchestrate(analyst::Model& model, const Specification& specification, const Request& request,
                 const Groundwork& groundwork, const turns::Sink& emit);

}  // namespace glossa::agent
