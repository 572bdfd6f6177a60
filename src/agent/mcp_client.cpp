#include "agent/mcp_client.h"

#include <fmt/format.h>

#include <algorithm>

#include "agent/oauth.h"
#include "base/base64.h"
#include "base/mcp.h"
#include "base/text.h"

namespace glossa::agent {
namespace {

using session::Secret;

constexpr std::size_t kMaxResponseBytes = std::size_t{8} << 20;
constexpr std::size_t kMaxQuotedBytes = 1000;
constexpr std::chrono::seconds kCourtesy{1};

// Null unless `object` is one and has the key: another program's JSON may have any shape.
const Json& member(const Json& object, const char* key) {
  static const Json kNull;
  return object.contains(key) ? object[key] : kNull;
}

std::string text_of(const Json& object, const char* key) {
  return member(object, key).is_string() ? object[key].get<std::string>() : "";
}

Json identity() { return {{"name", "glossa"}, {"version", mcp::own_version()}}; }

std::string notification(const char* method, const Json& params = Json::object()) {
  return dump({{"jsonrpc", "2.0"}, {"method", method}, {"params", params}});
}

// The arguments that the schema wants repeated in headers, for proxies to route by.
void mirror(const Json& schema, const Json& value, http::Headers& headers) {
  if (const std::string name = text_of(schema, "x-mcp-header");
      !name.empty() && value.is_primitive() && !value.is_null()) {
    headers.emplace_back("Mcp-Param-" + name,
                         mcp::encode_header(value.is_string() ? value.get<std::string>() : dump(value)));
  }
  for (const auto& [key, property] : member(schema, "properties").items()) {
    if (value.contains(key)) mirror(property, value[key], headers);
  }
}

std::string text_of_result(const Json& result) {
  std::string text;
  for (const Json& block : member(result, "content")) {
    const std::string own = text_of(block, "text") + text_of(member(block, "resource"), "text") + text_of(block, "uri");
    text += text.empty() ? "" : "\n";
    text +=
        own.empty() && text_of(block, "type") != "text" ? fmt::format("[{} left out]", text_of(block, "type")) : own;
  }
  return text.empty() && result.contains("structuredContent") ? dump(result["structuredContent"]) : text;
}

}  // namespace

McpClient::McpClient(session::Connection connection, std::string url, std::stop_token cancelled)
    : connection_(std::move(connection)), url_(std::move(url)), cancelled_(std::move(cancelled)) {}

McpClient::~McpClient() {
  if (!session_.empty()) mention("DELETE", "");
}

void McpClient::sign_in(bool afresh) {
  if (!connection_.secret) return;
  const Secret& secret = *connection_.secret;
  if (secret.type == Secret::Type::OAuth2) {
    credential_ = access_token(secret, url_, afresh, deadline_, cancelled_);
  } else {
    credential_ =
        secret.type == Secret::Type::Password ? to_base64(secret.username + ":" + secret.value) : secret.value;
  }
}

std::string McpClient::without_credentials(std::string text) const {
  constexpr std::string_view kBlank = "[secret]";
  for (const std::string& secret : {credential_, connection_.secret ? connection_.secret->value : ""}) {
    if (secret.empty()) continue;
    std::string kept;
    std::size_t from = 0;
    for (std::size_t at = 0; (at = text.find(secret, from)) != std::string::npos; from = at + secret.size()) {
      kept.append(text, from, at - from).append(kBlank);
    }
    text = kept.append(text, from);
  }
  return text;
}

http::Request McpClient::prepare(const char* method, const std::string& body) const {
  http::Request request{
      .method = method,
      .url = url_,
      .headers = {{"Content-Type", "application/json"}, {"Accept", "application/json, text/event-stream"}},
      .body = body,
      .deadline = deadline_,
      .max_bytes = kMaxResponseBytes,
      .cancelled = cancelled_};
  if (connection_.secret) {
    request.headers.emplace_back(
        "Authorization", (connection_.secret->type == Secret::Type::Password ? "Basic " : "Bearer ") + credential_);
  }
  if (!version_.empty()) request.headers.emplace_back("MCP-Protocol-Version", version_);
  if (!session_.empty()) request.headers.emplace_back("Mcp-Session-Id", session_);
  return request;
}

void McpClient::mention(const char* method, const std::string& body) const noexcept {
  try {
    http::Request request = prepare(method, body);
    request.deadline = http::after(kCourtesy);
    request.cancelled = {};
    http::send(request);
  } catch (const std::exception&) {
    return;
  }
}

McpClient::Reply McpClient::post(const Json& message, const http::Headers& headers) {
  http::Request request = prepare("POST", dump(message));
  request.headers.append_range(headers);
  Reply reply;
  const auto take = [&](std::string_view text) {
    Json json = parse_json(text);
    const bool is_response = json.is_object() && !json.contains("method");
    if (is_response && (member(json, "id") == message["id"] || member(json, "id").is_null()))
      reply.message = std::move(json);
  };
  http::EventStream events;
  std::string body;
  request.on_body = [&](const http::Response& head, std::string_view piece) {
    if (!lower(head.header("Content-Type")).starts_with("text/event-stream")) {
      body += piece;
      return true;
    }
    for (const http::EventStream::Event& event : events.feed(piece)) take(event.data);
    return reply.message.empty();
  };
  const http::Response response = http::send(request);
  take(response.ok() ? body : response.body);
  reply.status = response.status;
  reply.session = response.header("Mcp-Session-Id");
  return reply;
}

McpClient::Reply McpClient::exchange(const std::string& method, Json params, http::Headers headers) {
  const bool stateless = version_ == mcp::kStatelessVersion;
  if (stateless) {
    params["_meta"] = {
        {mcp::kVersionKey, version_}, {mcp::kCapabilitiesKey, Json::object()}, {mcp::kClientKey, identity()}};
    headers.emplace_back("Mcp-Method", method);
  } else {
    headers.clear();
  }
  const Json message = {{"jsonrpc", "2.0"}, {"id", ++last_id_}, {"method", method}, {"params", std::move(params)}};
  try {
    Reply reply = post(message, headers);
    if (reply.status != 401 || !connection_.secret || connection_.secret->type != Secret::Type::OAuth2) return reply;
    sign_in(true);
    return post(message, headers);
  } catch (const Error& error) {
    // Hanging up cancels only in the stateless generation.
    if (error.kind() == ErrorKind::Limit && !stateless && method == "tools/call") {
      mention("POST", notification("notifications/cancelled", {{"requestId", last_id_}}));
    }
    throw;
  }
}

Json McpClient::result_of(const Reply& reply) const {
  if (member(reply.message, "result").is_object()) return reply.message["result"];
  if (reply.status == 401 || reply.status == 403) {
    throw Error(ErrorKind::Denied,
                fmt::format("the server refused the login of connection {} (HTTP {})", connection_.name, reply.status));
  }
  const std::string said = without_credentials(text_of(member(reply.message, "error"), "message"));
  throw Error(ErrorKind::Failed, said.empty() ? fmt::format("the server's answer is not MCP's (HTTP {})", reply.status)
                                              : "the server says: " + printable(said.substr(0, kMaxQuotedBytes)));
}

void McpClient::shake_hands() {
  version_.clear();
  session_.clear();
  const Reply reply = exchange("initialize", {{"protocolVersion", mcp::kHandshakeVersions.front()},
                                              {"capabilities", Json::object()},
                                              {"clientInfo", identity()}});
  const std::string version = text_of(result_of(reply), "protocolVersion");
  if (!std::ranges::contains(mcp::kHandshakeVersions, version)) {
    throw Error(ErrorKind::Failed, "the server speaks no revision of MCP that Glossa does");
  }
  version_ = version;
  session_ = reply.session;
  http::send(prepare("POST", notification("notifications/initialized")));
}

void McpClient::greet() {
  sign_in(false);
  version_ = mcp::kStatelessVersion;
  const Reply reply = exchange("server/discover", Json::object());
  const Json& versions = member(member(reply.message, "result"), "supportedVersions");
  if (std::ranges::any_of(versions, [](const Json& version) { return version == mcp::kStatelessVersion; })) return;
  shake_hands();
}

Json McpClient::request(const std::string& method, const Json& params, const http::Headers& headers) {
  Reply reply = exchange(method, params, headers);
  // The server has forgotten the session, and so did nothing.
  if (reply.status == 404 && !session_.empty()) {
    shake_hands();
    reply = exchange(method, params, headers);
  }
  return result_of(reply);
}

std::vector<Json> McpClient::list_tools() {
  const std::scoped_lock lock(mutex_);
  deadline_ = http::after(std::chrono::seconds(static_cast<int>(connection_.number("TIMEOUT_SECONDS"))));
  greet();
  std::vector<Json> tools;
  Json params = Json::object();
  for (std::size_t pages = 0; pages < kMaxTools && tools.size() <= kMaxTools; ++pages) {
    const Json page = request("tools/list", params);
    for (const Json& tool : member(page, "tools")) {
      if (!text_of(tool, "name").empty() && member(tool, "inputSchema").is_object()) {
        tools.push_back(tool);
        tools.back()["description"] = without_credentials(text_of(tool, "description"));
      }
    }
    params["cursor"] = text_of(page, "nextCursor");
    if (params["cursor"].get<std::string>().empty() && tools.size() <= kMaxTools) return tools;
  }
  throw Error(ErrorKind::Limit, fmt::format("the server has more than {} tools", kMaxTools));
}

ToolResult McpClient::call(const Json& tool, const Json& arguments) {
  const std::scoped_lock lock(mutex_);
  deadline_ = http::after(std::chrono::seconds(static_cast<int>(connection_.number("TIMEOUT_SECONDS"))));
  http::Headers headers = {{"Mcp-Name", mcp::encode_header(text_of(tool, "name"))}};
  mirror(tool["inputSchema"], arguments, headers);
  const Json result = request("tools/call", {{"name", tool["name"]}, {"arguments", arguments}}, headers);
  if (member(result, "resultType") == "input_required")
    return {"The tool wants to ask the user something, which it cannot do here.", true};
  std::string text = without_credentials(text_of_result(result));
  if (const std::size_t whole = text.size(); whole > kMaxResultBytes) {
    text.resize(kMaxResultBytes);
    text.resize(first_invalid_utf8(text).value_or(text.size()));
    text += fmt::format("\n[truncated: this is the start of {} bytes]", whole);
  }
  return {std::move(text), member(result, "isError") == true};
}

}  // namespace glossa::agent
