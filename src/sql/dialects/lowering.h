#pragma once

// Bound trees without the constructs that standard SQL lacks. The result of each is the same.

#include "sql/ast.h"

namespace glossa::sql {

// A SELECT that groups by no subquery, and whose grouping sets hold only columns. Nothing if `select` is such already.
std::optional<Query> grouped_by_columns(const Query& select);
// One step towards a SELECT that also has no QUALIFY, sorts nothing that is DISTINCT, and computes no text or variant
// from an aggregate. Nothing if it is there.
std::optional<Query> staged(const Query& select);
// A set operation in which each NULL has its column's type; with `all`, each value is cast to that.
Query with_typed_operands(Query operation, bool all);
// An ASOF join as a left join to the span of time for which each row holds.
TableRef without_asof(const TableRef& join);
// GET_PATH as calls of GET. Null unless `path` is a constant of keys and indexes.
ExprPtr followed_path(ExprPtr value, const Expr& path);

}  // namespace glossa::sql
