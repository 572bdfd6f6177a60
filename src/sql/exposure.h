#pragma once

// What a bound query could tell of data that it must not show, and what it does with the columns that it reads.

#include <functional>
#include <span>

#include "sql/ast.h"

namespace glossa::sql {

// As a query's limit, it cuts nothing off, but no engine moves a condition past it. So what stands outside such a fence
// is computed only for the rows that pass the fence's WHERE, and can raise no error about the others.
inline constexpr std::int64_t kFence = (std::int64_t{1} << 62) - 1;

// Whether `fence` has to be written in `whole`. It costs the engine its indexes and threads, so it is left out where
// nothing that could be computed before its WHERE can fail.
bool needs_fence(const Query& whole, const Query& fence);

// Whether an error in computing it could quote a value of a column.
bool may_quote_values(const Expr& bound);

// What becomes of a column. Each includes those before it.
enum class Use {
  None,
  Shown,     // it reaches the result, or groups or sorts it
  Computed,  // it is aggregated, or decides which rows there are
};

// Calls `visit` for the query and each query within it, with what becomes of that one's columns.
void trace_uses(const Query& bound, const std::function<void(const Query&, std::span<const Use>)>& visit);

// Whether it reads no column but those of its own subqueries' tables.
bool is_closed(const Expr& bound);

}  // namespace glossa::sql
