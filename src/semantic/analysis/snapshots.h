#pragma once

#include "semantic/analysis/lowering.h"

namespace glossa::semantic {

// A snapshot metric is read at the last date that its table has in the period, or in each time bucket. Left to itself
// it would be read at each group's own last date, and show what an account that has left once had.
// Null for any other leaf. `groups` and `conditions` are those of the whole analysis.
sql::ExprPtr at_last_snapshot(const View& view, Lowering& lowering, const Measure& leaf,
                              const std::vector<Group>& groups, const std::vector<Condition>& conditions);

}  // namespace glossa::semantic
