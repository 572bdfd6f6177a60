#pragma once

// MCP's messages, whatever carries them. Nothing is kept between requests but the means to cancel one.

#include <mutex>

#include "base/mcp.h"
#include "server/mcp/tool.h"

namespace glossa::server::mcp {

using glossa::mcp::Fault;

// One JSON-RPC message from a client.
struct Message {
  explicit Message(std::string_view text);

  Json id;  // null in a notification
  std::string method;
  Json params = Json::object();
  // The revision that it names, as each request of the stateless generation does.
  std::optional<std::string> version;
  // The response, if it is malformed.
  std::optional<Json> refusal;

  // A text of `params`; "" if it is anything else.
  std::string text(const char* key) const;
  bool is_request() const { return !id.is_null() && !method.empty(); }
};

Json fault(const Json& id, Fault code, const std::string& message);
Json unknown_version(const Json& id, std::string_view requested);

// The response to a request. A tool runs on this thread.
Json answer(const Message& request, const Toolbox& toolbox, const session::Caller& caller);

// The requests under way, by which a later message can cancel one. Thread-safe.
class Calls {
 public:
  // Lasts as long as the request.
  class Call {
   public:
    // `client` tells apart those whose ids may be the same.
    Call(Calls& calls, const std::string& client, const Json& id);
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call();

    std::stop_source stop;

   private:
    Calls& calls_;
    std::multimap<std::pair<std::string, std::string>, std::stop_source>::iterator place_;
  };

  // Acts on notifications/cancelled; any other message needs nothing done.
  void notice(const std::string& client, const Message& message);
  void cancel_all(const std::string& client);

 private:
  std::mutex mutex_;
  std::multimap<std::pair<std::string, std::string>, std::stop_source> running_;
};

}  // namespace glossa::server::mcp
