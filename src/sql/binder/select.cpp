// One SELECT, clause by clause.

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "sql/binder/binder.h"
#include "sql/render.h"
#include "sql/tree.h"

namespace glossa::sql {
namespace {

using Kind = Expr::Kind;

constexpr Place kInList{.clause = "a select list", .aggregates = true, .windows = true};

void add_leaves(const ExprPtr& key, std::vector<ExprPtr>& leaves) {
  if (!is_grouping_set(*key)) return leaves.push_back(key);
  for (const ExprPtr& part : key->args) add_leaves(part, leaves);
}

// An engine would take a bare constant for a position.
ExprPtr as_key(const ExprPtr& value) {
  if (value->kind != Kind::Literal) return value;
  return seal({.kind = Kind::Cast, .args = {value}}, value->type.kind == Type::Kind::Unknown ? kText : value->type);
}

// Throws unless `expr` has one value wherever each of `keys` has.
void check_determined(const Expr& expr, const std::vector<ExprPtr>& keys, const Scope& scope, bool distinct = false) {
  if (!expr.bound.has_column && !expr.bound.has_aggregate) return;
  if (!distinct && expr.bound.function != nullptr && is_aggregate(expr)) return;
  if (std::ranges::any_of(keys, [&](const ExprPtr& key) { return same(*key, expr); })) return;
  if (expr.kind != Kind::Column) {
    return for_each_child(expr, [&](const ExprPtr& child) { check_determined(*child, keys, scope, distinct); });
  }
  for (const Field& field : scope.fields) {
    if (!same(*read_field(field, {}), expr)) continue;
    const std::string name = show_identifier(field.column().name);
    if (!distinct) throw not_grouped(name, expr.span);
    throw invalid(name + " is not a valid order by expression", expr.span)
        .hint("with DISTINCT, select what you sort by");
  }
}

void check_groups(const Query& bound, const std::vector<ExprPtr>& keys, const Scope& scope) {
  std::vector<ExprPtr> selected;
  selected.reserve(bound.items.size());
  for (const SelectItem& item : bound.items) selected.push_back(item.expr);
  std::vector<ExprPtr> later = selected;
  for (const OrderKey& key : bound.order_by) {
    if (bound.distinct) check_determined(*key.expr, selected, scope, true);
    later.push_back(key.expr);
  }
  if (bound.having) later.push_back(bound.having);
  if (bound.qualify) later.push_back(bound.qualify);
  const auto aggregates = [](const ExprPtr& expr) { return expr->bound.has_aggregate; };
  if (bound.group_by.empty() && !bound.having && std::ranges::none_of(later, aggregates)) return;
  for (const ExprPtr& expr : later) check_determined(*expr, keys, scope);
}

}  // namespace

bool is_grouping_set(const Expr& key) {
  if (key.kind == Kind::Operator) return key.op == Op::Row;
  return key.kind == Kind::Call &&
         (key.function == "ROLLUP" || key.function == "CUBE" || key.function == "GROUPING SETS");
}

std::string output_name(std::size_t position) { return "c" + std::to_string(position); }

std::string name_of(const SelectItem& item) {
  if (!item.alias.empty()) return item.alias;
  if (item.expr->kind == Kind::Column) return item.expr->name.last();
  return upper(item.text.empty() ? render(*item.expr, Dialect::Snowflake) : item.text);
}

std::optional<std::size_t> ordinal(const Expr& key, std::size_t items) {
  const auto* number = std::get_if<std::int64_t>(&key.value);
  if (number == nullptr) return std::nullopt;
  if (*number >= 1 && std::cmp_less_equal(*number, items)) return *number - 1;
  throw invalid("there is no column " + std::to_string(*number) + " in the select list", key.span)
      .hint("it has " + std::to_string(items) + ", counted from 1");
}

Error not_grouped(const std::string& column, Span span) {
  return invalid(column + " is neither aggregated nor in the GROUP BY clause", span)
      .code("000979")
      .hint("group by it, or put it inside an aggregate such as MAX");
}

std::vector<SelectItem> Binder::expand_star(const Expr& star, const Scope& scope) {
  std::vector<SelectItem> items;
  for (const Field& field : scope.fields) {
    if (!qualifies(star.name, star.name.parts.size(), field)) continue;
    items.push_back({read_field(field, star.span), field.column().name});
  }
  if (items.empty() && !star.name.parts.empty()) {
    throw invalid("invalid identifier '" + star.name.show() + "'", star.span)
        .code("000904")
        .hint("name a table of FROM");
  }
  for (const ExprPtr& option : star.args) {
    const Expr& target = *option->args[option->function == "REPLACE" ? 1 : 0];
    const auto found = std::ranges::find(items, target.name.last(), &SelectItem::alias);
    if (found == items.end()) throw invalid_identifier(target.name, scope, target.span);
    if (option->function == "EXCLUDE") {
      std::erase_if(items, [&](const SelectItem& item) { return item.alias == target.name.last(); });
    } else if (option->function == "REPLACE") {
      found->expr = value(option->args[0], scope, kInList);
    } else {
      found->alias = option->args[1]->name.last();
    }
  }
  if (items.empty()) throw invalid("* stands for no column here", star.span).hint("name what to select");
  return items;
}

ExprPtr Binder::group_key(const ExprPtr& key, const Scope& scope) {
  if (is_grouping_set(*key)) {
    return seal(with_children(*key, [&](const ExprPtr& part) { return group_key(part, scope); }), {});
  }
  const std::optional<std::size_t> position = ordinal(*key, scope.aliases.size());
  return as_key(value(position ? scope.aliases[*position].expr : key, scope, {"GROUP BY"}));
}

OrderKey Binder::order_key(const OrderKey& key, const Scope& scope) {
  constexpr Place kInOrder{.clause = "ORDER BY", .aggregates = true, .windows = true, .aliases_first = true};
  const std::optional<std::size_t> position = ordinal(*key.expr, scope.aliases.size());
  return {as_key(position ? scope.aliases[*position].expr : value(key.expr, scope, kInOrder)), key.descending,
          key.nulls_first};
}

Query Binder::select(const Query& query, const Scope* outer) {
  Query bound{.span = query.span, .distinct = query.distinct, .limit = query.limit, .offset = query.offset};
  Scope scope{outer};
  if (query.from && query.from->kind == TableRef::Kind::Named && find_common_table(query.from->name) == nullptr) {
    Relation named = around_.resolver->relation(query.from->name);
    if (named.semantic_view) return select(over_semantic_clause(query), outer);
    bound.from = relation(*query.from, std::move(named), scope);
  } else if (query.from) {
    bound.from = table(*query.from, scope, outer);
  }

  scope.aliases.reserve(query.items.size());
  for (const SelectItem& item : query.items) {
    if (item.expr->kind == Kind::Star) {
      scope.aliases.append_range(expand_star(*item.expr, scope));
    } else {
      ExprPtr expr = value(item.expr, scope, kInList);
      scope.aliases.push_back({std::move(expr), name_of(item)});
    }
    check_width(scope.aliases.size(), item.expr->span);
  }
  Columns& columns = bound.bound_columns.emplace();
  columns.reserve(scope.aliases.size());
  bound.items.reserve(scope.aliases.size());
  for (const SelectItem& item : scope.aliases) {
    bound.items.push_back({item.expr, output_name(columns.size())});
    columns.push_back({item.alias, item.expr->type});
    const bool plain = !item.expr->bound.has_aggregate && !item.expr->bound.has_window;
    if (query.group_by_all && plain && item.expr->bound.has_column) bound.group_by.push_back(item.expr);
  }

  bound.where = condition(query.where, scope, {"WHERE"});
  for (const ExprPtr& key : query.group_by) bound.group_by.push_back(group_key(key, scope));
  std::vector<ExprPtr> keys;
  for (const ExprPtr& key : bound.group_by) add_leaves(key, keys);
  bound.having =
      condition(query.having, scope, {.clause = "HAVING", .aggregates = true, .aliases_first = true, .groups = &keys});
  bound.qualify = condition(query.qualify, scope, {.clause = "QUALIFY", .aggregates = true, .windows = true});
  for (const OrderKey& key : query.order_by) bound.order_by.push_back(order_key(key, scope));
  check_groups(bound, keys, scope);
  return bound;
}

}  // namespace glossa::sql
