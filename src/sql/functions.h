#pragma once

#include "sql/ast.h"

namespace glossa::sql {

// A call of an aggregate function, without OVER.
bool is_aggregate(const Expr& expr);

}  // namespace glossa::sql
