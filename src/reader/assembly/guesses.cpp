// Readings that supply a word which the question does not have.
#include <algorithm>

#include "reader/assembly/sketch.h"

namespace glossa::reader {
namespace {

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
    return other == stem || profile.tables[table].words.contains(other) || sketch.mentions({other});
  };
  const bool own = std::ranges::contains(sketch.bases(), table) || sketch.mentions(profile.tables[table].nouns);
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
  if (sketch.mentions(hints) || std::ranges::any_of(sketch.items, is_of_rows)) return false;
  const auto is_rival = [&](const Lexicon::Naming& each) {
    const TableId table = each.member == kNone ? kNone : profile.table_of(each.member);
    const auto reaches = [&](TableId other) { return other == kNone || profile.reaches(table, other); };
    return table != kNone && table != own && profile.members[each.member].fact != kNone &&
           !profile.named(each.member, "undoing") &&
           std::ranges::all_of(sketch.groups, [&](auto& g) { return reaches(sketch.table_of(g.group)); }) &&
           std::ranges::all_of(sketch.restrictions, [&](auto& r) { return reaches(sketch.table_of(r.condition)); });
  };
  return std::ranges::any_of(look_up(sketch.context.lexicon.names, stem), is_rival) &&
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

// A balance is read on one day, so that of "new business" is not what new business brought in a year.
bool picks_by_movement(const Sketch& sketch) {
  return is_snapshot(sketch) && std::ranges::any_of(sketch.restrictions, [&](const Restriction& each) {
           const MemberId member = each.condition.member;
           return member != kNone && !each.condition.negated && sketch.profile.named(member, "movement") &&
                  sketch.profile.tables[sketch.profile.table_of(member)].snapshots;
         });
}

}  // namespace

bool has_guess(const Sketch& sketch) {
  return sketch.any_item({guesses_a_group, guesses_a_unit, guesses_a_value, guesses_either}) ||
         picks_by_movement(sketch);
}

}  // namespace glossa::reader
