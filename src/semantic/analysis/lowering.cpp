#include "semantic/analysis/lowering.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "semantic/analysis/snapshots.h"
#include "sql/tree.h"

namespace glossa::semantic {
namespace {

using sql::call;
using sql::ExprPtr;
using sql::literal;
using sql::Op;
using sql::operation;

ExprPtr unit(Grain grain) {
  constexpr std::array kUnits{"DAY", "WEEK", "MONTH", "QUARTER", "YEAR"};
  return literal(std::string(kUnits[static_cast<std::size_t>(grain)]));
}

ExprPtr any_of(const std::vector<ExprPtr>& tests) {
  if (tests.empty()) throw invalid("a choice of conditions needs at least one");
  ExprPtr either;
  for (const ExprPtr& test : tests) either = either ? operation(Op::Or, {either, test}) : test;
  return either;
}

ExprPtr one_of(const ExprPtr& value, const std::vector<Value>& values) {
  if (values.size() < 2) return compare(value, Op::Equal, values);
  std::vector<ExprPtr> args{value};
  for (const Value& each : values) args.push_back(literal(each));
  return operation(Op::In, std::move(args));
}

ExprPtr matches(const char* function, const Condition& condition) {
  if (condition.values.size() != 1) throw invalid("a text pattern needs exactly one text");
  const ExprPtr text = literal(to_text(condition.values[0]));
  return call(function, {call("LOWER", {sql::slot(condition.member)}), call("LOWER", {text})});
}

ExprPtr date_of(const Group& group) { return sql::slot(group.member == kNone ? kTimeAxis : group.member); }

ExprPtr bucket(const Group& group) {
  const int offset = group.grain >= Grain::Quarter ? group.first_month - 1 : 0;
  const auto moved = [](const ExprPtr& date, int months) {
    return months ? date_plus(date, months, Grain::Month) : date;
  };
  ExprPtr start = date_of(group);
  if (group.grain != Grain::Day) start = moved(call("DATE_TRUNC", {unit(group.grain), moved(start, -offset)}), offset);
  return sql::cast(start, {Type::Kind::Date});
}

}  // namespace

ExprPtr compare(const ExprPtr& value, Op op, const std::vector<Value>& values) {
  if (values.size() != (op == Op::Between ? 2U : 1U)) throw invalid("a comparison has the wrong number of values");
  std::vector<ExprPtr> args{value};
  for (const Value& each : values) args.push_back(literal(each));
  return operation(op, std::move(args));
}

ExprPtr aggregate(Aggregation aggregation, const ExprPtr& value) {
  constexpr std::array kFunctions{"SUM", "AVG", "MEDIAN", "MIN", "MAX", "COUNT", "COUNT"};
  sql::Expr node = *call(kFunctions[static_cast<std::size_t>(aggregation)], {value});
  node.distinct = aggregation == Aggregation::CountDistinct;
  return sql::share(std::move(node));
}

ExprPtr is_present(const ExprPtr& value) { return operation(Op::Not, {operation(Op::IsNull, {value})}); }

ExprPtr date_plus(const ExprPtr& date, int count, Grain grain) {
  return call("DATEADD", {unit(grain), literal(std::int64_t{count}), date});
}

ExprPtr within(const ExprPtr& date, const Period& period) {
  if (!period.first && !period.last) return is_present(date);
  return sql::all_of({period.first ? compare(date, Op::GreaterEqual, {*period.first}) : nullptr,
                      period.last ? compare(date, Op::Less, {period.last->plus(1, Grain::Day)}) : nullptr});
}

std::vector<ExprPtr> key_columns(const View& view, TableId table) {
  Key key = view.tables[table].primary_key;
  if (key.empty() && !view.tables[table].unique_keys.empty()) key = view.tables[table].unique_keys[0];
  const auto incoming = std::ranges::find(view.relationships, table, &Relationship::to);
  if (key.empty() && incoming != view.relationships.end()) {
    for (const Relationship::Pair& pair : incoming->columns) key.push_back(pair.to);
  }
  std::vector<ExprPtr> columns;
  for (const std::string& name : key) columns.push_back(sql::column(view.tables[table].name, name));
  return columns;
}

ExprPtr Lowering::single_key(TableId table) const {
  const std::vector<ExprPtr> key = key_columns(view_, table);
  if (key.size() != 1)
    throw invalid("the table " + spoken(view_.tables[table].wording()) + " has no key of one column");
  return key[0];
}

ExprPtr Lowering::conditions(const std::vector<Condition>& all) {
  std::vector<ExprPtr> tests;
  for (const Condition& condition : all) {
    ExprPtr passes = test(condition);
    if (condition.negated && passes->kind == sql::Expr::Kind::Operator && passes->op == Op::Equal) {
      passes = operation(Op::DistinctFrom, passes->args);
    } else if (condition.negated) {
      const bool known = condition.kind == Condition::Kind::Missing;
      passes = operation(Op::Not, {known ? passes : call("COALESCE", {passes, literal(false)})});
    }
    tests.push_back(passes);
  }
  return sql::all_of(tests);
}

ExprPtr Lowering::test(const Condition& condition) {
  ExprPtr member = sql::slot(condition.member);
  switch (condition.kind) {
    case Condition::Kind::Holds:
      return member;
    case Condition::Kind::OneOf:
      return one_of(member, condition.values);
    case Condition::Kind::Compare:
      if (condition.other != kNone) return operation(condition.op, {member, sql::slot(condition.other)});
      if (!condition.measure.empty()) return operation(condition.op, {member, overall(condition.measure[0])});
      return compare(member, condition.op, condition.values);
    case Condition::Kind::Missing:
      return operation(Op::IsNull, {condition.member == kNone ? single_key(condition.table) : member});
    case Condition::Kind::Contains:
      return matches("CONTAINS", condition);
    case Condition::Kind::StartsWith:
      return matches("STARTSWITH", condition);
    case Condition::Kind::EndsWith:
      return matches("ENDSWITH", condition);
    case Condition::Kind::Within:
      return within(member, condition.period);
    case Condition::Kind::Weekdays:
      return one_of(call("DAYOFWEEKISO", {member}), condition.values);
    case Condition::Kind::AnyOf:
      break;
    case Condition::Kind::Related:
      return related(condition);
  }
  std::vector<ExprPtr> tests;
  tests.reserve(condition.parts.size());
  for (const Condition& part : condition.parts) tests.push_back(conditions({part}));
  return any_of(tests);
}

ExprPtr Lowering::overall(const Measure& measure) {
  Request::Output output = leaf(measure);
  output.name = "FIGURE";
  return sql::share(sql::Expr{.kind = sql::Expr::Kind::Subquery, .query = plan({.outputs = {output}}).query});
}

// key IN (SELECT key FROM <the measure by key> WHERE it passes)
ExprPtr Lowering::related(const Condition& condition) {
  const ExprPtr key = condition.member == kNone ? single_key(condition.table) : sql::slot(condition.member);
  Request::Output measure = leaf(condition.measure[0]);
  measure.name = "FIGURE";
  const ExprPtr rows =
      sql::all_of({std::exchange(measure.where, nullptr), is_present(key),
                   at_last_snapshot(view_, *this, condition.measure[0], {{.member = condition.member}}, {})});
  const Plan inner = plan({.outputs = {{.name = "SUBJECT", .expr = key}, measure}, .where = rows});
  const sql::Query passing{.items = {{sql::column("SUBJECT")}},
                           .from = sql::derived_table(inner.query, "RELATED"),
                           .where = compare(sql::column("FIGURE"), condition.op, condition.values)};
  return sql::share(sql::Expr{.kind = sql::Expr::Kind::InSubquery, .args = {key}, .query = sql::share(passing)});
}

ExprPtr Lowering::group(const Group& group) const {
  switch (group.kind) {
    case Group::Kind::Member:
    case Group::Kind::Entity:
      return sql::slot(group.member);
    case Group::Kind::Time:
      return bucket(group);
    case Group::Kind::Weekday:
      return call("DAYOFWEEKISO", {date_of(group)});
    case Group::Kind::Hour:
      return call("HOUR", {date_of(group)});
    case Group::Kind::MonthOfYear:
      return call("MONTH", {date_of(group)});
    case Group::Kind::Periods:
      break;
  }
  sql::Expr choice{.kind = sql::Expr::Kind::Case};
  for (const Period& period : group.periods) {
    if (!period.first) throw invalid("each compared period needs a first day");
    choice.args.push_back(within(date_of(group), period));
    choice.args.push_back(literal(*period.first));
  }
  return sql::share(std::move(choice));
}

ExprPtr Lowering::group_rows(const Group& group) const {
  if (group.kind != Group::Kind::Periods) return nullptr;
  std::vector<ExprPtr> tests;
  tests.reserve(group.periods.size());
  for (const Period& period : group.periods) tests.push_back(within(date_of(group), period));
  return any_of(tests);
}

ExprPtr Lowering::count_through(const Measure& leaf) const {
  for (const Relationship& step : view_.relationships) {
    if (step.from != leaf.through || !distance(view_, step.to, leaf.table)) continue;
    const ExprPtr reference = sql::column(view_.tables[step.from].name, step.columns[0].from);
    // Naming a column of the finer table puts the count at its grain.
    const sql::Expr key{.kind = sql::Expr::Kind::Case, .args = {is_present(reference), single_key(leaf.table)}};
    return aggregate(Aggregation::CountDistinct, sql::share(key));
  }
  throw invalid("no relationship leads from " + spoken(view_.tables[leaf.through].wording()) + " to " +
                spoken(view_.tables[leaf.table].wording()));
}

Request::Output Lowering::leaf(const Measure& leaf) {
  Request::Output output{.role = Request::Output::Role::Measure, .time_axis = leaf.dates};
  if (const auto substitute = substitutes_.find(leaf.member); substitute != substitutes_.end()) {
    output.expr = substitute->second;
    // A formula may draw on tables that the member does not: each takes a date that it can reach.
    for (const TableId table : anchors(view_, *output.expr)) {
      for (const auto& [anchor, date] : leaf.dates) {
        if (distance(view_, table, view_.members[date].table)) output.time_axis.emplace(table, date);
      }
    }
  } else if (leaf.kind == Measure::Kind::Metric) {
    output.expr = sql::slot(leaf.member);
  } else if (leaf.kind == Measure::Kind::Aggregate) {
    output.expr = aggregate(leaf.aggregation, sql::slot(leaf.member));
  } else if (leaf.through != kNone) {
    output.expr = count_through(leaf);
  } else {
    output.expr = call("COUNT", {sql::star()});
    output.counted = leaf.table;
  }
  output.where =
      sql::all_of({conditions(leaf.conditions), leaf.period ? within(sql::slot(kTimeAxis), *leaf.period) : nullptr});
  return output;
}

Plan Lowering::plan(Request request) {
  request.direct = true;
  Plan result = semantic::plan(view_, request, options_);
  for (const Plan::KeyUse& use : result.keys) {
    const auto known = std::ranges::find(keys_, use.key, &Plan::KeyUse::key);
    if (known == keys_.end()) {
      keys_.push_back(use);
      continue;
    }
    for (const std::string& column : use.columns) {
      if (!std::ranges::contains(known->columns, column)) known->columns.push_back(column);
    }
  }
  result.keys = keys_;
  return result;
}

}  // namespace glossa::semantic
