#pragma once

// The tools of type `generic` that a SQL function runs.

#include "agent/specification.h"
#include "agent/tool.h"
#include "base/json.h"

namespace glossa::agent {

// One such tool, opened for one run. It acts as that run's caller.
class FunctionTool {
 public:
  // Throws unless the caller has USAGE on the function.
  FunctionTool(session::Context& context, ToolSpec spec);

  const ToolSpec& spec() const { return spec_; }
  const catalog::Object& function() const { return *function_; }
  // As declared, or else made from the function's parameters.
  const Json& input_schema() const { return schema_; }
  // The arguments that have to be given.
  std::vector<std::string> required() const;

  // One result for each object of arguments, once all are checked against the schema. The calls run concurrently.
  std::vector<Json> call(std::vector<Json> calls) const;

 private:
  session::Context* context_;
  ToolSpec spec_;
  const catalog::Object* function_;
  Json schema_;
};

// Those that the caller can use, with a warning for each of the others.
std::vector<FunctionTool> open_function_tools(session::Context& context, const Specification& specification);

// The same for a model. A tool that takes Cypher has its graph's schema added to its description.
std::vector<CallableTool> function_tools(session::Context& context, const Specification& specification);

// The text of {"error": text}, which is how a function reports a failure without ending the statement.
std::optional<std::string> reported_error(const Json& result);

}  // namespace glossa::agent
