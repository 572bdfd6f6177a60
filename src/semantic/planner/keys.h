#pragma once

// The keys that a plan relies on, and how it reads a table whose data repeats them.

#include "semantic/plan.h"
#include "semantic/planner/paths.h"

namespace glossa::semantic::planner {

// Its primary and unique keys.
std::vector<KeyRef> table_keys(const View& view, TableId table);
// What must be unique at the far end of `hop` for it to find one row at most.
KeyRef far_key(const View& view, Hop hop);
// With the end of its range.
Key all_columns(const KeyRef& key);

sql::TableRefPtr base_table(const Table& table, const std::string& alias);
// The different values of `columns`.
sql::QueryPtr distinct_rows(const Table& table, const std::vector<std::string>& columns);
// One row for each value of the keys, and every row that has no value for any.
sql::QueryPtr one_row_per_key(const Table& table, const std::vector<KeyRef>& keys);

}  // namespace glossa::semantic::planner
