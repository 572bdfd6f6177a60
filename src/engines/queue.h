#pragma once

#include <condition_variable>
#include <list>
#include <map>
#include <mutex>
#include <optional>

#include "engines/duckdb.h"

namespace glossa::engines {

// Lets only so many of a warehouse's queries run at once. The others wait, in order. Thread-safe.
class Queue {
 public:
  // The right to run, for as long as it lives. It waits; a wait that is too long, or cancelled, is an Error.
  class Place {
   public:
    Place(Queue& queue, const Settings& settings);
    Place(const Place&) = delete;
    Place& operator=(const Place&) = delete;
    ~Place();

   private:
    Queue& queue_;
    const Settings& settings_;
    bool admitted_ = false;
    std::optional<std::condition_variable_any> called_;
  };

 private:
  struct Line {
    int running = 0;
    std::list<Place*> waiting;
  };

  std::mutex mutex_;
  std::map<std::string, Line> lines_;  // by warehouse
};

}  // namespace glossa::engines
