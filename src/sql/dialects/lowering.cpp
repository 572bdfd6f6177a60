#include "sql/dialects/lowering.h"

#include <algorithm>
#include <ranges>

#include "base/number.h"
#include "sql/binder/binder.h"
#include "sql/tree.h"

namespace glossa::sql {
namespace {

using Kind = Expr::Kind;

ExprPtr bound_column(const std::string& table, const std::string& name, Type type) {
  return seal({.kind = Kind::Column, .name = {{table, name}}, .bound = {.has_column = true}}, type);
}

void add_group_keys(const ExprPtr& key, std::vector<ExprPtr>& keys) {
  if (!is_grouping_set(*key)) return keys.push_back(key);
  for (const ExprPtr& part : key->args) add_group_keys(part, keys);
}

std::vector<ExprPtr> group_keys(const Query& select) {
  std::vector<ExprPtr> keys;
  for (const ExprPtr& key : select.group_by) add_group_keys(key, keys);
  return keys;
}

// Moves parts of a SELECT's expressions into a query below it.
class Stage {
 public:
  // Besides `keys`, it moves columns and subqueries, and `with_totals` aggregates and window functions too.
  Stage(Query below, std::vector<ExprPtr> keys, bool with_totals)
      : below_(std::move(below)), keys_(std::move(keys)), with_totals_(with_totals) {}

  bool moves(const Expr& expr) const {
    const bool total = expr.window || (expr.bound.function != nullptr && is_aggregate(expr));
    if (total) return with_totals_ || is_key(expr);
    if (expr.query && !with_totals_ && (expr.bound.has_aggregate || expr.bound.has_window)) return false;
    return expr.kind == Kind::Column || expr.query || is_key(expr);
  }

  ExprPtr above(const ExprPtr& expr) {
    if (!expr) return nullptr;
    if (!moves(*expr)) {
      Expr node = with_children(*expr, [&](const ExprPtr& child) { return above(child); });
      node.bound.has_aggregate = node.bound.has_aggregate && !with_totals_;
      node.bound.has_window = node.bound.has_window && !with_totals_;
      return share(std::move(node));
    }
    std::vector<SelectItem>& items = below_.items;
    const std::size_t position =
        std::ranges::find_if(items, [&](const SelectItem& item) { return same(*item.expr, *expr); }) - items.begin();
    if (position == items.size()) items.push_back({expr, output_name(position)});
    return bound_column(kAlias, output_name(position), expr->type);
  }

  // `select`, whose other clauses are this stage's by now, over the stage.
  Query under(Query select) && {
    for (SelectItem& item : select.items) item.expr = above(item.expr);
    for (OrderKey& key : select.order_by) key.expr = above(key.expr);
    for (ExprPtr& key : select.group_by) key = above(key);
    for (ExprPtr* clause : {&select.where, &select.having, &select.qualify}) *clause = above(*clause);
    if (below_.items.empty()) below_.items = {{typed_literal(true), output_name(0)}};
    select.from = derived_table(share(std::move(below_)), kAlias);
    return select;
  }

 private:
  static constexpr const char* kAlias = "s1";

  bool is_key(const Expr& expr) const {
    return std::ranges::any_of(keys_, [&](const ExprPtr& key) { return same(*key, expr); });
  }

