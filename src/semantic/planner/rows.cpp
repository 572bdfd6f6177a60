// Row-level expressions, from the view's terms to SQL.

#include "semantic/planner/rows.h"

#include <algorithm>
#include <utility>

#include "semantic/planner/anchor.h"
#include "semantic/planner/shapes.h"
#include "sql/functions.h"

namespace glossa::semantic::planner {

using sql::Expr;
using sql::ExprPtr;

const std::string& Rows::Deferred::name_of(const ExprPtr& expr, const std::string& wanted) {
  const auto known = std::ranges::find_if(items, [&](const auto& item) { return sql::same(*item.expr, *expr); });
  return known != items.end() ? known->alias : items.emplace_back(expr, names.take(wanted)).alias;
}

Rows::Rows(Draft& draft, TableId table, std::vector<KeyRef> keys, std::vector<RelationshipId> first_hops)
    : draft_(draft), view_(draft.view), first_hops_(std::move(first_hops)) {
  nodes_.push_back({.table = table, .alias = view_.tables[table].name, .keys = std::move(keys), .inner = true});
}

ExprPtr Rows::lower_filter(const ExprPtr& condition) {
  ExprPtr lowered = lower(condition);
  for (const ExprPtr& conjunct : conjuncts(lowered)) {
    for (NodeId id = kRoot; std::cmp_less(id, nodes_.size()); ++id) {
      const auto is_its_column = [&](const Expr& part) {
        return part.kind == Expr::Kind::Column && part.name.parts.front() == nodes_[id].alias;
      };
      if (nodes_[id].inner || !null_with(*conjunct, is_its_column)) continue;
      for (NodeId at = id; at != kRoot; at = nodes_[at].parent) nodes_[at].inner = true;
    }
  }
  return lowered;
}

ExprPtr Rows::lower_call(const ExprPtr& call) {
  return sql::map_children(call, [this](const ExprPtr& child) { return lower(child); });
}

void Rows::keep_related(TableId finer, ExprPtr condition) {
  roll_ups_.push_back({.finer = finer,
                       .alias = draft_.fresh_name("MATCHING_" + view_.tables[finer].name, aliases_),
                       .condition = std::move(condition)});
}

ExprPtr Rows::lower(const ExprPtr& expr, Place place) {
  const Draft::Step step(draft_, expr->span);
  if (expr->kind == Expr::Kind::Slot) return lower_member(*expr, place);
  if (expr->kind == Expr::Kind::Column) {
    const TableId table = view_.find_table(expr->name.parts.front());
    if (table == kNone) throw invalid("invalid identifier '" + expr->name.show() + "'", expr->span).code("000904");
    return read(reach(place.node, table, expr->span), expr->name.last());
  }
  if (expr->window) return compute_first(place.node, expr, place.member ? place.member->name : expr->function);
  if (sql::is_aggregate(*expr)) return roll_up(expr, place);
  return sql::map_children(expr, [&](const ExprPtr& child) { return lower(child, place); });
}

ExprPtr Rows::lower_member(const Expr& slot, Place place) {
  if (slot.slot == kTimeAxis) {
    throw invalid("no date is given for table " + show_identifier(view_.tables[nodes_[kRoot].table].name), slot.span)
        .hint("name the date to group or filter by");
  }
  const Member& member = view_.members[slot.slot];
  if (member.kind == Member::Kind::Variable) return lower(draft_.variable(slot), place);
  if (member.kind == Member::Kind::Metric && (!member.non_additive_by.empty() || has_window(*member.expr))) {
    throw invalid("metric " + view_.show(slot.slot) + " cannot be computed for each row of another table", slot.span)
        .hint("a NON ADDITIVE or window metric can only be selected, or used in a derived metric");
  }
  if (member.kind == Member::Kind::Metric || member.table == kNone) return lower(member.expr, {place.node, &member});

  const NodeId node = reach(place.node, member.table, slot.span);
  ExprPtr value = lower(member.expr, {node, &member});
  // A row that refers to no row has NULL for all of that row's members, even for COALESCE(town, 'unknown').
  const auto is_column = [](const Expr& part) { return part.kind == Expr::Kind::Column; };
  return node == place.node || null_with(*value, is_column) ? value : only_when(matched(node), value);
}

ExprPtr Rows::roll_up(const ExprPtr& aggregate, Place place) {
  const Member* metric = place.member && place.member->kind == Member::Kind::Metric ? place.member : nullptr;
  const TableId table = nodes_[place.node].table;
  const TableId finer = anchor(view_, draft_.paths, *aggregate, metric ? metric->table : kNone);
  if (finer == kNone || finer == table || !draft_.paths.reaches(finer, table)) {
    const std::string name = show_identifier(view_.tables[table].name);
    throw invalid(aggregate->function + " cannot be computed for each row of table " + name, aggregate->span)
        .hint("it must aggregate members of a table that refers to " + name);
  }
  const auto first_hops = metric ? metric->using_relationships : std::vector<RelationshipId>();
  auto found = std::ranges::find_if(roll_ups_, [&](const RollUp& other) {
    return other.node == place.node && other.finer == finer && other.first_hops == first_hops && !other.condition;
  });
  if (found == roll_ups_.end()) {
    const std::string alias = draft_.fresh_name(view_.tables[finer].name + "_BY_" + view_.tables[table].name, aliases_);
    found = roll_ups_.insert(found, {place.node, finer, first_hops, alias});
  }
  const std::string& name = found->aggregates.name_of(aggregate, place.member ? place.member->name : "TOTAL");
  return or_empty_result(sql::column(found->alias, name), *aggregate);
}

// `expr` as computed over the node's whole table, before any join or filter.
ExprPtr Rows::compute_first(NodeId node, const ExprPtr& expr, const std::string& name) {
  Node& at = nodes_[node];
  if (at.windows.items.empty()) {
    for (const auto& [column, known_as] : at.columns) at.windows.names.take(column);
  }
  return sql::column(at.alias, at.windows.name_of(expr, name));
}

ExprPtr Rows::read(NodeId node, const std::string& column) {
  Node& at = nodes_[node];
  auto known = std::ranges::find(at.columns, column, &std::pair<std::string, std::string>::first);
  if (known == at.columns.end()) {
    known = at.columns.emplace(known, column, at.windows.items.empty() ? column : at.windows.names.take(column));
    draft_.note_read(at.table, column);
  }
  return sql::column(at.alias, known->second);
}

// Whether the join to `node` found a row.
ExprPtr Rows::matched(NodeId node) {
  const Hop hop = nodes_[node].hop;
  for (const Relationship::Pair& pair : view_.relationships[hop.relationship].columns) {
    if (pair.match != Relationship::Match::Range) return is_not_null(read(node, hop.backward ? pair.from : pair.to));
  }
  // Both ends of a range may be NULL.
  return compute_first(node, sql::literal(true), "MATCHED");
}

}  // namespace glossa::semantic::planner
