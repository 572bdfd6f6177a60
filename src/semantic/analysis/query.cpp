// The planner aggregates the leaves by the groups. What an Analysis adds to that is built around its query, a step at a
// time: arithmetic and windows, thresholds, the summary, then order and limit.

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "semantic/analysis/snapshots.h"
#include "semantic/planner/shapes.h"
#include "sql/tree.h"

namespace glossa::semantic {
namespace {

using sql::call;
using sql::ExprPtr;
using sql::literal;
using sql::Op;
using sql::operation;

ExprPtr over(const ExprPtr& function, sql::Window window) {
  sql::Expr node = *function;
  node.window = sql::share(std::move(window));
  return sql::share(std::move(node));
}

ExprPtr when(const ExprPtr& test, const ExprPtr& value) {
  return sql::share(sql::Expr{.kind = sql::Expr::Kind::Case, .args = {test, value}});
}

ExprPtr zero() { return literal(std::int64_t{0}); }
ExprPtr divide(const ExprPtr& a, const ExprPtr& b) { return operation(Op::Divide, {a, call("NULLIF", {b, zero()})}); }

// The furthest that any measure looks back.
std::optional<Grain> look_back(const std::vector<Measure>& measures) {
  std::optional<Grain> furthest;
  for (const Measure& measure : measures) {
    if (measure.kind == Measure::Kind::Earlier) furthest = std::max(furthest, std::optional(measure.grain));
    furthest = std::max(furthest, look_back(measure.operands));
  }
  return furthest;
}

// The table that has a row for each group, measured or not.
TableId table_of_groups(const View& view, const Analysis& analysis) {
  TableId finest = view.members[analysis.groups[0].member].table;
  for (const Group& group : analysis.groups) {
    if (distance(view, view.members[group.member].table, finest)) finest = view.members[group.member].table;
  }
  return finest;
}

bool is_about(const View& view, const Condition& condition, TableId table) {
  if (!condition.parts.empty())
    return std::ranges::all_of(condition.parts, [&](const Condition& part) { return is_about(view, part, table); });
  const TableId tested = condition.member == kNone ? condition.table : view.members[condition.member].table;
  return tested != kNone && distance(view, table, tested);
}

// Conditions on the measured rows then narrow the measures alone, so that they drop no group.
Analysis sparing_groups(const View& view, Analysis analysis) {
  const TableId table = table_of_groups(view, analysis);
  std::erase_if(analysis.conditions, [&](const Condition& condition) {
    if (is_about(view, condition, table)) return false;
    for (Measure& measure : analysis.measures) {
      for (Measure* leaf : leaves(measure)) leaf->conditions.push_back(condition);
    }
    return true;
  });
  return analysis;
}

class QueryBuilder {
 public:
  QueryBuilder(const View& view, const Analysis& analysis, Lowering lowering)
      : view_(view), analysis_(analysis), lowering_(std::move(lowering)) {}

  Plan build() {
    add_groups();
    add_leaves();
    Plan plan = lowering_.plan(request_);
    query_ = *plan.query;
    for (const Measure& measure : analysis_.measures) {
      const ExprPtr value = compute(measure);
      const std::string name = measure.operands.empty() ? value->name.last() : fresh_name(heading(view_, measure));
      columns_.push_back({{shows_zero(measure) ? or_zero(measure) : value, name}, kNone});
    }
    if (analysis_.empty_groups) where_ = is_present(compute(every_group_));
    if (windowed_) select_columns("GROUPED");
    keep_passing_groups();
    if (analysis_.summary) summarize();
    finish();
    plan.query = sql::share(std::move(query_));
    return plan;
  }

 private:
  struct Column {
    sql::SelectItem item;
    int group = kNone;  // its place among the groups
    bool hidden = false;
  };

  std::string fresh_name(std::string words) {
    std::ranges::replace(words, ' ', '_');
    std::string name = upper(words);
    for (int copy = 2; !names_.insert(name).second; ++copy) name = upper(words) + "_" + std::to_string(copy);
    return name;
  }

