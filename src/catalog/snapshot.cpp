#include "catalog/snapshot.h"

#include "base/text.h"

namespace glossa::catalog {

Snapshot::NameKey Snapshot::key_of(Id parent, Kind kind, std::string_view name) {
  if (kind == Kind::View || kind == Kind::SemanticView) kind = Kind::Table;
  return {parent, kind, kind == Kind::Domain || kind == Kind::Node ? fold(name) : std::string(name)};
}

const Object* Snapshot::find(Id id) const {
  const auto found = objects_.find(id);
  return found == objects_.end() ? nullptr : &found->second;
}

const Object* Snapshot::find(Id parent, Kind kind, std::string_view name) const {
  const auto found = names_.find(key_of(parent, kind, name));
  return found == names_.end() ? nullptr : &at(found->second);
}

std::vector<const Object*> Snapshot::find_all(Id parent, Kind kind, std::string_view name) const {
  std::vector<const Object*> found;
  for (auto [entry, end] = names_.equal_range(key_of(parent, kind, name)); entry != end; ++entry) {
    found.push_back(&at(entry->second));
  }
  return found;
}

std::vector<const Object*> Snapshot::children(Id parent) const {
  std::vector<const Object*> found;
  const auto end = names_.lower_bound({parent + 1, Kind{}, ""});
  for (auto entry = names_.lower_bound({parent, Kind{}, ""}); entry != end; ++entry) {
    found.push_back(&at(entry->second));
  }
  return found;
}

std::vector<const Object*> Snapshot::dependents(Id subject) const {
  std::vector<const Object*> found;
  const auto end = dependents_.lower_bound({subject + 1, 0});
  for (auto entry = dependents_.lower_bound({subject, 0}); entry != end; ++entry) found.push_back(&at(entry->second));
  return found;
}

std::vector<const Object*> Snapshot::all(Kind kind) const {
  std::vector<const Object*> found;
  for (const auto& [id, object] : objects_) {
    if (object.kind == kind) found.push_back(&object);
  }
  return found;
}

Name Snapshot::name_of(const Object& object) const {
  Name name = object.parent > kAccount ? name_of(at(object.parent)) : Name{};
  if (is_snowflake_role(object.kind)) name.parts.emplace_back("SNOWFLAKE");
  name.parts.push_back(object.name);
  return name;
}

const Grant* Snapshot::find_grant(Id grantee, Id object, std::string_view privilege) const {
  const auto found = grants_.find({grantee, object, std::string(privilege)});
  return found == grants_.end() ? nullptr : &found->second;
}

std::vector<const Grant*> Snapshot::grants_to(Id grantee) const {
  std::vector<const Grant*> found;
  const auto end = grants_.lower_bound({grantee + 1, 0, ""});
  for (auto entry = grants_.lower_bound({grantee, 0, ""}); entry != end; ++entry) found.push_back(&entry->second);
  return found;
}

std::vector<const Grant*> Snapshot::grants() const {
  std::vector<const Grant*> found;
  found.reserve(grants_.size());
  for (const auto& [key, grant] : grants_) found.push_back(&grant);
  return found;
}

const Object& Snapshot::put(Object object) {
  const Id id = object.id;
  if (const Object* old = find(id)) unname(*old);
  names_.emplace(key_of(object.parent, object.kind, object.name), id);
  if (object.subject != 0) dependents_.emplace(object.subject, id);
  return objects_[id] = std::move(object);
}

void Snapshot::unname(const Object& object) {
  auto entry = names_.lower_bound(key_of(object.parent, object.kind, object.name));
  while (entry->second != object.id) ++entry;
  names_.erase(entry);
  dependents_.erase({object.subject, object.id});
}

void Snapshot::put(Grant grant) {
  GrantKey key{grant.grantee, grant.object, grant.privilege};
  grants_[std::move(key)] = std::move(grant);
}

}  // namespace glossa::catalog
