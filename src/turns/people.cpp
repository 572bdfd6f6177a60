#include "turns/people.h"

namespace glossa::turns {

const std::string& user_of(const Origin& origin) {
  if (!origin.user.empty()) return origin.user;
  return origin.email.empty() ? origin.user_id : origin.email;
}

std::int32_t People::number(const Origin& origin) {
  const catalog::Id log = origin.respondent == Origin::Respondent::External ? origin.target : 0;
  if (user_of(origin).empty()) {
    const auto [nobody, is_new] = by_id_.try_emplace({log, ""}, count_);
    if (is_new) ++count_;
    return nobody->second;
  }
  const auto [named, is_new] = by_name_.try_emplace(user_of(origin), count_);
  if (is_new) ++count_;
  if (origin.user_id.empty()) return named->second;
  const auto [known, has_new_id] = by_id_.try_emplace({log, origin.user_id}, named->second);
  if (has_new_id && !with_id_.emplace(log, named->second).second) known->second = count_++;
  if (is_new) named->second = known->second;
  return known->second;
}

}  // namespace glossa::turns
