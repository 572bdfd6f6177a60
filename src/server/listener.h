#pragma once

#include "server/dispatcher.h"
#include "server/serve.h"
#include "server/workers.h"

namespace glossa::server {

// The sockets: HTTP/1.1 on one thread, which hands each request to a worker.
class Listener {
 public:
  // Binds. Plain HTTP on an address that is not loopback is an Error, unless it is behind a proxy.
  Listener(const Options& options, Dispatcher& dispatcher, Workers& workers);
  ~Listener();

  // Such as "http://127.0.0.1:8642".
  std::string url() const;
  // Serves until SIGINT or SIGTERM. Then it takes no more requests, gives those under way some seconds to end, cancels
  // the rest, and stops the workers.
  void run();

 private:
  struct Sockets;
  std::unique_ptr<Sockets> sockets_;
};

}  // namespace glossa::server
