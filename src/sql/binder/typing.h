#pragma once

// Types for expressions, by Snowflake's rules. Every conversion that Snowflake makes silently becomes a Cast, so that a
// dialect need not rely on its engine's own.

#include <span>

#include "base/error.h"
#include "sql/functions.h"

namespace glossa::sql {

inline constexpr Type kBoolean{Type::Kind::Boolean};
inline constexpr Type kInteger{Type::Kind::Integer};
inline constexpr Type kFloat{Type::Kind::Float};
inline constexpr Type kText{Type::Kind::Text};
inline constexpr int kMaxPrecision = 38;

// `node`, whose children are bound, as a bound node of that type. Nothing is checked but its size.
ExprPtr seal(Expr node, Type type);
// The same for a literal, operator, call, CASE, cast or interval, which is checked and given its type.
ExprPtr typed(Expr node);
ExprPtr typed_literal(Value value, Span span = {});
ExprPtr typed_operation(Op op, std::vector<ExprPtr> args, Span span);
ExprPtr typed_call(Expr call);
ExprPtr typed_call(std::string function, std::vector<ExprPtr> args, Span span);
// Converts the arguments of `call` to the parameters of `function`. False, with nothing changed, if they do not fit.
bool fit_arguments(const Function& function, Expr& call);
Error unknown_function(const Expr& call);

bool can_cast(Type from, Type to);
// Always a Cast node, unless `value` is a literal that can be converted now.
ExprPtr typed_cast(const ExprPtr& value, Type to, bool or_null = false);
// The type that holds values of both, if there is one.
std::optional<Type> common_type(Type a, Type b);
// Whether an engine has to be told to turn `from` into `to`, which is common to it and others.
bool needs_cast(Type from, Type to);
// Converts the values to their common type, and returns it. To be compared, numbers are left as they are.
Type unify(std::span<ExprPtr* const> values, bool compared = false);
Type unify(std::vector<ExprPtr>& values, bool compared = false);
ExprPtr as_condition(const ExprPtr& value);
ExprPtr as_text(const ExprPtr& value);
// Null if it cannot be one.
ExprPtr as_numeric(const ExprPtr& value);
// The digits before the point that a value of an exact type may have.
int whole_digits(Type type);
Type decimal_type(int whole, int scale);

}  // namespace glossa::sql
