#pragma once

// The second step of a query with measures: one grouped SELECT for the parts that can share it.

#include "semantic/planner/breakdown.h"

namespace glossa::semantic::planner {

// Parts of one grain, by their positions. A nested part is alone.
struct Pass {
  std::vector<std::size_t> parts;
  bool mixed = false;  // their conditions differ, so each aggregate applies its own
};

std::vector<Pass> assign_passes(const Breakdown& breakdown);

// Computes `columns`, which are like those of the Breakdown, hold every group and use only the parts of `pass`. At a
// snapshot's grain they may hold no window, and without groups there is no row when there is no snapshot.
sql::Query select(Draft& draft, const Breakdown& breakdown, const Pass& pass,
                  const std::vector<sql::SelectItem>& columns);

}  // namespace glossa::semantic::planner
