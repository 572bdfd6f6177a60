#include "semantic/groupings.h"

#include "semantic/plan.h"
#include "sql/functions.h"
#include "sql/tree.h"

namespace glossa::semantic {
namespace {

using Role = Request::Output::Role;

// Outside its aggregates, a metric names dimensions only in OVER.
void add_required(const View& view, const sql::Expr& expr, std::map<MemberId, bool>& dimensions) {
  if (sql::is_aggregate(expr)) return;
  if (expr.kind == sql::Expr::Kind::Slot && view.members[expr.slot].kind == Member::Kind::Dimension) {
    dimensions[expr.slot] = true;
  }
  sql::for_each_child(expr, [&](const sql::ExprPtr& child) { add_required(view, *child, dimensions); });
}

Request::Output group(MemberId dimension) {
  return {.role = Role::Group, .name = "GROUP_" + std::to_string(dimension), .expr = sql::slot(dimension)};
}

}  // namespace

std::map<MemberId, bool> groupings(const View& view, const Name& metric) {
  const sql::ExprPtr measure = resolve_measure(
      view, sql::share(sql::Expr{.kind = sql::Expr::Kind::Column, .span = metric.span, .name = metric}));
  if (measure->kind != sql::Expr::Kind::Slot || view.members[measure->slot].kind != Member::Kind::Metric) {
    throw invalid(metric.show() + " is not a metric", metric.span).hint("SHOW SEMANTIC METRICS lists them");
  }
  return groupings(view, measure->slot);
}

std::map<MemberId, bool> groupings(const View& view, MemberId member) {
  const bool is_metric = view.members[member].kind == Member::Kind::Metric;
  const sql::ExprPtr measure = is_metric ? sql::slot(member) : sql::call("COUNT", {sql::slot(member)});
  std::map<MemberId, bool> dimensions;
  if (is_metric) add_required(view, *view.members[member].expr, dimensions);

  Request request{.outputs = {{.role = Role::Measure, .name = "MEASURE", .expr = measure}}};
  for (const auto& [dimension, required] : dimensions) request.outputs.push_back(group(dimension));
  const auto count = static_cast<MemberId>(view.members.size());
  for (MemberId id = 0; id < count; ++id) {
    if (view.members[id].kind == Member::Kind::Variable) request.variables[id] = sql::literal({});
  }
  for (MemberId id = 0; id < count; ++id) {
    if (view.members[id].kind != Member::Kind::Dimension || dimensions.contains(id)) continue;
    request.outputs.push_back(group(id));
    try {
      plan(view, request);
      dimensions[id] = false;
    } catch (const Error& error) {
      if (error.code() != "010234" && error.code() != "010246") throw;
    }
    request.outputs.pop_back();
  }
  return dimensions;
}

}  // namespace glossa::semantic
