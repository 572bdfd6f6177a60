#pragma once

// HTTP as a handler sees it. Sockets, TLS, limits and signing in are dealt with before a handler is called.

#include <functional>
#include <memory>
#include <nlohmann/json_fwd.hpp>

#include "server/event_stream.h"
#include "session/context.h"

namespace glossa::server {

using Headers = std::vector<std::pair<std::string, std::string>>;

struct Response;

struct Request {
  std::string id;  // a UUID, which the response carries as X-Snowflake-Request-ID
  std::string method;
  std::string path;                               // as it was sent, without the query
  std::map<std::string, std::string> parameters;  // the route's {names}, decoded
  std::map<std::string, std::string> query;       // decoded
  Headers headers;
  std::string body;  // inflated, if it was sent compressed
  std::string peer;  // the client's address
  // The signed-in user, with their defaults and the role and warehouse headers applied. `cancelled` is signalled when
  // the client hangs up before the response has ended, and when the server stops.
  session::Caller caller;
  std::stop_source cancel;  // signals `caller.cancelled`
  std::string origin;       // the scheme and host by which the client reached the server
  // Sends a response while the handler goes on; what it returns is then dropped. Any thread may call it.
  std::function<void(Response)> reply_early;
  std::shared_ptr<void> watch;  // while it lives, the request is cancelled if its user's sign-in ends

  // These give "" for what is absent. A header's name may be in any case.
  std::string_view header(std::string_view name) const;
  std::string query_value(const std::string& name) const;
  // A query parameter that is true or false, in any case; anything else is an Error.
  bool flag(const std::string& name, bool otherwise = false) const;
  // The body, which must be a JSON object; an empty one counts as {}. Anything else is an Error.
  nlohmann::ordered_json json() const;
};

struct Response {
  int status = 200;
  Headers headers;
  std::string body;
  // If set, the body is these events, from number `first_event` on, until the stream is closed.
  std::shared_ptr<EventStream> events;
  std::size_t first_event = 0;
  // If set, runs on the handler's thread once the response is on its way, while the Request is still alive.
  std::function<void()> then;

  Response&& with(std::string header, std::string value) &&;
};

Response json_response(const nlohmann::ordered_json& body, int status = 200);
// Events that `produce` sends, after the handler has returned; it may refer to `request`. The stream is closed after
// it, and what it throws becomes an `error` event.
Response stream_response(const Request& request, std::function<void(EventStream&)> produce);
// Events that another thread sends, such as those of a background run. No thread waits for them.
Response stream_response(std::shared_ptr<EventStream> events, std::size_t first_event = 0);

// {"code", "message", "request_id", "error_code"}, with the hint at the end of the message.
nlohmann::ordered_json error_body(const Error& error, const std::string& request_id);
// With the status that fits the error's code or kind, unless `status` names another.
Response error_response(const Error& error, const std::string& request_id, int status = 0);
// An error that is answered with 429.
Error overloaded(std::string message);

struct Route {
  std::string method;
  std::string path;     // a {name} stands for text within one segment, as in "/{name}:run"; a {name+} for the rest
  std::string summary;  // for the OpenAPI file
  // Runs on a worker thread, and may block. An Error that it throws is answered by error_response().
  std::function<Response(Request&)> handle;
  bool signed_in = true;   // if false, the caller has no rights and the handler does its own checking
  bool immediate = false;  // the handler never blocks, so it needs no worker and is answered under any load
  // In place of error_response(), for a protocol that has errors of its own.
  std::function<Response(const Error&, const Request&)> refuse;
  // For the OpenAPI file: the names of its query parameters, and a JSON body from which the schema is derived.
  std::vector<std::string> query;
  std::string example;
};

// Of those that fit a request, the one with the most fixed text in its path is taken.
using Routes = std::vector<Route>;

}  // namespace glossa::server
