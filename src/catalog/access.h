#pragma once

#include <set>

#include "catalog/snapshot.h"

namespace glossa::catalog {

// What one role may do: its own grants, those of the roles granted to it, and PUBLIC's. No role bypasses this.
// The snapshot must outlive it.
class Access {
 public:
  Access(const Snapshot& snapshot, Id role);

  const Snapshot& snapshot() const { return *snapshot_; }
  Id role() const { return role_; }
  // With those that it inherits.
  const std::set<Id>& roles() const { return roles_; }
  bool inherits(Id role) const { return roles_.contains(role); }

  bool owns(const Object& object) const { return inherits(object.owner); }
  // An owner has every privilege. These two look at the object alone, not at its database and schema.
  bool has(const Object& object, std::string_view privilege) const;
  bool may_grant(const Object& object, std::string_view privilege) const;
  bool manages_grants() const { return has(snapshot_->at(kAccount), "MANAGE GRANTS"); }

  // Whether the object exists for this role: it has some privilege on it, and USAGE on its database and schema.
  bool sees(const Object& object) const;

 private:
  const Snapshot* snapshot_;
  Id role_;
  std::set<Id> roles_;
};

}  // namespace glossa::catalog
