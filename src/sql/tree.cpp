#include "sql/tree.h"

#include <algorithm>

namespace glossa::sql {
namespace {

// Calls `visit` on each place in a window that holds an expression. `Part` is Window, const or not.
template <class Part, class Visit>
void each_place(Part& window, const Visit& visit) {
  for (auto& key : window.partition) visit(key);
  for (auto& key : window.order) visit(key.expr);
  if (!window.frame) return;
  if (window.frame->start.offset) visit(window.frame->start.offset);
  if (window.frame->end.offset) visit(window.frame->end.offset);
}

}  // namespace

ExprPtr literal(Value value) { return share(Expr{.kind = Expr::Kind::Literal, .value = std::move(value)}); }

ExprPtr column(std::string name) {
  Expr expr{.kind = Expr::Kind::Column};
  expr.name.parts.push_back(std::move(name));
  return share(std::move(expr));
}

ExprPtr column(std::string table, std::string name) {
  Expr expr{.kind = Expr::Kind::Column};
  expr.name.parts.reserve(2);
  expr.name.parts.push_back(std::move(table));
  expr.name.parts.push_back(std::move(name));
  return share(std::move(expr));
}

ExprPtr star() { return share(Expr{.kind = Expr::Kind::Star}); }

ExprPtr slot(int number, Span span) { return share(Expr{.kind = Expr::Kind::Slot, .slot = number, .span = span}); }

ExprPtr operation(Op op, std::vector<ExprPtr> args) {
  return share(Expr{.kind = Expr::Kind::Operator, .op = op, .args = std::move(args)});
}

ExprPtr call(std::string function, std::vector<ExprPtr> args) {
  return share(Expr{.kind = Expr::Kind::Call, .function = std::move(function), .args = std::move(args)});
}

ExprPtr cast(ExprPtr value, Type type) {
  return share(Expr{.kind = Expr::Kind::Cast, .type = type, .span = value->span, .args = {std::move(value)}});
}

ExprPtr all_of(const std::vector<ExprPtr>& conditions) {
  std::vector<ExprPtr> operands;
  for (const ExprPtr& condition : conditions) {
    if (condition) operands.push_back(condition);
  }
  if (operands.size() > 1) return operation(Op::And, std::move(operands));
  return operands.empty() ? nullptr : operands.front();
}

TableRefPtr named_table(Name name, std::string alias) {
  return share(
      TableRef{.kind = TableRef::Kind::Named, .span = name.span, .alias = std::move(alias), .name = std::move(name)});
}

TableRefPtr derived_table(QueryPtr query, std::string alias) {
  return share(TableRef{.kind = TableRef::Kind::Subquery, .alias = std::move(alias), .query = std::move(query)});
}

TableRefPtr join(JoinKind kind, TableRefPtr left, TableRefPtr right, ExprPtr on) {
  return share(TableRef{.kind = TableRef::Kind::Join,
                        .join = kind,
                        .left = std::move(left),
                        .right = std::move(right),
                        .on = std::move(on)});
}

void for_each_child(const Expr& expr, const std::function<void(const ExprPtr&)>& visit) {
  for (const ExprPtr& arg : expr.args) visit(arg);
  for (const OrderKey& key : expr.within_group) visit(key.expr);
  if (expr.window) each_place(*expr.window, visit);
}

Expr with_children(const Expr& expr, const std::function<ExprPtr(const ExprPtr&)>& replace) {
  Expr copy = expr;
  const auto update = [&](ExprPtr& child) { child = replace(child); };
  for (ExprPtr& arg : copy.args) update(arg);
  for (OrderKey& key : copy.within_group) update(key.expr);
  if (copy.window) {
    Window window = *copy.window;
    each_place(window, update);
    copy.window = share(std::move(window));
  }
  return copy;
}

ExprPtr map_children(const ExprPtr& expr, const std::function<ExprPtr(const ExprPtr&)>& replace) {
  if (expr->args.empty() && expr->within_group.empty() && !expr->window) return expr;
  bool changed = false;
  Expr copy = with_children(*expr, [&](const ExprPtr& child) {
    ExprPtr replacement = replace(child);
    changed = changed || replacement != child;
    return replacement;
  });
  return changed ? share(std::move(copy)) : expr;
}

ExprPtr rewrite(const ExprPtr& expr, const std::function<ExprPtr(const ExprPtr&)>& replace) {
  if (ExprPtr replacement = replace(expr)) return replacement;
  return map_children(expr, [&](const ExprPtr& child) { return rewrite(child, replace); });
}

bool contains(const Expr& expr, const std::function<bool(const Expr&)>& test) {
  bool found = test(expr);
  if (!found) for_each_child(expr, [&](const ExprPtr& child) { found = found || contains(*child, test); });
  return found;
}

}  // namespace glossa::sql
