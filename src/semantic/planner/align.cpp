#include "semantic/planner/align.h"

#include <algorithm>
#include <utility>

#include "semantic/planner/pass.h"
#include "semantic/planner/shapes.h"

namespace glossa::semantic::planner {
namespace {

using sql::ExprPtr;

// Every branch of a union has a column for every part, so many passes are stacked a few at a time.
constexpr std::size_t kMaxStacked = 8;

// A CTE with one row for each group: the groups, then some of the parts.
struct Figures {
  std::string name;
  std::vector<std::size_t> parts;
};

// The groups and `parts`, as they are.
std::vector<sql::SelectItem> plain_columns(const Breakdown& breakdown, const std::vector<std::size_t>& parts) {
  std::vector<sql::SelectItem> columns;
  const auto add = [&](std::size_t slot, const std::string& name) {
    columns.push_back({sql::slot(static_cast<int>(slot)), name});
  };
  for (const sql::SelectItem& group : breakdown.groups) add(columns.size(), group.alias);
  for (std::size_t part : parts) add(breakdown.groups.size() + part, breakdown.parts[part].name);
  return columns;
}

// One row for certain, as any other aggregate gives without groups.
sql::Query total_of_snapshot(Draft& draft, const Breakdown& breakdown, const Pass& pass, sql::Query snapshot) {
  sql::Query query{.from = cte_table(draft.define("LAST_SNAPSHOT", std::move(snapshot)))};
  for (std::size_t position : pass.parts) {
    const Part& part = breakdown.parts[position];
    query.items.push_back({or_empty_result(sql::call("MAX", {sql::column(part.name)}), *part.expr), part.name});
  }
  return query;
}

Figures define(Draft& draft, const Breakdown& breakdown, const Pass& pass) {
  const Part& first = breakdown.parts[pass.parts[0]];
  sql::Query query =
      first.nested ? align(draft, *first.nested) : select(draft, breakdown, pass, plain_columns(breakdown, pass.parts));
  if (first.basis.snapshot && breakdown.groups.empty()) {
    query = total_of_snapshot(draft, breakdown, pass, std::move(query));
  }
  const std::string& subject = first.nested ? first.name : draft.view.tables[first.basis.table].name;
  return {draft.define(subject + "_METRICS", std::move(query)), pass.parts};
}

// Computes `columns` from a table of groups and parts. If it is `stacked`, each part is in one of a group's rows.
sql::Query read(const Breakdown& breakdown, sql::TableRefPtr from, bool stacked,
                const std::vector<sql::SelectItem>& columns) {
  const auto figure = [&](const ExprPtr& expr) -> ExprPtr {
    if (expr->kind != sql::Expr::Kind::Slot) return nullptr;
    if (std::cmp_less(expr->slot, breakdown.groups.size())) return sql::column(breakdown.groups[expr->slot].alias);
    ExprPtr value = sql::column(breakdown.parts[expr->slot - breakdown.groups.size()].name);
    return stacked ? sql::call("MAX", {value}) : value;
  };
  sql::Query query{.from = std::move(from)};
  for (const sql::SelectItem& column : columns) {
    query.items.push_back(item(sql::rewrite(column.expr, figure), column.alias));
  }
  if (stacked) {
    for (const sql::SelectItem& group : breakdown.groups) query.group_by.push_back(sql::column(group.alias));
  }
  return query;
}

// UNION ALL keeps every group of every side, and the GROUP BY that follows lines up NULL with NULL on any engine.
Figures stack(Draft& draft, const Breakdown& breakdown, std::span<const Figures> sides) {
  Figures all;
  for (const Figures& side : sides) all.parts.append_range(side.parts);
  const ExprPtr null = sql::literal({});
  sql::Query query{.kind = sql::Query::Kind::UnionAll};
  for (const Figures& side : sides) {
    sql::Query branch{.from = cte_table(side.name)};
    for (const sql::SelectItem& group : breakdown.groups) branch.items.push_back({sql::column(group.alias)});
    for (std::size_t part : all.parts) {
      const std::string& name = breakdown.parts[part].name;
      branch.items.push_back(item(std::ranges::contains(side.parts, part) ? sql::column(name) : null, name));
    }
    query.operands.push_back(sql::share(std::move(branch)));
  }
  all.name = draft.define("ALL_METRICS", std::move(query));
  return all;
}

}  // namespace

sql::Query align(Draft& draft, const Breakdown& breakdown) {
  const std::vector<Pass> passes = assign_passes(breakdown);
  const bool grouped = !breakdown.groups.empty();
  if (passes.size() == 1 && !breakdown.parts[0].nested) {
    const auto windowed = [](const sql::SelectItem& column) { return has_window(*column.expr); };
    if (!breakdown.parts[0].basis.snapshot || (grouped && std::ranges::none_of(breakdown.columns, windowed))) {
      return select(draft, breakdown, passes[0], breakdown.columns);
    }
  }
  if (passes.empty() && grouped) {
    throw invalid("the query's metrics aggregate no table, so there are no rows to group")
        .hint("add a metric of a table, or leave out the dimensions");
  }

  std::vector<Figures> sides;
  sides.reserve(passes.size());
  for (const Pass& pass : passes) sides.push_back(define(draft, breakdown, pass));
  if (!grouped || sides.size() == 1) {
    sql::TableRefPtr from;
    for (const Figures& side : sides) {
      from = from ? sql::join(sql::JoinKind::Cross, from, cte_table(side.name), nullptr) : cte_table(side.name);
    }
    return read(breakdown, from, false, breakdown.columns);
  }
  std::size_t next = 0;
  for (; sides.size() - next > kMaxStacked; next += kMaxStacked) {
    Figures some = stack(draft, breakdown, std::span(sides).subspan(next, kMaxStacked));
    sql::Query merged = read(breakdown, cte_table(some.name), true, plain_columns(breakdown, some.parts));
    some.name = draft.define("MERGED_METRICS", std::move(merged));
    sides.push_back(std::move(some));
  }
  return read(breakdown, cte_table(stack(draft, breakdown, std::span(sides).subspan(next)).name), true,
              breakdown.columns);
}

}  // namespace glossa::semantic::planner
