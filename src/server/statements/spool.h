#pragma once

#include <atomic>
#include <optional>

#include "base/file.h"

namespace glossa::server {

// Keeps results out of memory until they are fetched: a nameless file of bounded size, in which the newest text
// overwrites the oldest. Thread-safe.
class Spool {
 public:
  struct Ticket {
    std::string text;  // if it is too short to be worth a write
    std::uint64_t start = 0;
    std::size_t size = 0;
  };

  Spool(const std::string& folder, std::uint64_t capacity);

  Ticket put(std::string text);
  // Nothing if it has been overwritten.
  std::optional<std::string> get(const Ticket& ticket) const;

 private:
  File file_;
  std::uint64_t capacity_;
  std::atomic<std::uint64_t> end_ = 0;  // counts on past the capacity
};

}  // namespace glossa::server