  void add_groups() {
    request_.where = lowering_.conditions(analysis_.conditions);
    for (int at = 0; const Group& group : analysis_.groups) {
      const auto add = [&](const ExprPtr& expr, const std::string& words, bool hidden) {
        const std::string name = fresh_name(words);
        request_.outputs.push_back({.name = name, .expr = expr});
        columns_.push_back({{sql::column(name), name}, at, hidden});
      };
      add(lowering_.group(group), heading(view_, group), false);
      if (group.kind == Group::Kind::Entity) {
        const std::string words = spoken(view_.tables[group.table].wording()) + " key";
        for (const ExprPtr& key : key_columns(view_, group.table)) add(key, words, true);
      }
      request_.where = sql::all_of({request_.where, lowering_.group_rows(group)});
      if (group.kind == Group::Kind::Time && time_ == kNone) time_ = at;
      ++at;
    }
  }

  void add_leaves() {
    for (const Measure& measure : analysis_.measures) {
      for (const Measure* leaf : leaves(measure)) {
        if (std::ranges::none_of(leaves_, [&](const Measure* known) { return *known == *leaf; }))
          leaves_.push_back(leaf);
      }
    }
    if (analysis_.empty_groups) {
      every_group_.table = table_of_groups(view_, analysis_);
      leaves_.push_back(&every_group_);
    }
    const bool shared =
        std::ranges::all_of(leaves_, [&](const Measure* leaf) { return leaf->period == leaves_[0]->period; });
    const std::optional<Grain> back = look_back(analysis_.measures);
    if (back && !shared) throw invalid("a comparison with earlier figures needs one period for all measures");
    std::optional<Period> read;
    if (shared && !leaves_.empty() && leaves_[0]->period) {
      Period& period = read.emplace(*leaves_[0]->period);
      if (back && period.first) {
        shown_from_ = period.first;
        period.first = period.first->plus(-1, *back);
      }
      request_.where = sql::all_of({request_.where, within(sql::slot(kTimeAxis), period)});
    }
    for (const Measure* leaf : leaves_) {
      Measure own = *leaf;
      if (shared) own.period.reset();
      const bool dated = !shared && leaf->period && leaf->period->first;
      request_.outputs.push_back(lowering_.leaf(own));
      own.period = shared ? read : leaf->period;
      ExprPtr& rows = request_.outputs.back().where;
      rows = sql::all_of({rows, at_last_snapshot(view_, lowering_, own, analysis_.groups, analysis_.conditions)});
      request_.outputs.back().name =
          fresh_name(heading(view_, *leaf) + (dated ? " from " + spoken(leaf->period->first->iso()) : ""));
    }
  }

  ExprPtr time_column() const {
    if (time_ == kNone) throw invalid("running totals and changes over time need a time grain");
    return std::ranges::find(columns_, time_, &Column::group)->item.expr;
  }

  // Along the time group, apart for each of the other groups.
  sql::Window along_time() const {
    sql::Window window{.order = {{time_column()}}};
    for (const Column& column : columns_) {
      if (column.group != kNone && column.group != time_) window.partition.push_back(column.item.expr);
    }
    return window;
  }

  sql::Window across_groups() const {
    sql::Window window;
    if (time_ != kNone && analysis_.groups.size() > 1) window.partition = {time_column()};
    return window;
  }

  // NULL for the rows that have no customer, or whatever is grouped by: they are not one of the customers.
  ExprPtr of_named_groups(const ExprPtr& value) const {
    std::vector<ExprPtr> named;
    for (const Column& column : columns_) {
      if (column.group != kNone) named.push_back(is_present(column.item.expr));
    }
    if (named.empty()) throw invalid("a rank or an average of groups needs groups");
    return when(sql::all_of(named), value);
  }

  ExprPtr earlier(const ExprPtr& value, Grain back) const {
    const ExprPtr time = time_column();
    const Group& group = analysis_.groups[time_];
    sql::Window window = along_time();
    if (back != group.grain) {
      if (back != Grain::Year || group.grain < Grain::Month) throw invalid("these two time grains cannot be compared");
      window.partition.push_back(call("MONTH", {time}));
    }
    if (shown_from_ && group.first_month == 1 && shown_from_->start_of(group.grain) != *shown_from_) {
      throw invalid("a change over time needs a period of whole time buckets");
    }
    // The row before may be further back, when a bucket has no rows.
    const ExprPtr adjoins = operation(Op::Equal, {over(call("LAG", {time}), window), date_plus(time, -1, back)});
    return when(adjoins, over(call("LAG", {value}), window));
  }

