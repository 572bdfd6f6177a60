#pragma once

// The one typed description of what was asked.

#include <map>

#include "semantic/plan.h"

namespace glossa::semantic {

struct Analysis {};

// Metrics or facts to be computed by another measure (from resolve_measure) in place of their own definition.
using Substitutes = std::map<MemberId, sql::ExprPtr>;

// Columns come out as groups, then measures, named in upper case; rows in a stable order.
Plan plan(const View& view, const Analysis& analysis, const PlanOptions& options = {},
          const Substitutes& substitutes = {});

// In plain words, with periods as dates: "net revenue by region, for order date from 2026-07-01 to 2026-09-30".
std::string restate(const View& view, const Analysis& analysis);

// The metrics and aggregated facts that the analysis names, wherever it does.
std::vector<MemberId> measured_members(const Analysis& analysis);
// The filters, dimensions and facts that it groups by, lists or tests.
std::vector<MemberId> other_members(const Analysis& analysis);

// Only the measure of `member`, as the last column, under the conditions and period that it has in `analysis`, with no
// order, limit or condition on measures. Grouped as before, or in total.
Analysis isolate(const Analysis& analysis, MemberId member, bool keep_groups);

}  // namespace glossa::semantic
