#pragma once

#include <chrono>
#include <memory>
#include <stop_token>
#include <string>

#include "base/error.h"

namespace glossa::graph {

// How long a caller will wait.
struct Patience {
  std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::time_point::max();
  std::stop_token cancelled;

  // Throws an Error of kind Limit if it has run out.
  void check() const;
};

struct Endpoint {
  enum class Security { None, AnyCertificate, Verified };

  std::string host;
  int port = 0;
  Security security = Security::Verified;
  std::string authority;  // PEM certificates to trust in place of the system's

  // host:port.
  std::string show() const;
};

// A TCP connection, with TLS if the endpoint asks for it. A fault is an Error of kind Failed. For one thread at a time.
class Channel {
 public:
  Channel(const Endpoint& endpoint, const Patience& patience);
  ~Channel();

  void write(std::string_view bytes, const Patience& patience);
  // Exactly `count` bytes, which are good until the next read.
  std::string_view read(std::size_t count, const Patience& patience);
  // Sends what it can without waiting.
  void offer(std::string_view bytes) noexcept;

 private:
  struct Handles;

  void wait(short events, const Patience& patience);

  std::unique_ptr<Handles> handles_;
  std::string buffer_;
  std::size_t begin_ = 0;  // of what is received and not yet read
  std::size_t end_ = 0;
};

}  // namespace glossa::graph
