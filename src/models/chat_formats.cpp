#include "models/chat_formats.h"

#include <map>

#include "base/error.h"
#include "base/json.h"

namespace glossa::models {
namespace {

using Role = Message::Role;

// Servers leave keys out or send null as they please, so what is absent reads as null, "" or 0.
const Json& at(const Json& json, const char* key) {
  static const Json kNull;
  const auto found = json.find(key);
  return found == json.end() ? kNull : *found;
}

std::string text_at(const Json& json, const char* key) {
  const Json& value = at(json, key);
  return value.is_string() ? value.get<std::string>() : "";
}

std::int64_t count_at(const Json& json, const char* key) {
  const Json& value = at(json, key);
  return value.is_number_unsigned() ? std::min<std::uint64_t>(value.get<std::uint64_t>(), INT32_MAX) : 0;
}

Json read_event(const std::string& data) {
  Json event = parse_json(data);
  if (!event.is_object()) throw Error(ErrorKind::Failed, "the server sent an event that is not a JSON object");
  if (!at(event, "error").is_null()) throw Error(ErrorKind::Failed, "the server reported: " + complaint_in(data));
  return event;
}

// Servers refuse a conversation that holds broken arguments, even their own model's.
Json arguments_of(const ToolCall& call) {
  try {
    Json arguments = parse_json(call.arguments);
    return arguments.is_object() ? arguments : Json::object();
  } catch (const Error&) {
    return Json::object();
  }
}

http::Request post(std::string url, const Json& body) {
  return {.method = "POST",
          .url = std::move(url),
          .headers = {{"Content-Type", "application/json"}, {"Accept", "text/event-stream"}},
          .body = dump(body)};
}

class OpenAiExchange final : public Exchange {
 public:
  http::Request request(const Endpoint& endpoint, const Prompt& prompt) const override {
    const bool official = endpoint.format == Format::OpenAi;
    Json body = {{"model", endpoint.model}, {"stream", true}, {"stream_options", {{"include_usage", true}}}};
    // OpenAI's reasoning models refuse both max_tokens and a temperature.
    body[official ? "max_completion_tokens" : "max_tokens"] = endpoint.max_tokens;
    if (!official) body["temperature"] = 0;
    body["messages"].push_back({{"role", "system"}, {"content", prompt.system}});
    for (const Message& message : prompt.messages) body["messages"].push_back(write(message));
    for (const ToolDefinition& tool : prompt.tools) {
      const Json function = {
          {"name", tool.name}, {"description", tool.description}, {"parameters", parse_json(tool.input_schema)}};
      body["tools"].push_back({{"type", "function"}, {"function", function}});
    }
    if (!prompt.tools.empty() && prompt.choice != Prompt::Choice::Auto) {
      body["tool_choice"] = prompt.choice == Prompt::Choice::Required ? "required" : "none";
    }
    if (!prompt.schema.empty()) {
      body["response_format"] = {
          {"type", "json_schema"},
          {"json_schema", {{"name", "reply"}, {"strict", official}, {"schema", parse_json(prompt.schema)}}}};
    }
    http::Request request = post(endpoint.url + "/chat/completions", body);
    if (!endpoint.key.empty()) request.headers.emplace_back("Authorization", "Bearer " + endpoint.key);
    return request;
  }

  void take(const std::string& data) override {
    if (data == "[DONE]") return;
    const Json chunk = read_event(data);
    if (const Json& usage = at(chunk, "usage"); usage.is_object()) {
      completion.usage = {count_at(usage, "prompt_tokens"),
                          count_at(at(usage, "prompt_tokens_details"), "cached_tokens"),
                          count_at(usage, "completion_tokens")};
    }
    for (const Json& choice : at(chunk, "choices")) {
      const Json& delta = at(choice, "delta");
      completion.message.text += text_at(delta, "content");
      for (const Json& piece : at(delta, "tool_calls")) take_call(piece);
      const std::string reason = text_at(choice, "finish_reason");
      finished |= !reason.empty();
      completion.cut_off |= reason == "length" || reason == "content_filter";
    }
  }

 private:
  static Json write(const Message& message) {
    if (message.role == Role::Tool) {
      return {{"role", "tool"},
              {"tool_call_id", message.call_id},
              {"content", (message.failed ? "Error: " : "") + message.text}};
    }
    Json json = {{"role", message.role == Role::User ? "user" : "assistant"}, {"content", message.text}};
    for (const ToolCall& call : message.calls) {
      json["tool_calls"].push_back({{"id", call.id},
                                    {"type", "function"},
                                    {"function", {{"name", call.name}, {"arguments", dump(arguments_of(call))}}}});
    }
    return json;
  }

  // Some servers give every call the index 0, so a new id starts a new call too.
  void take_call(const Json& piece) {
    std::vector<ToolCall>& calls = completion.message.calls;
    const std::string id = text_at(piece, "id");
    const auto [place, fresh] = places_.try_emplace(count_at(piece, "index"));
    if (fresh || (!id.empty() && id != calls[place->second].id)) {
      place->second = calls.size();
      calls.push_back({id});
    }
    ToolCall& call = calls[place->second];
    if (call.name.empty()) call.name = text_at(at(piece, "function"), "name");
    call.arguments += text_at(at(piece, "function"), "arguments");
  }

