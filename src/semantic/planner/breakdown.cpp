#include "semantic/planner/breakdown.h"

#include <algorithm>
#include <utility>

#include "semantic/planner/anchor.h"
#include "semantic/planner/shapes.h"
#include "sql/functions.h"

namespace glossa::semantic::planner {
namespace {

using sql::Expr;
using sql::ExprPtr;
using Role = Request::Output::Role;

bool is_time_axis(const Expr& expr) { return expr.kind == Expr::Kind::Slot && expr.slot == kTimeAxis; }

// What an expression inherits from the output and the metrics that it stands in.
struct Context {
  const Request::Output& output;
  Span span;  // of the outermost metric's name, which is what the query wrote
  MemberId metric = kNone;
  Basis basis;
};

// Applied to each aggregate and metric outside an aggregate.
using Leaf = std::function<ExprPtr(const ExprPtr&)>;

class Splitter {
 public:
  explicit Splitter(Draft& draft) : draft_(draft), view_(draft.view) {
    timed_ = draft.request.where && sql::contains(*draft.request.where, is_time_axis);
    for (const Request::Output& output : draft.request.outputs) {
      if (output.role != Role::Group) continue;
      result_.groups.push_back({output.expr, names_.take(output.name)});
      timed_ = timed_ || sql::contains(*output.expr, is_time_axis);
    }
  }

  Breakdown outputs() && {
    int group = 0;
    for (const Request::Output& output : draft_.request.outputs) {
      ExprPtr expr = output.role == Role::Group ? sql::slot(group++) : split(output.expr, {output}, output.name);
      result_.columns.push_back({std::move(expr), output.name});
    }
    return std::move(result_);
  }

 private:
  // The groups, then the metric of `context`.
  Breakdown nested(const Context& context, const std::string& name) && {
    for (int group = 0; std::cmp_less(group, result_.groups.size()); ++group) {
      result_.columns.push_back({sql::slot(group), result_.groups[group].alias});
    }
    names_.take(name);
    result_.columns.push_back({split(view_.members[context.metric].expr, context, ""), name});
    return std::move(result_);
  }

  // `expr` over groups and parts. `name`, if any, suits a part that is the whole of it.
  ExprPtr split(const ExprPtr& expr, const Context& context, const std::string& name) {
    return walk(expr, context, [&](const ExprPtr& leaf) {
      const std::string given = leaf == expr ? name : "";
      if (leaf->kind == Expr::Kind::Slot) {
        return split_metric(enter(*leaf, context), given.empty() ? view_.members[leaf->slot].name : given);
      }
      return add(given.empty() ? describe(*leaf) : given, locate(leaf, context), context.output);
    });
  }

  // A table's metric is computed whole at its grain if it can be, so that it is NULL in groups where the table has no
  // rows, and its windows see only the groups where it has.
  ExprPtr split_metric(const Context& context, const std::string& name) {
    const Member& metric = view_.members[context.metric];
    if (metric.table == kNone) return split(metric.expr, context, name);
    std::vector<Basis> bases;
    ExprPtr whole = expand(metric.expr, context, bases);
    const bool grouped = !result_.groups.empty();
    if (bases.empty() && !grouped) return whole;
    if (bases.empty()) bases.push_back(with_time_axis(context.basis, context.output));

    const bool windowed = has_window(*whole);
    const bool one_grain = std::ranges::all_of(bases, [&](const Basis& basis) { return same(basis, bases[0]); });
    if (one_grain && (!bases[0].snapshot || (grouped && !windowed))) {
      return add(name, {whole, bases[0]}, context.output);
    }
    if (!windowed || !grouped) return split(metric.expr, context, name);
    Part part{.name = names_.take(name)};
    part.nested = std::make_shared<const Breakdown>(Splitter(draft_).nested(context, part.name));
    return append(std::move(part));
  }

  // `expr` with the metrics in it written out. Adds the grain of each aggregate to `bases`.
  ExprPtr expand(const ExprPtr& expr, const Context& context, std::vector<Basis>& bases) {
    return walk(expr, context, [&](const ExprPtr& leaf) {
      if (leaf->kind == Expr::Kind::Slot) return expand(view_.members[leaf->slot].expr, enter(*leaf, context), bases);
      auto [call, basis] = locate(leaf, context);
      bases.push_back(std::move(basis));
      return call;
    });
  }

  // Resolves all that stands outside aggregates and is not a metric.
  ExprPtr walk(const ExprPtr& expr, const Context& context, const Leaf& leaf) {
    const Draft::Step step(draft_, expr->span);
    if (sql::is_aggregate(*expr) || is_member(view_, *expr, Member::Kind::Metric)) return leaf(expr);
    if (is_member(view_, *expr, Member::Kind::Variable)) return walk(draft_.variable(*expr), context, leaf);
    if (expr->kind == Expr::Kind::Literal) return expr;
    if (const int group = find_group(*expr, context); group != kNone) return sql::slot(group);
    if (expr->kind == Expr::Kind::Slot || expr->kind == Expr::Kind::Column) throw not_selected(*expr, context);
    ExprPtr result = sql::map_children(expr, [&](const ExprPtr& child) { return walk(child, context, leaf); });
    return result->window && result->window->excluding ? partition_by_the_rest(*result, context) : result;
  }

  int find_group(const Expr& expr, const Context& context) const {
    const MemberId date = time_axis(context.output, context.basis.table);
    for (int group = 0; std::cmp_less(group, result_.groups.size()); ++group) {
      const ExprPtr& candidate = result_.groups[group].expr;
      if (sql::same(expr, *candidate) || (timed_ && sql::same(expr, *on_time_axis(candidate, date)))) return group;
    }
    return kNone;
  }

