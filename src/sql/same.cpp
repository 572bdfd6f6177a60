#include <algorithm>
#include <tuple>

#include "sql/tree.h"

namespace glossa::sql {
namespace {

// What counts in the comparison of each part of a tree.
auto fields(const OrderKey& x) { return std::tie(x.expr, x.descending, x.nulls_first); }
auto fields(const FrameBound& x) { return std::tie(x.kind, x.offset); }
auto fields(const Frame& x) { return std::tie(x.range, x.start, x.end); }
auto fields(const Window& x) { return std::tie(x.partition, x.excluding, x.order, x.frame); }
auto fields(const SelectItem& x) { return std::tie(x.expr, x.alias); }
auto fields(const SemanticClause::Item& x) { return std::tie(x.list, x.expr, x.alias); }
auto fields(const SemanticClause& x) { return std::tie(x.view, x.items, x.where, x.variables); }
auto fields(const Pivot& x) { return std::tie(x.aggregate, x.value, x.key, x.items, x.include_nulls); }
auto fields(const Cte& x) { return std::tie(x.name, x.query, x.column_aliases, x.recursive); }
auto fields(const Expr& x) {
  return std::tie(x.kind, x.op, x.distinct, x.or_null, x.ignore_nulls, x.slot, x.value, x.name, x.function, x.args,
                  x.within_group, x.window, x.query);
}
auto fields(const TableRef& x) {
  return std::tie(x.kind, x.alias, x.column_aliases, x.name, x.query, x.join, x.left, x.right, x.on, x.match,
                  x.using_columns, x.semantic, x.natural, x.comma, x.lateral, x.arguments, x.pivot);
}
auto fields(const Query& x) {
  return std::tie(x.kind, x.with, x.distinct, x.items, x.from, x.where, x.group_by, x.group_by_all, x.having, x.qualify,
                  x.rows, x.operands, x.order_by, x.limit, x.offset);
}

template <class Part>
bool equal(const Part& a, const Part& b) {
  if constexpr (std::is_same_v<Part, Expr>) {
    if (a.kind == Expr::Kind::Cast && a.type != b.type) return false;
  }
  if constexpr (requires { fields(a); }) {
    const auto left = fields(a);
    const auto right = fields(b);
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return (equal(std::get<I>(left), std::get<I>(right)) && ...);
    }(std::make_index_sequence<std::tuple_size_v<decltype(left)>>{});
  } else if constexpr (requires { *a; }) {
    return a && b ? &*a == &*b || equal(*a, *b) : !a && !b;
  } else if constexpr (requires { a.front(); }) {
    return std::ranges::equal(a, b, [](const auto& x, const auto& y) { return equal(x, y); });
  } else {
    return a == b;
  }
}

}  // namespace

bool same(const Expr& a, const Expr& b) { return &a == &b || equal(a, b); }
bool same(const Query& a, const Query& b) { return equal(a, b); }

}  // namespace glossa::sql
