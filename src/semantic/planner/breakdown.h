#pragma once

// The first step of a query with measures: what is aggregated at which grain, and what is computed from that.

#include "semantic/planner/draft.h"

namespace glossa::semantic::planner {

// The grain of an aggregate: which rows it runs over, and how they reach the groups.
struct Basis {
  TableId table = kNone;
  std::vector<RelationshipId> first_hops;
  const Member* snapshot = nullptr;  // the metric whose NON ADDITIVE BY applies
  MemberId time_axis = kNone;        // if the groups or the query's WHERE need one
};

bool same(const Basis& a, const Basis& b);
// Null is the same as null.
bool same_condition(const sql::ExprPtr& a, const sql::ExprPtr& b);
// `expr`, which may be null, with `date` for kTimeAxis.
sql::ExprPtr on_time_axis(const sql::ExprPtr& expr, MemberId date);

struct Breakdown;

// One figure for each group that has rows at its grain. Inside the aggregates of `expr` a Slot holds a member; outside
// them, the position of a group.
struct Part {
  std::string name;
  Basis basis;
  sql::ExprPtr where;
  sql::ExprPtr expr;
  // In place of the above, for a window that runs over several grains or over snapshots: its last column.
  std::shared_ptr<const Breakdown> nested;
};

struct Breakdown {
  std::vector<sql::SelectItem> groups;  // in the view's terms. Groups and parts all have different names
  std::vector<Part> parts;
  // A Slot holds a position in the groups followed by the parts.
  std::vector<sql::SelectItem> columns;
};

Breakdown break_down(Draft& draft);

}  // namespace glossa::semantic::planner
