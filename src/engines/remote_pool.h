#pragma once

#include "engines/queue.h"
#include "engines/remote.h"

namespace glossa::engines {

// The remote engines of a home, each with the connections that it keeps open. Thread-safe.
class RemotePool {
 public:
  // Connects to nothing yet. A connection whose settings have changed gets a new engine.
  std::shared_ptr<Remote> open(RemoteServer server);
  Queue& queue() { return queue_; }

 private:
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Remote>> engines_;  // by connection
  Queue queue_;
};

}  // namespace glossa::engines
