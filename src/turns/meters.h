#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace glossa::turns {

class Log;

// What this process has done since it started, for Prometheus. Thread-safe.
class Meters {
 public:
  // meters.cpp names each, and its labels.
  enum class Family { Turns, TurnSeconds, Tokens, Cost, Feedback, Requests, RequestSeconds };

  // Adds to a counter, or puts a reading into a histogram.
  void add(Family family, std::vector<std::string> labels, double amount = 1);
  // In the text exposition format.
  std::string text() const;

 private:
  struct Series {
    double sum = 0;
    std::vector<std::int64_t> buckets;  // of a histogram: the readings in each, not yet added up
  };

  mutable std::mutex mutex_;
  std::map<Family, std::map<std::vector<std::string>, Series>> families_;
};

Meters& meters_of(const Log& log);

}  // namespace glossa::turns
