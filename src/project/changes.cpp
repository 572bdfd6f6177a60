#include "project/changes.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "ontology/review.h"
#include "session/definitions.h"
#include "session/ontology.h"
#include "session/policies.h"
#include "session/remote.h"
#include "session/tables.h"

namespace glossa::project {
namespace {

using catalog::Grant;
using catalog::Kind;
using catalog::Object;
using catalog::Snapshot;

std::string show_unless_active(ontology::Status status) {
  return status == ontology::Status::Active ? "" : " (" + lower(show(status)) + ")";
}

bool holds_something(const Snapshot& snapshot, const Object& object) {
  if (object.kind == Kind::Node || object.kind == Kind::View) return false;
  return object.kind == Kind::Table ? session::table_file(object).rows > 0 : !snapshot.children(object.id).empty();
}

void drop_object(session::Context& context, const Object& object) {
  ontology::Steward steward = session::as_steward(context);
  const bool is_policy = object.kind == Kind::RowAccessPolicy || object.kind == Kind::MaskingPolicy;
  if (holds_something(context.snapshot(), object)) {
    context.warn("not_pruned", show_changed(context.snapshot(), object) +
                                   " was kept, since it is not empty. Drop it with glossa sql.");
  } else if (is_policy && !session::references_to(context.snapshot(), object).empty()) {
    context.warn("not_pruned",
                 show_changed(context.snapshot(), object) + " was kept, since it protects a table or view.");
  } else if (object.kind == Kind::Node) {
    steward.remove(ontology::read_node(context.snapshot(), object));
  } else if (object.kind == Kind::Link) {
    steward.remove(ontology::read_link(context.snapshot(), object));
  } else if (object.kind == Kind::PolicyReference) {
    detach(context, session::read_reference(context.snapshot(), object));
  } else if (object.kind == Kind::Domain) {
    steward.delete_domain(object);
  } else {
    session::drop(context, object);
  }
}

bool may_prune(const catalog::Transaction& transaction, const catalog::Access& access, const Object& object) {
  const Snapshot& snapshot = access.snapshot();
  if (object.kind == Kind::PolicyReference) {
    // Rows that are kept although their table's file is gone keep their policies too.
    const Object& relation = snapshot.at(object.parent);
    return (relation.origin != object.origin || session::is_remote(relation) || transaction.touched(relation)) &&
           session::may_apply(access, *session::read_reference(snapshot, object).policy, relation);
  }
  if (object.kind == Kind::Account || session::is_remote(object)) return false;
  if (!catalog::is_reviewed(object.kind)) return access.sees(object);
  const Object& node = object.kind == Kind::Node ? object : snapshot.at(object.parent);
  return ontology::level(access, snapshot.at(node.parent)) >= ontology::Level::Modify &&
         (object.kind == Kind::Node || ontology::sees(access, ontology::read_link(snapshot, object)));
}

bool same_content(Object before, const Object& after) {
  before.origin = after.origin;
  // The order of a body's keys means nothing.
  if (before.body != after.body && Json::diff(Json::parse(before.body), Json::parse(after.body)).empty()) {
    before.body = after.body;
  }
  return before == after;
}

}  // namespace

std::string show_changed(const Snapshot& snapshot, const Object& object) {
  if (object.kind == Kind::Domain) return object.name;
  if (object.kind == Kind::PolicyReference) {
    const session::PolicyReference reference = session::read_reference(snapshot, object);
    Name place = snapshot.name_of(snapshot.at(object.parent));
    if (reference.masks()) place.parts.push_back(reference.columns.front());
    return fmt::format("{} on {}", lower(info(reference.policy->kind).noun), place.show());
  }
  if (object.kind == Kind::Link) {
    const ontology::Link link = ontology::read_link(snapshot, object);
    return show(link) + show_unless_active(link.status);
  }
  if (object.kind != Kind::Node) return snapshot.name_of(object).show();
  const ontology::Node node = ontology::read_node(snapshot, object);
  return node.qualified() + show_unless_active(node.status);
}

std::string show_changed(const Snapshot& snapshot, const Grant& grant) {
  const Object& object = snapshot.at(grant.object);
  return fmt::format("{} on {} {} to {}", grant.privilege, lower(info(object.kind).noun),
                     show_changed(snapshot, object), show_changed(snapshot, snapshot.at(grant.grantee)));
}

void drop_abandoned(session::Context& context, const std::vector<std::string>& roots) {
  const auto from_here = [&](const std::string& origin) {
    return std::ranges::any_of(
        roots, [&](const std::string& root) { return origin == root || origin.starts_with(root + "/"); });
  };
  const Snapshot& snapshot = context.snapshot();
  const catalog::Access& access = context.access();
  catalog::Transaction& transaction = context.edit();
  for (const Grant* grant : snapshot.grants()) {
    if (!from_here(grant->origin) || transaction.touched(*grant)) continue;
    if (access.manages_grants() || access.owns(snapshot.at(grant->object))) transaction.revoke(*grant);
  }

  std::vector<catalog::Id> abandoned;
  for (const auto& [id, object] : snapshot.objects()) {
    if (!from_here(object.origin) || transaction.touched(object)) continue;
    const Object& parent = snapshot.at(object.parent);
    const bool comes_with_database =
        object.kind == Kind::Schema && object.name == "PUBLIC" && transaction.touched(parent);
    if (may_prune(transaction, access, object) && !comes_with_database) abandoned.push_back(id);
  }
  // What an object holds was made after it.
  std::ranges::reverse(abandoned);
  // But a policy may be younger than a table that it is on.
  std::ranges::stable_partition(abandoned, [&](catalog::Id id) {
    const Kind kind = snapshot.at(id).kind;
    return kind == Kind::PolicyReference || kind == Kind::Table || kind == Kind::View;
  });
  for (const catalog::Id id : abandoned) {
    if (const Object* object = snapshot.find(id)) drop_object(context, *object);
  }
}

ResultSet list_changes(const catalog::Transaction& transaction, catalog::Id role) {
  const Snapshot& before = transaction.before();
  const Snapshot& after = transaction.snapshot();
  ResultSet changes = session::text_columns({"action", "kind", "name"});
  const auto add = [&](const char* action, const Snapshot& snapshot, const Object& object) {
    // Deleting a node takes with it links that the role may not see.
    const bool hidden =
        object.kind == Kind::Link && !ontology::sees({snapshot, role}, ontology::read_link(snapshot, object));
    if (!hidden) changes.rows.push_back({action, lower(info(object.kind).noun), show_changed(snapshot, object)});
  };
  for (const auto& [id, object] : after.objects()) {
    const Object* old = before.find(id);
    if (old == nullptr || !same_content(*old, object)) add(old == nullptr ? "create" : "update", after, object);
  }
  for (const Grant* grant : after.grants()) {
    const Grant* old = before.find_grant(grant->grantee, grant->object, grant->privilege);
    if (old != nullptr && old->grant_option == grant->grant_option) continue;
    changes.rows.push_back({old == nullptr ? "create" : "update", "grant", show_changed(after, *grant)});
  }
  for (const Grant* grant : before.grants()) {
    if (after.find_grant(grant->grantee, grant->object, grant->privilege) != nullptr) continue;
    changes.rows.push_back({"drop", "grant", show_changed(before, *grant)});
  }
  for (const auto& [id, object] : before.objects()) {
    if (after.find(id) == nullptr) add("drop", before, object);
  }
  return changes;
}

}  // namespace glossa::project
