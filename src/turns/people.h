#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "turns/log.h"

namespace glossa::turns {

// Their name, else their email, else their id; "" if nobody was recorded.
const std::string& user_of(const Origin& origin);

// Numbers those who asked. A name stands for one person everywhere, but within one log ids decide: two with the same
// name are two people, and one who was renamed is one. All of a log's turns that name nobody share a number.
class People {
 public:
  std::int32_t number(const Origin& origin);

 private:
  std::int32_t count_ = 0;
  std::unordered_map<std::string, std::int32_t> by_name_;
  std::map<std::pair<catalog::Id, std::string>, std::int32_t> by_id_;  // each with its log
  std::set<std::pair<catalog::Id, std::int32_t>> with_id_;
};

}  // namespace glossa::turns
