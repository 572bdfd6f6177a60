#include "server/workers.h"

#include <cstdio>
#include <thread>

#include "server/http.h"

namespace glossa::server {

void Workers::submit(std::move_only_function<void()> job) {
  std::unique_lock lock(mutex_);
  if (stopping_.stop_requested()) throw overloaded("the server is stopping");
  if (jobs_ >= most_jobs_) throw overloaded("the server is working on too many requests");
  if (jobs_ == threads_ && threads_ < most_threads_) {
    try {
      std::thread([this] { work(); }).detach();
    } catch (const std::system_error&) {
      throw overloaded("the server cannot start another thread");
    }
    ++threads_;
  }
  ++jobs_;
  waiting_.push_back(std::move(job));
  lock.unlock();
  changed_.notify_one();
}

bool Workers::busy() {
  const std::scoped_lock lock(mutex_);
  return jobs_ > 0;
}

void Workers::cancel() { stopping_.request_stop(); }

void Workers::stop() {
  cancel();
  std::unique_lock lock(mutex_);
  changed_.notify_all();
  changed_.wait(lock, [&] { return threads_ == 0; });
}

void Workers::work() {
  constexpr auto kIdleTime = std::chrono::seconds(10);
  constexpr std::size_t kMostIdle = 16;  // each keeps the stack and the allocator's cache that its jobs have touched
  std::unique_lock lock(mutex_);
  const auto is_needed = [&] { return !waiting_.empty() || stopping_.stop_requested(); };
  while (changed_.wait_for(lock, kIdleTime, is_needed) && !waiting_.empty()) {
    auto job = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    try {
      job();
    } catch (const std::exception& error) {
      std::fprintf(stderr, "error: %s\n", error.what());
    }
    job = nullptr;
    lock.lock();
    if (--jobs_ + kMostIdle < threads_) break;
  }
  if (--threads_ == 0) changed_.notify_all();
}

}  // namespace glossa::server
