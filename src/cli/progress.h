#pragma once

#include <chrono>
#include <cstddef>
#include <string_view>

namespace glossa::cli {

// A line on standard error that shows how far a long job has come, and about how long is left. It appears only at a
// terminal, and only once the job has taken a moment. Call it as often as you like, from one thread at a time.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  // `share` is from 0 to 1.
  void show(double share, std::string_view label = "");
  // Labelled "done/total".
  void count(std::size_t done, std::size_t total);
  // Takes the line away, as is needed before anything else is printed.
  void clear();

 private:
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::chrono::steady_clock::time_point drawn_ = started_;
  bool visible_ = false;
};

}  // namespace glossa::cli
