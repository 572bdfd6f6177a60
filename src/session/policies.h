#pragma once

// Row access and masking policies as the catalog keeps them, and their references from tables and views.
// protection.h applies them to queries; clearance.h tells callers and caches of their effects.

#include "session/context.h"

namespace glossa::session {

struct Policy {
  Columns parameters;
  std::string body;     // as written
  bool exempt = false;  // another policy may read the column that this one masks
};

Policy read_policy(const catalog::Object& policy);
// A policy that the caller may see: by a privilege on it, or by the account's APPLY privilege for its kind.
const catalog::Object& find_policy(const Context& context, catalog::Kind kind, const Name& name);
// Whether the role may set and remove policies of that kind anywhere in the account.
bool applies_anywhere(const catalog::Access& access, catalog::Kind kind);
bool applies_any_policy(const catalog::Access& access);
// Whether the role may put this policy on this table or view, or take it off.
bool may_apply(const catalog::Access& access, const catalog::Object& policy, const catalog::Object& relation);
// A table or view that the caller sees, or may put policies on. With `optional`, null if there is none.
const catalog::Object* find_protectable(const Context& context, catalog::Kind kind, const Name& name, bool optional);
// Whether a column of that type can be passed for the parameter. It is passed as it is, so no digit is lost.
bool is_same_family(Type column, Type parameter);
// For GET_DDL.
std::string policy_definition(const Context& context, const Name& name);

// A policy on a table or view.
struct PolicyReference {
  const catalog::Object* object = nullptr;  // a child of the table or view
  const catalog::Object* policy = nullptr;
  std::vector<std::string> columns;  // one for each parameter; a masking policy masks the first

  bool masks() const { return policy->kind == catalog::Kind::MaskingPolicy; }
};

PolicyReference read_reference(const catalog::Snapshot& snapshot, const catalog::Object& reference);
std::vector<PolicyReference> references_on(const catalog::Snapshot& snapshot, const catalog::Object& relation);
std::vector<PolicyReference> references_to(const catalog::Snapshot& snapshot, const catalog::Object& policy);
// Whether any table or view of the account has a policy.
bool has_policies(const Context& context);

// A policy as a statement names it for a table or view.
struct Attachment {
  catalog::Kind kind = catalog::Kind::RowAccessPolicy;
  Name policy;
  std::vector<std::string> columns;
};

// These read [WITH] MASKING POLICY p [USING (...)] and [WITH] ROW ACCESS POLICY p ON (...), if that is next.
bool accept_masking_policy(sql::Parser& parser, const std::string& column, std::vector<Attachment>& attachments);
bool accept_row_policy(sql::Parser& parser, std::vector<Attachment>& attachments);
// Each takes the place of the policy that is there, if the caller may remove that. Follow it with require_fit().
void attach(Context& context, const catalog::Object& relation, const std::vector<Attachment>& attachments);
void detach(Context& context, const PolicyReference& reference);
// Gives `to` the policies of another table or view. It checks no right.
void copy_references(Context& context, const std::vector<catalog::Object>& references, const catalog::Object& to);
std::vector<catalog::Object> reference_objects(const catalog::Snapshot& snapshot, const catalog::Object& relation);
// Throws unless every policy on the table or view finds its columns among these.
void require_fit(const Context& context, const catalog::Object& relation, const Columns& columns);
// Throws if dropping `object` would take a policy from a table or view that stays.
void require_no_policy_lost(const Context& context, const catalog::Object& object, Span place);

// INFORMATION_SCHEMA.POLICY_REFERENCES if `name` names it, else null.
std::shared_ptr<const sql::Routine> policy_references_routine(Context& context, const Name& name);

void add_policies(Registry& registry);
void add_policy_references(Registry& registry);

}  // namespace glossa::session
