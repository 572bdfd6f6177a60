#include "semantic/definition/grain.h"

#include <fmt/format.h>

#include "semantic/definition/scope.h"
#include "sql/functions.h"
#include "sql/tree.h"

namespace glossa::semantic {
namespace {

using Kind = Member::Kind;
using sql::Expr;

bool is_subquery(const Expr& expr) { return expr.query != nullptr; }

class GrainCheck {
 public:
  GrainCheck(const View& view, const Paths& paths, const Member& owner) : view_(view), paths_(paths), owner_(owner) {}

  void run() {
    if (owner_.kind != Kind::Metric) return per_row(*owner_.expr, owner_.table);
    per_group(*owner_.expr);
    if (!measures_) {
      throw fault("aggregates nothing", *owner_.expr).hint("use an aggregate such as SUM or COUNT, or another metric");
    }
    for (const Member::SnapshotKey& key : owner_.non_additive_by) {
      check_reachable(view_.members[key.dimension].table, *sql::slot(key.dimension, owner_.span));
    }
  }

 private:
  Error fault(const std::string& what, const Expr& place) const {
    return invalid(describe(view_, owner_) + " " + what, place.span).at(owner_.span);
  }

  const Member* member_of(const Expr& expr) const {
    return expr.kind == Expr::Kind::Slot ? &view_.members[expr.slot] : nullptr;
  }
  bool is_metric(const Expr& expr) const { return member_of(expr) != nullptr && member_of(expr)->kind == Kind::Metric; }

  // kNone unless `expr` names a column, or a member of a table.
  TableId table_of(const Expr& expr) const {
    if (expr.kind == Expr::Kind::Column) return view_.find_table(expr.name.parts[0]);
    return member_of(expr) != nullptr ? member_of(expr)->table : kNone;
  }

  std::string show(TableId table) const { return show_identifier(view_.tables[table].name); }
  std::string show(const Expr& name) const {
    return member_of(name) != nullptr ? describe(view_, *member_of(name)) : "column " + name.name.show();
  }

  // Whether `other` is finer than `table`. Tables that are not related in exactly one way are an Error.
  bool is_finer(TableId other, TableId table, const Expr& name) const {
    const bool finer = !paths_.reaches(table, other);
    const int ways = finer ? paths_.count(other, table) : paths_.count(table, other);
    if (ways == 0) {
      throw fault(fmt::format("uses {}, but no path of relationships leads from {} to {} or back", show(name),
                              show(table), show(other)),
                  name)
          .hint("add a relationship, or combine metrics of the two tables in a derived metric");
    }
    if (ways > 1) {
      throw fault(fmt::format("uses {}, but more than one path joins {} and {}", show(name), show(table), show(other)),
                  name)
          .hint("list the base table once for each of its roles, each under its own name");
    }
    return finer;
  }

  void check_reachable(TableId table, const Expr& name) const {
    if (paths_.reaches(owner_.table, table)) return;
    throw fault(fmt::format("cannot be ordered or split by {}", show(name)), name)
        .hint(fmt::format("use a dimension of {} or of a table that it refers to", show(owner_.table)));
  }

  void check_usable(const Expr& name) const {
    const Member& metric = *member_of(name);
    if (metric.is_window) {
      throw fault(fmt::format("uses {}, which is a window metric", show(name)), name)
          .hint("nothing can be built on a window metric; combine the two in the query instead");
    }
    if (owner_.table == kNone) return;
    if (metric.table == kNone) {
      throw fault("uses " + show(name), name).hint("only another derived metric may use a derived metric");
    }
    if (!metric.non_additive_by.empty()) {
      throw fault(fmt::format("uses {}, which is NON ADDITIVE", show(name)), name)
          .hint("only a derived metric, which has no table, may use it");
    }
  }

