#pragma once

// The parts of an Analysis as expressions of a Request.

#include "semantic/analysis.h"

namespace glossa::semantic {

// `value` against one literal, or two for Between.
sql::ExprPtr compare(const sql::ExprPtr& value, sql::Op op, const std::vector<Value>& values);
sql::ExprPtr aggregate(Aggregation aggregation, const sql::ExprPtr& value);
sql::ExprPtr is_present(const sql::ExprPtr& value);
sql::ExprPtr date_plus(const sql::ExprPtr& date, int count, Grain grain);
sql::ExprPtr within(const sql::ExprPtr& date, const Period& period);
// The columns that tell a table's rows apart: its primary key, or else what a relationship refers to. May be empty.
std::vector<sql::ExprPtr> key_columns(const View& view, TableId table);

// What a column that shows it is called, in lower case with spaces.
std::string heading(const View& view, const Measure& measure);
std::string heading(const View& view, const Group& group);

// "total", "average" and so on.
std::string_view spoken(Aggregation aggregation);

// Throws unless every position that the analysis holds exists, and every part has what its kind needs.
void validate(const View& view, const Analysis& analysis);

class Lowering {
 public:
  Lowering(const View& view, const PlanOptions& options, const Substitutes& substitutes)
      : view_(view), options_(options), substitutes_(substitutes) {}

  // Null if there are none.
  sql::ExprPtr conditions(const std::vector<Condition>& all);
  sql::ExprPtr group(const Group& group) const;
  // The rows that a group has a value for; null if it has one for all.
  sql::ExprPtr group_rows(const Group& group) const;
  // Unnamed.
  Request::Output leaf(const Measure& leaf);
  // Its keys include those of every subquery made so far.
  Plan plan(Request request);

 private:
  sql::ExprPtr test(const Condition& condition);
  sql::ExprPtr overall(const Measure& measure);
  sql::ExprPtr related(const Condition& condition);
  sql::ExprPtr count_through(const Measure& leaf) const;
  sql::ExprPtr single_key(TableId table) const;

  const View& view_;
  const PlanOptions& options_;
  const Substitutes& substitutes_;
  std::vector<Plan::KeyUse> keys_;
};

}  // namespace glossa::semantic
