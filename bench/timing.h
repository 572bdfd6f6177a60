#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace glossa::bench {

template <class Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// How long each of many runs took, in seconds.
class Timings {
 public:
  // Calls `work` with 0, 1, 2 and so on: for `seconds` to warm up, then as long again to measure.
  template <class Work>
  Timings(double seconds, const Work& work) {
    int run = 0;
    for (int round = 0; round < 2; ++round) {
      sorted_.clear();
      for (double spent = 0; spent <= seconds;) spent += sorted_.emplace_back(seconds_of([&] { work(run++); }));
    }
    std::ranges::sort(sorted_);
  }

  double percentile(std::size_t percent) const { return sorted_[(sorted_.size() - 1) * percent / 100]; }
  double median() const { return percentile(50); }

 private:
  std::vector<double> sorted_;
};

}  // namespace glossa::bench
