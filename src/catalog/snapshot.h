#pragma once

#include <map>
#include <memory>
#include <set>
#include <tuple>

#include "base/name.h"
#include "catalog/object.h"

namespace glossa::catalog {

// Every object and grant at one version of the catalog. It checks no rights: see Access.
// In a Transaction's snapshot, an object stays where it is when it is changed, until it is removed.
class Snapshot {
 public:
  std::int64_t version() const { return version_; }

  const Object* find(Id id) const;
  const Object& at(Id id) const { return objects_.at(id); }
  // Tables, views and semantic views share their names, so this may give one of another kind.
  // Domains and nodes match without case or accents.
  const Object* find(Id parent, Kind kind, std::string_view name) const;
  // Only nodes and links can share a name.
  std::vector<const Object*> find_all(Id parent, Kind kind, std::string_view name) const;
  // By kind, then name.
  std::vector<const Object*> children(Id parent) const;
  // The objects whose subject it is, oldest first.
  std::vector<const Object*> dependents(Id subject) const;
  std::vector<const Object*> all(Kind kind) const;
  const std::map<Id, Object>& objects() const { return objects_; }
  Name name_of(const Object& object) const;

  const Grant* find_grant(Id grantee, Id object, std::string_view privilege) const;
  std::vector<const Grant*> grants_to(Id grantee) const;
  std::vector<const Grant*> grants() const;

 private:
  friend class Catalog;
  friend class Transaction;
  using NameKey = std::tuple<Id, Kind, std::string>;
  using GrantKey = std::tuple<Id, Id, std::string>;

  static NameKey key_of(Id parent, Kind kind, std::string_view name);
  const Object& put(Object object);
  void unname(const Object& object);
  void put(Grant grant);

  std::int64_t version_ = 0;
  std::map<Id, Object> objects_;
  std::multimap<NameKey, Id> names_;
  std::set<std::pair<Id, Id>> dependents_;  // subject, dependent
  std::map<GrantKey, Grant> grants_;
};

}  // namespace glossa::catalog
