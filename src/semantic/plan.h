#pragma once

// A question in a view's terms in, a query over its base tables out.

#include <functional>
#include <map>
#include <set>

#include "semantic/view.h"

namespace glossa::semantic {

// In the expressions of a Request a Slot holds a MemberId, or this: the time axis, which is a different date for the
// metrics of different tables.
inline constexpr int kTimeAxis = -2;

struct Request {
  struct Output {
    enum class Role {
      Group,    // a scalar expression over facts and dimensions
      Measure,  // a scalar expression over metrics and aggregates of facts or dimensions
      Detail,   // like Group, but rows are not merged
    };

    Role role = Role::Group;
    std::string name;
    sql::ExprPtr expr;
    // Of a Measure: a condition for it alone, and the date that kTimeAxis is for each table it is anchored on.
    sql::ExprPtr where;
    std::map<TableId, MemberId> time_axis;
    TableId counted = kNone;  // the table whose rows a bare COUNT(*) in `expr` counts
  };

  std::vector<Output> outputs;
  sql::ExprPtr where;
  std::map<MemberId, sql::ExprPtr> variables;
  // A table's own relationship to another wins over the longer ways there, which Snowflake's syntax calls ambiguous.
  bool direct = false;
};

// A key that a view declares, or that a relationship refers to.
struct KeyRef {
  TableId table = kNone;
  Key columns;
  std::string range_end;  // if set, the last of `columns` starts a range, and ranges that overlap repeat the key

  auto operator<=>(const KeyRef&) const = default;
};

// What is known of the data. The planner asks only about what the query reads; an unset function means no.
struct PlanOptions {
  // Whether the data repeats a key. The plan then reads one row for each of its values.
  std::function<bool(const KeyRef&)> repeats;
  // Whether every row finds the row that it refers to. The plan then uses an inner join, which engines run faster, and
  // is right only for as long as that holds.
  std::function<bool(RelationshipId)> always_matches;
};

struct Plan {
  struct KeyUse {
    KeyRef key;
    std::vector<std::string> columns;  // the other physical columns that the query reads from that table
  };

  sql::QueryPtr query;       // not bound; names the base tables as the view does
  std::vector<KeyUse> keys;  // every key that the result depends on
};

// An illegal combination is an Error, with Snowflake's code. The query is a SELECT with one column for each output, so
// ORDER BY and LIMIT can be added to it. A measure is NULL in a group where no row meets its own condition.
Plan plan(const View& view, const Request& request, const PlanOptions& options = {});
// Resolves the clause's names over the view's public members.
Request to_request(const View& view, const sql::SemanticClause& clause);
// The same for one expression, as if it stood in METRICS.
sql::ExprPtr resolve_measure(const View& view, const sql::ExprPtr& expr);

// The tables at whose grain the parts of a measure are aggregated.
std::vector<TableId> anchors(const View& view, const sql::Expr& measure);
// The relationships followed from a table to itself (0), a one-to-one or a coarser table; nothing if there is no path.
std::optional<int> distance(const View& view, TableId from, TableId to);

// One row with one count: the values of the key that occur more than once. A key with a NULL in it repeats nothing.
sql::QueryPtr count_repeated(const View& view, const KeyRef& key);
// The same for repeated values whose rows disagree on the columns used, so that they cannot be counted as one.
sql::QueryPtr count_conflicting(const View& view, const Plan::KeyUse& use);
// The same for values that differ as text, like '1' and '01', but not as the numbers or dates that a relationship
// compares them with. Null if no relationship does.
sql::QueryPtr count_confused(const View& view, const KeyRef& key);
// One row with one count: the rows that refer to no row, through a relationship without ASOF or a range.
sql::QueryPtr count_unmatched(const View& view, RelationshipId id);
// Every key of the view.
std::vector<KeyRef> declared_keys(const View& view);

}  // namespace glossa::semantic
