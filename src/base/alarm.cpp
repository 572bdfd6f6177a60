#include "base/alarm.h"

#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

namespace glossa {

class Ringer {
 public:
  using Clock = Alarm::Clock;

  static Ringer& instance() {
    static Ringer ringer;
    return ringer;
  }

  void set(Alarm& alarm, Clock::time_point time) {
    const std::scoped_lock lock(mutex_);
    schedule(alarm, time);
    // Most alarms are removed long before their time, and never wake the thread.
    if (time < wakes_at_) {
      wakes_at_ = time;
      sooner_.notify_one();
    }
  }

  void remove(Alarm& alarm) {
    std::unique_lock lock(mutex_);
    rung_.wait(lock, [&] { return ringing_ != &alarm; });
    alarms_.erase({alarm.time_, &alarm});
  }

 private:
  void schedule(Alarm& alarm, Clock::time_point time) {
    alarms_.erase({alarm.time_, &alarm});
    alarm.time_ = time;
    alarms_.emplace(time, &alarm);
  }

  void run(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (!stop.stop_requested()) {
      const Clock::time_point now = Clock::now();
      if (const auto next = alarms_.empty() ? now + std::chrono::minutes(1) : alarms_.begin()->first; next > now) {
        wakes_at_ = next;
        sooner_.wait_until(lock, stop, next, [&] { return wakes_at_ < next; });
        continue;
      }
      ringing_ = alarms_.extract(alarms_.begin()).value().second;
      if (ringing_->repeat_) schedule(*ringing_, now + *ringing_->repeat_);
      lock.unlock();
      ringing_->ring_();
      lock.lock();
      ringing_ = nullptr;
      rung_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any sooner_;
  std::condition_variable rung_;
  std::set<std::pair<Clock::time_point, Alarm*>> alarms_;
  Clock::time_point wakes_at_;
  Alarm* ringing_ = nullptr;
  std::jthread thread_{[this](const std::stop_token& stop) { run(stop); }};
};

Alarm::Alarm(Clock::duration delay, std::function<void()> ring, std::optional<Clock::duration> repeat)
    : ring_(std::move(ring)), repeat_(repeat) {
  Ringer::instance().set(*this, Clock::now() + delay);
}

Alarm::~Alarm() { Ringer::instance().remove(*this); }

void Alarm::hasten() { Ringer::instance().set(*this, Clock::now()); }

}  // namespace glossa
