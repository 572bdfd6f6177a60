// Tables that the figures do not reach: related rows that must or must not exist.

#include <fmt/format.h>

#include <algorithm>

#include "reader/assembly/sketch.h"

namespace glossa::reader {
namespace {

constexpr int kRelated = 3;  // the cost of going through related rows

std::string name_of(const Sketch& sketch, TableId table) {
  return semantic::spoken(sketch.profile.view.tables[table].wording());
}

[[noreturn]] void unrelated(const Sketch& sketch, int at, TableId table) {
  if (at == kNone || sketch.bases().empty()) sketch.stray(at);
  const std::vector<TableId> bases = sketch.bases();
  const auto base = std::ranges::find_if(bases, [&](TableId each) { return !sketch.profile.reaches(each, table); });
  refuse(fmt::format("The view does not relate {} to {} in a way that lets me use {}.",
                     name_of(sketch, base == bases.end() ? bases[0] : *base), name_of(sketch, table),
                     sketch.quoted(at)));
}

TableId anchor_of(const Sketch& sketch, const Measure& measure) {
  const std::vector<TableId> anchors = semantic::anchors(sketch.profile.view, measure);
  return anchors.empty() ? kNone : anchors[0];
}

// Makes a count reach `table`, by counting through the rows that refer to both.
bool extend(const Sketch& sketch, Measure& measure, TableId table) {
  const TableId anchor = anchor_of(sketch, measure);
  if (sketch.profile.reaches(anchor, table)) return true;
  const TableId bridge = sketch.bridge(anchor, table);
  if (measure.kind != Measure::Kind::Count || bridge == kNone) return false;
  measure.through = bridge;
  return true;
}

// The clause that the words at `at`, which are about `table`, belong to.
Clause* clause_for(Sketch& sketch, int at, TableId table) {
  Clause* found = nullptr;
  for (Clause& clause : sketch.clauses) {
    const TableId holder = sketch.table_of(clause.condition);
    const bool inside = clause.from <= at && at <= clause.at;
    const bool holders_own = sketch.profile.reaches(holder, table) && !(clause.condition.member != kNone && inside);
    Measure trial = clause.measure();
    if (at == kNone || clause.from == kNone || holders_own || !extend(sketch, trial, table)) continue;
    // "Ordered online but never in a shop", "with an order and a refund": a conjunction starts another clause.
    const bool parted =
        at > clause.at && std::any_of(sketch.items.begin() + clause.at + 1, sketch.items.begin() + at + 1,
                                      [](const Item& item) { return item.after({"link"}); });
    const bool just_before = at < clause.from &&
                             std::all_of(
                                 sketch.items.begin() + at + 1, sketch.items.begin() + clause.from + 1,
                                 [](const Item& item) { return !item.after({"link"}) && !item.is("Not"); }) &&
                             !clause.condition.negated && !sketch.bases_reach(table);
    if ((at >= clause.from && !parted) || just_before) found = &clause;
  }
  return found;
}

// The noun that related rows at `at` belong to, among those that the figures reach.
TableId holder_of(Sketch& sketch, int at, TableId table) {
  const auto holds = [&](int noun) {
    const Item& item = sketch.item(noun);
    const Figure* figure = sketch.figure_at(noun);
    const bool counted = figure != nullptr && (figure->measure.kind == Measure::Kind::Count || item.is("Dim"));
    const bool things = item.is_noun() || counted || (item.is("Cond") && item.table != kNone) ||
                        (item.is("Dim") && sketch.figures.empty());
    const TableId holder = sketch.table_at(noun);
    return things && noun != at && holder != kNone && sketch.bases_reach(holder) &&
           sketch.bridge(holder, table) != kNone;
  };
  // "Active customers" names the holder itself, though it tests their orders.
  const TableId named = sketch.item(at).is("Cond") ? sketch.item(at).table : kNone;
  if (named != kNone && named != table && sketch.bases_reach(named) && sketch.bridge(named, table) != kNone)
    return named;
  if (const int noun = sketch.described_by(at); holds(noun)) return sketch.table_at(noun);
  for (int noun = at - 1; noun >= 0; --noun) {
    if (holds(noun)) return sketch.table_at(noun);
  }
  // "In Europe, how many products were sold?"
  for (int noun = at + 1; noun < sketch.size(); ++noun) {
    if (holds(noun) && (sketch.figure_at(noun) != nullptr || sketch.figures.empty())) return sketch.table_at(noun);
  }
  return kNone;
}

Clause& clause_about(Sketch& sketch, int at, TableId table) {
  Clause* clause = clause_for(sketch, at, table);
  if (clause == nullptr) {
    const TableId holder = at == kNone ? kNone : holder_of(sketch, at, table);
    if (holder == kNone) unrelated(sketch, at, table);
    sketch.cost += kRelated;
    const Condition exists{.kind = Condition::Kind::Related,
                           .table = holder,
                           .op = sql::Op::GreaterEqual,
                           .values = {std::int64_t{1}},
                           .measure = {count_of(table)}};
    clause = &sketch.clauses.emplace_back(exists, at, at);
  }
  extend(sketch, clause->measure(), table);
  return *clause;
}

// Whether anything else in the question narrows or groups the rows of `table`, or those that it refers to.
bool is_qualified(const Sketch& sketch, TableId table) {
  const auto within = [&](TableId other) {
    if (other == kNone || !sketch.profile.reaches(table, other)) return false;
    // The merchant of a payment says nothing of its coupon, though coupons have merchants too.
    const semantic::View& view = sketch.profile.view;
    return other == table || std::ranges::none_of(sketch.bases(), [&](TableId base) {
             return semantic::distance(view, base, other) <= semantic::distance(view, base, table);
           });
  };
  return std::ranges::any_of(sketch.restrictions,
                             [&](const Restriction& each) {
                               const auto is_within = [&](const Condition& part) {
                                 return within(sketch.table_of(part));
                               };
                               return is_within(each.condition) || std::ranges::any_of(each.condition.parts, is_within);
                             }) ||
         std::ranges::any_of(sketch.clauses,
                             [&](const Clause& each) { return within(sketch.table_of(each.condition)); }) ||
         std::ranges::any_of(sketch.groups, [&](const Grouping& each) { return within(sketch.table_of(each.group)); });
}

// A noun that the figures reach sets the scene: "revenue from orders". "From a campaign" also says that there is one.
void place_reached_noun(Sketch& sketch, int at) {
  const Item& item = sketch.items[at];
  if (item.verb || std::ranges::contains(sketch.bases(), item.table) || is_qualified(sketch, item.table)) return;
  // Payments that "used a coupon" have one, whatever kind of table coupons are.
  const bool had = item.after({"a"}) && item.after({"relates", "with", "have"});
  if ((!sketch.profile.tables[item.table].lasting && !had) || item.after({"all"}) || sketch.item(at + 1).sense == "sum")
    return;
  const int noun = sketch.described_by(at);
  if (noun != kNone && sketch.figure_at(noun) != nullptr) sketch.doubtful = !sketch.items[noun].is_noun();
  // "And the airports that they are in" asks for a column.
  if (sketch.figures.empty() && item.after({"link"}) && !item.after({"place", "source", "with", "have", "by"}))
    sketch.stray(at);
  // "The customer" is one that the question does not name.
  if (!item.plural && noun == kNone && !item.after({"a", "have"})) sketch.stray(at);
  if (item.after({"verb"}) && !item.after({"place", "source", "with", "a"})) return;
  if (item.plural && item.links == std::vector<std::string_view>{"by"} && sketch.word(std::max(at - 1, 0)).past) return;
  // What is said of the noun in words that were all skipped was meant to pick some of them.
  const std::vector<std::string_view>& after = at + 1 < sketch.size() ? sketch.items[at + 1].links : sketch.closing;
  const bool described = after.size() > 1 && after[0] == "verb" && std::ranges::contains(after, "done");
  sketch.doubtful = sketch.doubtful || (described && !item.after({"a"}) && at > 0);
  sketch.restrictions.push_back({{.kind = Condition::Kind::Missing, .negated = true, .table = item.table}, at});
}

// "A payment with a coupon" has one.
void require_in_clause(const Sketch& sketch, Clause& clause, const Item& noun) {
  Measure& rows = clause.measure();
  const bool had = noun.after({"a"}) && noun.after({"relates", "with", "have"});
  const bool counted = rows.kind == Measure::Kind::Count && rows.table == noun.table;
  const auto tests_it = [&](const Restriction& each) { return sketch.table_of(each.condition) == noun.table; };
  if (had && !counted && anchor_of(sketch, rows) != noun.table && std::ranges::none_of(sketch.restrictions, tests_it))
    rows.conditions.push_back({.kind = Condition::Kind::Missing, .negated = true, .table = noun.table});
}

// "How many customers ordered, by month" counts customers among orders, which have the months.
void count_through_clause(Sketch& sketch) {
  if (sketch.figures.size() != 1 || sketch.clauses.size() != 1 || sketch.has({"Share", "Not"})) return;
  Measure& measure = sketch.figures[0].measure;
  Clause& clause = sketch.clauses[0];
  if (measure.kind != Measure::Kind::Count || measure.through != kNone || clause.condition.table != measure.table)
    return;
  if (!clause.is_existence() || clause.condition.negated || clause.from == kNone) return;
  const auto is_period = [](const Item& item) { return item.is("Period") && !item.used; };
  const bool own_period = !sketch.profile.tables[measure.table].lasting &&
                          std::any_of(sketch.items.begin(), sketch.items.begin() + clause.from, is_period);
  const bool both = std::ranges::count_if(sketch.items, is_period) > 1 && !sketch.says({"versus", "compare"}) &&
                    !sketch.has({"Change"});
  if (own_period || both || !sketch.periods.empty()) return;
  measure.through = anchor_of(sketch, clause.measure());
  for (const Condition& condition : clause.measure().conditions) sketch.restrictions.push_back({condition, clause.at});
  sketch.clauses.clear();
}

// Beside a figure of payments, "the number of users" counts those whom the same payments have.
void count_among_rows(Sketch& sketch) {
  for (Figure& figure : sketch.figures) {
    Measure& count = figure.measure;
    if (count.kind != Measure::Kind::Count || count.through != kNone) continue;
    for (const Figure& other : sketch.figures) {
      const TableId rows = anchor_of(sketch, other.measure);
      if (rows == kNone || rows == count.table || !sketch.profile.reaches(rows, count.table)) continue;
      const auto of_rows = [&](TableId table) {
        return table != kNone && sketch.profile.reaches(rows, table) && !sketch.profile.reaches(count.table, table);
      };
      // What names a later figure says nothing of this one.
      const auto narrows = [&](const Restriction& each) {
        const bool names_other = figure.at < other.from && other.from <= each.at && each.at <= other.at;
        return of_rows(sketch.table_of(each.condition)) && !names_other;
      };
      const bool narrowed =
          std::ranges::any_of(sketch.restrictions, narrows) || std::ranges::any_of(sketch.items, [&](const Item& item) {
            return item.is("Entity") && !item.used && item.table == rows;
          });
      if (narrowed) count.through = rows;
    }
  }
}

// "For each coupon that was used" has no row for the lack of one.
void require_related_groups(Sketch& sketch) {
  for (const Grouping& grouping : sketch.groups) {
    const Item& next = sketch.item(grouping.at + 1);
    const TableId table = sketch.item(grouping.at).table;
    if (sketch.figures.empty() || !sketch.item(grouping.at).is_noun() || std::ranges::contains(sketch.bases(), table))
      continue;
    if (next.links.size() > 1 && next.links[0] == "verb" && next.after({"relates"}) && sketch.bases_reach(table))
      sketch.restrictions.push_back({{.kind = Condition::Kind::Missing, .negated = true, .table = table}});
  }
}

// Whether a table does no more than say which things go together, as authors and their papers do.
bool only_links(const Profile& profile, TableId table) {
  const auto is_amount = [&](MemberId id) { return profile.members[id].money || profile.members[id].summable; };
  return table != kNone && !profile.tables[table].lasting && profile.tables[table].dates.empty() &&
         std::ranges::none_of(profile.tables[table].members, is_amount);
}

void reach_groups(Sketch& sketch) {
  for (const Grouping& grouping : sketch.groups) {
    const TableId table = sketch.table_of(grouping.group);
    if (sketch.bases_reach(table)) continue;
    if (sketch.figures.empty() || sketch.bases().empty()) unrelated(sketch, grouping.at, table);
    // An order with lines in two categories would be counted in both.
    const TableId bridge = sketch.bridge(sketch.bases()[0], table);
    sketch.doubtful = sketch.doubtful || !(sketch.has({"Distinct"}) || only_links(sketch.profile, bridge));
    sketch.cost += 2 * kRelated;
    for (Figure& figure : sketch.figures) {
      for (Measure* leaf : semantic::leaves(figure.measure)) {
        if (!extend(sketch, *leaf, table)) unrelated(sketch, grouping.at, table);
      }
    }
  }
}

}  // namespace

void relate(Sketch& sketch) {
  count_among_rows(sketch);
  require_related_groups(sketch);
  if (sketch.clauses.empty() &&
      std::ranges::none_of(sketch.items, [&](const Item& item) { return item.is("Entity") && !item.used; }))
    reach_groups(sketch);
  std::vector<int> reached;
  for (int at = sketch.find({"Entity"}); at != kNone; at = sketch.find({"Entity"}, at + 1)) {
    const Item& item = sketch.items[at];
    // "Subscription revenue" names a kind of revenue, which the view lacks.
    const bool qualifies =
        !item.verb && sketch.item(at + 1).links.empty() && sketch.item(at + 1).is_any({"Measure", "Fact"});
    if (qualifies && !sketch.bases_reach(item.table)) sketch.stray(at);
    if (sketch.bases_reach(item.table) && clause_for(sketch, at, item.table) == nullptr) {
      if (item.weak) sketch.stray(at);
      reached.push_back(at);
    } else {
      // "Applications for personal loans" need not have led to a loan.
      const bool borrowed = item.links.empty() && sketch.item(at - 1).is("Cond") &&
                            sketch.item(at - 1).after({"place"}) && sketch.bases_reach(sketch.table_at(at - 1));
      sketch.doubtful = sketch.doubtful || (borrowed && !item.verb);
      Clause& clause = clause_about(sketch, at, item.table);
      require_in_clause(sketch, clause, item);
      const TableId holder = sketch.table_of(clause.condition);
      // What we "served" are the tables themselves, not those that have lines.
      if (item.weak && !sketch.profile.tables[holder].lasting && !sketch.has({"Not"})) sketch.doubtful = true;
      if (item.weak) sketch.cost += 2 * semantic::distance(sketch.profile.view, item.table, holder).value_or(kRelated);
    }
    sketch.use(at);
  }
  for (Restriction& restriction : std::exchange(sketch.restrictions, {})) {
    const TableId table = sketch.table_of(restriction.condition);
    if (sketch.bases_reach(table) && (table == kNone || clause_for(sketch, restriction.at, table) == nullptr)) {
      sketch.restrictions.push_back(std::move(restriction));
      continue;
    }
    // "Customers excluding web orders" leaves open whether one other order is enough.
    if (restriction.condition.negated && clause_for(sketch, restriction.at, table) == nullptr) sketch.doubtful = true;
    clause_about(sketch, restriction.at, table).measure().conditions.push_back(std::move(restriction.condition));
  }
  for (Clause& clause : sketch.clauses) {
    Measure& measure = clause.measure();
    if (!extend(sketch, measure, sketch.table_of(clause.condition)))
      unrelated(sketch, clause.at, anchor_of(sketch, measure));
    if (clause.is_existence() && measure.through != kNone) measure.table = std::exchange(measure.through, kNone);
  }
  for (const int at : reached) place_reached_noun(sketch, at);
  quantify_clauses(sketch);
  count_through_clause(sketch);
  reach_groups(sketch);
}

}  // namespace glossa::reader
