#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace glossa::server {

// Threads for work that may block, started as they are needed, up to a limit. Thread-safe.
class Workers {
 public:
  Workers(std::size_t threads, std::size_t waiting) : most_threads_(threads), most_waiting_(waiting) {}
  ~Workers() { stop(); }

  // Runs `job` soon. Throws overloaded() if too many wait already. What the job throws is dropped.
  void submit(std::move_only_function<void()> job);
  // Signalled when the server stops. Work that outlives its request must end on it.
  std::stop_token stopping() const { return stopping_.get_token(); }
  // Signals stopping(), and returns when every job that was submitted has ended.
  void stop();

 private:
  void work();

  std::size_t most_threads_;
  std::size_t most_waiting_;
  std::stop_source stopping_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::move_only_function<void()>> jobs_;
  std::size_t idle_ = 0;
  std::vector<std::jthread> threads_;
};

}  // namespace glossa::server
