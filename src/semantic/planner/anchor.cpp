#include "semantic/planner/anchor.h"

#include <algorithm>

#include "semantic/plan.h"
#include "sql/functions.h"
#include "sql/tree.h"

namespace glossa::semantic {
namespace planner {
namespace {

void add_once(std::vector<TableId>& tables, TableId table) {
  if (table != kNone && !std::ranges::contains(tables, table)) tables.push_back(table);
}

}  // namespace

bool is_member(const View& view, const sql::Expr& expr, Member::Kind kind) {
  return expr.kind == sql::Expr::Kind::Slot && expr.slot >= 0 && view.members[expr.slot].kind == kind;
}

void add_row_tables(const View& view, const sql::Expr& expr, std::vector<TableId>& tables) {
  if (expr.kind == sql::Expr::Kind::Column) {
    add_once(tables, view.find_table(expr.name.parts.front()));
  } else if (expr.kind == sql::Expr::Kind::Slot) {
    if (expr.slot >= 0 && !is_member(view, expr, Member::Kind::Metric)) add_once(tables, view.members[expr.slot].table);
  } else if (!sql::is_aggregate(expr)) {
    sql::for_each_child(expr, [&](const sql::ExprPtr& child) { add_row_tables(view, *child, tables); });
  }
}

TableId anchor(const View& view, const Paths& paths, const sql::Expr& aggregate, TableId home) {
  std::vector<TableId> tables;
  add_once(tables, home);
  sql::for_each_child(aggregate, [&](const sql::ExprPtr& child) { add_row_tables(view, *child, tables); });
  if (tables.empty()) return kNone;
  // Where none is finest, the fault is reported at the first member that cannot be reached.
  const TableId finest = paths.finest(tables);
  return finest == kNone ? tables.front() : finest;
}

}  // namespace planner

std::vector<TableId> anchors(const View& view, const sql::Expr& measure) {
  const planner::Paths paths(view);
  std::vector<TableId> tables;
  std::set<MemberId> seen;
  std::vector<std::pair<const sql::Expr*, TableId>> pending{{&measure, kNone}};
  for (std::size_t i = 0; i < pending.size(); ++i) {
    const auto [expr, home] = pending[i];
    if (sql::is_aggregate(*expr)) {
      planner::add_once(tables, planner::anchor(view, paths, *expr, home));
    } else if (!planner::is_member(view, *expr, Member::Kind::Metric)) {
      sql::for_each_child(*expr, [&](const sql::ExprPtr& child) { pending.emplace_back(child.get(), home); });
    } else if (seen.insert(expr->slot).second) {
      pending.emplace_back(view.members[expr->slot].expr.get(), view.members[expr->slot].table);
    }
  }
  return tables;
}

std::optional<int> distance(const View& view, TableId from, TableId to) {
  if (from == to) return 0;
  if (from == kNone || to == kNone) return std::nullopt;
  return planner::Paths(view).shortest(from, to).transform(
      [](const planner::Path& path) { return static_cast<int>(path.size()); });
}

}  // namespace glossa::semantic
