// Syntax that is bound as the plainer query it stands for.

#include <algorithm>

#include "base/text.h"
#include "sql/binder/binder.h"
#include "sql/render.h"
#include "sql/tree.h"

namespace glossa::sql {
namespace {

using Kind = Expr::Kind;
using List = SemanticClause::List;

bool is_measure(const Expr& expr) { return is_aggregate(expr) || (expr.kind == Kind::Call && expr.function == "AGG"); }

bool is_named(const Expr& expr, const std::string& name) {
  return expr.kind == Kind::Column && expr.name.parts.size() == 1 && expr.name.last() == name;
}

// A member's bare name is unique in its view, or the planner refuses it.
bool same_members(const Expr& a, const Expr& b) {
  if (a.kind != Kind::Column || b.kind != Kind::Column) return same(a, b);
  return a.name == b.name || is_named(a, b.name.last()) || is_named(b, a.name.last());
}

// Moves the members and aggregates of a SELECT into a SEMANTIC_VIEW clause, and leaves the rest to be computed on top.
class SemanticSelect {
 public:
  explicit SemanticSelect(const Query& select) : select_(select), clause_{.view = select.from->name} {
    clause_.span = select.from->span;
    if (select.qualify) throw refused("QUALIFY", select.qualify->span);
    for (const SelectItem& item : select.items) {
      if (item.expr->kind == Kind::Star) throw refused("*", item.expr->span);
      ExprPtr expr = written_out(item.expr);
      items_.push_back({std::move(expr), name_of(item)});
    }
  }

  Query rewritten() && {
    Query outer{.span = select_.span, .distinct = select_.distinct, .limit = select_.limit, .offset = select_.offset};
    outer.order_by = select_.order_by;
    for (OrderKey& key : outer.order_by) key.expr = key_of(key.expr, true);
    const ExprPtr having = select_.having ? written_out(select_.having, true) : nullptr;
    const auto measures = [](const auto& part) { return contains(*part.expr, is_measure); };
    grouped_ = !select_.group_by.empty() || select_.group_by_all || having || std::ranges::any_of(items_, measures) ||
               std::ranges::any_of(outer.order_by, measures);
    for (const ExprPtr& key : select_.group_by) {
      if (is_grouping_set(*key)) throw refused("a grouping set", key->span);
      add(List::Dimensions, key_of(key, false));
    }
    for (const SelectItem& item : items_) {
      if (select_.group_by_all && !measures(item) && item.expr->kind != Kind::Literal) add(List::Dimensions, item.expr);
    }

    for (const SelectItem& item : items_) outer.items.push_back({on_top(item.expr), item.alias});
    for (OrderKey& key : outer.order_by) key.expr = on_top(key.expr);
    std::erase_if(outer.order_by, [](const OrderKey& key) { return key.expr->kind == Kind::Literal; });
    if (having) outer.where = on_top(having);
    if (select_.where) clause_.where = written_out(select_.where);
    outer.from = share(TableRef{.kind = TableRef::Kind::Semantic, .alias = "?", .semantic = share(std::move(clause_))});
    return outer;
  }

 private:
  static Error refused(const std::string& what, Span span) {
    return invalid(what + " cannot be used on a semantic view named in FROM", span)
        .hint("select from SEMANTIC_VIEW(...) instead");
  }

  // Without the view's own name or alias, and with select aliases replaced. `UPPER(town) AS town` shows that TOWN is a
  // member too, and the member wins unless `aliases_first`.
  ExprPtr written_out(const ExprPtr& expr, bool aliases_first = false) const {
    if (expr->window) throw refused("a window function", expr->span);
    if (expr->kind != Kind::Column) {
      const bool measure = is_measure(*expr);
      return map_children(expr, [&](const ExprPtr& child) { return written_out(child, aliases_first && !measure); });
    }
    const TableRef& view = *select_.from;
    if (expr->name.parts.size() > 1 && expr->name.parts[0] == (view.alias.empty() ? view.name.last() : view.alias)) {
      Expr bare = *expr;
      bare.name.parts.erase(bare.name.parts.begin());
      return share(std::move(bare));
    }
    for (const SelectItem& item : items_) {
      if (!is_named(*expr, item.alias)) continue;
      const auto names_it = [&](const Expr& part) {
        if (++visited_ > kMaxColumns * 100) throw Error(ErrorKind::Limit, "the aliases are too large to write out");
        return part.kind == Kind::Column && part.name.last() == item.alias;
      };
      return contains(*item.expr, names_it) && !aliases_first ? expr : item.expr;
    }
    return expr;
  }

