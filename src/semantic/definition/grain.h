#pragma once

#include <map>

#include "semantic/planner/paths.h"

namespace glossa::semantic {

// The planner's paths, remembered for each pair of tables asked about. `view` must outlive it.
class Paths {
 public:
  explicit Paths(const View& view) : paths_(view) {}

  // The ways from a row of one table to a single row of another: 0, 1, or 2 for any more.
  int count(TableId from, TableId to) const;
  bool reaches(TableId from, TableId to) const { return count(from, to) > 0; }

 private:
  planner::Paths paths_;
  mutable std::map<std::pair<TableId, TableId>, int> counts_;
};

// Whether a metric's expression has a window call outside its aggregates.
bool has_outer_window(const sql::Expr& expr);

// Checks that a resolved member gives one value for each row of its table, or for each group if it is a metric: that
// whatever it names is related to it, and is aggregated as often as it needs to be.
void check_grain(const View& view, const Paths& paths, const Member& member);

}  // namespace glossa::semantic
