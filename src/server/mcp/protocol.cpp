#include "server/mcp/protocol.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "server/mcp/results.h"

namespace glossa::server::mcp {
namespace {

using namespace glossa::mcp;

Json identity() { return {{"name", "glossa"}, {"title", "Glossa"}, {"version", own_version()}}; }

Json supported_versions() {
  Json versions = Json::array({kStatelessVersion});
  for (const std::string_view version : kHandshakeVersions) versions.push_back(version);
  return versions;
}

Json introduction(const Toolbox& toolbox) {
  Json result = {{"capabilities", {{"tools", Json::object()}}}};
  if (!toolbox.instructions.empty()) result["instructions"] = toolbox.instructions;
  return result;
}

Json list_tools(const Toolbox& toolbox) {
  Json tools = Json::array();
  for (const Tool& tool : toolbox.tools) {
    tools.push_back({{"name", tool.name},
                     {"description", tool.description},
                     {"inputSchema", tool.input_schema},
                     {"annotations", tool.annotations}});
    if (!tool.title.empty()) tools.back()["title"] = tool.title;
  }
  return {{"tools", std::move(tools)}};
}

// Null stands for an argument that is left out. Lists and objects are the tool's to check.
Json checked_arguments(const Json& schema, const Json& given) {
  const Json properties = schema.value("properties", Json::object());
  std::vector<std::string> names;
  for (const auto& entry : properties.items()) names.push_back(entry.key());
  const std::string hint = "the arguments are " + enumerate(names);
  Json kept = Json::object();
  for (const auto& [name, value] : given.items()) {
    if (!properties.contains(name)) throw invalid(fmt::format("there is no argument {:?}", name)).hint(hint);
    if (value.is_null()) continue;
    const Json type = properties[name].value("type", Json());
    if ((type == "string" && !value.is_string()) || (type == "integer" && !value.is_number_integer()) ||
        (type == "boolean" && !value.is_boolean())) {
      throw invalid(fmt::format("{} must be of type {}", name, type.get<std::string>()));
    }
    kept[name] = value;
  }
  for (const std::string& name : schema.value("required", std::vector<std::string>{})) {
    if (!kept.contains(name)) throw invalid(fmt::format("the argument {} is required", name)).hint(hint);
  }
  return kept;
}

Tool::Result call(const Tool& tool, const Json& arguments, const session::Caller& caller) {
  try {
    return tool.call(caller, tool.checks_arguments ? arguments : checked_arguments(tool.input_schema, arguments));
  } catch (const Error& error) {
    return {error.report(), true};
  } catch (const std::exception& error) {
    return {error.what(), true};
  }
}

Json respond(const Message& request, Json result) {
  if (request.version) {
    result["resultType"] = "complete";
    result["_meta"][kServerKey] = identity();
    // The next request may have other rights.
    if (request.method != "tools/call") result.update(Json{{"ttlMs", 0}, {"cacheScope", "private"}});
  }
  return {{"jsonrpc", "2.0"}, {"id", request.id}, {"result", std::move(result)}};
}

Json call_tool(const Message& request, const Toolbox& toolbox, const session::Caller& caller) {
  const auto tool = std::ranges::find(toolbox.tools, request.text("name"), &Tool::name);
  if (tool == toolbox.tools.end()) {
    std::vector<std::string> names;
    names.reserve(toolbox.tools.size());
    for (const Tool& known : toolbox.tools) names.push_back(known.name);
    return fault(
        request.id, InvalidParams,
        fmt::format("there is no tool {:?}; the tools are {}", request.text("name").substr(0, 200), enumerate(names)));
  }
  const Json arguments = request.params.value("arguments", Json());
  if (!arguments.is_object() && !arguments.is_null())
    return fault(request.id, InvalidParams, "arguments must be an object");
  return respond(request, call_result(call(*tool, arguments.is_null() ? Json::object() : arguments, caller)));
}

Json initialize(const Message& request, const Toolbox& toolbox) {
  const std::string asked = request.text("protocolVersion");
  Json result = introduction(toolbox);
  result["protocolVersion"] = std::ranges::contains(kHandshakeVersions, asked) ? asked : kHandshakeVersions.front();
  result["serverInfo"] = identity();
  return respond(request, std::move(result));
}

}  // namespace

Message::Message(std::string_view text) {
  Json json;
  try {
    json = parse_json(text);
  } catch (const Error& error) {
    refusal = fault(id, ParseError, error.message());
    return;
  }
  if (!json.is_object()) {
    refusal = json.is_discarded() ? fault(id, ParseError, "the message is not well-formed JSON")
                                  : fault(id, InvalidRequest, "a message is one JSON object; batches are not taken");
    return;
  }
  if (json["id"].is_string() || json["id"].is_number_integer()) id = json["id"];
  const bool is_response = json.contains("result") || json.contains("error");
  if (json["jsonrpc"] != "2.0" || id != json["id"] ||
      (!is_response && (!json["method"].is_string() || json["method"].get<std::string>().empty())) ||
      (!json["params"].is_object() && !json["params"].is_null())) {
    refusal = fault(id, InvalidRequest,
                    R"(a request has "jsonrpc": "2.0", a method, a text or integer as id, and an object as params)");
    return;
  }
  if (is_response) return;
  method = json["method"];
  if (json["params"].is_object()) params = std::move(json["params"]);
  if (const Json meta = params.value("_meta", Json()); meta.contains(kVersionKey)) {
    version = meta[kVersionKey].is_string() ? meta[kVersionKey].get<std::string>() : dump(meta[kVersionKey]);
  }
}

std::string Message::text(const char* key) const {
  return params.contains(key) && params[key].is_string() ? params[key].get<std::string>() : "";
}

Json fault(const Json& id, Fault code, const std::string& message) {
  return {{"jsonrpc", "2.0"}, {"id", id}, {"error", {{"code", static_cast<int>(code)}, {"message", message}}}};
}

Json unknown_version(const Json& id, std::string_view requested) {
  Json response = fault(id, UnknownVersion, "that protocol version is not supported");
  response["error"]["data"] = {{"supported", supported_versions()}, {"requested", requested}};
  return response;
}

Json answer(const Message& request, const Toolbox& toolbox, const session::Caller& caller) {
  if (request.version && request.version != kStatelessVersion) return unknown_version(request.id, *request.version);
  if (request.version ? !request.params["_meta"].contains(kCapabilitiesKey) : request.method == "server/discover") {
    return fault(request.id, InvalidParams, fmt::format("params._meta needs {} and {}", kVersionKey, kCapabilitiesKey));
  }
  if (request.method == "tools/call") return call_tool(request, toolbox, caller);
  if (request.method == "tools/list") return respond(request, list_tools(toolbox));
  if (request.method == "server/discover") {
    Json result = introduction(toolbox);
    result["supportedVersions"] = supported_versions();
    return respond(request, std::move(result));
  }
  if (!request.version && request.method == "initialize") return initialize(request, toolbox);
  if (!request.version && request.method == "ping") return respond(request, Json::object());
  return fault(request.id, UnknownMethod,
               fmt::format("there is no method {:?}; this server has only tools", request.method.substr(0, 200)));
}

Calls::Call::Call(Calls& calls, const std::string& client, const Json& id) : calls_(calls) {
  const std::scoped_lock lock(calls_.mutex_);
  place_ = calls_.running_.emplace(std::pair(client, dump(id)), stop);
}

Calls::Call::~Call() {
  const std::scoped_lock lock(calls_.mutex_);
  calls_.running_.erase(place_);
}

void Calls::notice(const std::string& client, const Message& message) {
  if (message.method != "notifications/cancelled") return;
  const std::scoped_lock lock(mutex_);
  for (auto [call, end] = running_.equal_range({client, dump(message.params.value("requestId", Json()))}); call != end;
       ++call)
    call->second.request_stop();
}

void Calls::cancel_all(const std::string& client) {
  const std::scoped_lock lock(mutex_);
  for (auto& [key, stop] : running_) {
    if (key.first == client) stop.request_stop();
  }
}

}  // namespace glossa::server::mcp