  ExprPtr key_of(const ExprPtr& key, bool aliases_first) const {
    const std::optional<std::size_t> position = ordinal(*key, items_.size());
    return position ? items_[*position].expr : written_out(key, aliases_first);
  }

  ExprPtr find(const Expr& expr) const {
    for (const SemanticClause::Item& item : clause_.items) {
      if (same_members(*item.expr, expr)) return column("?", item.alias);
    }
    return nullptr;
  }

  ExprPtr add(List list, const ExprPtr& expr) {
    if (ExprPtr known = find(*expr)) return known;
    return column("?", clause_.items.emplace_back(list, expr, "COLUMN_" + std::to_string(clause_.items.size())).alias);
  }

  ExprPtr on_top(const ExprPtr& expr) {
    return rewrite(expr, [&](const ExprPtr& part) -> ExprPtr {
      if (is_measure(*part)) return add(List::Metrics, part);
      if (ExprPtr known = find(*part); known || part->kind != Kind::Column) return known;
      if (grouped_) throw not_grouped(part->name.show(), part->span).hint("group by it; a metric goes inside AGG()");
      return add(select_.distinct ? List::Dimensions : List::Facts, part);
    });
  }

  const Query& select_;
  SemanticClause clause_;
  std::vector<SelectItem> items_;
  bool grouped_ = false;
  mutable std::size_t visited_ = 0;
};

// The columns of `source` but those that `used` holds for.
std::vector<SelectItem> other_columns(const Query& source, const std::function<bool(const std::string&)>& used) {
  std::vector<SelectItem> items;
  for (const Column& kept : *source.bound_columns) {
    if (!used(kept.name)) items.push_back({column(kept.name)});
  }
  return items;
}

Query unpivoted(const Pivot& pivot, const QueryPtr& source) {
  const std::vector<SelectItem> others = other_columns(*source, [&](const std::string& name) {
    return std::ranges::any_of(pivot.items, [&](const SelectItem& item) { return is_named(*item.expr, name); });
  });
  Query all{.kind = Query::Kind::UnionAll};
  for (const SelectItem& item : pivot.items) {
    if (item.expr->kind != Kind::Column) throw invalid("UNPIVOT takes columns", item.expr->span).hint("name one");
    Query branch{.items = others, .from = derived_table(source, "")};
    branch.items.push_back({literal(name_of(item)), pivot.key.last()});
    branch.items.push_back({item.expr, pivot.value});
    if (!pivot.include_nulls) branch.where = operation(Op::Not, {operation(Op::IsNull, {item.expr})});
    all.operands.push_back(share(std::move(branch)));
  }
  return all.operands.size() == 1 ? *all.operands[0] : all;
}

}  // namespace

Query over_semantic_clause(const Query& select) { return SemanticSelect(select).rewritten(); }

Query pivoted(const Pivot& pivot, const QueryPtr& source) {
  if (!pivot.aggregate) return unpivoted(pivot, source);
  const Expr& aggregate = *pivot.aggregate;
  if (!is_aggregate(aggregate) || aggregate.args.size() != 1) {
    throw invalid("PIVOT takes an aggregate of one column", aggregate.span).hint("as in SUM(amount)");
  }
  Query query{.from = derived_table(source, ""), .group_by_all = true};
  query.items = other_columns(*source, [&](const std::string& name) {
    return name == pivot.key.last() || contains(aggregate, [&](const Expr& part) { return is_named(part, name); });
  });
  const ExprPtr key = share(Expr{.kind = Kind::Column, .span = pivot.key.span, .name = {{pivot.key.last()}}});
  const ExprPtr value = aggregate.args[0]->kind == Kind::Star ? literal(true) : aggregate.args[0];
  for (const SelectItem& item : pivot.items) {
    Expr cell = aggregate;
    cell.args = {call("IFF", {operation(Op::NotDistinctFrom, {key, item.expr}), value, literal({})})};
    query.items.push_back(
        {share(std::move(cell)), item.alias.empty() ? render(*item.expr, Dialect::Snowflake) : item.alias});
  }
  return query;
}

}  // namespace glossa::sql
