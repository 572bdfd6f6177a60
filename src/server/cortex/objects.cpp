#include <fmt/format.h>

#include "agent/statements.h"
#include "app/cortex/fields.h"
#include "app/cortex/response.h"
#include "server/cortex/routes.h"
#include "session/definitions.h"
#include "session/stages.h"

namespace glossa::server {
namespace {

using namespace app::cortex;
using catalog::Kind;
using session::Context;
using Mode = Context::Mode;

constexpr std::int64_t kMaxListedAgents = 10'000;
constexpr std::int64_t kMaxListedThreads = 1000;

// One request about an object.
struct Call {
  Request& request;
  Context& context;
  turns::Log& log;

  app::Threads threads() const { return {context, log}; }
  std::int64_t thread_id() const { return whole_number(request.parameters.at("id"), "thread_id"); }

  std::optional<std::int64_t> number(const std::string& name) const {
    const std::string digits = request.query_value(name);
    return digits.empty() ? std::nullopt : std::optional(whole_number(digits, name));
  }

  std::int64_t count(const std::string& name, std::int64_t most) const {
    const std::int64_t given = number(name).value_or(most);
    if (given < 1 || given > most) throw invalid(fmt::format("{} is 1 to {}", name, most));
    return given;
  }

  Json status(const std::string& text) const {
    Json body = {{"status", text}};
    for (const Warning& warning : context.warnings()) {
      body["warnings"].push_back({{"code", warning.code}, {"message", warning.message}});
    }
    return body;
  }
};

Json create_agent(const Call& call) {
  using enum session::Creation::Mode;
  static const std::map<std::string, session::Creation::Mode> kModes = {
      {"", New}, {"errorIfExists", New}, {"orReplace", Replace}, {"ifNotExists", IfNotExists}};
  const auto mode = kModes.find(call.request.query_value("createMode"));
  if (mode == kModes.end()) throw invalid("createMode is errorIfExists, orReplace or ifNotExists");
  const Json body = call.request.json();
  const std::string label = call.request.parameters["name"] = text_field(body, "name");
  if (label.empty()) throw invalid("an agent needs a 'name'");
  const ResultSet result = agent::create(call.context, {Kind::Agent, name_in_path(call.request), mode->second}, body);
  return call.status(to_text(result.rows.at(0).at(0)));
}

Json list_agents(const Call& call) {
  const catalog::Object& schema = call.context.find(Kind::Schema, name_in_path(call.request));
  const std::string pattern = call.request.query_value("like");
  const std::string after = call.request.query_value("fromName");
  const std::int64_t limit = call.count("showLimit", kMaxListedAgents);
  Json agents = Json::array();
  for (const catalog::Object* object : session::visible_in(call.context, &schema, Kind::Agent)) {
    if (std::ssize(agents) == limit) break;
    if (object->name <= after || (!pattern.empty() && !session::like(object->name, pattern))) continue;
    Json& one = agents.emplace_back(agent::description_of(call.context, *object));
    one.erase("agent_spec");
    one.update({{"database", one["database_name"]}, {"schema", one["schema_name"]}});
  }
  return agents;
}

Json describe_agent(const Call& call) {
  return agent::description_of(call.context, call.context.find(Kind::Agent, name_in_path(call.request)));
}

Json update_agent(const Call& call) {
  const Name name = name_in_path(call.request);
  agent::update(call.context, name, call.request.json());
  return call.status(fmt::format("Agent {} successfully updated.", name.last()));
}

Json delete_agent(const Call& call) {
  const bool optional = call.request.flag("ifExists");
  if (const auto* agent = session::find_owned(call.context, Kind::Agent, name_in_path(call.request), optional)) {
    session::drop(call.context, *agent);
  }
  return call.status("Request successfully completed");
}

Json give_feedback(const Call& call) {
  const Json body = call.request.json();
  const bool to_agent = call.request.parameters.contains("name");
  const std::optional<bool> positive = flag_field(body, "positive");
  if (!positive) throw invalid("feedback needs 'positive', true or false");
  const std::string original = text_field(body, "orig_request_id");
  turns::Feedback feedback{.request_id = original.empty() ? text_field(body, "request_id") : original,
                           .thread = number_field(body, "thread_id").value_or(0),
                           .positive = *positive,
                           .message = text_field(body, "feedback_message"),
                           .categories = texts_field(body, "categories")};
  if (to_agent) feedback.target = call.context.find(Kind::Agent, name_in_path(call.request), "USAGE").id;
  if (!to_agent && feedback.request_id.empty()) throw invalid("feedback needs a 'request_id'");
  call.threads().give(std::move(feedback));
  return call.status("Feedback submitted successfully");
}

Json create_thread(const Call& call) {
  const Json body = call.request.json();
  if (number_field(body, "parent_thread_id")) {
    throw unsupported("parent_thread_id").hint("to fork a thread, give a run an older parent_message_id");
  }
  return thread_json(call.threads().create(text_field(body, "origin_application")));
}

Json list_threads(const Call& call) {
  Json threads = Json::array();
  for (const turns::Thread& thread : call.threads().list(call.request.query_value("origin_application"),
                                                         call.number("last_thread_id").value_or(app::kNewest),
                                                         call.count("page_size", kMaxListedThreads))) {
    threads.push_back(thread_json(thread));
  }
  return threads;
}

Json describe_thread(const Call& call) {
  const std::string type = call.request.query_value("message_type");
  if (type == "compaction") {
    return {{"metadata", thread_json(call.threads().find(call.thread_id()))}, {"messages", Json::array()}};
  }
  if (!type.empty() && type != "conversation") throw invalid("message_type is conversation or compaction");
  return thread_page(call.threads(), call.thread_id(), call.number("page_size"), call.number("last_message_id"));
}

Json rename_thread(const Call& call) {
  const Json body = call.request.json();
  const turns::Thread thread = call.threads().find(call.thread_id());
  if (!field(body, "thread_name", Json::value_t::string).is_null()) {
    call.threads().rename(thread.id, text_field(body, "thread_name"));
  }
  return call.status(fmt::format("Thread {} successfully updated.", thread.id));
}

Json delete_thread(const Call& call) {
  call.threads().remove(call.thread_id());
  return {{"success", true}};
}

Json put_file(const Call& call) {
  const session::StagePath file{name_in_path(call.request), call.request.query_value("path")};
  session::write_stage_file(call.context, file, call.request.body);
  return call.status(file.show() + " uploaded.");
}

Json refuse_search(const Call&) { throw unsupported("searching threads").hint("list them"); }
Json refuse_cortex_search(const Call&) { throw unsupported("Cortex Search"); }

struct Operation {
  const char* method;
  std::string path;
  const char* summary;
  Json (*handle)(const Call&);
  Mode mode = Mode::Read;
  std::vector<std::string> query;
  std::string example;
};

}  // namespace

Name name_in_path(const Request& request) {
  Name name;
  for (const char* part : {"database", "schema", "name"}) {
    if (request.parameters.contains(part)) name.parts.push_back(identifier_from_label(request.parameters.at(part)));
  }
  return name;
}

void add_object_routes(Routes& routes, app::Home& home) {
  const std::string agents = kSchemaPath + "/agents";
  const std::string threads = "/api/v2/cortex/threads";
  const std::vector<Operation> operations = {
      {"POST",
       agents,
       "Create an agent",
       create_agent,
       Mode::Write,
       {"createMode"},
       R"({"name": "assistant", "comment": "", "tools": [], "tool_resources": {}})"},
      {"GET", agents, "List a schema's agents", list_agents, Mode::Read, {"like", "fromName", "showLimit"}},
      {"GET", agents + "/{name}", "Describe an agent", describe_agent},
      {"PUT",
       agents + "/{name}",
       "Replace the given keys of an agent",
       update_agent,
       Mode::Write,
       {},
       R"({"comment": "Answers sales questions."})"},
      {"DELETE", agents + "/{name}", "Drop an agent", delete_agent, Mode::Write, {"ifExists"}},
      {"POST",
       agents + "/{name}:feedback",
       "Give feedback on an agent or on one of its replies",
       give_feedback,
       Mode::Read,
       {},
       R"({"orig_request_id": "", "positive": false, "feedback_message": "", "categories": ["Wrong figure"]})"},
      {"POST",
       "/api/v2/cortex/analyst/feedback",
       "Give feedback on a reply of Analyst",
       give_feedback,
       Mode::Read,
       {},
       R"({"request_id": "", "positive": true, "feedback_message": ""})"},
      {"POST", threads, "Start a thread", create_thread, Mode::Read, {}, R"({"origin_application": "my_app"})"},
      {"GET",
       threads,
       "List the user's threads",
       list_threads,
       Mode::Read,
       {"origin_application", "page_size", "last_thread_id"}},
      {"GET",
       threads + "/{id}",
       "A thread and its messages, newest first",
       describe_thread,
       Mode::Read,
       {"page_size", "last_message_id", "message_type"}},
      {"POST", threads + "/{id}", "Rename a thread", rename_thread, Mode::Read, {}, R"({"thread_name": "Revenue"})"},
      {"DELETE", threads + "/{id}", "Delete a thread and its messages", delete_thread},
      {"PUT",
       kSchemaPath + "/stages/{name}/files",
       "Put the body on a stage as a file",
       put_file,
       Mode::Write,
       {"path"}},
      {"POST", threads + "/search", "Refused: searching threads", refuse_search},
      {"POST", kSchemaPath + "/cortex-search-services/{name}:query", "Refused: Cortex Search", refuse_cortex_search},
  };
  for (const Operation& operation : operations) {
    const auto handle = [&home, operation](Request& request) {
      Context context(home.services(), request.caller, operation.mode);
      const Json body = operation.handle({request, context, home.log()});
      context.commit();
      return json_response(body);
    };
    routes.push_back({.method = operation.method,
                      .path = operation.path,
                      .summary = operation.summary,
                      .handle = handle,
                      .query = operation.query,
                      .example = operation.example});
  }
}

}  // namespace glossa::server
