// The FROM clause of Rows.

#include <algorithm>
#include <utility>

#include "semantic/planner/keys.h"
#include "semantic/planner/rows.h"
#include "semantic/planner/shapes.h"

namespace glossa::semantic::planner {
namespace {

using sql::ExprPtr;
using sql::Op;
using Match = Relationship::Match;

// A NULL start or end is open; a NULL value is in no range.
ExprPtr in_range(const ExprPtr& value, const ExprPtr& start, const ExprPtr& end) {
  return sql::all_of({sql::operation(Op::GreaterEqual, {value, sql::call("COALESCE", {start, value})}),
                      either(sql::operation(Op::IsNull, {end}), sql::operation(Op::Less, {value, end}))});
}

}  // namespace

Rows::NodeId Rows::reach(NodeId from, TableId table, Span span) {
  if (nodes_[from].table == table) return from;
  for (const auto& [known, node] : nodes_[from].reached) {
    if (known == table) return node;
  }
  const auto first_hops = from == kRoot ? std::span(first_hops_) : std::span<RelationshipId>();
  const NodeId node = follow(from, draft_.paths.only(nodes_[from].table, table, first_hops, span));
  nodes_[from].reached.emplace_back(table, node);
  return node;
}

Rows::NodeId Rows::follow(NodeId from, std::span<const Hop> path) {
  for (Hop hop : path) {
    const auto known =
        std::ranges::find_if(nodes_, [&](const Node& node) { return node.parent == from && node.hop == hop; });
    from = known == nodes_.end() ? join(from, hop) : static_cast<NodeId>(known - nodes_.begin());
  }
  return from;
}

Rows::NodeId Rows::join(NodeId parent, Hop hop) {
  const TableId table = destination(view_, hop);
  const std::string& name = view_.tables[table].name;
  std::string alias = std::ranges::contains(nodes_, table, &Node::table) ? draft_.fresh_name(name, aliases_) : name;
  const auto node = static_cast<NodeId>(nodes_.size());
  nodes_.push_back({table, parent, hop, std::move(alias), {far_key(view_, hop)}});

  std::vector<ExprPtr> on;
  for (const Relationship::Pair& pair : view_.relationships[hop.relationship].columns) {
    const ExprPtr near = read(parent, hop.backward ? pair.to : pair.from);
    const ExprPtr far = read(node, hop.backward ? pair.from : pair.to);
    if (pair.match == Match::Asof) {
      nodes_[node].asof = sql::operation(Op::GreaterEqual, {near, far});
    } else {
      on.push_back(pair.match == Match::Range ? in_range(near, far, read(node, pair.range_end))
                                              : sql::operation(Op::Equal, {near, far}));
    }
  }
  nodes_[node].on = sql::all_of(on);
  return node;
}

void Rows::select(const Deferred& calls, sql::Query& query) {
  for (const sql::SelectItem& call : calls.items) query.items.push_back({lower_call(call.expr), call.alias});
}

// Defines the roll-up's CTE, and the condition that joins it.
void Rows::define(RollUp& roll_up) {
  const Span span = (roll_up.condition ? roll_up.condition : roll_up.aggregates.items.front().expr)->span;
  const Draft::Step step(draft_, span);
  Rows finer(draft_, roll_up.finer, roll_up.condition ? std::vector<KeyRef>() : table_keys(view_, roll_up.finer),
             roll_up.first_hops);
  Path path = draft_.paths.only(roll_up.finer, nodes_[roll_up.node].table, roll_up.first_hops, span);
  const Hop last = path.back();
  const auto& pairs = view_.relationships[last.relationship].columns;
  // A foreign key says which row it refers to. For ASOF and ranges, only the join does.
  const bool by_foreign_key = view_.relationships[last.relationship].by_equality();
  if (by_foreign_key) path.pop_back();
  const NodeId holder = finer.follow(kRoot, path);

  sql::Query query{.where = roll_up.condition ? finer.lower_filter(roll_up.condition) : nullptr};
  std::vector<ExprPtr> on;
  const auto group_by = [&](const std::string& theirs, const std::string& ours, Op equal) {
    const std::string name = roll_up.aggregates.names.take(theirs);
    query.items.push_back(item(query.group_by.emplace_back(finer.read(holder, theirs)), name));
    on.push_back(sql::operation(equal, {read(roll_up.node, ours), sql::column(roll_up.alias, name)}));
  };
  for (const Relationship::Pair& pair : pairs) {
    if (pair.match == Match::Range) {
      group_by(pair.to, pair.to, Op::NotDistinctFrom);
      group_by(pair.range_end, pair.range_end, Op::NotDistinctFrom);
      query.where = sql::all_of({query.where, finer.matched(holder)});
      if (roll_up.node != kRoot) on.push_back(matched(roll_up.node));
    } else if (last.backward) {
      group_by(pair.to, pair.from, Op::Equal);
    } else {
      group_by(by_foreign_key ? pair.from : pair.to, pair.to, Op::Equal);
    }
  }
  finer.select(roll_up.aggregates, query);
  query.from = std::move(finer).from();
  roll_up.source = cte_table(draft_.define(roll_up.alias, std::move(query)), roll_up.alias);
  roll_up.on = sql::all_of(on);
}

sql::TableRefPtr Rows::windowed_source(NodeId id) {
  const Node& node = nodes_[id];
  const Draft::Step step(draft_, node.windows.items.front().expr->span);
  std::vector<KeyRef> keys = table_keys(view_, node.table);
  for (const KeyRef& key : node.keys) {
    if (!std::ranges::contains(keys, key)) keys.push_back(key);
  }
  Rows whole(draft_, node.table, std::move(keys), id == kRoot ? first_hops_ : std::vector<RelationshipId>());
  sql::Query query;
  for (const auto& [column, name] : node.columns) query.items.push_back(item(whole.read(kRoot, column), name));
  whole.select(node.windows, query);
  query.from = std::move(whole).from();
  return cte_table(draft_.define(view_.tables[node.table].name + "_ROWS", std::move(query)), node.alias);
}

sql::TableRefPtr Rows::source(NodeId id) {
  const Node& node = nodes_[id];
  if (!node.windows.items.empty()) return windowed_source(id);
  const Table& table = view_.tables[node.table];
  std::vector<KeyRef> repeated;
  for (const KeyRef& key : node.keys) {
    if (draft_.rely_on(key)) repeated.push_back(key);
  }
  if (repeated.empty()) return base_table(table, node.alias);
  if (id == kRoot) return sql::derived_table(one_row_per_key(table, repeated), node.alias);
  // No row without a key is ever joined, so here those may be merged too.
  std::vector<std::string> columns;
  columns.reserve(node.columns.size());
  for (const auto& [column, name] : node.columns) columns.push_back(column);
  return sql::derived_table(distinct_rows(table, columns), node.alias);
}

sql::TableRefPtr Rows::from() && {
  for (RollUp& roll_up : roll_ups_) define(roll_up);
  sql::TableRefPtr tree = source(kRoot);
  for (NodeId id = kRoot + 1; std::cmp_less(id, nodes_.size()); ++id) {
    Node& node = nodes_[id];
    node.inner = node.inner || (nodes_[node.parent].inner && draft_.always_matches(node.hop));
    const auto kind = node.inner ? sql::JoinKind::Inner : sql::JoinKind::Left;
    tree = sql::share(sql::TableRef{.kind = sql::TableRef::Kind::Join,
                                    .join = node.asof ? sql::JoinKind::AsofLeft : kind,
                                    .left = tree,
                                    .right = source(id),
                                    .on = node.on,
                                    .match = node.asof});
  }
  for (const RollUp& roll_up : roll_ups_) {
    const auto kind = roll_up.condition ? sql::JoinKind::Inner : sql::JoinKind::Left;
    tree = sql::join(kind, tree, roll_up.source, roll_up.on);
  }
  return tree;
}

}  // namespace glossa::semantic::planner