  ExprPtr partition_by_the_rest(Expr call, const Context& context) const {
    sql::Window window = *call.window;
    const std::vector<ExprPtr> excluded = std::exchange(window.partition, {});
    window.excluding = false;
    for (int group = 0; std::cmp_less(group, result_.groups.size()); ++group) {
      // A dimension that is selected twice goes by its first position.
      const int first = find_group(*result_.groups[group].expr, context);
      const auto is_it = [&](const ExprPtr& expr) { return expr->kind == Expr::Kind::Slot && expr->slot == first; };
      if (std::ranges::none_of(excluded, is_it)) window.partition.push_back(sql::slot(group));
    }
    call.window = sql::share(std::move(window));
    return sql::share(std::move(call));
  }

  Error not_selected(const Expr& expr, const Context& context) const {
    std::string name = expr.kind == Expr::Kind::Column ? expr.name.show() : "the date";
    if (expr.kind == Expr::Kind::Slot && expr.slot >= 0) name = view_.show(expr.slot);
    if (context.metric == kNone) {
      return invalid(name + " is neither aggregated nor one of the query's dimensions", expr.span)
          .hint("put it inside an aggregate such as SUM, or add it to DIMENSIONS");
    }
    return invalid("Invalid semantic view query: metric " + view_.show(context.metric) + " needs dimension " + name +
                       ", which is not selected",
                   context.span)
        .code("010260")
        .hint("add " + name + " to DIMENSIONS");
  }

  Context enter(const Expr& slot, const Context& outer) const {
    const Member& metric = view_.members[slot.slot];
    Context inner{outer.output, outer.metric == kNone ? slot.span : outer.span, slot.slot, outer.basis};
    if (metric.table != outer.basis.table || !metric.using_relationships.empty()) {
      inner.basis.first_hops = metric.using_relationships;
    }
    if (!metric.non_additive_by.empty()) inner.basis.snapshot = &metric;
    inner.basis.table = metric.table;
    return inner;
  }

  struct Aggregated {
    ExprPtr expr;
    Basis basis;
  };

  Aggregated locate(const ExprPtr& aggregate, const Context& context) const {
    Basis basis = context.basis;
    basis.table = anchor(view_, draft_.paths, *aggregate, context.basis.table);
    if (basis.table == kNone) basis.table = context.output.counted;
    if (basis.table == kNone) {
      throw invalid(aggregate->function + " names no fact or dimension, so it has no table to run over",
                    aggregate->span)
          .hint("use a metric, or aggregate a member of the table that you mean");
    }
    if (basis.table != context.basis.table) basis.first_hops.clear();
    return {on_time_axis(aggregate, time_axis(context.output, basis.table)), with_time_axis(basis, context.output)};
  }

  static MemberId time_axis(const Request::Output& output, TableId table) {
    const auto found = output.time_axis.find(table);
    return found == output.time_axis.end() ? kNone : found->second;
  }

  Basis with_time_axis(Basis basis, const Request::Output& output) const {
    if (timed_) basis.time_axis = time_axis(output, basis.table);
    return basis;
  }

  // SUM_AMOUNT for SUM(amount).
  std::string describe(const Expr& aggregate) const {
    const Expr* first = aggregate.args.empty() ? &aggregate : aggregate.args[0].get();
    if (first->kind == Expr::Kind::Column) return aggregate.function + "_" + first->name.last();
    const bool named = first->kind == Expr::Kind::Slot && first->slot >= 0;
    return aggregate.function + "_" + (named ? view_.members[first->slot].name : "ROWS");
  }

  ExprPtr add(const std::string& name, Aggregated figure, const Request::Output& output) {
    ExprPtr where = on_time_axis(output.where, time_axis(output, figure.basis.table));
    const auto known = std::ranges::find_if(result_.parts, [&](const Part& part) {
      return !part.nested && same(part.basis, figure.basis) && sql::same(*part.expr, *figure.expr) &&
             same_condition(part.where, where);
    });
    if (known != result_.parts.end()) return slot_of(known - result_.parts.begin());
    return append({names_.take(name), std::move(figure.basis), std::move(where), std::move(figure.expr)});
  }

  ExprPtr append(Part part) {
    if (result_.parts.size() == kMaxColumns) {
      throw Error(ErrorKind::Limit, "the query has more than " + std::to_string(kMaxColumns) + " different aggregates");
    }
    result_.parts.push_back(std::move(part));
    return slot_of(result_.parts.size() - 1);
  }

  ExprPtr slot_of(std::size_t part) const { return sql::slot(static_cast<int>(result_.groups.size() + part)); }

  Draft& draft_;
  const View& view_;
  bool timed_ = false;
  Names names_;
  Breakdown result_;
};

}  // namespace

bool same(const Basis& a, const Basis& b) {
  const auto same_key = [](const Member::SnapshotKey& x, const Member::SnapshotKey& y) {
    return x.dimension == y.dimension && x.descending == y.descending && x.nulls_first == y.nulls_first;
  };
  if (a.table != b.table || a.first_hops != b.first_hops || a.time_axis != b.time_axis) return false;
  if (!a.snapshot || !b.snapshot) return a.snapshot == b.snapshot;
  return std::ranges::equal(a.snapshot->non_additive_by, b.snapshot->non_additive_by, same_key);
}

bool same_condition(const ExprPtr& a, const ExprPtr& b) { return a == b || (a && b && sql::same(*a, *b)); }

ExprPtr on_time_axis(const ExprPtr& expr, MemberId date) {
  if (!expr || date == kNone) return expr;
  return sql::rewrite(expr,
                      [&](const ExprPtr& part) { return is_time_axis(*part) ? sql::slot(date, part->span) : nullptr; });
}

Breakdown break_down(Draft& draft) { return Splitter(draft).outputs(); }

}  // namespace glossa::semantic::planner
