#include "catalog/access.h"

#include <algorithm>

namespace glossa::catalog {

Access::Access(const Snapshot& snapshot, Id role) : snapshot_(&snapshot), role_(role) {
  std::vector<Id> pending = {role, kPublic};
  while (!pending.empty()) {
    const Id next = pending.back();
    pending.pop_back();
    if (!roles_.insert(next).second) continue;
    for (const Grant* grant : snapshot.grants_to(next)) {
      const Kind kind = snapshot.at(grant->object).kind;
      if (kind == Kind::Role || is_snowflake_role(kind)) pending.push_back(grant->object);
    }
  }
}

bool Access::has(const Object& object, std::string_view privilege) const {
  return owns(object) || std::ranges::any_of(roles_, [&](Id role) {
           return snapshot_->find_grant(role, object.id, privilege) != nullptr;
         });
}

bool Access::may_grant(const Object& object, std::string_view privilege) const {
  return owns(object) || manages_grants() || std::ranges::any_of(roles_, [&](Id role) {
           const Grant* grant = snapshot_->find_grant(role, object.id, privilege);
           return grant != nullptr && grant->grant_option;
         });
}

bool Access::sees(const Object& object) const {
  if (object.kind == Kind::Account || object.kind == Kind::Role || is_snowflake_role(object.kind)) return true;
  for (Id container = object.parent; container != kAccount; container = snapshot_->at(container).parent) {
    if (!has(snapshot_->at(container), "USAGE")) return false;
  }
  return owns(object) ||
         std::ranges::any_of(info(object.kind).privileges, [&](auto privilege) { return has(object, privilege); });
}

}  // namespace glossa::catalog
