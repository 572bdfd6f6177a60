#pragma once

// With GLOSSA_TEST_ENGINE set, the tests of queries also run them on that engine: `postgres` or `trino`, beside
// tests/servers/engines/with-engines, or `snowflake`, for which a second home stands in. Tables travel in the query as
// VALUES, so nothing is written there.

#include "app/test_home.h"

namespace glossa {

bool has_other_engine();

// A bound query that gives these rows.
sql::QueryPtr bound_rows(const ResultSet& table);

// `query` is bound, and reads no stored table.
ResultSet run_on_other_engine(const sql::Query& query, const std::string& time_zone = "UTC");

// If `script` is one query, expects the other engine to give what DuckDB gives, to fail if DuckDB fails, or to refuse
// it for a reason that docs/functions.md lists.
void expect_same_on_other_engine(TestHome& test, const std::string& script);

}  // namespace glossa
