#pragma once

#include <map>

#include "semantic/view.h"

namespace glossa::semantic {

// The dimensions that a public metric can be grouped by, each with whether it must be, as for a window metric.
// The planner itself is asked, so this never disagrees with a query. A name that is not a metric's is an Error.
std::map<MemberId, bool> groupings(const View& view, const Name& metric);
// The same for a metric, or for an aggregate of a fact.
std::map<MemberId, bool> groupings(const View& view, MemberId member);

}  // namespace glossa::semantic
