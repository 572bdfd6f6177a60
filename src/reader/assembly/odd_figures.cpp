// Figures that the words can mean, and seldom do.
#include <algorithm>
#include <ranges>

#include "reader/assembly/sketch.h"
#include "reader/english.h"

namespace glossa::reader {
namespace {

// Whether the rows of a table are counted or listed on the strength of a word that more likely names their amount:
// "takings 2025", "waste last week".
bool counts_an_amount(const Sketch& sketch, int at) {
  const Item& item = sketch.items[at];
  const Token& word = sketch.word(at);
  const Figure* figure = sketch.figure_at(at);
  const bool counted = figure != nullptr && sketch.profile.counted_by(*semantic::leaves(figure->measure)[0]) != kNone;
  if (!item.is_any({"Entity", "Cond", "Dim"}) ||
      (figure != nullptr && sketch.item(figure->from).is("HowMany") && !item.is("Dim")))
    return false;
  // "Rides" are no ride types.
  if (item.is("Dim"))
    return figure != nullptr && item.shortened && item.plural && !English::get().listed("classifier", word.stem) &&
           (sketch.profile.named(item.member, "kind") || English::get().can_be(word.text, "Unit"));
  const bool priced = item.is("Entity") || (item.condition.kind == Condition::Kind::OneOf && !sketch.has({"HowMany"}) &&
                                            sketch.profile.tables[sketch.table_at(at)].principal != kNone);
  const bool money = (priced && English::get().listed("money", word.stem)) || word.text.ends_with("ings");
  const bool own_noun =
      item.is("Entity") && sketch.profile.tables[item.table].nouns.contains(word.stem) && !word.reworded;
  if (counted && item.is("Entity") && sketch.profile.tables[item.table].snapshots) return true;
  if (counted && money && (!own_noun || English::get().listed("uncounted", word.stem))) return true;
  const bool bare =
      at == phrase_start(sketch, at) ? item.links.empty() : sketch.items[phrase_start(sketch, at)].links.empty();
  const bool alone = sketch.described_by(at) == kNone && !sketch.has({"Rank", "Number"});
  return item.is_noun() && !item.plural && alone && !sketch.profile.tables[item.table].lasting &&
         ((counted && !sketch.has({"HowMany"})) ||
          (item.grouped && bare && sketch.figures.empty() && sketch.groups.size() == 1));
}

// "Tickets with a score under 2, by channel" tests each ticket, not each channel's average.
bool tests_the_wrong_rows(const Sketch& sketch, const Figure& figure) {
  if (figure.tests.empty() || figure.at == kNone) return false;
  const Measure& measure = figure.measure;
  const bool counts = sketch.profile.counted_by(measure) != kNone ||
                      (measure.member != kNone &&
                       (measure.kind == Measure::Kind::Metric ? sketch.profile.members[measure.member].aggregation
                                                              : measure.aggregation) == Aggregation::CountDistinct);
  int test = 0;
  while (test < sketch.size() && !sketch.items[test].is("Comparison")) ++test;
  for (int at = std::min(test, figure.from) - 1; at >= 0 && !counts; --at) {
    const Item& item = sketch.items[at];
    const auto is_its = [&](const Grouping& each) { return sketch.table_of(each.group) == item.table; };
    if (item.grouped || item.is_any({"Agg", "Sort"}) || (item.is_noun() && std::ranges::any_of(sketch.groups, is_its)))
      return false;
    if (item.is_noun() ||
        (item.is("Measure") && sketch.profile.counted_by(item.measure) != kNone && sketch.item(at + 1).after({"with"})))
      return !sketch.totalled && sketch.described_by(at) != figure.at;
  }
  // "Doses for patients under 30".
  return test > figure.at + 1 && sketch.item(test - 1).is_noun() && !sketch.item(test - 1).grouped && !sketch.totalled;
}

// Whether a figure is seldom the one meant, given the words around it.
bool is_odd_figure(const Sketch& sketch, int at) {
  const Item& item = sketch.items[at];
  const Item& next = sketch.item(at + 1);
  const Figure* figure = sketch.figure_at(at);
  // "Billable hours" are one figure.
  if (figure != nullptr && next.links.empty() && sketch.figure_at(at + 1) != nullptr && !item.verb && !next.verb &&
      figure->measure != sketch.figure_at(at + 1)->measure)
    return true;
  // Percentages and ages do not add up.
  if (figure != nullptr && figure->measure.kind == Measure::Kind::Aggregate &&
      figure->measure.aggregation == Aggregation::Sum && sketch.profile.named(figure->measure.member, "mean") &&
      (sketch.profile.named(figure->measure.member, "percent") ||
       (!sketch.profile.members[figure->measure.member].summable && !sketch.item(at - 1).is("Agg"))))
    return true;
  // "How many" things come in whole numbers, or in a unit.
  if (figure != nullptr && item.is("Measure") && sketch.item(figure->from).is("HowMany") && item.member != kNone) {
    const MemberProfile& known = sketch.profile.members[item.member];
    const bool whole = known.fact == kNone || known.aggregation == Aggregation::CountDistinct ||
                       sketch.profile.view.members[known.fact].type.kind == Type::Kind::Integer;
    if (!whole && known.units.empty() && known.lapse.empty() && !sketch.profile.named(item.member, "quantity") &&
        !sketch.profile.members[known.fact].name.contains(sketch.word(at).stem))
      return true;
  }
  // "Billing issues" and "email signups" are things, and the noun does not just name a date.
  if (item.is("Verb") && item.plural && !item.verb && sketch.item(at - 1).is_any({"Measure", "Cond"}) &&
      item.links.empty() && (figure == nullptr || figure->measure.through != kNone))
    return true;
  if (item.is("Measure") && figure != nullptr && figure->measure.through != kNone && sketch.has({"Period"}) &&
      sketch.context.lexicon.date_cues.contains(sketch.word(at).stem))
    return true;
  // "Find the customers who bought" asks who they are, though a metric counts buying customers.
  if (figure != nullptr && !item.echoes.empty() && figure->from == at && item.after({"show", "list", "which"}) &&
      sketch.profile.counted_by(figure->measure) != kNone)
    return true;
  // "What is outstanding on loans" is an amount, though a metric counts the "loans outstanding".
  if (figure != nullptr && !item.echoes.empty() && item.echoes[0] < item.begin && figure->from == at &&
      std::ranges::any_of(
          sketch.items.begin(), sketch.items.begin() + at + 1,
          [&](const Item& each) { return each.begin > item.echoes[0] && each.after({"place"}); }) &&
      sketch.profile.counted_by(figure->measure) != kNone)
    return true;
  // The copies that were "sent back" are those of the returns, if those have copies too.
  const auto has_its_own = [&](const Clause& each) {
    const TableId rows = each.condition.measure[0].table;
    const auto is_called_so = [&](MemberId id) {
      return sketch.profile.members[id].names.contains(sketch.word(at).stem);
    };
    return rows != kNone && rows != sketch.table_at(at) && !metrics_of(sketch.profile, rows, is_called_so).empty();
  };
  if (figure != nullptr && item.is_any({"Measure", "Fact"}) && item.end == item.begin + 1 &&
      std::ranges::any_of(sketch.clauses, has_its_own))
    return true;
  // "Every prize over 750" tests each one.
  if (figure != nullptr && !figure->tests.empty() && item.after({"each"})) return true;
  // What "extras bring in" is not all revenue, though its description speaks of extras.
  if (figure != nullptr && item.weak && sketch.item(at - 1).is("Echo") && sketch.item(at - 1).plural) return true;
  // "By year, and the latest for this year" does not narrow the years.
  if (item.is("Current") && item.after({"link"}) && next.is("Period") && is_timed(sketch)) return true;
  // "Faults fixed" is no time to fix.
  if (figure != nullptr && item.is("Measure") && item.verb && sketch.item(at - 1).is_things() && item.links.empty() &&
      !semantic::is_additive(sketch.profile.view, item.measure) &&
      !sketch.has({"HowMuch", "Rank", "Comparison", "Agg"}))
    return true;
  // "How much glass" is a quantity of it.
  if (item.is("HowMuch") && next.is("Cond") && next.links.empty() && !next.plural && !sketch.figures.empty()) {
    const MemberId member = sketch.figures[0].measure.member;
    const auto is_quantity = [&](MemberId id) {
      return sketch.profile.members[id].summable && !sketch.profile.members[id].money;
    };
    if (member != kNone && sketch.profile.members[member].money &&
        (!sketch.has({"Measure", "Fact"}) || sketch.item(sketch.figures[0].at).verb) &&
        std::ranges::any_of(sketch.profile.tables[sketch.bases()[0]].members, is_quantity))
      return true;
  }
  return false;
}

// The same for how it is divided, averaged or added up.
bool is_odd_arithmetic(const Sketch& sketch, int at) {
  const Item& item = sketch.items[at];
  const Item& next = sketch.item(at + 1);
  const Figure* figure = sketch.figure_at(at);
  // An amount is no share of a number.
  if (figure != nullptr && figure->measure.kind == Measure::Kind::Ratio && sketch.has({"Share"})) {
    const auto is_count = [&](const Measure& each) { return sketch.profile.counted_by(each) != kNone; };
    const Measure& part = figure->measure.operands[0];
    if (part.member != kNone && sketch.profile.members[part.member].money && is_count(figure->measure.operands[1]))
      return true;
  }
  // In "spend per cover" the spend is that of the covers, though the view has some other.
  if (figure != nullptr && figure->measure.operands.size() == 2 && sketch.items[figure->from].shortened &&
      sketch.items[figure->from].end == sketch.items[figure->from].begin + 1) {
    const TableId first = sketch.table_at(figure->from);
    const TableId second = sketch.table_at(at);
    if (first != kNone && second != kNone && !sketch.profile.reaches(first, second) &&
        !sketch.profile.reaches(second, first))
      return true;
  }
  // The "price per extra" is the extra's own, if it has one.
  if (figure != nullptr && figure->measure.kind == Measure::Kind::Ratio && item.after({"per"}) &&
      sketch.item(at - 1).is_any({"Fact", "Measure"}) && sketch.table_at(at) != kNone &&
      sketch.table_at(at - 1) != sketch.table_at(at)) {
    const auto is_called_so = [&](MemberId id) {
      return sketch.profile.members[id].name.contains(sketch.word(at - 1).stem);
    };
    if (std::ranges::any_of(sketch.profile.tables[sketch.table_at(at)].members, is_called_so)) return true;
  }
  // "The average bill per customer" is one figure, or a row for each.
  const auto is_many = [&](const Grouping& each) {
    return each.at == at + 1 && next.is_noun() && next.after({"per"}) && sketch.groups.size() == 1 &&
           sketch.context.lexicon.value_counts[each.group.member] > kReadableRows;
  };
  if (figure != nullptr && !sketch.summary &&
      sketch.context.tokens[sketch.items[figure->from].begin].text == "average" && !sketch.limit &&
      std::ranges::any_of(sketch.groups, is_many))
    return true;
  // What fines "add up to" is no number of them, and "the largest single prize" no total of prizes.
  if (figure != nullptr && sketch.says({"amounts"}) && sketch.profile.counted_by(figure->measure) != kNone &&
      !sketch.has({"HowMany"}))
    return true;
  const bool single = item.begin > 0 && sketch.context.tokens[item.begin - 1].text == "single";
  if (figure != nullptr && single && figure->sorting && semantic::is_additive(sketch.profile.view, figure->measure))
    return true;
  // The latest date is no figure to have for each day.
  if (figure != nullptr && figure->measure.kind == Measure::Kind::Aggregate &&
      sketch.profile.view.members[figure->measure.member].type.has_date() &&
      std::ranges::any_of(sketch.groups, [](const Grouping& each) {
        return each.group.kind == Group::Kind::Time && each.group.grain == Grain::Day;
      }))
    return true;
  // "The weekly average" is an average of weeks sooner than one for each week.
  if (item.is("Grain") && item.sense == "every" && item.end == item.begin + 1 && next.is("Agg") && next.links.empty() &&
      next.sense == "average" && sketch.item(at + 2).after({"of"}) && !sketch.summary)
    return true;
  // "Earnings per hour" is a rate sooner than a row for each hour of the day.
  if (item.is("Grain") && item.group.kind == Group::Kind::Hour && item.after({"per"}) && item.end == item.begin + 1)
    return true;
  return false;
}

// What "was paid last month" goes by the day that it was paid, if the view has one.
bool passes_over_a_date(const Sketch& sketch, const Figure& figure) {
  if (figure.at == kNone || !sketch.word(figure.at).past || !sketch.item(figure.at + 1).is("Period")) return false;
  const Measure& leaf = *semantic::leaves(figure.measure)[0];
  return std::ranges::any_of(leaf.dates, [&](const auto& used) {
    const auto is_cued = [&](MemberId date) {
      return sketch.profile.members[date].name.contains(sketch.word(figure.at).stem);
    };
    return !is_cued(used.second) && std::ranges::any_of(sketch.profile.tables[used.first].dates, is_cued);
  });
}

}  // namespace

bool has_odd_figure(const Sketch& sketch) {
  // A test may be for one of the periods, or for all.
  const bool compares_periods =
      std::ranges::contains(sketch.groups, Group::Kind::Periods, [](const Grouping& each) { return each.group.kind; });
  const auto is_odd = [&](const Figure& figure) {
    return tests_the_wrong_rows(sketch, figure) || passes_over_a_date(sketch, figure) ||
           (!figure.tests.empty() && compares_periods);
  };
  return std::ranges::any_of(sketch.figures, is_odd) ||
         sketch.any_item({counts_an_amount, is_odd_figure, is_odd_arithmetic});
}

}  // namespace glossa::reader
