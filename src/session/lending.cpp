#include "session/lending.h"

#include <algorithm>

#include "session/protection.h"

namespace glossa::session {
namespace {

using catalog::Kind;
using catalog::Object;

// By name, since a table that is loaded anew is another object.
Json object_names(const catalog::Snapshot& snapshot, const std::set<catalog::Id>& ids) {
  Json names = Json::array();
  for (const catalog::Id id : ids) {
    const Object* object = snapshot.find(id);
    if (object != nullptr) names.push_back(Json::array({info(object->kind).keyword, snapshot.name_of(*object).parts}));
  }
  return names;
}

std::vector<const Object*> named_objects(const catalog::Snapshot& snapshot, const Json& names) {
  std::vector<const Object*> objects;
  for (const Json& one : names) {
    const auto kinds = catalog::kinds();
    const Kind kind = std::ranges::find(kinds, one[0].get<std::string_view>(), &catalog::KindInfo::keyword)->kind;
    if (const Object* found = lookup(snapshot, kind, {one[1].get<std::vector<std::string>>()}))
      objects.push_back(found);
  }
  return objects;
}

bool may_use(const catalog::Access& access, const Object& object) {
  const bool has_rows = object.kind != Kind::Function && object.kind != Kind::Connection;
  return access.sees(object) && access.has(object, has_rows ? "SELECT" : "USAGE");
}

}  // namespace

void note_lender(Context& context, const Object& lender) {
  context.policies().loans[lender.owner].lenders.insert(lender.id);
}

void note_use(Context& context, catalog::Id role, const Object& used) {
  context.policies().loans[role].used.insert(used.id);
}

Json loans_of(Context& context) {
  Json loans = Json::array();
  for (const auto& [role, loan] : context.policies().loans) {
    if (loan.lenders.empty() || loan.used.empty()) continue;
    loans.push_back({{"lenders", object_names(context.snapshot(), loan.lenders)},
                     {"used", object_names(context.snapshot(), loan.used)}});
  }
  return loans;
}

bool loans_stand(const catalog::Snapshot& snapshot, const Json& loans) {
  for (const Json& loan : loans) {
    const std::vector<const Object*> used = named_objects(snapshot, loan.at("used"));
    std::set<catalog::Id> owners;
    for (const Object* lender : named_objects(snapshot, loan.at("lenders"))) owners.insert(lender->owner);
    for (const catalog::Id owner : owners) {
      const catalog::Access access(snapshot, owner);
      if (!std::ranges::all_of(used, [&](const Object* one) { return may_use(access, *one); })) return false;
    }
  }
  return true;
}

}  // namespace glossa::session