  // `expr` must have one value for each row of `table`.
  void per_row(const Expr& expr, TableId table) const {
    if (sql::is_aggregate(expr)) return roll_up(expr, table);
    if (expr.window && expr.window->excluding) {
      throw fault("uses PARTITION BY EXCLUDING on rows", expr).hint("only the window of a window metric can exclude");
    }
    if (is_metric(expr)) {
      check_usable(expr);
      if (is_finer(table_of(expr), table, expr)) return;
      throw fault(fmt::format("uses {} for each row of {}", show(expr), show(table)), expr)
          .hint(owner_.kind == Kind::Metric ? "a metric is aggregated already: use it outside the aggregate"
                                            : "only the metric of a finer table has a value for each row");
    }
    if (table_of(expr) != kNone && is_finer(table_of(expr), table, expr)) {
      throw fault(fmt::format("uses {}, which has many values for each row of {}", show(expr), show(table)), expr)
          .hint(
              owner_.kind == Kind::Metric
                  ? fmt::format("aggregate twice, as in MAX(SUM(...)), or move the metric to {}", show(table_of(expr)))
                  : "put it inside an aggregate, such as SUM or COUNT");
    }
    sql::for_each_child(expr, [&](const sql::ExprPtr& child) { per_row(*child, table); });
  }

  // The table whose rows an aggregate runs over: the finest that it names outside any inner aggregate.
  TableId finest(const Expr& expr, TableId found = kNone) const {
    const TableId own = table_of(expr);
    if (own != kNone && (found == kNone || !paths_.reaches(found, own))) found = own;
    sql::for_each_child(expr, [&](const sql::ExprPtr& child) {
      if (!sql::is_aggregate(*child)) found = finest(*child, found);
    });
    return found;
  }

  void roll_up(const Expr& aggregate, TableId table) const {
    const TableId rows = finest(aggregate);
    if (rows == kNone || paths_.reaches(table, rows)) {
      throw fault(fmt::format("has {} where one value is needed for each row of {}", aggregate.function, show(table)),
                  aggregate)
          .hint(owner_.kind == Kind::Metric
                    ? "an aggregate inside another must run over a finer table, named as in MAX(SUM(child.amount))"
                    : "make it a metric, or aggregate a member of a finer table, as in SUM(child.amount)");
    }
    sql::contains(aggregate, [&](const Expr& name) { return table_of(name) == rows && is_finer(rows, table, name); });
    sql::for_each_child(aggregate, [&](const sql::ExprPtr& child) { per_row(*child, rows); });
  }

  // `expr` must have one value for each group of a query.
  void per_group(const Expr& expr) {
    if (sql::is_aggregate(expr)) {
      measures_ = true;
      if (owner_.table == kNone) return derived_aggregate(expr);
      sql::for_each_child(expr, [&](const sql::ExprPtr& child) { per_row(*child, owner_.table); });
    } else if (expr.window) {
      window(expr);
    } else if (is_metric(expr)) {
      measures_ = true;
      check_usable(expr);
      if (owner_.table != kNone && is_finer(table_of(expr), owner_.table, expr)) {
        throw fault(fmt::format("uses {}, of a finer table, without aggregating it", show(expr)), expr)
            .hint("put it inside an aggregate, or make this a derived metric, which has no table");
      }
    } else if (table_of(expr) != kNone) {
      throw fault(fmt::format("uses {} outside an aggregate", show(expr)), expr)
          .hint("put it inside an aggregate, such as SUM or MAX; if a metric was meant, check its name");
    } else {
      sql::for_each_child(expr, [&](const sql::ExprPtr& child) { per_group(*child); });
    }
  }

