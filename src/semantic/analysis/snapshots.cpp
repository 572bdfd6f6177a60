#include "semantic/analysis/snapshots.h"

#include <algorithm>

#include "sql/tree.h"

namespace glossa::semantic {
namespace {

using Node = sql::Expr::Kind;

// The one date whose latest value all parts of a metric are read at, or kNone.
MemberId snapshot_date(const View& view, MemberId id) {
  const Member& metric = view.members[id];
  if (!metric.non_additive_by.empty()) {
    const Member::SnapshotKey& key = metric.non_additive_by[0];
    const Member& date = view.members[key.dimension];
    const bool plain = metric.non_additive_by.size() == 1 && !key.descending && date.type.kind == Type::Kind::Date;
    return plain && date.table == metric.table ? key.dimension : kNone;
  }
  std::set<MemberId> dates;
  sql::contains(*metric.expr, [&](const sql::Expr& node) {
    const bool part = node.kind == Node::Slot && view.members[node.slot].kind == Member::Kind::Metric;
    if (node.kind == Node::Slot || node.kind == Node::Column || node.kind == Node::Star || node.window)
      dates.insert(part ? snapshot_date(view, node.slot) : kNone);
    return false;
  });
  return dates.size() == 1 ? *dates.begin() : kNone;
}

bool reads_column(const View& view, MemberId id, const std::string& column) {
  return view.members[id].expr && sql::contains(*view.members[id].expr, [&](const sql::Expr& node) {
           return node.kind == Node::Slot ? reads_column(view, node.slot, column)
                                          : node.kind == Node::Column && node.name.last() == column;
         });
}

// Whether a member says when the snapshot was taken: by its date, by another of its own, or through a calendar.
bool tells_time(const View& view, MemberId id, MemberId date) {
  if (id == kNone) return false;
  const Member& member = view.members[id];
  const TableId table = view.members[date].table;
  if (member.table == table) {
    const bool derived = sql::contains(*view.members[date].expr, [&](const sql::Expr& node) {
      return node.kind == Node::Column && reads_column(view, id, node.name.last());
    });
    return derived || member.is_time || member.type.has_date();
  }
  return std::ranges::any_of(view.relationships, [&](const Relationship& link) {
    return link.from == table && link.columns.size() == 1 && reads_column(view, date, link.columns[0].from) &&
           member.table != kNone && distance(view, link.to, member.table);
  });
}

bool tests_time(const View& view, const Condition& condition, MemberId date) {
  return tells_time(view, condition.member, date) ||
         std::ranges::any_of(condition.parts, [&](const Condition& part) { return tests_time(view, part, date); });
}

}  // namespace

sql::ExprPtr at_last_snapshot(const View& view, Lowering& lowering, const Measure& leaf,
                              const std::vector<Group>& groups, const std::vector<Condition>& conditions) {
  const MemberId date = leaf.kind == Measure::Kind::Metric ? snapshot_date(view, leaf.member) : kNone;
  if (date == kNone) return nullptr;
  const auto axis = leaf.dates.find(view.members[date].table);
  const bool on_axis = axis != leaf.dates.end() && tells_time(view, axis->second, date);
  Measure last{.kind = Measure::Kind::Aggregate,
               .member = date,
               .aggregation = Aggregation::Maximum,
               .period = on_axis ? leaf.period : std::nullopt,
               .dates = leaf.dates};
  for (const auto* all : {&conditions, &leaf.conditions}) {
    std::ranges::copy_if(*all, std::back_inserter(last.conditions),
                         [&](const Condition& each) { return tests_time(view, each, date); });
  }
  Request request;
  bool parted = conditions.size() + leaf.conditions.size() > last.conditions.size() || (leaf.period && !on_axis);
  for (const Group& group : groups) {
    const bool timed = group.member == kNone ? on_axis && group.is_temporal() : tells_time(view, group.member, date);
    parted = parted || !timed;
    if (timed)
      request.outputs.push_back(
          {.name = "BUCKET_" + std::to_string(request.outputs.size()), .expr = lowering.group(group)});
  }
  if (!parted) return nullptr;
  request.outputs.push_back(lowering.leaf(last));
  request.outputs.back().name = "LAST_DATE";
  const sql::Query dates{.items = {{sql::column("LAST_DATE")}},
                         .from = sql::derived_table(lowering.plan(request).query, "SNAPSHOTS")};
  return sql::share(sql::Expr{.kind = Node::InSubquery, .args = {sql::slot(date)}, .query = sql::share(dates)});
}

}  // namespace glossa::semantic
