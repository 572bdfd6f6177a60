#include "server/workers.h"

#include <cstdio>

#include "server/http.h"

namespace glossa::server {

void Workers::submit(std::move_only_function<void()> job) {
  std::unique_lock lock(mutex_);
  if (stopping_.stop_requested()) throw overloaded("the server is stopping");
  if (jobs_.size() >= most_waiting_) throw overloaded("the server has too many requests waiting");
  if (jobs_.size() >= idle_ && threads_.size() < most_threads_) threads_.emplace_back([this] { work(); });
  jobs_.push_back(std::move(job));
  lock.unlock();
  changed_.notify_one();
}

void Workers::stop() {
  stopping_.request_stop();
  std::unique_lock lock(mutex_);
  const std::vector<std::jthread> ending = std::move(threads_);
  lock.unlock();
  changed_.notify_all();
}

void Workers::work() {
  while (true) {
    std::unique_lock lock(mutex_);
    ++idle_;
    changed_.wait(lock, [&] { return !jobs_.empty() || stopping_.stop_requested(); });
    --idle_;
    if (jobs_.empty()) return;
    auto job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    try {
      job();
    } catch (const std::exception& error) {
      std::fprintf(stderr, "error: %s\n", error.what());
    }
  }
}

}  // namespace glossa::server
