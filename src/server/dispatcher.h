#pragma once

#include "server/http.h"
#include "turns/meters.h"

namespace glossa::server {

class SignIns;

// Before and after inflating.
inline constexpr std::size_t kMaxBodyBytes = std::size_t{20} << 20;
// What is read of a body before the client has shown who it is.
inline constexpr std::size_t kSmallBodyBytes = 32 << 10;

// Takes a request to its route, once the client is signed in. Its functions take a Request whose `path` is the target
// as it was sent, and throw nothing: a failure is a response. Thread-safe.
class Dispatcher {
 public:
  Dispatcher(Routes routes, SignIns& sign_ins, turns::Meters& meters)
      : routes_(std::move(routes)), sign_ins_(sign_ins), meters_(meters) {}

  bool is_immediate(const Request& request) const;
  // Status 100 if the client may send more than kSmallBodyBytes, else the refusal.
  Response admit(Request& request);
  Response answer(Request& request);

 private:
  using Proceed = std::function<Response(const Route&)>;

  Response dispatch(Request& request, const Proceed& proceed);
  // Sets `route` as soon as it is known.
  Response attempt(Request& request, const Proceed& proceed, const Route*& route);

  Routes routes_;
  SignIns& sign_ins_;
  turns::Meters& meters_;
};

Error too_large(std::size_t limit);
// How a stream ends whose request was cancelled.
EventStream::Part cancelled_part(const std::string& request_id);

}  // namespace glossa::server
