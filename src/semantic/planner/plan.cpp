// With measures, a plan is made in three steps: breakdown.h, pass.h, align.h. Without, in one: listing.h.
// Both read tables through rows.h.

#include "semantic/plan.h"

#include <algorithm>

#include "semantic/planner/align.h"
#include "semantic/planner/listing.h"

namespace glossa::semantic {

Plan plan(const View& view, const Request& request, const PlanOptions& options) {
  using Role = Request::Output::Role;
  const auto has = [&](Role role) { return std::ranges::contains(request.outputs, role, &Request::Output::role); };
  if (request.outputs.empty()) throw invalid("the query selects nothing").hint("name a metric, a dimension or a fact");
  if (request.outputs.size() > planner::kMaxColumns) {
    throw Error(ErrorKind::Limit, "the query has more than " + std::to_string(planner::kMaxColumns) + " columns")
        .at(request.outputs[planner::kMaxColumns].expr->span);
  }
  if (has(Role::Measure) && has(Role::Detail)) {
    throw invalid("FACTS and METRICS cannot be used together",
                  std::ranges::find(request.outputs, Role::Detail, &Request::Output::role)->expr->span)
        .hint("list the fact in DIMENSIONS to group by it, or aggregate it in METRICS");
  }
  planner::Draft draft(view, request, options);
  sql::Query query = has(Role::Measure) ? planner::align(draft, planner::break_down(draft)) : planner::list_rows(draft);
  return std::move(draft).finish(std::move(query));
}

}  // namespace glossa::semantic