  Query below_;
  std::vector<ExprPtr> keys_;
  bool with_totals_;
};

bool is_text_or_json(const ExprPtr& expr) { return expr->type == kText || expr->type.is_json(); }

// Some such functions are written as subqueries or lambdas, where an engine allows no aggregate and sees no group.
bool computes_text(const Stage& stage, const ExprPtr& expr) {
  if (stage.moves(*expr)) return false;
  const bool applies = expr->kind == Kind::Call || expr->kind == Kind::Cast;
  const bool varies = expr->bound.has_column || expr->bound.has_aggregate || expr->bound.has_window;
  if (applies && varies && (is_text_or_json(expr) || std::ranges::any_of(expr->args, is_text_or_json))) return true;
  return std::ranges::any_of(expr->args, [&](const ExprPtr& arg) { return computes_text(stage, arg); });
}

Query sorted_after_distinct(Query select) {
  const auto selected = std::ranges::to<std::vector>(select.items | std::views::transform(&SelectItem::expr));
  Query above{.with = std::move(select.with),
              .items = select.items,
              .order_by = std::exchange(select.order_by, {}),
              .limit = std::exchange(select.limit, {}),
              .offset = std::exchange(select.offset, 0)};
  select.with.clear();
  return Stage(std::move(select), selected, true).under(std::move(above));
}

bool reads_table(const ExprPtr& expr, const std::string& alias, bool that_one) {
  return contains(*expr, [&](const Expr& part) {
    return part.query || (part.kind == Kind::Column && (part.name.parts[0] == alias) == that_one);
  });
}

// Which operand of a comparison reads only the right table, while the other reads nothing of it.
std::size_t right_side(const Expr& test, const TableRef& join) {
  for (const std::size_t side : {0, 1}) {
    if (test.args.size() != 2 || join.right->alias.empty()) break;
    const std::string& alias = join.right->alias;
    if (!reads_table(test.args[side], alias, false) && !reads_table(test.args[1 - side], alias, true)) return side;
  }
  throw unsupported("an ASOF JOIN whose conditions mix its two sides", join.span)
      .hint("compare a value of the left table with one of the right");
}

void add_asof_keys(const ExprPtr& test, const TableRef& join, std::vector<ExprPtr>& keys) {
  if (!test || !reads_table(test, join.right->alias, true)) return;
  const Op op = test->kind == Kind::Operator ? test->op : Op::Or;
  if (op == Op::And) {
    for (const ExprPtr& part : test->args) add_asof_keys(part, join, keys);
  } else if (op == Op::Equal || op == Op::NotDistinctFrom) {
    keys.push_back(test->args[right_side(*test, join)]);
  } else {
    throw unsupported("an ASOF JOIN on anything but equal values", join.span).hint("test the rest in WHERE");
  }
}

}  // namespace

std::optional<Query> grouped_by_columns(const Query& select) {
  const std::vector<ExprPtr> keys = group_keys(select);
  const auto is_set = [](const ExprPtr& key) { return is_grouping_set(*key); };
  const bool has_sets = std::ranges::any_of(select.group_by, is_set);
  const auto is_refused = [&](const ExprPtr& key) {
    return has_sets ? key->kind != Kind::Column || key->bound.stored
                    : contains(*key, [](const Expr& part) { return part.query != nullptr; });
  };
  if (std::ranges::none_of(keys, is_refused)) return std::nullopt;
  Query above = select;
  Stage rows({.from = select.from, .where = std::exchange(above.where, {})}, keys, false);
  return std::move(rows).under(std::move(above));
}

std::optional<Query> staged(const Query& select) {
  if (select.distinct && !select.order_by.empty()) return sorted_after_distinct(select);
  if (std::optional<Query> grouped = grouped_by_columns(select)) return grouped;
  const std::vector<ExprPtr> keys = group_keys(select);
  Stage totals({.from = select.from, .where = select.where, .group_by = select.group_by, .having = select.having}, keys,
               true);
  const auto needs_stage = [&](const auto& item) {
    const bool totalled = !keys.empty() || item.expr->bound.has_aggregate || item.expr->bound.has_window;
    return totalled && computes_text(totals, item.expr);
  };
  if (!select.qualify && std::ranges::none_of(select.items, needs_stage) &&
      std::ranges::none_of(select.order_by, needs_stage)) {
    return std::nullopt;
  }
  Query above = select;
  above.where = std::exchange(above.qualify, {});
  above.group_by.clear();
  above.having = nullptr;
  return std::move(totals).under(std::move(above));
}

Query with_typed_operands(Query operation, bool all) {
  for (QueryPtr& operand : operation.operands) {
    if (operand->kind != Query::Kind::Select) continue;
    Query select = *operand;
    for (auto [item, column] : std::views::zip(select.items, *operation.bound_columns)) {
      if (column.type == Type{} || (!all && item.expr->type != Type{})) continue;
      item.expr = seal({.kind = Kind::Cast, .args = {item.expr}}, column.type);
    }
    operand = share(std::move(select));
  }
  return operation;
}

TableRef without_asof(const TableRef& join) {
  const std::string next_name = "glossa_next";
  const std::string& alias = join.right->alias;
  const std::size_t side = right_side(*join.match, join);
  const ExprPtr moment = join.match->args[side];
  const bool looks_back = (join.match->op == Op::Greater || join.match->op == Op::GreaterEqual) == (side == 1);
  Window nearer{.order = {{moment, !looks_back}}};
  add_asof_keys(join.on, join, nearer.partition);
  const ExprPtr next =
      typed_call({.kind = Kind::Call, .function = "LEAD", .args = {moment}, .window = share(std::move(nearer))});
  const Query spans{.items = {{star()}, {next, next_name}}, .from = join.right};

  std::vector<ExprPtr> matches_next = join.match->args;
  matches_next[side] = bound_column(alias, next_name, moment->type);
  const ExprPtr passed = typed_operation(join.match->op, std::move(matches_next), join.span);
  const ExprPtr is_nearest =
      typed_operation(Op::Not, {typed_call("COALESCE", {passed, typed_literal(false)}, join.span)}, join.span);
  std::vector<ExprPtr> tests = {join.match, is_nearest};
  if (join.on) tests.insert(tests.begin(), join.on);
  return {.kind = TableRef::Kind::Join,
          .join = JoinKind::Left,
          .left = join.left,
          .right = derived_table(share(spans), alias),
          .on = typed_operation(Op::And, std::move(tests), join.span)};
}

ExprPtr followed_path(ExprPtr value, const Expr& path) {
  const auto* text = std::get_if<std::string>(&path.value);
  if (text == nullptr) return nullptr;
  for (std::string_view rest = *text; !rest.empty();) {
    const char opening = rest[0];
    const bool closed = opening == '[' || opening == '"';
    const std::size_t end = closed ? rest.find(opening == '[' ? ']' : '"', 1) : rest.find_first_of(".[");
    const std::string_view part = closed ? rest.substr(1, end - 1) : rest.substr(0, end);
    if (part.empty() || part == "*" || (closed && end == std::string_view::npos)) return nullptr;
    const auto index = parse_count<std::int64_t>(part);
    if (opening == '[' && !index) return nullptr;
    value = typed_call("GET", {value, opening == '[' ? typed_literal(*index) : typed_literal(std::string(part))},
                       path.span);
    rest.remove_prefix(part.size() + (closed ? 2 : 0));
    if (rest.starts_with('.')) rest.remove_prefix(1);
  }
  return value;
}

}  // namespace glossa::sql
