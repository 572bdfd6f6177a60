#include "semantic/planner/pass.h"

#include <algorithm>
#include <array>
#include <utility>

#include "semantic/planner/keys.h"
#include "semantic/planner/rows.h"
#include "semantic/planner/shapes.h"
#include "sql/functions.h"

namespace glossa::semantic::planner {
namespace {

using sql::Expr;
using sql::ExprPtr;
using sql::Op;

// Aggregates of one argument for which a NULL is as good as no row.
constexpr auto kSkipNulls = std::to_array<std::string_view>({"AVG", "COUNT", "MAX", "MEDIAN", "MIN", "SUM"});

// Whether a part comes out the same from a pass that also reads rows which fail its condition.
bool tolerates_other_rows(const Part& part) {
  if (part.basis.snapshot) return false;
  return !part.where || !sql::contains(*part.expr, [](const Expr& expr) {
    return expr.window ||
           (sql::is_aggregate(expr) && (expr.args.size() != 1 || !std::ranges::contains(kSkipNulls, expr.function)));
  });
}

bool counts_rows(const Expr& expr) {
  return is_count(expr) && expr.args.size() == 1 && expr.args[0]->kind == Expr::Kind::Star;
}

// The part's expression, with its condition moved inside its aggregates.
ExprPtr apply_condition(const Part& part, bool grouped) {
  const ExprPtr rows = sql::call("COUNT_IF", {part.where});
  if (grouped && counts_rows(*part.expr)) return sql::call("NULLIF", {rows, integer(0)});
  ExprPtr value = sql::rewrite(part.expr, [&](const ExprPtr& expr) -> ExprPtr {
    if (!sql::is_aggregate(*expr)) return nullptr;
    Expr call = *expr;
    call.args[0] = only_when(part.where, counts_rows(call) ? integer(1) : call.args[0]);
    return sql::share(std::move(call));
  });
  if (!grouped || (!sql::contains(*part.expr, is_count) && null_with(*part.expr, sql::is_aggregate))) return value;
  return only_when(sql::operation(Op::Greater, {rows, integer(0)}), value);
}

// What the rows of some part meet; null for every row.
ExprPtr wanted_rows(const Breakdown& breakdown, const Pass& pass) {
  std::vector<ExprPtr> conditions;
  ExprPtr any;
  for (std::size_t part : pass.parts) {
    const ExprPtr& where = breakdown.parts[part].where;
    if (!where) return nullptr;
    if (std::ranges::any_of(conditions, [&](const ExprPtr& known) { return same_condition(known, where); })) continue;
    any = either(any, conditions.emplace_back(where));
  }
  return any;
}

// Whether GROUP BY can repeat `expr`. It would take a constant for a position, and not recognise a subquery.
bool repeatable(const Expr& expr) {
  return sql::contains(expr, [](const Expr& part) { return part.kind == Expr::Kind::Column; }) &&
         !sql::contains(expr, [](const Expr& part) { return part.query != nullptr; });
}

// Groups by the snapshot's dimensions too, and keeps the last of them in each of the query's groups.
void keep_last_snapshot(sql::Query& query, std::vector<ExprPtr> groups, const Member& metric, Rows& rows) {
  sql::Window last_first{.partition = std::move(groups)};
  for (const Member::SnapshotKey& key : metric.non_additive_by) {
    const ExprPtr value = rows.lower(sql::slot(key.dimension, metric.span));
    last_first.order.push_back({value, !key.descending, key.nulls_first.transform(std::logical_not())});
    const auto is_it = [&](const ExprPtr& group) { return sql::same(*group, *value); };
    if (value->kind != Expr::Kind::Literal && std::ranges::none_of(query.group_by, is_it)) {
      query.group_by.push_back(value);
    }
  }
  query.qualify = is_first_row(std::move(last_first));
}

}  // namespace

std::vector<Pass> assign_passes(const Breakdown& breakdown) {
  std::vector<Pass> passes;
  for (std::size_t position = 0; position < breakdown.parts.size(); ++position) {
    const Part& part = breakdown.parts[position];
    const auto tolerant = [&](std::size_t other) { return tolerates_other_rows(breakdown.parts[other]); };
    const auto unmixed = [&](const Pass& pass) {
      return !pass.mixed && same_condition(breakdown.parts[pass.parts[0]].where, part.where);
    };
    const auto found = std::ranges::find_if(passes, [&](const Pass& pass) {
      if (part.nested || !same(breakdown.parts[pass.parts[0]].basis, part.basis)) return false;
      return unmixed(pass) || (tolerant(position) && (pass.mixed || std::ranges::all_of(pass.parts, tolerant)));
    });
    if (found == passes.end()) {
      passes.push_back({{position}});
    } else {
      found->mixed = !unmixed(*found);
      found->parts.push_back(position);
    }
  }
  return passes;
}

sql::Query select(Draft& draft, const Breakdown& breakdown, const Pass& pass,
                  const std::vector<sql::SelectItem>& columns) {
  const Basis& basis = breakdown.parts[pass.parts[0]].basis;
  const int group_count = static_cast<int>(breakdown.groups.size());
  Rows rows(draft, basis.table, table_keys(draft.view, basis.table), basis.first_hops);
  const std::function<ExprPtr(const ExprPtr&)> lower = [&](const ExprPtr& expr) -> ExprPtr {
    if (sql::is_aggregate(*expr)) return rows.lower_call(expr);
    if (expr->kind != Expr::Kind::Slot) return nullptr;
    if (expr->slot < group_count) return rows.lower(on_time_axis(breakdown.groups[expr->slot].expr, basis.time_axis));
    const Part& part = breakdown.parts[expr->slot - group_count];
    return sql::rewrite(pass.mixed && part.where ? apply_condition(part, group_count > 0) : part.expr, lower);
  };

  sql::Query query;
  std::vector<ExprPtr> groups;
  query.items.reserve(columns.size());
  for (const sql::SelectItem& column : columns) {
    const ExprPtr& value = query.items.emplace_back(item(sql::rewrite(column.expr, lower), column.alias)).expr;
    if (column.expr->kind != Expr::Kind::Slot || column.expr->slot >= group_count) continue;
    groups.push_back(value);
    query.group_by.push_back(repeatable(*value) ? value : integer(std::ssize(query.items)));
  }
  const ExprPtr where = sql::all_of({on_time_axis(draft.request.where, basis.time_axis), wanted_rows(breakdown, pass)});
  if (where) query.where = rows.lower_filter(where);
  if (basis.snapshot) keep_last_snapshot(query, std::move(groups), *basis.snapshot, rows);
  query.from = std::move(rows).from();
  return query;
}

}  // namespace glossa::semantic::planner
