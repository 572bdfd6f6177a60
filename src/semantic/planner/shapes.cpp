#include "semantic/planner/shapes.h"

#include <algorithm>
#include <array>

#include "sql/functions.h"

namespace glossa::semantic::planner {
namespace {

using sql::Expr;
using sql::ExprPtr;
using sql::Op;

constexpr auto kCounts = std::to_array<std::string_view>({"COUNT", "COUNT_IF", "APPROX_COUNT_DISTINCT", "HLL"});

constexpr std::array kNullWithAnyOperand{
    Op::Not,      Op::Equal,    Op::NotEqual, Op::Less,   Op::LessEqual, Op::Greater, Op::GreaterEqual, Op::Add,
    Op::Subtract, Op::Multiply, Op::Divide,   Op::Modulo, Op::Negate,    Op::Concat,  Op::Like,         Op::ILike};

// Functions that give NULL if any argument is NULL. One that is left out only makes a plan wordier.
constexpr auto kNullWithAnyArgument = std::to_array<std::string_view>(
    {"ABS",        "CEIL",       "CONCAT", "CONCAT_WS",  "CONTAINS",  "DATE",      "DATEADD",   "DATEDIFF",
     "DATE_PART",  "DATE_TRUNC", "DAY",    "DAYNAME",    "DAYOFWEEK", "FLOOR",     "HOUR",      "INITCAP",
     "LAST_DAY",   "LEFT",       "LENGTH", "LOWER",      "LPAD",      "MONTH",     "MONTHNAME", "QUARTER",
     "REPLACE",    "RIGHT",      "ROUND",  "SPLIT_PART", "SUBSTR",    "SUBSTRING", "TO_CHAR",   "TO_DATE",
     "TO_VARCHAR", "TRIM",       "UPPER",  "WEEK",       "YEAR"});

}  // namespace

ExprPtr integer(std::int64_t value) { return sql::literal(value); }

ExprPtr is_not_null(ExprPtr value) { return sql::operation(Op::Not, {sql::operation(Op::IsNull, {std::move(value)})}); }

ExprPtr only_when(ExprPtr condition, ExprPtr value) {
  return sql::share(Expr{.kind = Expr::Kind::Case, .args = {std::move(condition), std::move(value)}});
}

ExprPtr either(ExprPtr a, ExprPtr b) {
  if (!a) return b;
  std::vector<ExprPtr> operands =
      a->kind == Expr::Kind::Operator && a->op == Op::Or ? a->args : std::vector{std::move(a)};
  operands.push_back(std::move(b));
  return sql::operation(Op::Or, std::move(operands));
}

ExprPtr over(std::string function, std::vector<ExprPtr> args, sql::Window window) {
  return sql::share(Expr{.kind = Expr::Kind::Call,
                         .function = std::move(function),
                         .args = std::move(args),
                         .window = sql::share(std::move(window))});
}

ExprPtr is_first_row(sql::Window window) {
  return sql::operation(Op::Equal, {over("ROW_NUMBER", {}, std::move(window)), integer(1)});
}

sql::SelectItem item(ExprPtr expr, const std::string& name) {
  const bool named = expr->kind == Expr::Kind::Column && expr->name.last() == name;
  return {std::move(expr), named ? "" : name};
}

sql::TableRefPtr cte_table(const std::string& name, const std::string& alias) {
  return sql::named_table({.parts = {name}}, alias == name ? "" : alias);
}

std::vector<ExprPtr> conjuncts(const ExprPtr& condition) {
  if (condition->kind != Expr::Kind::Operator || condition->op != Op::And) return {condition};
  std::vector<ExprPtr> all;
  for (const ExprPtr& operand : condition->args) all.append_range(conjuncts(operand));
  return all;
}

bool has_window(const Expr& expr) {
  bool found = expr.window != nullptr;
  if (!sql::is_aggregate(expr)) {
    sql::for_each_child(expr, [&](const ExprPtr& child) { found = found || has_window(*child); });
  }
  return found;
}

bool is_count(const Expr& expr) {
  return expr.kind == Expr::Kind::Call && std::ranges::contains(kCounts, expr.function);
}

ExprPtr or_empty_result(ExprPtr value, const Expr& aggregate) {
  return is_count(aggregate) ? sql::call("COALESCE", {std::move(value), integer(0)}) : std::move(value);
}

bool null_with(const Expr& expr, const std::function<bool(const Expr&)>& is_null) {
  if (is_null(expr)) return true;
  const auto null = [&](const ExprPtr& part) { return null_with(*part, is_null); };
  const std::vector<ExprPtr>& args = expr.args;
  switch (expr.kind) {
    case Expr::Kind::Cast:
      return null(args[0]);
    case Expr::Kind::Case:
      // Without an ELSE, no condition holds.
      for (std::size_t i = 0; i < args.size(); i += 2) {
        if (!null(args[i])) return false;
      }
      return true;
    case Expr::Kind::Call:
      if (expr.function == "NULLIF") return !args.empty() && null(args[0]);
      return std::ranges::contains(kNullWithAnyArgument, expr.function) && std::ranges::any_of(args, null);
    case Expr::Kind::Operator:
      if (expr.op == Op::And || expr.op == Op::Or) return std::ranges::all_of(args, null);
      if (expr.op == Op::In || expr.op == Op::Between) return null(args[0]);
      return std::ranges::contains(kNullWithAnyOperand, expr.op) && std::ranges::any_of(args, null);
    default:
      return false;
  }
}

}  // namespace glossa::semantic::planner
