#pragma once

#include "semantic/planner/draft.h"

namespace glossa::semantic::planner {

// The rows of one table, each exactly once, with whatever else is asked about them joined on: coarser tables, roll-ups
// of finer ones, and windows over the whole table. Ask for every expression first, then for from().
class Rows {
 public:
  // Rows that repeat one of `keys` are read once. `first_hops` is a metric's USING.
  Rows(Draft& draft, TableId table, std::vector<KeyRef> keys, std::vector<RelationshipId> first_hops = {});

  // The SQL for a row-level expression in the view's terms.
  sql::ExprPtr lower(const sql::ExprPtr& expr) { return lower(expr, {}); }
  // The same for the WHERE of these rows. Tables without which it cannot hold get inner joins.
  sql::ExprPtr lower_filter(const sql::ExprPtr& condition);
  // The SQL for an aggregate or a window call that runs over these rows.
  sql::ExprPtr lower_call(const sql::ExprPtr& call);
  // Drops the rows to which no row of `finer` that meets `condition` leads.
  void keep_related(TableId finer, sql::ExprPtr condition);

  sql::TableRefPtr from() &&;

 private:
  using NodeId = int;
  static constexpr NodeId kRoot = 0;

  // Expressions in the view's terms that a subquery of their own computes, under names that are unique in it.
  struct Deferred {
    std::vector<sql::SelectItem> items;
    Names names;

    const std::string& name_of(const sql::ExprPtr& expr, const std::string& wanted);
  };

  // A table, as reached by one path.
  struct Node {
    TableId table = kNone;
    NodeId parent = kNone;
    Hop hop;
    std::string alias;
    std::vector<KeyRef> keys;
    std::vector<std::pair<std::string, std::string>> columns;  // those read, and their names beside `windows`
    Deferred windows;
    std::vector<std::pair<TableId, NodeId>> reached;
    sql::ExprPtr on;
    sql::ExprPtr asof;
    bool inner = false;  // every row of the result has a row of this table
  };

  // A finer table, grouped to one row for each row of a node.
  struct RollUp {
    NodeId node = kRoot;
    TableId finer = kNone;
    std::vector<RelationshipId> first_hops;
    std::string alias;
    Deferred aggregates;
    sql::ExprPtr condition;  // of keep_related()
    sql::TableRefPtr source;
    sql::ExprPtr on;
  };

  // Where an expression stands: whose row it is about, and the member that it defines, if any.
  struct Place {
    NodeId node = kRoot;
    const Member* member = nullptr;
  };

  // rows.cpp
  sql::ExprPtr lower(const sql::ExprPtr& expr, Place place);
  sql::ExprPtr lower_member(const sql::Expr& slot, Place place);
  sql::ExprPtr roll_up(const sql::ExprPtr& aggregate, Place place);
  sql::ExprPtr compute_first(NodeId node, const sql::ExprPtr& expr, const std::string& name);
  sql::ExprPtr read(NodeId node, const std::string& column);
  sql::ExprPtr matched(NodeId node);

  // joins.cpp
  NodeId reach(NodeId from, TableId table, Span span);
  NodeId follow(NodeId from, std::span<const Hop> path);
  NodeId join(NodeId parent, Hop hop);
  void select(const Deferred& calls, sql::Query& query);
  void define(RollUp& roll_up);
  sql::TableRefPtr source(NodeId id);
  sql::TableRefPtr windowed_source(NodeId id);

  Draft& draft_;
  const View& view_;
  std::vector<RelationshipId> first_hops_;
  std::vector<Node> nodes_;  // each after its parent
  std::vector<RollUp> roll_ups_;
  Names aliases_;
};

}  // namespace glossa::semantic::planner
