// Readings that place every word, and are still more often wrong than right.
#include <algorithm>
#include <ranges>

#include "reader/assembly/sketch.h"
#include "reader/english.h"

namespace glossa::reader {
namespace {

bool is_negated(const Condition& condition) {
  return condition.negated || std::ranges::any_of(condition.parts, is_negated);
}

// "Leave the bar out of it": the words that negate stand apart, and each of them could be skipped.
bool drops_a_particle(const Sketch& sketch) {
  const Tokens& tokens = sketch.context.tokens;
  const English& english = English::get();
  const auto verb =
      std::ranges::find_if(tokens, [&](const Token& each) { return english.listed("removing", each.stem); });
  const auto particle =
      std::find_if(verb, tokens.end(), [&](const Token& each) { return english.listed("away", each.stem); });
  if (particle == tokens.end()) return false;
  // Loans that people "have taken out" were not left out.
  const bool active = verb->text != "taken" || (verb != tokens.begin() && english.listed("auxiliary", verb[-1].stem));
  if (verb->stem == english.stem("take") && particle == verb + 1 && particle->text == "out" && active) return false;
  return !sketch.has({"Not"}) && std::ranges::none_of(sketch.items, [](const Item& item) {
    return item.is("Cond") && is_negated(item.condition);
  });
}

// "Each" and "per" promise rows, or a division.
bool drops_each(const Sketch& sketch) {
  const auto divides = [](const Figure& figure) { return figure.measure.kind == Measure::Kind::Ratio; };
  if (!sketch.groups.empty() || (!sketch.has({"Share"}) && std::ranges::any_of(sketch.figures, divides))) return false;
  return std::ranges::any_of(sketch.items, [&](const Item& item) {
    const std::string& before = sketch.context.tokens[item.begin > 0 ? item.begin - 1 : 0].text;
    return item.after({"each"}) &&
           (before == "each" || (before == "of" && sketch.context.tokens[item.begin - 2].text == "each") ||
            (before == "every" && !item.is_noun()));
  });
}

// A status tells how things stand now, not in March, and a snapshot how they stood on its own days.
bool mistakes_the_moment(const Sketch& sketch) {
  const auto is_day = [](const semantic::Period& each) {
    return each.first && each.first == each.last && each.last->plus(1, Grain::Day).parts().day != 1;
  };
  const auto compares_days = [&](const Grouping& each) { return std::ranges::any_of(each.group.periods, is_day); };
  const auto arises = [&](const Item& item) {
    return item.is("Verb") && English::get().listed("arising", sketch.context.tokens[item.begin].stem) && item.verb &&
           sketch.figure_at(int(&item - sketch.items.data()) - 1) != nullptr;
  };
  if (is_snapshot(sketch))
    return std::ranges::any_of(sketch.groups, compares_days) || std::ranges::any_of(sketch.items, arises);
  const auto is_state = [&](const Item& item) {
    return item.is("Cond") && English::get().listed("state", sketch.context.tokens[item.begin].stem);
  };
  const auto starts = [&](const Figure& figure) {
    const Measure& leaf = *semantic::leaves(figure.measure)[0];
    return std::ranges::any_of(leaf.dates,
                               [&](const auto& each) { return sketch.profile.named(each.second, "outset"); });
  };
  return std::ranges::any_of(sketch.items, is_state) && !sketch.has({"Verb", "DateField"}) &&
         std::ranges::any_of(sketch.figures, starts);
}

// In "no meter readings" the second word belongs with the third.
bool parts_a_phrase(const Sketch& sketch) {
  return std::ranges::any_of(sketch.clauses, [&](const Clause& outer) {
    return std::ranges::any_of(sketch.clauses,
                               [&](const Clause& inner) { return outer.from < inner.at && inner.at < outer.at; });
  });
}

// Things that are counted through snapshots were so at some time in the period, which is seldom what is asked. And "the
// leased units, for leases of 2026" speaks of one set of leases, not of two.
bool strains_related_rows(const Sketch& sketch) {
  const auto holds_states = [&](TableId table) {
    return sketch.profile.tables[table].snapshots || sketch.profile.tables[table].name.contains("snapshot");
  };
  const auto through_snapshots = [&](const Figure& each) {
    const Measure& leaf = *semantic::leaves(each.measure)[0];
    return leaf.through != kNone && holds_states(leaf.through) &&
           (!leaf.period || !leaf.period->first || leaf.period->last > leaf.period->first->plus(1, Grain::Month));
  };
  const auto is_idle = [&](const Clause& clause) {
    const Measure& rows = clause.condition.measure[0];
    const auto lacks_key = [&](const Condition& test) {
      return test.kind == Condition::Kind::Missing && !test.negated && test.member != kNone &&
             sketch.profile.members[test.member].foreign_key;
    };
    const auto twins = std::ranges::count(sketch.clauses, rows.table,
                                          [](const Clause& other) { return other.condition.measure[0].table; });
    if (rows.kind == Measure::Kind::Count && holds_states(rows.table) && !rows.period) return true;
    return clause.is_existence() && !clause.condition.negated &&
           (std::ranges::any_of(rows.conditions, lacks_key) ||
            (twins > 1 && rows.conditions.empty() && !rows.period && !sketch.has({"Not"})));
  };
  // In "had spend but no orders last month" the month may be that of both.
  const auto is_dated = [](const Clause& each) { return each.condition.measure[0].period.has_value(); };
  const bool trails = sketch.clauses.size() == 2 && sketch.items.back().is("Period") &&
                      std::ranges::count_if(sketch.clauses, is_dated) == 1 &&
                      std::ranges::count(sketch.items, "Period", &Item::category) == 1;
  return trails || (!is_timed(sketch) && std::ranges::any_of(sketch.figures, through_snapshots)) ||
         std::ranges::any_of(sketch.clauses, is_idle);
}

// A list opens with what it lists, or points at it. "Near misses on Kim's projects" is no list of projects.
bool lists_an_aside(const Sketch& sketch) {
  const auto subject = std::ranges::find(sketch.groups, true, &Grouping::subject);
  if (!sketch.figures.empty() || subject == sketch.groups.end() || subject->at == kNone || sketch.previous != nullptr ||
      sketch.has({"Rank", "When"}))
    return false;
  const auto before = std::span(sketch.items).first(subject->at + 1);
  const auto points = [](const Item& item) { return item.after({"which", "list", "show", "who"}); };
  const auto parts = [](const Item& item) { return item.after({"place", "source", "by"}); };
  return std::ranges::none_of(before.subspan(1), points) && std::ranges::any_of(before.subspan(1), parts) &&
         sketch.item(0).is("Cond") && !sketch.item(0).after({"list", "place"});
}

// Two periods narrow one date, and only what they share is left.
bool overlays_periods(const Sketch& sketch) {
  return std::ranges::any_of(sketch.restrictions, [&](const Restriction& each) {
    const auto goes_by_it = [&](const Figure& figure) {
      const Measure& leaf = *semantic::leaves(figure.measure)[0];
      return leaf.period && std::ranges::contains(leaf.dates | std::views::values, each.condition.member);
    };
    return each.condition.kind == Condition::Kind::Within && !each.condition.negated &&
           std::ranges::any_of(sketch.figures, goes_by_it);
  });
}

// "Whatever their status" does not hold for a metric that picks its rows.
bool picks_regardless(const Sketch& sketch) {
  const auto picks = [&](const Figure& each) {
    const Measure& leaf = *semantic::leaves(each.measure)[0];
    return leaf.kind == Measure::Kind::Metric && sketch.profile.members[leaf.member].conditional;
  };
  return sketch.says({"regardless"}) && std::ranges::any_of(sketch.figures, picks);
}

// No row has no orders and some orders.
bool contradicts_itself(const Sketch& sketch) {
  return std::ranges::any_of(sketch.clauses, [&](const Clause& none) {
    const Measure& rows = none.condition.measure[0];
    const auto some = [&](const Clause& other) {
      return !other.condition.negated && other.condition.table == none.condition.table &&
             other.condition.measure[0].table == rows.table;
    };
    return none.condition.negated && none.is_existence() && rows.conditions.empty() && !rows.period &&
           std::ranges::any_of(sketch.clauses, some);
  });
}

}  // namespace

void doubt_the_unlikely(Sketch& sketch) {
  if (drops_a_particle(sketch)) refuse("I can't tell what to leave out. Say \"excluding\" before it.");
  if (contradicts_itself(sketch)) refuse("I can't tell how far the negation reaches.");
  if (picks_regardless(sketch)) refuse("The view's metric leaves some rows out, and I can't put them back.");
  const bool sorts_one = sketch.groups.empty() && sketch.has({"Sort", "Direction", "Ranked"});
  if (sorts_one) refuse("That gives one row, so I can't tell what to sort. Say what to list.");
  for (const auto test : {drops_each, parts_a_phrase, mistakes_the_moment, strains_related_rows, lists_an_aside,
                          overlays_periods, has_odd_figure, has_odd_word, has_guess})
    sketch.doubtful = sketch.doubtful || test(sketch);
}

}  // namespace glossa::reader
