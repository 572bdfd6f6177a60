#pragma once

#include <chrono>
#include <optional>
#include <stop_token>
#include <string>

namespace glossa {

// Lets the first of many threads that miss a cache fill it, while the others wait and then look again.
// It is no lock: they go on all together, so work that fails or stalls never lines them up.
class Precedence {
 public:
  // Waits for the thread that is at `work` already, if any: until that is done, `cancelled`, or out of `patience`.
  Precedence(std::string work, const std::stop_token& cancelled,
             std::chrono::milliseconds patience = std::chrono::seconds(5));
  Precedence(const Precedence&) = delete;
  Precedence& operator=(const Precedence&) = delete;
  ~Precedence();

 private:
  std::optional<std::string> held_;
};

}  // namespace glossa
