#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <stop_token>

namespace glossa::server {

// Threads for work that may block: one for each job, up to a limit, and kept for a while for the next. Thread-safe.
class Workers {
 public:
  // `waiting` more jobs may queue for a thread.
  explicit Workers(std::size_t threads, std::size_t waiting = 0)
      : most_threads_(threads), most_jobs_(threads + waiting) {}
  ~Workers() { stop(); }

  // Throws overloaded() if there are too many jobs. What the job throws is logged.
  void submit(std::move_only_function<void()> job);
  bool busy();

  // Signalled when the server stops. Work that outlives its request must end on it.
  std::stop_token stopping() const { return stopping_.get_token(); }
  // Signals stopping().
  void cancel();
  // The same, and returns when every job has ended.
  void stop();

 private:
  void work();

  std::size_t most_threads_;
  std::size_t most_jobs_;
  std::stop_source stopping_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::move_only_function<void()>> waiting_;
  std::size_t jobs_ = 0;  // waiting or running
  std::size_t threads_ = 0;
};

}  // namespace glossa::server
