// Readings that supply a word which the question does not have, or make little of one that it has.
#include <algorithm>

#include "reader/assembly/sketch.h"

namespace glossa::reader {
namespace {

bool says_any(const Sketch& sketch, const Stems& stems) {
  return std::ranges::any_of(sketch.context.tokens, [&](const Token& word) { return stems.contains(word.stem); });
}

// "Orders by status" is the order status. But "by type" may be any type, and "by language" either of two.
bool guesses_a_group(const Sketch& sketch, int at) {
  const Item& item = sketch.items[at];
  const Profile& profile = sketch.profile;
  if (!item.is("Dim") || !item.grouped || !item.shortened || item.end > item.begin + 1 || sketch.figures.empty() ||
      !item.after({"by", "each", "per"}) || profile.identifies(item.member))
    return false;
  const std::string& stem = sketch.word(at).stem;
  const TableId table = profile.table_of(item.member);
  const auto is_said = [&](const std::string& other) {
    return other == stem || profile.tables[table].words.contains(other) || says_any(sketch, {other});
  };
  const bool own = std::ranges::contains(sketch.bases(), table) || says_any(sketch, profile.tables[table].nouns);
  if (own && std::ranges::all_of(profile.members[item.member].name, is_said)) return false;
  const auto is_rival = [&](const Lexicon::Naming& each) {
    return each.member != kNone && each.member != item.member && profile.view.members[each.member].is_row_level() &&
           profile.members[each.member].name.contains(stem) && sketch.bases_reach(profile.table_of(each.member));
  };
  return English::get().listed("kind", stem) ||
         std::ranges::any_of(look_up(sketch.context.lexicon.names, stem), is_rival);
}

// "Tonnes" may be those collected or those tipped, unless the question is about something that only one of them has.
bool guesses_a_unit(const Sketch& sketch, int at) {
  const Item& item = sketch.items[at];
  const Profile& profile = sketch.profile;
  const Figure* figure = sketch.figure_at(at);
  if (figure == nullptr || !item.is("Fact") || !item.plural || item.end > item.begin + 1 ||
      profile.members[item.member].money || figure->measure.kind != Measure::Kind::Metric)
    return false;
  const std::string& stem = sketch.word(at).stem;
  const TableId own = profile.table_of(item.member);
  Stems hints = profile.members[figure->measure.member].names;
  hints.insert_range(profile.tables[own].nouns);
  hints.erase(stem);
  std::erase_if(hints, [](const std::string& each) { return English::get().listed("generic", each); });
  const auto is_of_rows = [&](const Item& other) { return other.verb && other.table == own; };
  if (says_any(sketch, hints) || std::ranges::any_of(sketch.items, is_of_rows)) return false;
  const auto is_rival = [&](const Lexicon::Naming& each) {
    const TableId table = each.member == kNone ? kNone : profile.table_of(each.member);
    const auto reaches = [&](TableId other) { return other == kNone || profile.reaches(table, other); };
    return table != kNone && table != own && profile.members[each.member].fact != kNone &&
           !profile.named(each.member, "undoing") &&
           std::ranges::all_of(sketch.groups, [&](auto& g) { return reaches(sketch.table_of(g.group)); }) &&
           std::ranges::all_of(sketch.restrictions, [&](auto& r) { return reaches(sketch.table_of(r.condition)); });
  };
  return std::ranges::count_if(look_up(sketch.context.lexicon.names, stem), is_rival) > 0 &&
         profile.members[figure->measure.member].name.size() > 1;
}

// "Summer usage" may be that of the summer, though a tariff is called so.
bool guesses_a_value(const Sketch& sketch, int at) {
  const Item& item = sketch.items[at];
  return item.is("Cond") && item.condition.kind == Condition::Kind::OneOf && item.end == item.begin + 1 &&
         English::get().listed("season", sketch.word(at).stem) && !sketch.profile.named(item.member, "term") &&
         !sketch.item(at + 1).is_noun();
}

// Those who "bought boots and hats" may have bought both, or either.
bool guesses_either(const Sketch& sketch, int at) {
  const Item& item = sketch.items[at];
  if (!item.is("Cond") || item.sense != "and" || item.condition.negated || item.member == kNone ||
      std::ranges::contains(sketch.groups, item.member, [](const Grouping& each) { return each.group.member; }))
    return false;
  const TableId table = sketch.profile.table_of(item.member);
  const auto in_clause = [&](const Clause& each) {
    return !each.condition.negated && std::ranges::contains(each.condition.measure[0].conditions, item.condition);
  };
  const auto counts_holders = [&](const Figure& each) {
    const TableId counted = sketch.profile.counted_by(*semantic::leaves(each.measure)[0]);
    return counted != kNone && !sketch.profile.reaches(counted, table);
  };
  return std::ranges::any_of(sketch.clauses, in_clause) || std::ranges::any_of(sketch.figures, counts_holders);
}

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

// A balance is read on one day, so that of "new business" is not what new business brought in a year.
bool picks_by_movement(const Sketch& sketch) {
  return is_snapshot(sketch) && std::ranges::any_of(sketch.restrictions, [&](const Restriction& each) {
           const MemberId member = each.condition.member;
           return member != kNone && !each.condition.negated && sketch.profile.named(member, "movement") &&
                  sketch.profile.tables[sketch.profile.table_of(member)].snapshots;
         });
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

bool has_guess(const Sketch& sketch) {
  return sketch.any_item({guesses_a_group, guesses_a_unit, guesses_a_value, guesses_either}) ||
         picks_by_movement(sketch);
}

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
