#pragma once

// What the wire formats have to do differently.

#include <memory>

#include "models/chat.h"

namespace glossa::models {

// Writes one request and gathers its reply.
class Exchange {
 public:
  static std::unique_ptr<Exchange> in(Format format);
  virtual ~Exchange() = default;

  virtual http::Request request(const Endpoint& endpoint, const Prompt& prompt) const = 0;
  // Takes the data of the next event. Throws an Error if it is malformed, or reports an error.
  virtual void take(const std::string& data) = 0;

  bool finished = false;  // the server has said that the reply is whole
  Completion completion;
};

// What the body of a refusal says.
std::string complaint_in(const std::string& body);

}  // namespace glossa::models
