#pragma once

// Policies as a rewrite of the tree: wherever a query reads a protected table or view, it reads a subquery that leaves
// out the hidden rows and masks the values. So they hold on every engine, and inside every view and function.

#include <map>

#include "session/policies.h"
#include "session/scope.h"

namespace glossa::session {

// The most rows of a mapping table that are written into a query, so that it may lie in another engine.
inline constexpr std::int64_t kMaxCarriedRows = 10'000;

// One reading of a table or view whose policies keep something from the caller, or may.
struct Restriction {
  struct Mask {
    std::size_t column = 0;
    catalog::Id policy = 0;
    bool conditional = false;  // it reads other columns too
    bool blank = false;        // it gives this caller one value for every row
  };

  sql::QueryPtr query;  // bound; it stands in the table's place
  catalog::Id relation = 0;
  bool filters = false;
  std::vector<Mask> masks;
};

// The stored objects of one role that a request went inside, and what the role used there. See lending.h.
struct Loan {
  std::set<catalog::Id> lenders;
  std::set<catalog::Id> used;
};

struct PolicyFindings {
  std::map<const sql::Query*, Restriction> restrictions;
  // For each table and view that was read: a digest of what its policies do to this caller, or "" for nothing.
  std::map<catalog::Id, std::string> marks;
  bool discreet = false;         // an engine's error could quote a hidden value
  bool unsettled = false;        // a policy reads something that can change unseen, so nothing may be cached
  std::optional<Timestamp> now;  // the clock of policies, which no caller can set
  std::map<std::string, std::optional<bool>> verdicts;  // of conditions that are the same for every row, by their SQL
  std::map<catalog::Id, sql::QueryPtr> carried;         // mapping tables as constants; null for one that is too large
  std::map<std::string, std::string> checksums;         // of those that are, by what stands for them in Bound::files
  std::map<catalog::Id, Loan> loans;                    // by role
  std::set<std::string> quoted;  // the clearances of other requests, whose results this one tells
};

// What the inside of a policy's body goes by.
struct PolicySetting {
  sql::Circumstances circumstances;
  std::set<catalog::Id> policies;  // being computed; they do not apply to what they read themselves
  bool remote = false;             // the protected table is in another engine
};

// The rows of a table for UPDATE and DELETE, which must write back what they may not see.
struct ChangeableRows {
  Bound visible;  // the columns as the caller reads them, then as they are stored
  Bound hidden;   // as they are stored; no query if the policies hide no row
};

// The policies of one table or view, for one reader.
class Protection final : private sql::Resolver {
 public:
  // What `reader` gets of `object`, which it may read, and which is `plain` without policies.
  static sql::Relation apply(Scope& reader, const catalog::Object& object, sql::Relation plain);
  // Nothing if no policy keeps anything of this embedded table from the caller.
  static std::optional<ChangeableRows> changeable(Context& context, const catalog::Object& table);
  // Enters it in the request's findings as if it were read. It checks no right, and gives no query.
  static void assess(Context& context, const catalog::Object& object);

 private:
  Protection(Scope& reader, const catalog::Object& object, sql::Relation plain);

  static sql::Relation carried(Scope& reader, const catalog::Object& table, sql::Relation plain);
  // A text that changes when the rows of this remote table do.
  std::string checksum();
  // Without a query if the policies keep nothing from the caller.
  Restriction restrict();
  // Binds a SELECT of the plain columns and then `more`.
  sql::Query select(std::vector<sql::SelectItem> more, sql::ExprPtr where);
  sql::ExprPtr call(const PolicyReference& reference) const;
  // Whether a bound condition is TRUE, if that is the same for every row.
  std::optional<bool> verdict(const sql::ExprPtr& condition);
  std::optional<bool> ask_engine(const sql::ExprPtr& condition);
  // The part of a bound mask that gives its value for this caller.
  sql::ExprPtr branch_taken(const sql::ExprPtr& mask);
  Error broken(const catalog::Object& policy, const Error& cause) const;

  const sql::Circumstances& circumstances() const override { return reader_.circumstances(); }
  sql::Relation relation(const Name& /*name*/) override { return plain_; }
  sql::QueryPtr semantic_view(const sql::SemanticClause& /*clause*/) override { return nullptr; }
  std::optional<Value> session_function(const sql::Expr& /*call*/) override { return std::nullopt; }
  std::shared_ptr<const sql::Routine> routine(const Name& name) override;

  Scope& reader_;
  Context& context_;
  const catalog::Object& object_;
  sql::Relation plain_;
  Columns columns_;
  std::vector<PolicyReference> references_;
  std::set<std::string> files_;  // that the policies read
};

// Throws unless `owner` can bind `body` as a policy's.
void check_policy_body(Scope& owner, const Columns& parameters, const sql::ExprPtr& body, Type result);

// The error to tell in place of an engine's, which is the same unless it could quote what a policy hides.
Error discreet_error(Context& context, const Error& error);

template <class Work>
auto withholding_causes(Context& context, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw discreet_error(context, error);
  }
}

}  // namespace glossa::session
