#pragma once

// Which tables an expression is about.

#include "semantic/planner/paths.h"

namespace glossa::semantic::planner {

// Whether `expr` is a Slot that holds a member of that kind.
bool is_member(const View& view, const sql::Expr& expr, Member::Kind kind);

// Adds the tables whose columns, facts, dimensions or filters `expr` names outside any aggregate, each once.
void add_row_tables(const View& view, const sql::Expr& expr, std::vector<TableId>& tables);

// The table whose rows `aggregate` runs over: the finest of `home` and those that it names. kNone if there is neither.
TableId anchor(const View& view, const Paths& paths, const sql::Expr& aggregate, TableId home);

}  // namespace glossa::semantic::planner
