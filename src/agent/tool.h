#pragma once

#include <functional>
#include <string>

namespace glossa::agent {

struct ToolResult {
  std::string text;  // what a model reads: JSON or prose. Never a secret
  bool failed = false;
};

// Something that an orchestrator can call: a SQL function, or a tool of an MCP server. It belongs to one run, and acts
// with the rights, deadline and cancellation of that run's caller.
struct CallableTool {
  std::string name;
  std::string type;  // as the specification has it, for the events
  std::string description;
  std::string input_schema;  // JSON Schema of an object, as text

  // `arguments` is a JSON object as text, which the tool checks against its schema. A fault that other arguments could
  // mend is a failed result or an Error: a model is shown either, and may try again.
  std::function<ToolResult(const std::string& arguments)> call;
};

}  // namespace glossa::agent
