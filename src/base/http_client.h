#pragma once

// Requests to other servers. Certificates are always verified, against the system's authorities or those in the file
// that SSL_CERT_FILE names. Connections are kept and used again. Thread-safe.

#include <chrono>
#include <cstdint>
#include <functional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace glossa::http {

using Headers = std::vector<std::pair<std::string, std::string>>;
using Deadline = std::chrono::steady_clock::time_point;

inline Deadline after(std::chrono::milliseconds wait) { return std::chrono::steady_clock::now() + wait; }

struct Response {
  int status = 0;
  Headers headers;
  std::string body;

  bool ok() const { return status / 100 == 2; }
  // Whatever the case of its name; "" if it is absent.
  std::string_view header(std::string_view name) const;
};

struct Request {
  std::string method = "GET";
  std::string url;  // http or https
  Headers headers;
  std::string body;

  Deadline deadline = after(std::chrono::seconds(60));
  std::size_t max_bytes = std::size_t{16} << 20;  // of the response's body, streamed or not
  std::stop_token cancelled;
  std::string authorities;  // certificates in PEM to trust in place of the system's
  // Only for a request with no headers and no body, so that no credential can reach a second host. A redirect from
  // https to http is never followed.
  bool follow_redirects = false;

  // If set, takes the body of a 2xx response piece by piece, in place of Response::body, and returns whether it wants
  // more. `head` has the status and headers; Content-Length there is the total for a progress bar. What it throws ends
  // the request and comes out of send().
  std::function<bool(const Response& head, std::string_view piece)> on_body;
};

// Any status is a Response. Throws an Error of kind Limit past the deadline or the size and when cancelled, Invalid for
// a malformed URL or header, and Failed when the server cannot be reached or breaks off. Messages name only the host.
Response send(const Request& request);

// Splits a text/event-stream, which may arrive cut anywhere, into its events.
class EventStream {
 public:
  struct Event {
    std::string name;
    std::string data;
  };

  // The events that this piece completes.
  std::vector<Event> feed(std::string_view piece);

 private:
  void end_line(std::vector<Event>& events);

  std::string line_;
  Event event_;
  bool after_return_ = false;
};

}  // namespace glossa::http
