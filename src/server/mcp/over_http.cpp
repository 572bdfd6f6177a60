#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "base/uuid.h"
#include "server/mcp/protocol.h"
#include "server/mcp/transports.h"

namespace glossa::server::mcp {
namespace {

using namespace glossa::mcp;

constexpr const char* kSessionHeader = "Mcp-Session-Id";

// A session id keeps no state and grants nothing: it only tells one user's clients apart, for cancelling.
std::string client_of(const Request& request) {
  const std::string_view session = request.header(kSessionHeader);
  return fmt::format("{} {}", request.caller.credential.user, session.empty() ? request.id : session);
}

void require_own_origin(const Request& request) {
  const std::string origin = lower(request.header("Origin"));
  const std::string host = lower(request.header("Host"));
  if (!origin.empty() && origin != "http://" + host && origin != "https://" + host) {
    throw Error(ErrorKind::Denied, "a page of another origin may not call this server");
  }
}

// Proxies route by the headers, so they must say what the body does.
std::optional<Json> check_headers(const Request& request, const Message& message) {
  const std::string_view version = request.header("MCP-Protocol-Version");
  if (!message.version) {
    if (version.empty() || std::ranges::contains(kHandshakeVersions, version) || message.method == "initialize")
      return std::nullopt;
    if (version != kStatelessVersion) return unknown_version(message.id, version);
    return fault(message.id, InvalidParams, fmt::format("params._meta needs {} and {}", kVersionKey, kCapabilitiesKey));
  }
  std::vector<std::pair<const char*, std::string>> mirrored = {{"MCP-Protocol-Version", *message.version},
                                                               {"Mcp-Method", message.method}};
  if (message.method == "tools/call") mirrored.emplace_back("Mcp-Name", encode_header(message.text("name")));
  for (const auto& [header, value] : mirrored) {
    if (request.header(header) != value)
      return fault(message.id, HeaderMismatch, fmt::format("the header {} must match the body", header));
  }
  return std::nullopt;
}

int status_of(const Message& request, const Json& response) {
  if (!request.version || !response.contains("error")) return 200;
  return response["error"]["code"] == static_cast<int>(UnknownMethod) ? 404 : 400;
}

Json run(Calls& calls, const Request& request, const Message& message, const Toolbox& toolbox) {
  Calls::Call call(calls, client_of(request), message.id);
  const std::stop_callback hung_up(request.caller.cancelled, [&] { call.stop.request_stop(); });
  session::Caller caller = request.caller;
  caller.cancelled = call.stop.get_token();
  return answer(message, toolbox, caller);
}

// With `as_snowflake`, a call of the handshake generation is answered as clients written for Snowflake expect: by
// events, the last of which is [DONE].
Response post(Calls& calls, const Request& request, const std::shared_ptr<const Toolbox>& toolbox, bool as_snowflake) {
  const Message message(request.body);
  if (message.refusal) return json_response(*message.refusal, 400);
  if (!message.is_request()) {
    calls.notice(client_of(request), message);
    return {.status = 202};
  }
  if (const auto refusal = check_headers(request, message)) return json_response(*refusal, 400);
  if (as_snowflake && !message.version && message.method == "tools/call" &&
      request.header("Accept").contains("text/event-stream")) {
    return stream_response(request, [&calls, &request, message, toolbox](EventStream& events) {
      events.send("", dump(run(calls, request, message, *toolbox)));
      events.close("", "[DONE]");
    });
  }
  const Json answered = run(calls, request, message, *toolbox);
  Response response = json_response(answered, status_of(message, answered));
  if (message.method == "initialize" && !message.version) response.headers.emplace_back(kSessionHeader, new_uuid());
  return response;
}

}  // namespace

void add_routes(Routes& routes, app::Home& home) {
  const auto calls = std::make_shared<Calls>();
  const auto add = [&](const std::string& path, const char* summary, const std::function<Response(Request&)>& handle) {
    routes.push_back({.method = "POST",
                      .path = path,
                      .summary = summary,
                      .handle =
                          [handle](Request& request) {
                            require_own_origin(request);
                            return handle(request);
                          },
                      .example = R"({"jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": {}})"});
    routes.push_back({"DELETE", path, "End an MCP session, and cancel its calls", [calls](Request& request) {
                        require_own_origin(request);
                        calls->cancel_all(client_of(request));
                        return Response{.status = 204};
                      }});
  };
  const auto own = std::make_shared<const Toolbox>(own_tools(home));
  add("/mcp", "Send an MCP message to Glossa's own tools",
      [calls, own](Request& request) { return post(*calls, request, own, false); });
  add("/api/v2/databases/{database}/schemas/{schema}/mcp-servers/{name}",
      "Send an MCP message to a server made by CREATE MCP SERVER", [calls, &home](Request& request) {
        Name name;
        for (const char* part : {"database", "schema", "name"})
          name.parts.push_back(identifier_from_label(request.parameters.at(part)));
        return post(*calls, request, std::make_shared<const Toolbox>(declared_tools(home, request.caller, name)), true);
      });
}

}  // namespace glossa::server::mcp