  // A group that only another measure has rows in has a count of zero, not an unknown one.
  bool shows_zero(const Measure& measure) const {
    const sql::Expr* metric =
        measure.kind == Measure::Kind::Metric ? view_.members[measure.member].expr.get() : nullptr;
    const bool counts = measure.kind == Measure::Kind::Count || (metric != nullptr && planner::is_count(*metric));
    return analysis_.empty_groups || (counts && leaves_.size() > 1 && !analysis_.groups.empty() && !analysis_.summary);
  }

  // A figure that adds up is zero where there are no rows.
  ExprPtr or_zero(const Measure& measure) {
    const ExprPtr value = compute(measure);
    const bool adds = is_additive(view_, measure) || measure.kind == Measure::Kind::Count;
    return adds && !is_snapshot(view_, measure) ? call("COALESCE", {value, zero()}) : value;
  }

  ExprPtr compute(const Measure& measure) {
    const auto& operands = measure.operands;
    windowed_ = windowed_ || measure.kind >= Measure::Kind::Share;
    switch (measure.kind) {
      case Measure::Kind::Sum:
        return operation(Op::Add, {or_zero(operands[0]), or_zero(operands[1])});
      case Measure::Kind::Difference:
        return operation(Op::Subtract, {or_zero(operands[0]), or_zero(operands[1])});
      case Measure::Kind::Ratio:
        return divide(or_zero(operands[0]), compute(operands[1]));
      case Measure::Kind::Growth:
        return operation(Op::Subtract, {divide(compute(operands[0]), compute(operands[1])), literal(std::int64_t{1})});
      case Measure::Kind::Share:
        return divide(compute(operands[0]), over(call("SUM", {compute(operands[0])}), across_groups()));
      case Measure::Kind::Rank: {
        const ExprPtr value = of_named_groups(compute(operands[0]));
        sql::Window window = across_groups();
        window.order = {{value, true, false}};
        return when(is_present(value), over(call("RANK"), window));
      }
      case Measure::Kind::Mean:
        return over(call("AVG", {of_named_groups(compute(operands[0]))}), across_groups());
      case Measure::Kind::Running:
        return over(call("SUM", {compute(operands[0])}), along_time());
      case Measure::Kind::Earlier:
        return earlier(compute(operands[0]), measure.grain);
      default: {
        const auto after = leaves_.end() - std::ranges::find_if(leaves_, [&](auto* leaf) { return *leaf == measure; });
        return sql::column((request_.outputs.end() - after)->name);
      }
    }
  }

  // Makes the query so far a named step, and starts a new one that selects the columns from it.
  void select_columns(std::string step) {
    std::vector<sql::Cte> steps = std::exchange(query_.with, {});
    while (std::ranges::contains(steps, step, &sql::Cte::name)) step += "_";
    steps.push_back({step, sql::share(std::move(query_))});
    query_ = {.with = std::move(steps), .from = sql::named_table({{step}}), .where = std::exchange(where_, nullptr)};
    for (Column& column : columns_) {
      const bool named =
          column.item.expr->kind == sql::Expr::Kind::Column && column.item.expr->name.last() == column.item.alias;
      query_.items.push_back({column.item.expr, named ? "" : column.item.alias});
      column.item.expr = sql::column(column.item.alias);
    }
  }

  void keep_passing_groups() {
    std::vector<ExprPtr> tests;
    tests.reserve(analysis_.thresholds.size() + 2);
    const std::size_t first_measure = columns_.size() - analysis_.measures.size();
    for (const Analysis::Threshold& threshold : analysis_.thresholds) {
      tests.push_back(compare(columns_[first_measure + threshold.measure].item.expr, threshold.op, threshold.values));
    }
    // Rows without a customer are not a customer, to be ranked, picked out or averaged over.
    const bool picks = analysis_.limit || analysis_.summary || !tests.empty();
    if (picks && !analysis_.measures.empty() && !analysis_.groups.empty()) {
      const std::size_t picked = analysis_.summary ? analysis_.summary->kept : analysis_.limit_within;
      const auto last = std::ranges::find_last(columns_, static_cast<int>(picked), &Column::group);
      tests.push_back(is_present(last.front().item.expr));
    }
    if (shown_from_) tests.push_back(compare(time_column(), Op::GreaterEqual, {*shown_from_}));
    where_ = sql::all_of({where_, sql::all_of(tests)});
  }

