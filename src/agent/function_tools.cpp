#include "agent/function_tools.h"

#include <fmt/format.h>

#include "agent/input_schema.h"
#include "base/text.h"
#include "session/cypher.h"

namespace glossa::agent {
namespace {

Json schema_of(Type type) {
  using enum Type::Kind;
  static const std::map<Type::Kind, std::string> kNames = {{Boolean, "boolean"}, {Integer, "integer"},
                                                           {Decimal, "number"},  {Float, "number"},
                                                           {Object, "object"},   {Array, "array"}};
  if (type.kind == Variant) return Json::object();
  return {{"type", kNames.contains(type.kind) ? kNames.at(type.kind) : "string"}};
}

Json schema_of(const session::Signature& signature) {
  Json schema = {{"type", "object"}, {"properties", Json::object()}, {"required", Json::array()}};
  for (const session::Signature::Parameter& parameter : signature.parameters) {
    schema["properties"][lower(parameter.name)] = schema_of(parameter.type);
    if (parameter.otherwise.empty()) schema["required"].push_back(lower(parameter.name));
  }
  return schema;
}

std::string description_of(session::Context& context, const FunctionTool& tool) {
  std::string description = tool.spec().description.empty() ? tool.function().comment : tool.spec().description;
  std::string trouble;
  try {
    const Json schema = session::schema_behind(context, tool.function());
    trouble = reported_error(schema).value_or("");
    if (!schema.is_null() && trouble.empty()) description += "\nThe graph's schema: " + dump(schema);
  } catch (const Error& error) {
    trouble = error.kind() == ErrorKind::Limit ? error.message() : "its connection cannot be used";
  }
  if (!trouble.empty()) {
    context.warn(
        "graph_schema_unavailable",
        fmt::format("The model was not given the schema of the graph behind {}: {}", tool.spec().name, trouble));
  }
  return description;
}

}  // namespace

FunctionTool::FunctionTool(session::Context& context, ToolSpec spec)
    : context_(&context),
      spec_(std::move(spec)),
      function_(&context.find(catalog::Kind::Function, *spec_.function, "USAGE")),
      schema_(spec_.input_schema.empty() ? schema_of(session::signature_of(*function_))
                                         : Json::parse(spec_.input_schema)) {
  if (spec_.warehouse.empty()) spec_.warehouse = context.caller().warehouse;
  context.find(catalog::Kind::Warehouse, {{spec_.warehouse}}, "USAGE");
}

std::vector<std::string> FunctionTool::required() const {
  std::vector<std::string> names;
  for (const Json& name : schema_.value("required", Json::array())) {
    if (name.is_string()) names.push_back(name);
  }
  return names;
}

std::vector<Json> FunctionTool::call(std::vector<Json> calls) const {
  for (Json& arguments : calls) arguments = checked_arguments(schema_, std::move(arguments));
  context_->use_warehouse(spec_.warehouse, spec_.timeout);
  return session::call_function(*context_, *function_, calls);
}

std::vector<FunctionTool> open_function_tools(session::Context& context, const Specification& specification) {
  std::vector<FunctionTool> tools;
  for (const ToolSpec& spec : specification.tools) {
    if (spec.type != kGenericType || !spec.function) continue;
    try {
      tools.emplace_back(context, spec);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::NotFound && error.kind() != ErrorKind::Denied) throw;
      context.warn("tool_not_accessible", fmt::format("The tool {} cannot be used. {}", spec.name, error.message()));
    }
  }
  return tools;
}

std::vector<CallableTool> function_tools(session::Context& context, const Specification& specification) {
  std::vector<CallableTool> callable;
  for (const FunctionTool& tool : open_function_tools(context, specification)) {
    const auto call = [tool](const std::string& arguments) {
      const Json result = tool.call({parse_json(arguments)}).at(0);
      return ToolResult{dump(result), reported_error(result).has_value()};
    };
    callable.push_back(
        {tool.spec().name, tool.spec().type, description_of(context, tool), dump(tool.input_schema()), call});
  }
  return callable;
}

std::optional<std::string> reported_error(const Json& result) {
  if (result.size() != 1 || !result.contains("error") || !result["error"].is_string()) return std::nullopt;
  return result["error"].get<std::string>();
}

}  // namespace glossa::agent
