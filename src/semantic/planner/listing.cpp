#include "semantic/planner/listing.h"

#include <algorithm>

#include "semantic/planner/anchor.h"
#include "semantic/planner/rows.h"
#include "semantic/planner/shapes.h"

namespace glossa::semantic::planner {
namespace {

using sql::ExprPtr;

// The finest table listed. Tables that only share a child, such as shop and product, are listed through it if the
// condition names it.
TableId base_of(const Draft& draft, bool merged) {
  const Request& request = draft.request;
  std::vector<TableId> tables;
  for (const Request::Output& output : request.outputs) add_row_tables(draft.view, *output.expr, tables);
  TableId base = draft.paths.finest(tables);
  if (base == kNone && request.where && (merged || tables.empty())) {
    add_row_tables(draft.view, *request.where, tables);
    base = draft.paths.finest(tables);
  }
  if (tables.empty()) {
    throw invalid("the query names no fact, dimension or metric", request.outputs.front().expr->span)
        .hint("SHOW SEMANTIC DIMENSIONS lists what a view has");
  }
  return base == kNone ? tables.front() : base;
}

// Conditions on a finer table select the rows that have one such row meeting them all. Gives the other conditions.
ExprPtr filter_by_finer_tables(const Draft& draft, TableId base, Rows& rows) {
  std::vector<ExprPtr> direct;
  std::vector<std::pair<TableId, ExprPtr>> related;
  for (const ExprPtr& conjunct : conjuncts(draft.request.where)) {
    std::vector<TableId> tables{base};
    add_row_tables(draft.view, *conjunct, tables);
    TableId finer = draft.paths.finest(tables);
    if (finer == base || finer == kNone) {
      direct.push_back(conjunct);
      continue;
    }
    ExprPtr condition = conjunct;
    std::erase_if(related, [&](const auto& other) {
      const TableId common = draft.paths.finest(std::vector{finer, other.first});
      if (common == kNone) return false;
      finer = common;
      condition = sql::all_of({other.second, condition});
      return true;
    });
    related.emplace_back(finer, condition);
  }
  for (const auto& [finer, condition] : related) rows.keep_related(finer, condition);
  return sql::all_of(direct);
}

}  // namespace

sql::Query list_rows(Draft& draft) {
  const Request& request = draft.request;
  sql::Query query{.distinct =
                       !std::ranges::contains(request.outputs, Request::Output::Role::Detail, &Request::Output::role)};
  const TableId base = base_of(draft, query.distinct);
  Rows rows(draft, base, {});
  for (const Request::Output& output : request.outputs) {
    query.items.push_back(item(rows.lower(output.expr), output.name));
  }
  if (request.where) {
    if (const ExprPtr direct = filter_by_finer_tables(draft, base, rows)) query.where = rows.lower_filter(direct);
  }
  query.from = std::move(rows).from();
  return query;
}

}  // namespace glossa::semantic::planner
