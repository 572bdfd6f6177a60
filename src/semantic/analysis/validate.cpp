// An Analysis may come from outside the program, so nothing in it is trusted.

#include <algorithm>
#include <utility>

#include "semantic/analysis/lowering.h"

namespace glossa::semantic {
namespace {

constexpr int kMaxDepth = 16;
constexpr std::int64_t kMaxPlace = 1'000'000'000;

void require(bool holds, const char* rule) {
  if (!holds) throw invalid(rule);
}

struct Validator {
  const View& view;

  void member(MemberId id, bool metric) const {
    require(id >= 0 && std::cmp_less(id, view.members.size()) && !view.members[id].is_private,
            "the analysis names a member that the view lacks");
    require((view.members[id].kind == Member::Kind::Metric) == metric,
            metric ? "only a metric is a measure as it is" : "a metric cannot be grouped by, tested or aggregated");
  }

  void table(TableId id) const {
    require(id >= 0 && std::cmp_less(id, view.tables.size()), "the analysis names a table that the view lacks");
  }

  void conditions(const std::vector<Condition>& all, int depth) const {
    require(depth < kMaxDepth, "the analysis is nested too deeply");
    for (const Condition& condition : all) {
      const bool by_table = condition.kind == Condition::Kind::Missing || condition.kind == Condition::Kind::Related;
      if (by_table && condition.member == kNone) {
        table(condition.table);
      } else if (condition.kind != Condition::Kind::AnyOf) {
        member(condition.member, false);
      }
      if (condition.other != kNone) member(condition.other, false);
      comparison(condition.op);
      require(
          condition.kind != Condition::Kind::Related || (condition.measure.size() == 1 && !condition.values.empty()),
          "a condition on related rows needs one measure and a value");
      require(condition.measure.empty() || (condition.measure.size() == 1 && condition.measure[0].operands.empty()),
              "a condition takes one plain measure");
      conditions(condition.parts, depth + 1);
      for (const Measure& each : condition.measure) measure(each, depth + 1);
    }
  }

  static void comparison(sql::Op op) {
    require((op >= sql::Op::Equal && op <= sql::Op::GreaterEqual) || op == sql::Op::Between, "unknown comparison");
  }

  void measure(const Measure& each, int depth) const {
    using Kind = Measure::Kind;
    require(depth < kMaxDepth, "the analysis is nested too deeply");
    const std::size_t operands = each.kind >= Kind::Share ? 1 : each.kind >= Kind::Sum ? 2 : 0;
    require(each.operands.size() == operands, "a measure has the wrong number of operands");
    for (const Measure& operand : each.operands) measure(operand, depth + 1);
    if (each.kind == Kind::Count) table(each.table);
    if (each.through != kNone) table(each.through);
    if (each.kind < Kind::Count) member(each.member, each.kind == Kind::Metric);
    for (const auto& [anchor, date] : each.dates) {
      table(anchor);
      member(date, false);
    }
    conditions(each.conditions, depth + 1);
    if (each.kind == Kind::Share || each.kind == Kind::Running) {
      require(is_additive(view, each.operands[0]), "a share or running total needs a figure that adds up");
    }
    require(each.kind != Kind::Running || !is_snapshot(view, each), "a snapshot figure cannot be added up over time");
  }
};

}  // namespace

void validate(const View& view, const Analysis& analysis) {
  const Validator check{view};
  require(!analysis.measures.empty() || !analysis.groups.empty(), "the analysis asks for nothing");
  for (const Measure& measure : analysis.measures) check.measure(measure, 0);
  check.conditions(analysis.conditions, 0);
  for (const Group& group : analysis.groups) {
    if (!group.is_temporal() || group.member != kNone || analysis.measures.empty()) check.member(group.member, false);
    if (group.kind == Group::Kind::Entity) check.table(group.table);
    require(group.first_month >= 1 && group.first_month <= 12, "a year starts in month 1 to 12");
  }
  for (const Analysis::Threshold& threshold : analysis.thresholds) {
    require(threshold.measure < analysis.measures.size(), "a threshold names no measure");
    Validator::comparison(threshold.op);
  }
  const std::size_t shown = analysis.summary ? analysis.summary->kept : analysis.groups.size();
  require(!analysis.summary || shown < analysis.groups.size(), "a summary needs groups to run over");
  for (const Analysis::Order& order : analysis.order) {
    require(order.column < shown + analysis.measures.size(), "an order names no column");
  }
  require(analysis.limit.value_or(1) > 0, "a limit must be at least one");
  require(analysis.limit_within == 0 || analysis.limit_within < shown, "a limit per group needs a group to rank");
  require(analysis.skip == 0 || (analysis.skip > 0 && analysis.skip < kMaxPlace &&
                                 analysis.limit.value_or(kMaxPlace) < kMaxPlace && !analysis.order.empty()),
          "places can be skipped only in a ranking");
  require(!analysis.empty_groups || (!analysis.measures.empty() && !analysis.groups.empty() &&
                                     std::ranges::none_of(analysis.groups, &Group::is_temporal)),
          "empty groups need measures, and groups that are not times");
}

}  // namespace glossa::semantic
