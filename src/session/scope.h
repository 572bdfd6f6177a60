#pragma once

#include "semantic/plan.h"
#include "session/context.h"

namespace glossa::session {

struct PolicySetting;

inline constexpr int kMaxViewDepth = 32;
inline constexpr int kMaxViewExpansions = 5000;

// Binds queries with one role's rights in one namespace: the caller's, or those of a view's owner inside the view.
class Scope final : public sql::Resolver {
 public:
  // The caller's own statement. Only here do SYSTEM$ functions run.
  explicit Scope(Context& context);
  // The inside of a stored object, with the rights of `role`.
  Scope(Context& context, catalog::Id role, Namespace current);

  Bound bind(const sql::QueryPtr& query);

  // The columns of a semantic view's table, which takes SELECT on it.
  Columns columns_of(const semantic::Table& table);

  using Planner = std::function<semantic::Plan(const semantic::PlanOptions&)>;
  // The plan that is right for today's data. Every key that it relies on is checked: one that repeats is read once per
  // value, with a warning, or refused if its rows disagree. `options` holds what else the planner may know.
  // Keys of remote data are checked by the statement itself: the next bind() takes those checks along.
  sql::QueryPtr checked_plan(const semantic::View& view, const Planner& planner, semantic::PlanOptions options = {});
  // Whether the data repeats the key. If so, warns.
  bool repeats(const semantic::View& view, const semantic::KeyRef& key);

  // A stored semantic view, resolved against its tables as they are now. Checks no right on the view itself.
  std::shared_ptr<const semantic::View> load(const catalog::Object& object);

  const sql::Circumstances& circumstances() const override;
  sql::Relation relation(const Name& name) override;
  sql::QueryPtr semantic_view(const sql::SemanticClause& clause) override;
  std::optional<Value> session_function(const sql::Expr& call) override;
  std::shared_ptr<const sql::Routine> routine(const Name& name) override;

 private:
  friend class Protection;

  Scope inside(const catalog::Object& object, catalog::Id role) const;
  // A table as its engine has it, counted as read here. It checks no right and applies no policy.
  sql::Relation stored_relation(const catalog::Object& table);
  // Binds in `inner`, and counts what that reads as read here.
  sql::QueryPtr bind_in(Scope& inner, const sql::QueryPtr& query);
  std::int64_t count(const sql::QueryPtr& query);
  // The same for a query of stored tables, which `subject` tells from every other. It is made only if it must be run.
  std::int64_t count(const std::string& subject, const std::function<sql::QueryPtr()>& query);
  // The name of the table's data in the engine; none if it is remote, a view or a query, whose rows may change unseen.
  const std::vector<std::string>& stored_as(const semantic::Table& table);
  std::int64_t count_repeated(const semantic::View& view, const semantic::KeyRef& key);
  // Whether a remote engine sees to it that the key is unique.
  bool is_enforced(const semantic::View& view, const semantic::KeyRef& key);
  bool always_matches(const semantic::View& view, semantic::RelationshipId id);

  Context& context_;
  catalog::Access access_;
  Namespace current_;
  int depth_ = 0;
  std::shared_ptr<const PolicySetting> policy_;  // within a policy's body
  std::shared_ptr<int> expansions_ = std::make_shared<int>(0);
  std::set<std::string> files_;
  std::vector<sql::QueryPtr> key_checks_;                                      // see Bound
  std::map<std::vector<std::string>, std::vector<std::string>> stored_names_;  // of stored_as(), by base table
};

}  // namespace glossa::session
