#include "app/cortex/request.h"

#include <fmt/format.h>

#include <algorithm>

#include "agent/orchestrator.h"
#include "app/cortex/fields.h"
#include "app/threads.h"
#include "base/text.h"

namespace glossa::app::cortex {
namespace {

using agent::ClientResult;
using enum Json::value_t;

constexpr std::size_t kMaxMessages = 1000;
constexpr std::size_t kMaxClientResults = 1000;
constexpr std::size_t kMaxClientMetadataBytes = 4096;
constexpr std::array kSpecificationKeys = {"models",         "instructions", "orchestration", "tools",
                                           "tool_resources", "mcp_servers",  "skills"};

struct Message {
  bool from_user = false;
  std::string text;
  std::vector<ClientResult> calls;    // of the assistant
  std::vector<ClientResult> results;  // of the user
};

ClientResult read_result(const Json& result) {
  std::string content;
  for (const Json& part : field(result, "content", array)) {
    if (!content.empty()) content += '\n';
    content += text_field(part, "type") == "json" ? dump(part.value("json", Json())) : text_field(part, "text");
  }
  const std::string id = text_field(result, "tool_use_id");
  if (id.empty()) throw invalid("a tool_result needs its tool_use_id");
  return {.result = {id, std::move(content), text_field(result, "status") == "error"}};
}

// Clients send earlier replies back whole, so only what the user adds has to be understood.
Message read_message(const Json& json, std::string_view replier) {
  const std::string role = text_field(json, "role");
  if (role != "user" && role != replier) throw invalid(fmt::format("a message's role is 'user' or '{}'", replier));
  Message message{role == "user"};
  for (const Json& item : field(json, "content", array)) {
    const std::string type = text_field(item, "type");
    if (type == "text") {
      message.text += (message.text.empty() ? "" : "\n") + text_field(item, "text");
    } else if (message.from_user && type == "tool_result") {
      message.results.push_back(read_result(field(item, "tool_result", object)));
    } else if (message.from_user) {
      throw unsupported(fmt::format("content of the type '{}' in a user's message", printable(type.substr(0, 64))));
    } else if (const Json& use = field(item, "tool_use", object); flag_field(use, "client_side_execute") == true) {
      message.calls.push_back({{text_field(use, "tool_use_id"), text_field(use, "type"), text_field(use, "name"),
                                dump(use.value("input", Json::object())), true}});
    }
    if (message.calls.size() + message.results.size() > kMaxClientResults) {
      throw Error(ErrorKind::Limit, fmt::format("a message has more than {} calls of tools", kMaxClientResults));
    }
  }
  if (!message.results.empty() && !trim(message.text).empty()) {
    throw invalid("a message holds either text or tool_result items");
  }
  return message;
}

const Json& messages_of(const Json& body) {
  const Json& messages = field(body, "messages", array);
  if (messages.empty() || text_field(messages.back(), "role") != "user") {
    throw invalid("'messages' must end with a message whose role is 'user'");
  }
  if (messages.size() > kMaxMessages) {
    throw Error(ErrorKind::Limit, fmt::format("there are more than {} messages", kMaxMessages)).hint("use a thread");
  }
  return messages;
}

agent::ToolChoice read_tool_choice(const Json& choice) {
  using enum agent::ToolChoice::Kind;
  static const std::map<std::string, agent::ToolChoice::Kind> kKinds = {
      {"", Auto}, {"auto", Auto}, {"required", Required}, {"tool", Named}, {"none", None}};
  const auto kind = kKinds.find(text_field(choice, "type"));
  if (kind == kKinds.end()) throw invalid("the type of tool_choice is auto, required, tool or none");
  agent::ToolChoice read{kind->second, texts_field(choice, "name")};
  if (read.kind == Named && read.names.empty()) throw invalid("a tool_choice of the type 'tool' needs a name");
  return read;
}

std::shared_ptr<const agent::Specification> read_inline_agent(const Json& body, Warnings& warnings) {
  for (const char* key : {"model", "response_instruction"}) {
    if (body.value(key, Json()).is_null()) continue;
    throw unsupported(fmt::format("the schema from before 2025-09-01, which '{}' selects,", key))
        .hint("use models.orchestration and instructions.response");
  }
  Json document = Json::object();
  for (const char* key : kSpecificationKeys) {
    if (body.contains(key)) document[key] = body[key];
  }
  // A run may send its flags as a string of JSON.
  const Json flags = body.value("experimental", Json());
  document["experimental"] = flags.is_string() ? parse_json(flags.get<std::string>()) : flags;
  if (document["experimental"].is_discarded()) throw invalid("'experimental' is not JSON");
  if (dump(document).size() > agent::kMaxSpecificationBytes) {
    throw Error(ErrorKind::Limit,
                fmt::format("the specification is longer than {} bytes", agent::kMaxSpecificationBytes));
  }
  return std::make_shared<const agent::Specification>(agent::read_specification(agent::as_yaml(document), warnings));
}

void read_place_in_thread(const Json& body, Run& run) {
  const std::int64_t parent = number_field(body, "parent_message_id").value_or(0);
  if (run.thread == 0 && parent != 0) throw invalid("parent_message_id needs a thread_id");
  if (run.thread == 0) return;
  if (messages_of(body).size() != 1) throw invalid("on a thread, 'messages' holds only the new message");
  if (parent != assistant_message_id(parent / 2)) {
    throw invalid("parent_message_id is that of a user's message").hint("give an assistant_message_id, or 0");
  }
  if (!number_field(body, "parent_message_id")) {
    throw invalid("thread_id needs a parent_message_id").hint("give the last assistant_message_id, or 0 at first");
  }
  run.parent = turn_of_message(parent);
  Message message = read_message(messages_of(body).back(), "assistant");
  if (message.results.empty()) agent::check_question(message.text);
  run.request = {.question = std::move(message.text), .client_results = std::move(message.results)};
}

// A variable without a value is left unset, so that policies find NULL.
std::map<std::string, std::string> read_variables(const Json& variables) {
  std::map<std::string, std::string> texts;
  for (const auto& [name, variable] : variables.items()) {
    if (!variable.is_object() || !variable.contains("value")) {
      throw invalid(fmt::format("the variable '{}' has no 'value'", printable(name.substr(0, 100))))
          .hint(R"(write it as {"value": "...", "type": "string", "is_immutable_session_attribute": true})");
    }
    const Json& value = variable.at("value");
    if (!value.is_null()) texts[name] = value.is_string() ? value.get<std::string>() : dump(value);
  }
  return texts;
}

}  // namespace

agent::Request read_messages(const Json& body, std::string_view replier) {
  agent::Request request;
  std::string reply;
  for (const Json& json : messages_of(body)) {
    Message message = read_message(json, replier);
    if (!message.from_user) {
      reply = std::move(message.text);
      request.client_results.append_range(message.calls);
    } else if (!message.results.empty()) {
      request.client_results = settle(std::move(request.client_results), message.results);
    } else {
      // One that is too long was refused when it was asked.
      if (!trim(request.question).empty() && request.question.size() <= reader::kMaxQuestionBytes) {
        request.earlier.push_back({std::move(request.question), {}, std::move(reply)});
      }
      request.question = std::move(message.text);
      request.client_results.clear();
      reply.clear();
    }
  }
  agent::check_question(request.question);
  return request;
}

RunRequest read_run_request(const Json& body, std::optional<Name> agent) {
  RunRequest read{.stream = flag_field(body, "stream")};
  Run& run = read.run;
  run.thread = number_field(body, "thread_id").value_or(0);
  run.background = flag_field(body, "background").value_or(false);
  read_place_in_thread(body, run);
  if (run.thread == 0) run.request = read_messages(body, "assistant");
  run.user_message = dump({{"role", "user"}, {"content", messages_of(body).back().value("content", Json::array())}});
  run.request.tool_choice = read_tool_choice(field(body, "tool_choice", object));
  if (dump(field(body, "client_metadata", object)).size() > kMaxClientMetadataBytes) {
    throw Error(ErrorKind::Limit, fmt::format("client_metadata is longer than {} bytes", kMaxClientMetadataBytes));
  }
  run.variables = read_variables(field(body, "variables", object));

  if (!agent) run.target.specification = read_inline_agent(body, read.warnings);
  for (const char* key : kSpecificationKeys) {
    if (!agent || body.value(key, Json()).empty()) continue;
    read.warnings.push_back({"option_ignored", fmt::format("'{}' has no effect: the stored agent's own holds.", key)});
  }
  run.target.agent = std::move(agent);
  return read;
}

std::string latest_question(const Json& body) {
  try {
    const Json& content = body.at("messages").at(body.at("messages").size() - 1).at("content");
    return (content.is_array() ? content.at(0).at("text") : content).get<std::string>();
  } catch (const Json::exception&) {
    return "";
  }
}

RunRequest screen_run_request(Home& home, const session::Caller& caller, Run run, const std::function<Json()>& body) {
  if (!run.target.agent) run.target.specification = std::make_shared<agent::Specification>();
  RunRequest request;
  home.screen(caller, run, [&] {
    const Json json = body();
    run.request.question = latest_question(json);
    request = read_run_request(json, run.target.agent);
  });
  request.run.surface = run.surface;
  request.run.request_id = run.request_id;
  return request;
}

}  // namespace glossa::app::cortex
