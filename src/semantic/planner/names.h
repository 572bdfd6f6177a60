#pragma once

#include <string>
#include <unordered_map>

namespace glossa::semantic::planner {

// Hands out the names of one scope.
class Names {
 public:
  // `wanted` the first time, then with _2, _3 and so on.
  std::string take(const std::string& wanted) {
    int& uses = uses_[wanted];
    return ++uses == 1 ? wanted : take(wanted + "_" + std::to_string(uses));
  }

 private:
  std::unordered_map<std::string, int> uses_;
};

}  // namespace glossa::semantic::planner
