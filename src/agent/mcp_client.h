#pragma once

// Glossa as a client of another MCP server, over streamable HTTP, in whichever generation that speaks.

#include <mutex>

#include "agent/tool.h"
#include "base/http_client.h"
#include "base/json.h"
#include "session/connections.h"

namespace glossa::agent {

// For one run. Requests go one at a time, each within the connection's timeout. No error or result holds a credential.
class McpClient {
 public:
  static constexpr std::size_t kMaxTools = 200;
  static constexpr std::size_t kMaxResultBytes = 250'000;

  McpClient(session::Connection connection, std::string url, std::stop_token cancelled);
  McpClient(const McpClient&) = delete;
  McpClient& operator=(const McpClient&) = delete;
  // Ends the session, if the server began one.
  ~McpClient();

  // Comes first. Each has a name and an inputSchema, as the server gave them.
  std::vector<Json> list_tools();
  ToolResult call(const Json& tool, const Json& arguments);

 private:
  struct Reply {
    int status = 0;
    Json message = Json::object();  // JSON-RPC's response, if there was one
    std::string session;
  };

  void greet();
  void shake_hands();
  // The result, or an Error.
  Json request(const std::string& method, const Json& params, const http::Headers& headers = {});
  Json result_of(const Reply& reply) const;
  Reply exchange(const std::string& method, Json params, http::Headers headers = {});
  Reply post(const Json& message, const http::Headers& headers);
  http::Request prepare(const char* method, const std::string& body) const;
  // For what needs no answer, and may fail unseen.
  void mention(const char* method, const std::string& body) const noexcept;
  void sign_in(bool afresh);
  std::string without_credentials(std::string text) const;

  session::Connection connection_;
  std::string url_;
  std::stop_token cancelled_;
  std::mutex mutex_;
  http::Deadline deadline_;
  std::string credential_;  // what follows the scheme in the header Authorization
  std::string version_;
  std::string session_;
  std::int64_t last_id_ = 0;
};

}  // namespace glossa::agent
