// Words that were given a part which they cannot have where they stand.

#include <algorithm>

#include "reader/assembly/sketch.h"

namespace glossa::reader {
namespace {

// In "low CSAT" the adjective is about the figure, though a priority is called so.
bool grades_a_figure(const Sketch& sketch, int at) {
  const Item& item = sketch.items[at];
  const Item& next = sketch.item(at + 1);
  return item.is("Cond") && item.condition.kind == Condition::Kind::OneOf && item.end == item.begin + 1 &&
         English::get().listed("degree", sketch.word(at).stem) && next.links.empty() &&
         next.is_any({"Measure", "Fact"}) && !next.plural &&
         (next.is("Fact") || sketch.profile.counted_by(next.measure) == kNone) && (at == 0 || !sketch.word(at).capital);
}

// "Agents with a score above 4" are not all who ever had one such score.
bool tests_rows_for_a_group(const Sketch& sketch, int at) {
  const Item& item = sketch.items[at];
  const Item& group = sketch.item(at - 1);
  if (!item.is("Cond") || item.condition.kind != Condition::Kind::Compare || item.condition.other != kNone ||
      !item.after({"with", "have"}) || !sketch.figures.empty() || !group.is("Dim") || !group.grouped ||
      sketch.profile.identifies(group.member) || item.quantity.numbers.empty())
    return false;
  const TableId table = sketch.table_at(at);
  const auto names_rows = [&](const Item& each) { return each.is_things() && each.table == table; };
  return !sketch.profile.tables[table].lasting && std::ranges::none_of(sketch.items, names_rows);
}

// A number is a number of the plural that follows it: "more than 100 units" tests no amount of money.
bool parts_a_number(const Sketch& sketch, int at) {
  const Item& item = sketch.items[at];
  const Item& next = sketch.item(at + 1);
  if (!item.is_any({"Cond", "Comparison"}) || item.quantity.numbers.empty() || !item.quantity.kind.empty() ||
      sketch.word(at).kind != Token::Kind::Number || sketch.word(at).year || !next.links.empty() || !next.plural)
    return false;
  if (item.is("Comparison")) return next.is("Echo") && next.member == kNone && sketch.figure_at(at + 2) == nullptr;
  if (item.member == kNone || item.condition.op == sql::Op::Equal) return false;
  const MemberProfile& tested = sketch.profile.members[item.member];
  return tested.money || !next.is("Echo");
}

// "The best-paid" are not the best of those who paid, and the best "in each team" are several.
bool mistakes_a_ranking(const Sketch& sketch, int at) {
  const Item& item = sketch.items[at];
  const Item& next = sketch.item(at + 1);
  if (item.is("Rank"))
    return next.is("Cond") && next.links.empty() && !item.sense.ends_with("most") &&
           sketch.context.tokens[next.begin].past && sketch.context.question[sketch.word(at).end] == '-';
  return item.grouped && !item.plural && item.begin > 1 && sketch.context.tokens[item.begin - 1].text == "each" &&
         sketch.limit && sketch.limit_within == 0 && sketch.groups.size() > 1 && sketch.previous == nullptr &&
         !sketch.summary && sketch.context.tokens[item.begin - 2].text == "in";
}

// A figure is not tested twice in the same direction.
bool repeats_a_test(const Figure& figure) {
  return figure.tests.size() == 2 && figure.tests[0].op == figure.tests[1].op;
}

// The operands of "the ratio of A to B" stand on either side of the "to".
bool misplaces_operands(const Sketch& sketch) {
  const Tokens& tokens = sketch.context.tokens;
  const auto ratio = std::ranges::find(sketch.items, "Ratio", &Item::category);
  if (ratio == sketch.items.end() || ratio->end == tokens.size() || tokens[ratio->end].text != "of") return false;
  const std::size_t to =
      std::ranges::find(tokens.begin() + std::ptrdiff_t(ratio->end), tokens.end(), "to", &Token::text) - tokens.begin();
  return to < tokens.size() && std::ranges::any_of(
                                   sketch.figures,
                                   [&](const Figure& each) {
                                     return each.measure.kind == Measure::Kind::Ratio &&
                                            each.measure.operands[0].conditions.empty() &&
                                            sketch.item(each.from).begin > to;
                                   });
}

}  // namespace

void refuse_misplaced_words(const Sketch& sketch) {
  for (int at = 0; at < sketch.size(); ++at) {
    const Item& item = sketch.items[at];
    // "By March" is not in March, though "by March revenue" is.
    const bool deadline = item.is("Period") && !item.links.empty() && item.links.back() == "by" &&
                          sketch.noun_from(at) == kNone && !sketch.item(at + 1).is_any({"Agg", "Grain", "Change"}) &&
                          !sketch.has({"Rank", "Ranked"}) && !item.after({"versus"});
    const Figure* figure = sketch.figure_at(at);
    // "As one total" has one row, and "with the count" a count.
    const auto words = std::span(sketch.context.tokens).subspan(item.begin, item.end - item.begin);
    const auto is_one = [](const Token& word) { return word.text == "one" || word.text == "single"; };
    const bool parted = item.is("Agg") && std::ranges::any_of(words, is_one) &&
                        std::ranges::any_of(sketch.groups, [&](const Grouping& each) {
                          return !each.group.is_temporal() && sketch.item(each.at).after({"each"});
                        });
    const bool uncounted =
        item.is("HowMany") && sketch.figures.empty() && at + 1 == sketch.size() && !sketch.clauses.empty();
    // What is left out is not what is counted.
    const bool left_out = figure != nullptr && item.is("Cond") && sketch.item(at - 1).sense == "except";
    if (deadline || left_out || grades_a_figure(sketch, at) || mistakes_a_ranking(sketch, at) ||
        tests_rows_for_a_group(sketch, at) || parted || uncounted || parts_a_number(sketch, at) ||
        (figure != nullptr && repeats_a_test(*figure)))
      sketch.stray(at);
  }
  if (misplaces_operands(sketch)) refuse("I can't tell what to divide by what.");
}

}  // namespace glossa::reader
