// Tests against an average: of a row against all rows, or of a group against all groups.

#include "reader/assembly/sketch.h"

namespace glossa::reader {
namespace {

// The fact that is compared: "a price above average", "above average price", "taller than average".
MemberId compared_fact(Sketch& sketch, int at, TableId rows) {
  const Item& item = sketch.items[at];
  const MemberId own = sketch.item(at - 1).is("Fact") ? sketch.items[at - 1].member : kNone;
  if (own != kNone && item.member != kNone && item.member != own) sketch.stray(at);
  if (own != kNone || item.member != kNone) return own != kNone ? own : item.member;
  if (item.quantity.about.empty()) return kNone;
  const std::vector<MemberId> facts = facts_about(sketch.profile, rows, item.quantity.about);
  return facts.empty() ? kNone : sketch.one_of(facts);
}

}  // namespace

void compare_rows_with_average(Sketch& sketch) {
  const int at = sketch.find({"Average"});
  if (at == kNone) return;
  if (sketch.item(at + 1).after({"of", "place", "each"}) && sketch.item(at + 1).is_any({"Dim", "Entity", "Cond"}))
    refuse("I can compare with the average of all rows, but not with that of a part.");
  int noun = at - 1;
  while (noun >= 0 && !sketch.items[noun].is_noun()) --noun;
  if (noun == kNone) return;
  Item& item = sketch.items[at];
  const TableId rows = sketch.items[noun].table;
  const MemberId fact = compared_fact(sketch, at, rows);
  if (fact == kNone || sketch.profile.table_of(fact) != rows || (item.table != kNone && item.table != rows)) return;
  // The average of "gold customers older than average" may be that of gold customers.
  if (item.sense != "all" && sketch.has({"Cond", "Period", "Not"})) sketch.doubtful = true;
  const Condition test{.kind = Condition::Kind::Compare,
                       .member = fact,
                       .op = item.quantity.op,
                       .measure = {aggregate(sketch, Aggregation::Average, fact)}};
  make_condition(item, test);
  if (sketch.item(at - 1).is("Fact")) make_condition(sketch.items[at - 1], test);
}

void compare_groups_with_average(Sketch& sketch) {
  const int at = sketch.find({"Average"});
  if (at == kNone) return;
  const Item& item = sketch.items[at];
  if (sketch.figures.size() != 1 || sketch.groups.size() != 1 || sketch.summary || !item.quantity.about.empty())
    sketch.stray(at);
  Figure& figure = sketch.figures[0];
  const MemberId member = figure.measure.member;
  const bool same = item.member == kNone || item.member == member ||
                    (member != kNone && sketch.profile.members[member].fact == item.member);
  // An average of averages is not the overall one.
  if (!same || !semantic::is_additive(sketch.profile.view, figure.measure) ||
      (item.table != kNone && item.table != sketch.table_of(sketch.groups[0].group)))
    sketch.stray(at);
  const Measure mean = combined(Measure::Kind::Mean, {figure.measure});
  figure.beside = {figure.measure, mean};
  figure.measure = combined(Measure::Kind::Difference, {figure.measure, mean});
  figure.tests.push_back({item.quantity.op, {0}});
  sketch.use(at);
}

}  // namespace glossa::reader
