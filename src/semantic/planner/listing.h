#pragma once

#include "semantic/planner/draft.h"

namespace glossa::semantic::planner {

// A query without measures: the rows of its finest table, merged unless some output is a Detail.
sql::Query list_rows(Draft& draft);

}  // namespace glossa::semantic::planner
