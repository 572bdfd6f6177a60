// Figures over time: periods side by side, changes and running totals.

#include <fmt/format.h>

#include <algorithm>

#include "reader/assembly/sketch.h"
#include "reader/builders.h"

namespace glossa::reader {
namespace {

using Kind = Measure::Kind;
using semantic::Period;

Measure during(Measure measure, const Period& period) {
  for (Measure* leaf : semantic::leaves(measure)) leaf->period = period;
  return measure;
}

Kind kind_of_change(const Item* change) {
  return change == nullptr || change->sense == "growth" || change->sense == "grow" ? Kind::Growth : Kind::Difference;
}

// Shows both figures, their difference and the growth; the one that was asked for is what is tested and ranked.
void set_change(Sketch& sketch, Figure& figure, const Item* change, const Measure& now, const Measure& then) {
  const std::string_view sense = change == nullptr ? "" : change->sense;
  const Measure difference =
      combined(Kind::Difference, sense == "fewer" ? std::vector{then, now} : std::vector{now, then});
  const Measure growth = combined(Kind::Growth, {now, then});
  const bool in_percent = std::ranges::contains(figure.tests, "Percent", &Quantity::kind) || sketch.has({"Share"});
  bool relative = kind_of_change(change) == Kind::Growth || in_percent;
  if (sense == "grow" && !in_percent && figure.sorting)
    relative = std::ranges::any_of(sketch.items, [](const Item& item) { return item.sense.ends_with("lapse"); }) ||
               sketch.forks.choose(2) == 0;
  figure.beside = {now, then, relative ? difference : growth};
  figure.measure = relative ? growth : difference;
  if (sense == "fall") {
    if (!figure.tests.empty()) sketch.stray(figure.at);
    if (figure.sorting) figure.sorting->descending = !figure.sorting->descending;
  }
  // "Which regions grew" keeps those that did.
  if (sketch.subject() != nullptr && !figure.sorting && figure.tests.empty() && sense != "growth" &&
      sense != "amount" && change != nullptr) {
    figure.tests.push_back({sense == "fall" ? sql::Op::Less : sql::Op::Greater, {0}});
  }
}

// "Month over month for July, August and September" is a series; "year over year from 2024 to 2025" is one change.
void fit_periods_to_lag(Sketch& sketch, Grain lag) {
  std::vector<Stretch>& periods = sketch.periods;
  const auto follows = [&](const Period& before, const Period& after) { return before.shifted(1, lag) == after; };
  if (periods.size() == 1 && periods[0].ends.size() == 2 && lag == Grain::Year && time_group(sketch) == nullptr &&
      follows(periods[0].ends[0], periods[0].ends[1])) {
    periods = {{.period = periods[0].ends[1]}, {.period = periods[0].ends[0]}};
  }
  if (periods.size() < 3) return;
  for (std::size_t at = 1; at < periods.size(); ++at) {
    if (periods[at].grain != lag || !periods[at].period.first ||
        periods[at - 1].period.last != periods[at].period.first->plus(-1, Grain::Day))
      refuse("Name one stretch of time, or two periods to compare.");
  }
  periods = {{.period = {periods[0].period.first, periods.back().period.last},
              .grain = lag,
              .count = static_cast<int>(periods.size())}};
}

void compare_periods(Sketch& sketch) {
  std::vector<Period> periods;
  periods.reserve(sketch.periods.size());
  for (const Stretch& stretch : sketch.periods) periods.push_back(stretch.period);
  std::ranges::sort(periods);
  for (std::size_t at = 0; at < periods.size(); ++at) {
    if (!periods[at].first || (at > 0 && periods[at - 1].last.value_or(*periods[at].first) >= *periods[at].first))
      refuse("The periods overlap, so I can't show them side by side.");
  }
  const bool compared = sketch.says({"versus", "compare", "each"});
  if (sketch.figures.size() == periods.size() && sketch.figures[0].measure != sketch.figures[1].measure &&
      !sketch.says({"versus"}))
    sketch.stray(sketch.figures[1].at);
  // "The top products last year, and their revenue this year" speaks of each period apart.
  const auto is_period = [](const Item& item) { return item.is("Period"); };
  const auto first = std::ranges::find_if(sketch.items, is_period);
  if (sketch.limit && first != sketch.items.end() && first + 1 != sketch.items.end() && !is_period(first[1]) &&
      std::any_of(first + 1, sketch.items.end(), is_period))
    refuse("Ask about one period at a time.");
  // "Started in 2024 and ended in 2025" are two tests of one row.
  const auto is_verb = [&](const Item& item) { return sketch.context.tokens[item.end - 1].past; };
  const auto second = first == sketch.items.end() ? first : std::find_if(first + 1, sketch.items.end(), is_period);
  if (second != sketch.items.end() && is_verb(second[-1]) && second - 1 != first && sketch.figures.size() == 1 &&
      !sketch.says({"versus", "compare"}))
    refuse("I can't tell which date each period is about.");
  const bool pooled =
      !compared && (sketch.totalled || sketch.has({"HowMany", "HowMuch"}) || sketch.limit || sketch.says({"or"}));
  const bool adjoin = periods.size() == 2 && periods[0].last->plus(1, Grain::Day) == periods[1].first;
  if (adjoin && (time_group(sketch) != nullptr ||
                 (pooled && (sketch.limit || sketch.says({"or"}) || sketch.forks.choose(2) == 0)))) {
    sketch.periods = {{.period = {periods[0].first, periods[1].last}}};
    return;
  }
  if (sketch.limit || sketch.summary || (pooled && !adjoin)) refuse("Ask about one period at a time.");
  sketch.groups.insert(sketch.groups.begin(), {{.kind = Group::Kind::Periods, .periods = std::move(periods)}});
  sketch.periods.clear();
}

// The two periods of a change, the later first, unless "more than" gives them an order.
std::pair<Period, Period> periods_of_change(Sketch& sketch, const Item* change, const Item* lag) {
  const Stretch& first = sketch.periods[0];
  if (sketch.periods.size() == 2) {
    const bool ordered =
        change != nullptr && (change->sense == "more" || change->sense == "fewer" || change->sense == "minus");
    const Period& second = sketch.periods[1].period;
    return ordered || first.period > second ? std::pair(first.period, second) : std::pair(second, first.period);
  }
  if (first.ends.size() == 2 && lag == nullptr) return {first.ends[1], first.ends[0]};
  if (lag != nullptr) return {first.period, first.period.shifted(-1, grain_named(lag->sense))};
  // "Up on last year" and "the change from March" name the earlier period.
  const auto is_base = [&](const Item& item) {
    return item.is("Period") && item.begin > 0 &&
           std::ranges::contains(Names{"on", "from", "over"}, sketch.context.tokens[item.begin - 1].text);
  };
  if (std::ranges::any_of(sketch.items, is_base)) refuse("Name both periods, such as \"this year vs last year\".");
  if (sketch.periods.size() > 2 || !first.grain || first.count != 1 || !first.period.first || change->sense == "more" ||
      change->sense == "fewer")
    ask("Compared with which period?");
  return {first.period, first.period.shifted(-1, *first.grain)};
}

}  // namespace

void compare(Sketch& sketch) {
  if (sketch.take("Running") != nullptr) {
    sketch.take("Running");  // "build it up cumulatively"
    if (time_group(sketch) == nullptr) ask("A running total by day, week, month, quarter or year?");
    for (Figure& figure : sketch.figures) {
      figure.beside = {figure.measure};
      figure.measure = combined(Kind::Running, {figure.measure});
    }
  }
  const Item* change = sketch.take("Change");
  // "The difference, Q3 minus Q2".
  if (const int more = sketch.find({"Change"}); sketch.item(more).sense == "minus") change = sketch.take("Change");
  if (change != nullptr && change->sense == "minus" && sketch.periods.size() != 2) sketch.stray(kNone);
  const Item* lag = sketch.take("Lag");
  if (change == nullptr && lag == nullptr) {
    if (sketch.periods.size() > 1) compare_periods(sketch);
    return;
  }
  if (sketch.figures.empty() || sketch.summary) ask_for_figure("A change in which figure?");
  sketch.take("Share");
  // "Annual growth from 2024 to 2025" has no row for each year.
  if (const Grouping* time = time_group(sketch);
      time != nullptr && change != nullptr && &sketch.item(time->at + 1) == change && sketch.periods.size() == 1 &&
      sketch.periods[0].ends.size() == 2 &&
      sketch.periods[0].ends[0].shifted(1, time->group.grain) == sketch.periods[0].ends[1] &&
      time->group.grain == Grain::Year && !sketch.limit)
    sketch.groups.erase(sketch.groups.begin() + (time - sketch.groups.data()));
  if (lag != nullptr) fit_periods_to_lag(sketch, grain_named(lag->sense));
  const Stretch* only = sketch.periods.size() == 1 ? sketch.periods.data() : nullptr;
  const bool longer =
      lag != nullptr &&
      (sketch.periods.empty() || (only != nullptr && (only->grain > grain_named(lag->sense) ||
                                                      (only->grain == grain_named(lag->sense) && only->count != 1))));
  if (longer && time_group(sketch) == nullptr)
    sketch.groups.push_back({{.kind = Group::Kind::Time, .grain = grain_named(lag->sense)}});
  // "How did revenue change by month" asks for the series, which the changes then stand beside.
  if (const Grouping* time = time_group(sketch); time != nullptr && sketch.periods.size() < 2) {
    for (Figure& figure : sketch.figures) {
      Measure earlier = combined(Kind::Earlier, {figure.measure});
      earlier.grain = lag == nullptr ? time->group.grain : grain_named(lag->sense);
      set_change(sketch, figure, change, Measure(figure.measure), earlier);
    }
    return;
  }
  if (sketch.periods.empty() || time_group(sketch) != nullptr) ask("Between which two periods?");
  const auto [now, then] = periods_of_change(sketch, change, lag);
  if (!now.first || !now.last || !then.first || !then.last || (now.first <= then.last && then.first <= now.last))
    refuse("The periods overlap or have no end, so I can't compare them.");
  for (Figure& figure : sketch.figures)
    set_change(sketch, figure, change, during(figure.measure, now), during(figure.measure, then));
  sketch.periods.clear();
}

}  // namespace glossa::reader
