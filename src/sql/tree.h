#pragma once

// Building, walking and comparing trees.

#include <functional>

#include "sql/ast.h"

namespace glossa::sql {

template <class Node>
std::shared_ptr<const Node> share(Node node) {
  return std::make_shared<const Node>(std::move(node));
}

ExprPtr literal(Value value);
ExprPtr column(std::string name);
ExprPtr column(std::string table, std::string name);
ExprPtr star();
ExprPtr slot(int number, Span span = {});
ExprPtr operation(Op op, std::vector<ExprPtr> args);
ExprPtr call(std::string function, std::vector<ExprPtr> args = {});
ExprPtr cast(ExprPtr value, Type type);
// Skips null operands; null if none is left.
ExprPtr all_of(const std::vector<ExprPtr>& conditions);

TableRefPtr named_table(Name name, std::string alias = "");
TableRefPtr derived_table(QueryPtr query, std::string alias);
TableRefPtr join(JoinKind kind, TableRefPtr left, TableRefPtr right, ExprPtr on);

// Calls `visit` on each direct child: arguments, and the parts of WITHIN GROUP and OVER. Not on a subquery's insides.
void for_each_child(const Expr& expr, const std::function<void(const ExprPtr&)>& visit);
// A copy of `expr` with each direct child replaced by what `replace` gives.
Expr with_children(const Expr& expr, const std::function<ExprPtr(const ExprPtr&)>& replace);
// `expr` with each direct child replaced by what `replace` gives; `expr` itself if none changes.
ExprPtr map_children(const ExprPtr& expr, const std::function<ExprPtr(const ExprPtr&)>& replace);
// Top down: where `replace` gives a node, it takes the old one's place and is not entered.
ExprPtr rewrite(const ExprPtr& expr, const std::function<ExprPtr(const ExprPtr&)>& replace);
// Whether `test` holds for `expr` or anything under it.
bool contains(const Expr& expr, const std::function<bool(const Expr&)>& test);

// The same tree, places aside.
bool same(const Expr& a, const Expr& b);
bool same(const Query& a, const Query& b);

}  // namespace glossa::sql
