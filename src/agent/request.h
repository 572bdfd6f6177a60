#pragma once

#include "turns/log.h"

namespace glossa::agent {

struct ToolChoice {
  enum class Kind {
    Auto,
    Required,  // at least one tool
    Named,
    None,
  };

  Kind kind = Kind::Auto;
  // An orchestrator gets a specification that has only these tools, and the search of the ontology.
  std::vector<std::string> names;
};

// A call that an earlier run left to the client, and what the client says came of it.
struct ClientResult {
  turns::ToolCall call;
  turns::ToolResult result;
};

// What one run is asked.
struct Request {
  std::string question;
  // Oldest first. The built-in orchestrator reads the questions again under today's rights, and runs none.
  std::vector<turns::Question> earlier;
  // If there are any, `question` was asked before, and this run takes up where that one paused.
  std::vector<ClientResult> client_results;
  ToolChoice tool_choice;
  // The question is the JSON of an Analysis over the one Analyst tool's view. No model has a part in its run.
  bool is_analysis = false;
};

}  // namespace glossa::agent