  void derived_aggregate(const Expr& aggregate) const {
    sql::contains(aggregate, [&](const Expr& part) {
      if (part.kind == Expr::Kind::Column) {
        throw fault("uses " + show(part), part).hint("define a fact for the column, and aggregate that");
      }
      if (is_metric(part) || (&part != &aggregate && sql::is_aggregate(part))) {
        throw fault("aggregates what is aggregated already", part).hint("leave out the outer aggregate");
      }
      if (part.window) throw fault("has a window call", part).hint("define a window metric on a table instead");
      return false;
    });
    const TableId rows = finest(aggregate);
    if (rows == kNone) {
      throw fault("has an aggregate that names no table", aggregate).hint("aggregate a fact or a dimension");
    }
    sql::for_each_child(aggregate, [&](const sql::ExprPtr& child) { per_row(*child, rows); });
  }

  void window(const Expr& call) {
    if (owner_.table == kNone) throw fault("has a window call", call).hint("define a window metric on a table instead");
    for (const sql::ExprPtr& argument : call.args) {
      if (has_outer_window(*argument)) {
        throw fault("has a window call inside another", *argument).hint("apply the outer one in the query instead");
      }
      per_group(*argument);
    }
    for (const sql::OrderKey& key : call.within_group) per_group(*key.expr);
    for (const sql::ExprPtr& key : call.window->partition) {
      if (call.window->excluding && (member_of(*key) == nullptr || member_of(*key)->kind != Kind::Dimension)) {
        throw fault("excludes something that is not a dimension", *key).hint("list only dimensions after EXCLUDING");
      }
      window_key(*key);
    }
    for (const sql::OrderKey& key : call.window->order) window_key(*key.expr);
  }

  void window_key(const Expr& expr) {
    const Member* member = member_of(expr);
    if (member != nullptr && member->kind == Kind::Dimension) return check_reachable(member->table, expr);
    if (is_metric(expr) && member->table == owner_.table) return per_group(expr);
    if (table_of(expr) != kNone || is_metric(expr) || sql::is_aggregate(expr) || expr.window || is_subquery(expr)) {
      throw fault("has something other than a dimension or a metric of its table in OVER", expr)
          .hint("define it as a dimension or a metric, and name that here");
    }
    sql::for_each_child(expr, [&](const sql::ExprPtr& child) { window_key(*child); });
  }

  const View& view_;
  const Paths& paths_;
  const Member& owner_;
  bool measures_ = false;
};

bool has_variable_frame(const Expr& expr) {
  if (!expr.window || !expr.window->frame) return false;
  const auto varies = [](const sql::FrameBound& bound) {
    return bound.offset && sql::contains(*bound.offset, [](const Expr& part) {
             return part.kind == Expr::Kind::Slot || part.kind == Expr::Kind::Column;
           });
  };
  return varies(expr.window->frame->start) || varies(expr.window->frame->end);
}

}  // namespace

int Paths::count(TableId from, TableId to) const {
  if (from == to) return 1;
  const auto [known, is_new] = counts_.emplace(std::pair(from, to), 0);
  if (is_new && paths_.reaches(from, to)) {
    try {
      paths_.only(from, to, {}, {});
      known->second = 1;
    } catch (const Error&) {
      known->second = 2;
    }
  }
  return known->second;
}

bool has_outer_window(const Expr& expr) {
  if (sql::is_aggregate(expr)) return false;
  bool found = expr.window != nullptr;
  sql::for_each_child(expr, [&](const sql::ExprPtr& child) { found = found || has_outer_window(*child); });
  return found;
}

void check_grain(const View& view, const Paths& paths, const Member& member) {
  if (!member.expr) return;
  if (sql::contains(*member.expr, has_variable_frame)) {
    throw invalid(describe(view, member) + " has a window frame that is not constant", member.expr->span)
        .hint("write the number of rows, or the interval, itself");
  }
  if (member.kind != Kind::Variable) return GrainCheck(view, paths, member).run();
  if (sql::contains(*member.expr,
                    [](const Expr& part) { return is_subquery(part) || part.window || sql::is_aggregate(part); })) {
    throw invalid(fmt::format("the default of {} must be a constant", describe(view, member)), member.expr->span)
        .hint("leave out subqueries, aggregates and windows");
  }
}

}  // namespace glossa::semantic
