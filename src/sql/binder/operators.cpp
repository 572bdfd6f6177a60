// The types of operators, CASE and casts.

#include <algorithm>
#include <cmath>

#include "sql/bind.h"
#include "sql/binder/typing.h"
#include "sql/syntax/words.h"
#include "sql/tree.h"

namespace glossa::sql {
namespace {

using Kind = Expr::Kind;

// Snowflake rounds a product to this scale, unless a factor has more.
constexpr int kProductScale = 12;

bool is_row(const ExprPtr& value) { return value->kind == Kind::Operator && value->op == Op::Row; }

Error bad_operands(Op op, const Expr& left, const Expr& right, Span span) {
  const bool moments = left.type.has_date() && right.type.has_date();
  return invalid("invalid argument types for '" + std::string(describe(op).text) + "': (" + left.type.show() + ", " +
                     right.type.show() + ")",
                 span)
      .code("001044")
      .hint(moments                ? "use DATEDIFF"
            : left.type.has_date() ? "use DATEADD"
                                   : "cast them to numbers");
}

// INTERVAL '1 year, 2 days' is a sum of intervals.
bool is_interval(const ExprPtr& value) {
  return value->kind == Kind::Interval ||
         (value->kind == Kind::Operator && value->op == Op::Add && is_interval(value->args[1]));
}

ExprPtr moved(const ExprPtr& moment, Op op, const std::string& unit, ExprPtr count, Span span) {
  if (op == Op::Subtract) count = typed_operation(Op::Negate, {count}, span);
  return typed_call("DATEADD", {typed_literal(unit), std::move(count), moment}, span);
}

ExprPtr moved_by_interval(ExprPtr moment, Op op, const ExprPtr& interval, Span span) {
  if (interval->kind == Kind::Interval) return moved(moment, op, interval->function, interval->args[0], span);
  for (const ExprPtr& term : interval->args) moment = moved_by_interval(moment, op, term, span);
  return moment;
}

// Null unless it is a sum or difference with a date or an interval in it.
ExprPtr date_arithmetic(Op op, const ExprPtr& left, const ExprPtr& right, Span span) {
  if (op == Op::Multiply) return nullptr;
  if (is_interval(left) && is_interval(right) && op == Op::Add) {
    return seal({.kind = Kind::Operator, .op = op, .span = span, .args = {left, right}}, {});
  }
  if (is_interval(right)) return moved_by_interval(left, op, right, span);
  if (op == Op::Add && is_interval(left)) return moved_by_interval(right, op, left, span);
  const bool left_day = left->type.kind == Type::Kind::Date;
  const bool right_day = right->type.kind == Type::Kind::Date;
  if (!left_day && !right_day) return nullptr;
  if (left_day && right->type.is_number()) return moved(left, op, "DAY", right, span);
  if (op == Op::Add && left->type.is_number()) return moved(right, op, "DAY", left, span);
  const Type other = left_day ? right->type : left->type;
  if (other.kind == Type::Kind::Unknown) return seal({.kind = Kind::Operator, .op = op, .args = {left, right}}, {});
  if (op != Op::Subtract || (other.kind != Type::Kind::Date && other.kind != Type::Kind::Text)) return nullptr;
  return typed_call("DATEDIFF", {typed_literal("DAY"), right, left}, span);
}

ExprPtr arithmetic(Op op, const ExprPtr& left, const ExprPtr& right, Span span) {
  if (ExprPtr date = date_arithmetic(op, left, right, span)) return date;
  Expr node{.kind = Kind::Operator, .op = op, .span = span, .args = {as_numeric(left), as_numeric(right)}};
  if (!node.args[0] || !node.args[1]) throw bad_operands(op, *left, *right, span);
  const Type a = node.args[0]->type;
  const Type b = node.args[1]->type;
  if (left->type.kind == Type::Kind::Unknown || right->type.kind == Type::Kind::Unknown) {
    return seal(std::move(node), {});
  }
  if (a.kind == Type::Kind::Float || b.kind == Type::Kind::Float) return seal(std::move(node), kFloat);
  if (a == kInteger && b == kInteger) return seal(std::move(node), kInteger);
  if (op != Op::Multiply) {
    return seal(std::move(node),
                decimal_type(std::max(whole_digits(a), whole_digits(b)) + 1, std::max(a.scale, b.scale)));
  }
  const int whole = whole_digits(a) + whole_digits(b);
  const int kept = std::max({a.scale, b.scale, kProductScale});
  const ExprPtr product = seal(std::move(node), decimal_type(whole, std::min(a.scale + b.scale, kMaxPrecision)));
  return product->type.scale > kept ? typed_cast(product, decimal_type(whole, kept)) : product;
}

// Cents over 100 are exact, and so are their sums.
ExprPtr quotient(Expr node) {
  const Type type = node.args[0]->type;
  const double divisor = node.args[1]->type == kFloat ? 0 : as_number(node.args[1]->value).value_or(0);
  const bool exact = type == kInteger || type.kind == Type::Kind::Decimal;
  for (int zeros = 1; exact && type.scale + zeros <= kProductScale; ++zeros) {
    if (divisor != std::pow(10.0, zeros)) continue;
    const ExprPtr factor = typed_literal(Decimal{"0." + std::string(zeros - 1, '0') + "1"});
    return arithmetic(Op::Multiply, node.args[0], factor, node.span);
  }
  return typed_call("/", std::move(node.args), node.span);
}

ExprPtr negation(Expr node) {
  const ExprPtr value = node.args[0];
  if (const auto* count = std::get_if<std::int64_t>(&value->value); count != nullptr && *count >= 0) {
    return typed_literal(-*count, node.span);
  }
  node.args[0] = as_numeric(value);
  if (!node.args[0]) throw invalid(value->type.show() + " has no negative", node.span).hint("cast it to a number");
  const Type type = value->type.kind == Type::Kind::Unknown ? Type{} : node.args[0]->type;
  return seal(std::move(node), type);
}

// (a, b) = (c, d) is a = c AND b = d, which also says what a NULL does to it.
ExprPtr row_comparison(const Expr& node) {
  const ExprPtr& left = node.args[0];
  std::vector<ExprPtr> choices;
  for (const ExprPtr& right : std::span(node.args).subspan(1)) {
    const bool equality = node.op == Op::Equal || node.op == Op::NotEqual || node.op == Op::In;
    if (!equality || !is_row(left) || !is_row(right) || left->args.size() != right->args.size()) {
      throw invalid("a list in parentheses can only be tested for equality with lists as long", node.span)
          .hint("compare the values one by one");
    }
    std::vector<ExprPtr> tests;
    tests.reserve(left->args.size());
    for (std::size_t i = 0; i < left->args.size(); ++i) {
      tests.push_back(typed_operation(Op::Equal, {left->args[i], right->args[i]}, node.span));
    }
    choices.push_back(typed_operation(Op::And, std::move(tests), node.span));
  }
  const ExprPtr any = choices.size() == 1 ? choices[0] : typed_operation(Op::Or, std::move(choices), node.span);
  return node.op == Op::NotEqual ? typed_operation(Op::Not, {any}, node.span) : any;
}

ExprPtr comparison(Expr node) {
  if (std::ranges::any_of(node.args, is_row)) return row_comparison(node);
  const Type common = unify(node.args, true);
  // As JSON text, 10 would come before 9.
  if (common.is_json() && ((node.op >= Op::Less && node.op <= Op::GreaterEqual) || node.op == Op::Between)) {
    for (ExprPtr& operand : node.args) operand = typed_cast(operand, kFloat);
  }
  return seal(std::move(node), kBoolean);
}

ExprPtr operation_of(Expr node) {
  switch (node.op) {
    case Op::Or:
    case Op::And:
    case Op::Not:
      for (ExprPtr& operand : node.args) operand = as_condition(operand);
      return seal(std::move(node), kBoolean);
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
      return *std::ranges::fold_left_first(node.args, [&](const ExprPtr& left, const ExprPtr& right) {
        return arithmetic(node.op, left, right, node.span);
      });
    case Op::Divide:
      return quotient(std::move(node));
    case Op::Modulo:
      return typed_call("MOD", std::move(node.args), node.span);
    case Op::Negate:
      return negation(std::move(node));
    case Op::Concat:
    case Op::Like:
    case Op::ILike: {
      for (ExprPtr& operand : node.args) operand = as_text(operand);
      const Type type = node.op == Op::Concat ? kText : kBoolean;
      return seal(std::move(node), type);
    }
    case Op::IsNull:
      return seal(std::move(node), kBoolean);
    case Op::Row:
      return seal(std::move(node), {});
    default:
      return comparison(std::move(node));
  }
}

ExprPtr choice(Expr node) {
  std::vector<ExprPtr*> results;
  for (std::size_t i = 0; i < node.args.size(); ++i) {
    if (i % 2 == 1 || i + 1 == node.args.size()) {
      results.push_back(&node.args[i]);
    } else {
      node.args[i] = as_condition(node.args[i]);
    }
  }
  const Type type = unify(results);
  return seal(std::move(node), type);
}

ExprPtr typed_tree(const ExprPtr& expr, const std::function<Type(const Expr&)>& leaf) {
  if (expr->kind == Kind::Column || expr->kind == Kind::Slot || expr->kind == Kind::Subquery) {
    return seal({.kind = Kind::Column, .span = expr->span}, leaf(*expr));
  }
  if (expr->query) return seal({.kind = Kind::Column, .span = expr->span}, kBoolean);
  // A stored function, which only a session can look up.
  if (expr->kind == Kind::Call && expr->name.parts.size() > 1)
    return seal({.kind = Kind::Column, .span = expr->span}, {});
  return typed(with_children(*expr, [&](const ExprPtr& child) { return typed_tree(child, leaf); }));
}

}  // namespace

ExprPtr typed_operation(Op op, std::vector<ExprPtr> args, Span span) {
  return operation_of({.kind = Kind::Operator, .op = op, .span = span, .args = std::move(args)});
}

ExprPtr typed(Expr node) {
  switch (node.kind) {
    case Kind::Literal:
      return typed_literal(std::move(node.value), node.span);
    case Kind::Operator:
      return operation_of(std::move(node));
    case Kind::Call:
      return typed_call(std::move(node));
    case Kind::Case:
      return choice(std::move(node));
    case Kind::Cast:
      return node.type.kind == Type::Kind::Unknown ? node.args[0] : typed_cast(node.args[0], node.type, node.or_null);
    default:
      return seal(std::move(node), {});
  }
}

Type type_of(const ExprPtr& expr, const std::function<Type(const Expr&)>& leaf) { return typed_tree(expr, leaf)->type; }

}  // namespace glossa::sql
