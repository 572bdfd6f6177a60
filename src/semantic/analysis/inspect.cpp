// What can be told about an Analysis without planning it.

#include <algorithm>

#include "semantic/analysis.h"
#include "sql/functions.h"
#include "sql/tree.h"

namespace glossa::semantic {
namespace {

template <class M>
void collect_leaves(M& measure, std::vector<M*>& found) {
  if (measure.operands.empty()) found.push_back(&measure);
  for (M& operand : measure.operands) collect_leaves(operand, found);
}

// Visits every leaf and every condition, however deep.
struct Walk {
  std::function<void(const Measure&)> on_leaf = [](const Measure&) {};
  std::function<void(const Condition&)> on_condition = [](const Condition&) {};

  void over(const std::vector<Measure>& measures) const {
    for (const Measure& measure : measures) {
      for (const Measure* leaf : leaves(measure)) {
        on_leaf(*leaf);
        over(leaf->conditions);
      }
    }
  }
  void over(const std::vector<Condition>& conditions) const {
    for (const Condition& condition : conditions) {
      on_condition(condition);
      over(condition.parts);
      over(condition.measure);
    }
  }
  void over(const Analysis& analysis) const {
    over(analysis.measures);
    over(analysis.conditions);
  }
};

void note(std::vector<MemberId>& members, MemberId member) {
  if (member != kNone && !std::ranges::contains(members, member)) members.push_back(member);
}

bool is_constant(const sql::ExprPtr& expr) { return expr->kind == sql::Expr::Kind::Literal; }

bool adds_up(const View& view, const sql::ExprPtr& expr) {
  using Kind = sql::Expr::Kind;
  const auto part = [&](const sql::ExprPtr& arg) { return adds_up(view, arg); };
  const auto& args = expr->args;
  if (expr->kind == Kind::Slot) {
    const Member& member = view.members[expr->slot];
    return member.kind == Member::Kind::Metric && part(member.expr);
  }
  if (expr->kind == Kind::Cast) return part(args[0]);
  if (expr->kind == Kind::Call) {
    if (expr->window || expr->distinct) return false;
    const std::string& name = expr->function;
    if (name == "SUM" || name == "COUNT" || name == "COUNT_IF") return true;
    const bool defaulted = name == "COALESCE" || name == "NVL" || name == "IFNULL";
    return name == "ZEROIFNULL" ? part(args[0])
                                : defaulted && args.size() == 2 && part(args[0]) && as_number(args[1]->value) == 0.0;
  }
  if (expr->kind != Kind::Operator) return false;
  if (expr->op == sql::Op::Multiply)
    return is_constant(args[0]) ? part(args[1]) : is_constant(args[1]) && part(args[0]);
  if (expr->op == sql::Op::Divide) return is_constant(args[1]) && part(args[0]);
  const bool linear = expr->op == sql::Op::Add || expr->op == sql::Op::Subtract || expr->op == sql::Op::Negate;
  return linear && std::ranges::all_of(args, part);
}

bool reads_snapshot(const View& view, MemberId id) {
  const Member& member = view.members[id];
  if (member.kind != Member::Kind::Metric) return false;
  return !member.non_additive_by.empty() || sql::contains(*member.expr, [&](const sql::Expr& node) {
    return node.kind == sql::Expr::Kind::Slot && reads_snapshot(view, node.slot);
  });
}

}  // namespace

bool Condition::operator==(const Condition&) const = default;

Period Period::shifted(int count, Grain grain) const {
  const auto move = [&](Date day) { return day.plus(count, grain); };
  const auto move_end = [&](Date day) {
    const Date next = day.plus(1, Grain::Day);
    return next.parts().day == 1 ? move(next).plus(-1, Grain::Day) : move(day);
  };
  return {first.transform(move), last.transform(move_end)};
}

std::vector<const Measure*> leaves(const Measure& measure) {
  std::vector<const Measure*> found;
  collect_leaves(measure, found);
  return found;
}

std::vector<Measure*> leaves(Measure& measure) {
  std::vector<Measure*> found;
  collect_leaves(measure, found);
  return found;
}

std::vector<TableId> anchors(const View& view, const Measure& leaf) {
  if (leaf.kind == Measure::Kind::Count) return {leaf.through == kNone ? leaf.table : leaf.through};
  if (leaf.kind == Measure::Kind::Aggregate) return {view.members[leaf.member].table};
  return anchors(view, *sql::slot(leaf.member));
}

bool is_additive(const View& view, const Measure& measure) {
  switch (measure.kind) {
    case Measure::Kind::Metric:
      return adds_up(view, view.members[measure.member].expr);
    case Measure::Kind::Aggregate:
      return measure.aggregation == Aggregation::Sum || measure.aggregation == Aggregation::Count;
    case Measure::Kind::Count:
      return measure.through == kNone;
    case Measure::Kind::Sum:
    case Measure::Kind::Difference:
      return std::ranges::all_of(measure.operands, [&](const Measure& part) { return is_additive(view, part); });
    default:
      return false;
  }
}

bool is_snapshot(const View& view, const Measure& measure) {
  return std::ranges::any_of(leaves(measure), [&](const Measure* leaf) {
    return leaf->kind == Measure::Kind::Metric && reads_snapshot(view, leaf->member);
  });
}

std::vector<MemberId> measured_members(const Analysis& analysis) {
  std::vector<MemberId> members;
  Walk{.on_leaf = [&](const Measure& leaf) { note(members, leaf.member); }}.over(analysis);
  return members;
}

std::vector<MemberId> other_members(const Analysis& analysis) {
  std::vector<MemberId> members;
  for (const Group& group : analysis.groups) note(members, group.member);
  const auto dates = [&](const Measure& leaf) {
    for (const auto& [table, date] : leaf.dates) note(members, date);
  };
  const auto tested = [&](const Condition& condition) {
    note(members, condition.member);
    note(members, condition.other);
  };
  Walk{dates, tested}.over(analysis);
  return members;
}

std::vector<DatedPeriod> periods(const Analysis& analysis) {
  std::set<DatedPeriod> found;
  const auto of_leaf = [&](const Measure& leaf) {
    for (const auto& [table, date] : leaf.dates) {
      if (leaf.period) found.insert({date, *leaf.period});
      for (const Group& group : analysis.groups) {
        for (const Period& period : group.periods) found.insert({group.member == kNone ? date : group.member, period});
      }
    }
  };
  const auto of_condition = [&](const Condition& condition) {
    if (condition.kind == Condition::Kind::Within) found.insert({condition.member, condition.period});
  };
  Walk{of_leaf, of_condition}.over(analysis);
  return {found.begin(), found.end()};
}

Analysis isolate(const Analysis& analysis, MemberId member, bool keep_groups) {
  Analysis alone{.conditions = analysis.conditions};
  const auto take = [&](const Measure& leaf) {
    if (leaf.member == member && alone.measures.empty()) alone.measures.push_back(leaf);
  };
  Walk{.on_leaf = take}.over(analysis);
  if (alone.measures.empty()) alone.measures.push_back({.member = member});
  std::erase_if(alone.conditions, [&](const Condition& condition) {
    return std::ranges::contains(measured_members({.conditions = {condition}}), member);
  });
  // Compared periods also choose the rows, so a total keeps them apart.
  for (const Group& group : analysis.groups) {
    if (keep_groups || group.kind == Group::Kind::Periods) alone.groups.push_back(group);
  }
  return alone;
}

}  // namespace glossa::semantic
