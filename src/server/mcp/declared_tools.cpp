// The tools of CREATE MCP SERVER, with the arguments that Snowflake's take.

#include "agent/function_tools.h"
#include "app/cortex/request.h"
#include "app/home.h"
#include "app/hosted_mcp.h"
#include "base/number.h"
#include "server/mcp/results.h"
#include "session/parameters.h"

namespace glossa::server::mcp {
namespace {

using app::HostedTool;
using session::Caller;
using session::Context;

std::optional<std::int64_t> id_in(const Json& arguments, const std::string& key) {
  const std::string text = arguments.value(key, "");
  if (text.empty()) return std::nullopt;
  if (const auto id = parse_number<std::int64_t>(text)) return id;
  throw invalid(key + " must be the digits that an earlier call returned");
}

// Messages are numbered as in the REST API, so that a thread can go on in either.
std::int64_t turn_of_message(std::int64_t message) { return message / 2; }

Tool agent_tool(app::Home& home, const HostedTool& declared) {
  const auto call = [&home, agent = declared.object](const Caller& caller, const Json& arguments) {
    if (arguments.value("background", false))
      throw unsupported("background").hint("start a background run through the REST API");
    const std::int64_t thread = id_in(arguments, "thread_id").value_or(0);
    const turns::Turn turn =
        home.run(caller, {.target = {.agent = agent},
                          .request = {arguments["text"]},
                          .thread = thread,
                          .parent = id_in(arguments, "parent_message_id").transform(turn_of_message),
                          .new_thread = thread == 0,
                          .surface = "mcp"});
    Tool::Result result = turn_result(turn, kUsualRows);
    if (result.failed) return result;
    result.content.erase("turn_id");
    result.content["thread_id"] = std::to_string(turn.thread);
    result.content["message_id"] = std::to_string(app::cortex::assistant_message_id(turn.id));
    return result;
  };
  return {
      .description = "Puts a question to the agent " + declared.object.show() + ".",
      .input_schema = object_schema({{"text", property("string", "The question, in plain English.")},
                                     {"thread_id", property("string", "From an earlier answer, to follow up on it.")},
                                     {"parent_message_id", property("string", "That answer's message_id.")},
                                     {"background", property("boolean", "Only false is supported.")}},
                                    {"text"}),
      .call = call,
      .annotations = open_world()};
}

Tool analyst_tool(app::Home& home, const HostedTool& declared) {
  const auto call = [&home, view = declared.object](const Caller& caller, const Json& arguments) {
    return turn_result(
        home.run(caller, {.target = {.view = view}, .request = {arguments["message"]}, .surface = "mcp"}), kUsualRows);
  };
  return {
      .description = "Answers a question from the semantic view " + declared.object.show() + ", with the SQL.",
      .input_schema = object_schema({{"message", property("string", "The question, in plain English.")}}, {"message"}),
      .call = call};
}

Tool function_tool(app::Home& home, Context& listing, const agent::ToolSpec& spec) {
  const auto call = [&home, spec](const Caller& caller, const Json& arguments) {
    Context context(home.services(), for_run(caller, {}), Context::Mode::Read);
    const Json result = agent::FunctionTool(context, spec).call({arguments}).at(0);
    return Tool::Result{result, agent::reported_error(result).has_value()};
  };
  Tool tool{.description = "Calls the function " + spec.function->show() + ".", .call = call, .checks_arguments = true};
  try {
    tool.input_schema =
        spec.input_schema.empty() ? agent::FunctionTool(listing, spec).input_schema() : Json::parse(spec.input_schema);
  } catch (const Error&) {
    // Calling it tells why it cannot be used.
    tool.input_schema = {{"type", "object"}};
  }
  return tool;
}

Tool tool_of(app::Home& home, Context& context, const HostedTool& declared) {
  switch (declared.type) {
    case HostedTool::Type::Agent:
      return agent_tool(home, declared);
    case HostedTool::Type::Analyst:
      return analyst_tool(home, declared);
    case HostedTool::Type::Function:
      return function_tool(home, context, declared.spec);
    case HostedTool::Type::Sql:
      break;
  }
  return sql_tool(home, declared.spec.warehouse, declared.spec.timeout);
}

}  // namespace

Toolbox declared_tools(app::Home& home, const Caller& caller, const Name& server) {
  Toolbox toolbox;
  Context context(home.services(), caller, Context::Mode::Read);
  for (const HostedTool& declared : app::hosted_tools(context, server)) {
    Tool& tool = toolbox.tools.emplace_back(tool_of(home, context, declared));
    tool.name = declared.spec.name;
    tool.title = declared.title;
    if (!declared.spec.description.empty()) tool.description = declared.spec.description;
    for (const auto& [hint, holds] : declared.annotations) tool.annotations[hint] = holds;
  }
  return toolbox;
}

}  // namespace glossa::server::mcp
