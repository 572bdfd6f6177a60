#pragma once

#include <chrono>
#include <functional>
#include <optional>

namespace glossa {

// Calls a function when its time has come. All alarms share one thread, so the function must be quick, and must not
// throw. It is never called once the alarm is destroyed. Thread-safe.
class Alarm {
 public:
  using Clock = std::chrono::steady_clock;

  // With `repeat`, it rings again at that interval.
  Alarm(Clock::duration delay, std::function<void()> ring, std::optional<Clock::duration> repeat = {});
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;
  ~Alarm();

  // Brings the time forward to now.
  void hasten();

 private:
  friend class Ringer;
  std::function<void()> ring_;
  std::optional<Clock::duration> repeat_;
  Clock::time_point time_;
};

}  // namespace glossa
