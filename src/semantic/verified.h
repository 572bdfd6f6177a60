#pragma once

#include "semantic/view.h"

namespace glossa::semantic {

// A verified query's SQL as a query over the view's base tables, not bound.
//
// A table is looked up among the query's own CTEs, then as __NAME or NAME of a logical table, then as the view itself,
// then as a base table. Any other is left for the binder. Each logical table becomes a CTE of the public facts and
// dimensions that the query names, and of the physical columns that it names and that no member hides.
// The query's own joins and aggregates stay as written, so nothing guards them against fan-out.
sql::QueryPtr verified_sql(const View& view, const VerifiedQuery& query);

// The query with the database and schema of `home` put before each table that lacks them, so that it means the same in
// any session.
sql::QueryPtr with_full_names(sql::QueryPtr query, const Name& home);

}  // namespace glossa::semantic
