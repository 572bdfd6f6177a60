#pragma once

// The last step of a query with measures: the passes, lined up on the groups.

#include "semantic/planner/breakdown.h"

namespace glossa::semantic::planner {

sql::Query align(Draft& draft, const Breakdown& breakdown);

}  // namespace glossa::semantic::planner