  std::map<std::int64_t, std::size_t> places_;  // in the message's calls, by the server's index
};

class AnthropicExchange final : public Exchange {
 public:
  http::Request request(const Endpoint& endpoint, const Prompt& prompt) const override {
    Json body = {{"model", endpoint.model},
                 {"stream", true},
                 {"max_tokens", endpoint.max_tokens},
                 {"system", prompt.system},
                 {"messages", write(prompt.messages)}};
    for (const ToolDefinition& tool : prompt.tools) {
      body["tools"].push_back(
          {{"name", tool.name}, {"description", tool.description}, {"input_schema", parse_json(tool.input_schema)}});
    }
    if (!prompt.tools.empty() && prompt.choice != Prompt::Choice::Auto) {
      body["tool_choice"]["type"] = prompt.choice == Prompt::Choice::Required ? "any" : "none";
    }
    if (!prompt.schema.empty()) {
      body["output_config"]["format"] = {{"type", "json_schema"}, {"schema", parse_json(prompt.schema)}};
    }
    http::Request request = post(endpoint.url + "/messages", body);
    request.headers.emplace_back("anthropic-version", "2023-06-01");
    if (!endpoint.key.empty()) request.headers.emplace_back("x-api-key", endpoint.key);
    return request;
  }

  void take(const std::string& data) override {
    const Json event = read_event(data);
    const std::string type = text_at(event, "type");
    const Json& delta = at(event, "delta");
    if (type == "message_start") {
      count(at(at(event, "message"), "usage"));
    } else if (type == "content_block_start") {
      block_ = at(event, "content_block");
    } else if (type == "content_block_delta") {
      completion.message.text += text_at(delta, "text");
      pieces_ += text_at(delta, "partial_json") + text_at(delta, "thinking");
      signature_ += text_at(delta, "signature");
    } else if (type == "content_block_stop") {
      end_block();
    } else if (type == "message_delta") {
      count(at(event, "usage"));
      const std::string reason = text_at(delta, "stop_reason");
      completion.cut_off = reason == "max_tokens" || reason == "refusal" || reason == "model_context_window_exceeded";
    }
    finished |= type == "message_stop";
  }

 private:
  // The results of all calls go into one user message.
  static Json write(const std::vector<Message>& messages) {
    Json list = Json::array();
    for (const Message& message : messages) {
      const char* role = message.role == Role::Assistant ? "assistant" : "user";
      if (list.empty() || list.back()["role"] != role) list.push_back({{"role", role}, {"content", Json::array()}});
      Json& blocks = list.back()["content"];
      for (const std::string& thought : message.thoughts) blocks.push_back(parse_json(thought));
      if (message.role == Role::Tool) {
        blocks.push_back({{"type", "tool_result"},
                          {"tool_use_id", message.call_id},
                          {"content", message.text},
                          {"is_error", message.failed}});
      } else if (message.text.find_first_not_of(" \t\r\n") != std::string::npos) {
        blocks.push_back({{"type", "text"}, {"text", message.text}});
      } else if (message.calls.empty()) {
        blocks.push_back({{"type", "text"}, {"text", "(nothing)"}});  // blank text is refused
      }
      for (const ToolCall& call : message.calls) {
        blocks.push_back({{"type", "tool_use"}, {"id", call.id}, {"name", call.name}, {"input", arguments_of(call)}});
      }
    }
    return list;
  }

  // Counts are cumulative, and a later event may leave some out.
  void count(const Json& usage) {
    Usage& total = completion.usage;
    const std::int64_t cached = count_at(usage, "cache_read_input_tokens");
    const std::int64_t uncached = count_at(usage, "input_tokens") + count_at(usage, "cache_creation_input_tokens");
    total = {std::max(total.input, cached + uncached), std::max(total.cached, cached),
             std::max(total.output, count_at(usage, "output_tokens"))};
  }

  void end_block() {
    const std::string type = text_at(block_, "type");
    if (type == "tool_use")
      completion.message.calls.push_back({text_at(block_, "id"), text_at(block_, "name"), pieces_});
    if (type == "thinking") block_.update({{"thinking", pieces_}, {"signature", signature_}});
    if (type.ends_with("thinking")) completion.message.thoughts.push_back(dump(block_));
    block_ = nullptr;
    pieces_.clear();
    signature_.clear();
  }

  Json block_;  // the one that is arriving
  std::string pieces_;
  std::string signature_;
};

}  // namespace

std::unique_ptr<Exchange> Exchange::in(Format format) {
  if (format == Format::Anthropic) return std::make_unique<AnthropicExchange>();
  return std::make_unique<OpenAiExchange>();
}

std::string complaint_in(const std::string& body) {
  const Json json = parse_json(body);
  for (const std::string& text : {text_at(at(json, "error"), "message"), text_at(json, "error")}) {
    if (!text.empty()) return text;
  }
  return body;
}

}  // namespace glossa::models
