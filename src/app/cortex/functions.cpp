// The functions of SNOWFLAKE.CORTEX that run agents.

#include "agent/statements.h"
#include "app/cortex/fields.h"
#include "app/cortex/response.h"
#include "base/uuid.h"
#include "session/clearance.h"
#include "turns/entries.h"

namespace glossa::app::cortex {
namespace {

using session::Context;
using Arguments = std::vector<Value>;

// `arguments` are the body and, optionally, whether to make a thread.
Value run_agent(Home& home, Context& context, std::optional<Name> agent, std::span<const Value> arguments) {
  const Run about{.target = {.agent = std::move(agent)}, .surface = "sql", .request_id = new_uuid()};
  RunRequest request = screen_run_request(home, context.caller(), about, [&] {
    Json body = parse_json(to_text(arguments[0]));
    if (body.is_object()) return body;
    throw invalid("the request is not a JSON object").hint(R"(write it as '{"messages": [...]}')");
  });
  if (request.stream == true) throw invalid("a SQL function cannot stream").hint(R"(leave out "stream": true)");
  if (arguments.size() > 1 && !std::holds_alternative<bool>(arguments[1])) {
    throw invalid("whether to make a thread is TRUE or FALSE");
  }
  request.run.new_thread = request.run.thread == 0 && arguments.size() > 1 && std::get<bool>(arguments[1]);
  const RunResult result = run(home, context.caller(), std::move(request), {});
  if (result.error) throw Error(*result.error);
  session::rest_on(context, turns::find(home.log(), {.everything = true}, result.turn).clearance);
  return dump(result.response);
}

Name agent_name(const Context& context, const std::string& text) {
  if (text.contains('!') && !text.ends_with('"')) throw agent::versions_refused();
  return session::qualify(context.caller().current, catalog::Kind::Agent, {sql::parse_name({"agent", text}).parts});
}

Value thread_messages(Home& home, Context& context, const Arguments& arguments) {
  const auto number = [&](std::size_t at, const char* what) -> std::optional<std::int64_t> {
    if (at >= arguments.size() || is_null(arguments[at])) return std::nullopt;
    return whole_number(to_text(arguments[at]), what);
  };
  return dump(thread_page({context, home.log()}, number(0, "thread_id").value_or(0), number(1, "page_size"),
                          number(2, "last_message_id")));
}

}  // namespace

void add_functions(session::Registry& registry, Home& home) {
  registry.functions["SNOWFLAKE.CORTEX.DATA_AGENT_RUN"] = {
      2, 3, false, [&home](Context& context, const Arguments& arguments, const sql::Expr&) {
        return run_agent(home, context, agent_name(context, to_text(arguments[0])), std::span(arguments).subspan(1));
      }};
  registry.functions["SNOWFLAKE.CORTEX.AGENT_RUN"] = {
      1, 2, false, [&home](Context& context, const Arguments& arguments, const sql::Expr&) {
        return run_agent(home, context, std::nullopt, arguments);
      }};
  registry.functions["SNOWFLAKE.CORTEX.THREAD_MESSAGES"] = {
      1, 3, false, [&home](Context& context, const Arguments& arguments, const sql::Expr&) {
        return thread_messages(home, context, arguments);
      }};
}

}  // namespace glossa::app::cortex
