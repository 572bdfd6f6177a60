#pragma once

#include "semantic/view.h"

namespace glossa::semantic {

// Every resolved member, each after those that it names. A cycle, or a member past the limits of definition.h once it
// is written out, is an Error.
std::vector<MemberId> dependency_order(const View& view);

// Tables that lead back to the first of them by `steps`, in order; none if there is no such cycle.
std::vector<TableId> find_cycle(const std::vector<std::vector<TableId>>& steps);

// If a member of one table uses another table, nothing on that one may lead back.
void refuse_table_cycles(const View& view);

}  // namespace glossa::semantic
