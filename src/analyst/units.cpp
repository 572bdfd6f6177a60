#include "analyst/units.h"

#include <algorithm>

#include "analyst/formula.h"
#include "sql/tree.h"

namespace glossa::analyst {
namespace {

using semantic::Analysis;
using semantic::Measure;
using semantic::Member;
using semantic::MemberId;
using sql::Expr;

// The COUNT(DISTINCT unit) that guards a metric, or null.
sql::ExprPtr count_of_units(const Member& metric) {
  if (metric.kind != Member::Kind::Metric || metric.expr->kind != Expr::Kind::Case || metric.expr->args.size() != 2)
    return nullptr;
  const Expr& test = *metric.expr->args[0];
  if (test.kind != Expr::Kind::Operator || test.op != sql::Op::LessEqual) return nullptr;
  const Expr& count = *test.args[0];
  const bool counts = count.function == "COUNT" && count.distinct && count.args.size() == 1;
  return counts && to_text(test.args[1]->value) == "1" ? test.args[0] : nullptr;
}

std::optional<MemberId> dimension_for(const semantic::View& view, const sql::ExprPtr& expr) {
  const sql::ExprPtr wanted = written_out(view, expr);
  const auto found = std::ranges::find_if(view.members, [&](const Member& member) {
    return member.kind == Member::Kind::Dimension && !member.is_private &&
           sql::same(*written_out(view, member.expr), *wanted);
  });
  if (found == view.members.end()) return std::nullopt;
  return static_cast<MemberId>(found - view.members.begin());
}

// Whether one group's figure is added to, or set against, another's.
bool combines_groups(const Analysis& analysis) {
  const auto across = [](const Measure& measure) { return measure.kind >= Measure::Kind::Share; };
  return analysis.summary || analysis.limit || std::ranges::any_of(analysis.measures, across);
}

// Each use of the metric by itself, in the groups whose rows must have one unit.
std::vector<Analysis> uses_of(const Analysis& analysis, MixedUnits guarded) {
  const bool by_unit = std::ranges::contains(analysis.groups, guarded.unit, &semantic::Group::member);
  std::vector<Analysis> uses = {semantic::isolate(analysis, guarded.metric, by_unit || !combines_groups(analysis))};
  for (const Measure& measure : analysis.measures) {
    for (const Measure* leaf : semantic::leaves(measure)) {
      if (leaf->member != guarded.metric || *leaf == uses[0].measures[0]) continue;
      Analysis other = uses[0];
      other.measures = {*leaf};
      uses.push_back(std::move(other));
    }
  }
  return uses;
}

}  // namespace

std::optional<MixedUnits> find_mixed_units(const ViewSource& source, const Analysis& analysis) {
  for (const MemberId metric : semantic::measured_members(analysis)) {
    const sql::ExprPtr count = count_of_units(source.view().members[metric]);
    const auto unit = count ? dimension_for(source.view(), count->args[0]) : std::nullopt;
    if (!unit) continue;
    const MixedUnits guarded{metric, *unit};
    for (Analysis& use : uses_of(analysis, guarded)) {
      use.thresholds = {{.op = sql::Op::Greater, .values = {std::int64_t{1}}}};
      if (!source.run(use, {{metric, count}}).result.rows.empty()) return guarded;
    }
  }
  return std::nullopt;
}

}  // namespace glossa::analyst
