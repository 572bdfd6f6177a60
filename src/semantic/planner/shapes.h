#pragma once

// The small shapes of SQL that plans are made of, and what can be told from an expression's shape.

#include "sql/tree.h"

namespace glossa::semantic::planner {

sql::ExprPtr integer(std::int64_t value);
sql::ExprPtr is_not_null(sql::ExprPtr value);
// CASE WHEN condition THEN value END.
sql::ExprPtr only_when(sql::ExprPtr condition, sql::ExprPtr value);
// `a OR b`, or `b` if `a` is null.
sql::ExprPtr either(sql::ExprPtr a, sql::ExprPtr b);
sql::ExprPtr over(std::string function, std::vector<sql::ExprPtr> args, sql::Window window);
// Whether a row comes first in its window.
sql::ExprPtr is_first_row(sql::Window window);
// Without an alias where the expression has that name already.
sql::SelectItem item(sql::ExprPtr expr, const std::string& name);
sql::TableRefPtr cte_table(const std::string& name, const std::string& alias = "");

// The conditions that AND joins, or the condition itself.
std::vector<sql::ExprPtr> conjuncts(const sql::ExprPtr& condition);
// Outside any aggregate.
bool has_window(const sql::Expr& expr);
// An aggregate that gives 0 for no rows, where the others give NULL.
bool is_count(const sql::Expr& expr);
// `value`, which holds the result of `aggregate`, or NULL where that had no rows: as the aggregate would give it.
sql::ExprPtr or_empty_result(sql::ExprPtr value, const sql::Expr& aggregate);
// Whether `expr` is sure to be NULL when every part of it that passes `is_null` is. It may miss some that are.
bool null_with(const sql::Expr& expr, const std::function<bool(const sql::Expr&)>& is_null);

}  // namespace glossa::semantic::planner