  void summarize() {
    const Analysis::Summary& summary = *analysis_.summary;
    std::erase_if(columns_, [&](const Column& column) { return column.group >= static_cast<int>(summary.kept); });
    std::vector<ExprPtr> kept;
    for (Column& column : columns_) {
      if (column.group != kNone) {
        kept.push_back(column.item.expr);
      } else {
        column.item = {aggregate(summary.aggregation, column.item.expr),
                       fresh_name(std::string(spoken(summary.aggregation)) + " " + column.item.alias)};
      }
    }
    select_columns("BY_GROUP");
    query_.group_by = std::move(kept);
  }

  // The order asked for, then the groups, so that it is stable.
  std::vector<sql::OrderKey> order_keys(bool by_name, bool asked_only) const {
    std::vector<const Column*> shown;
    for (const Column& column : columns_) {
      if (!column.hidden) shown.push_back(&column);
    }
    std::vector<sql::OrderKey> keys;
    std::set<const Column*> used;
    const auto add = [&](const Column* column, bool descending) {
      if (!used.insert(column).second) return;
      keys.push_back({by_name ? sql::column(column->item.alias) : column->item.expr, descending,
                      descending ? std::optional(false) : std::nullopt});
    };
    for (const Analysis::Order& order : analysis_.order) add(shown[order.column], order.descending);
    for (const Column* column : shown) {
      if (column->group != kNone && !asked_only) add(column, false);
    }
    return keys;
  }

  void finish() {
    const bool ties = analysis_.limit == 1 && !analysis_.order.empty();
    ExprPtr qualify;
    std::vector<sql::OrderKey> order;
    if (analysis_.limit && (ties || analysis_.limit_within > 0 || analysis_.skip > 0)) {
      sql::Window window{.order = order_keys(false, ties)};
      for (const Column& column : columns_) {
        if (column.group == kNone || std::cmp_greater_equal(column.group, analysis_.limit_within)) continue;
        window.partition.push_back(column.item.expr);
        if (!column.hidden) order.push_back({sql::column(column.item.alias)});
      }
      const std::int64_t skip = analysis_.skip;
      qualify = skip == 0 ? compare(over(call(ties ? "RANK" : "ROW_NUMBER"), window), Op::LessEqual, {*analysis_.limit})
                          : compare(over(call(ties ? "DENSE_RANK" : "ROW_NUMBER"), window), Op::Between,
                                    {skip + 1, skip + *analysis_.limit});
    }
    for (const sql::OrderKey& key : order_keys(true, false)) {
      const auto same = [&](const sql::OrderKey& known) { return known.expr->name == key.expr->name; };
      if (std::ranges::none_of(order, same)) order.push_back(key);
    }
    const bool hides = std::erase_if(columns_, [](const Column& column) { return column.hidden; }) > 0;
    const bool computes =
        !windowed_ && !analysis_.summary &&
        (leaves_.size() != analysis_.measures.size() || std::ranges::any_of(analysis_.measures, [&](const Measure& m) {
           return !m.operands.empty() || shows_zero(m);
         }));
    if (hides || computes || where_ || qualify) select_columns(windowed_ || analysis_.summary ? "COMPUTED" : "GROUPED");
    if (qualify) query_.qualify = qualify;
    query_.order_by = std::move(order);
    if (!qualify) query_.limit = analysis_.limit;
  }

  const View& view_;
  const Analysis& analysis_;
  Lowering lowering_;
  Request request_;
  std::vector<const Measure*> leaves_;  // the last outputs of request_
  Measure every_group_{.kind = Measure::Kind::Count};
  std::set<std::string> names_;
  int time_ = kNone;                // the first group that is a time grain
  std::optional<Date> shown_from_;  // earlier buckets are read only to be compared with
  bool windowed_ = false;

  sql::Query query_;
  std::vector<Column> columns_;  // over the columns of query_
  ExprPtr where_;                // likewise; the next step applies it
};

}  // namespace

Plan plan(const View& view, const Analysis& analysis, const PlanOptions& options, const Substitutes& substitutes) {
  validate(view, analysis);
  const Lowering lowering(view, options, substitutes);
  if (analysis.empty_groups) return QueryBuilder(view, sparing_groups(view, analysis), lowering).build();
  return QueryBuilder(view, analysis, lowering).build();
}

}  // namespace glossa::semantic
