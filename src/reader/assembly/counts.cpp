// What "how many" of a noun counts: rows, distinct values or units.

#include <algorithm>

#include "reader/assembly/sketch.h"

namespace glossa::reader {
namespace {

// The metrics that add up how many units the rows of a table stand for.
std::vector<MemberId> unit_totals(const Profile& profile, TableId table) {
  return metrics_of(profile, table, [&](MemberId id) {
    const MemberProfile& known = profile.members[id];
    return known.fact != kNone && known.aggregation == Aggregation::Sum && !known.money &&
           profile.named(known.fact, "quantity");
  });
}

// "How many lamps did we sell" counts units, not kinds of lamp.
std::optional<Measure> units_moved(Sketch& sketch, int noun) {
  const TableId table = sketch.table_at(noun);
  for (int at = noun + 1; at < sketch.size() && sketch.profile.tables[table].lasting; ++at) {
    if (!sketch.items[at].is("Entity") || !sketch.items[at].verb) continue;
    const TableId bridge = sketch.profile.bridge({table, sketch.items[at].table});
    if (bridge == kNone || bridge == table || sketch.item(at - 1).is("Not")) continue;
    const std::vector<MemberId> units = unit_totals(sketch.profile, bridge);
    const bool object =
        sketch.word(at).stem == "sal" || sketch.items[at].after({"we"}) || sketch.items[noun].is("Cond");
    if (units.size() == 1 && object && semantic::distance(sketch.profile.view, bridge, table) == 1)
      return Measure{.member = units[0]};
  }
  return std::nullopt;
}

// "How many root canals were done" counts the treatments that refer to that procedure. Else kNone.
TableId rows_done(const Sketch& sketch, int noun) {
  const Profile& profile = sketch.profile;
  const TableId table = sketch.table_at(noun);
  const auto is_done = [](const std::string& verb) { return English::get().listed("performing", verb); };
  if (!sketch.items[noun].plural || sketch.items[noun].member != profile.tables[table].label ||
      std::ranges::none_of(sketch.light_verbs, is_done))
    return kNone;
  std::vector<TableId> rows;
  for (const semantic::Relationship& link : profile.view.relationships) {
    if (link.to == table) rows.push_back(link.from);
  }
  return rows.size() == 1 && facts_about(profile, rows[0], "quantity").empty() ? rows[0] : kNone;
}

}  // namespace

Measure count_named(Sketch& sketch, int noun, bool distinct) {
  const Item& head = sketch.items[noun];
  if (head.is("Dim")) {
    const bool truth = sketch.profile.view.members[head.member].type.kind == Type::Kind::Boolean;
    if (truth || names_an_amount(sketch, noun) || (!head.plural && sketch.described_by(noun) != kNone))
      sketch.stray(noun);
    const TableId table = sketch.profile.table_of(head.member);
    const bool names_rows = sketch.profile.tables[table].shown_by() == head.member;
    if (!names_rows) return sketch.profile.aggregate(Aggregation::CountDistinct, head.member);
    sketch.cost += 2;  // the noun itself says it better
    return count_of(table);
  }
  if (head.is("Verb")) {
    const MemberId date = date_cued_by(sketch, noun);
    if (date == kNone) sketch.stray(noun);
    // A word that is a metric's name is no mere count of the rows that have a date by that name.
    const auto is_metric = [&](const Lexicon::Naming& each) {
      return each.member != kNone && each.fit == Lexicon::Naming::Fit::Whole &&
             each.singular == sketch.word(noun).singular &&
             sketch.profile.view.members[each.member].kind == semantic::Member::Kind::Metric &&
             !sketch.profile.members[each.member].counts_all && each.cost == 0;
    };
    sketch.doubtful = sketch.doubtful ||
                      std::ranges::any_of(look_up(sketch.context.lexicon.names, sketch.word(noun).stem), is_metric);
    return count_of(sketch.profile.table_of(date));
  }
  const TableId table = sketch.table_at(noun);
  if (table == kNone) sketch.stray(noun);
  // "How many permit accounts" counts no permits.
  const Item& next = sketch.item(noun + 1);
  if (head.is_noun() && !head.plural && next.links.empty() && next.is("Echo") && next.plural &&
      !sketch.profile.tables[table].words.contains(sketch.word(noun + 1).stem) &&
      !sketch.profile.tables[table].said.contains(sketch.word(noun + 1).stem))
    sketch.stray(noun);
  const bool by_value = head.is("Cond") && head.table == kNone;
  if (const auto units = distinct ? std::nullopt : units_moved(sketch, noun)) {
    // "How many products do we sell" is about the range.
    const bool habit = !by_value && std::ranges::contains(sketch.context.tokens, "do", &Token::text);
    if (!habit && (by_value || sketch.forks.choose(2) == 1)) {
      sketch.cost += by_value ? 0 : 3;  // as much as the other reading's way through the rows
      return *units;
    }
  }
  // An order line may hold several "items".
  if (const auto units = unit_totals(sketch.profile, table);
      head.is_noun() && head.end == head.begin + 1 && !distinct && units.size() == 1 &&
      English::get().listed("quantity", sketch.word(noun).stem) && sketch.forks.choose(2) == 0)
    return {.member = units[0]};
  if (const TableId rows = by_value ? rows_done(sketch, noun) : kNone; rows != kNone) return count_of(rows);
  if (by_value && (head.member == sketch.profile.tables[table].label || (!head.plural && !head.after({"verb"}))))
    sketch.stray(noun);
  // "How many nachos" are units, if a row may have several.
  if (const auto units = unit_totals(sketch.profile, table); by_value && !distinct && units.size() == 1) {
    const auto sells = [](const Token& word) { return word.stem == "sal"; };
    if (std::ranges::any_of(sketch.context.tokens, sells) || sketch.forks.choose(2) == 1) return {.member = units[0]};
  }
  // "New patients" may be a kind of visit, or patients.
  const auto names_lasting = [&](const TableProfile& other) {
    return other.lasting && other.nouns.contains(sketch.word(noun).stem);
  };
  if (by_value && std::ranges::any_of(sketch.profile.tables, names_lasting)) sketch.doubtful = true;
  return count_of(table);
}

bool names_an_amount(const Sketch& sketch, int at) {
  const auto namings = look_up(sketch.context.lexicon.names, sketch.word(at).stem);
  const auto is_short = [&](const Lexicon::Naming& each) {
    return each.member == sketch.items[at].member && each.fit >= Lexicon::Naming::Fit::Short;
  };
  const auto is_amount = [&](const Lexicon::Naming& each) {
    return each.member != kNone && sketch.profile.view.members[each.member].kind == semantic::Member::Kind::Metric &&
           sketch.profile.members[each.member].aggregation != Aggregation::CountDistinct;
  };
  return sketch.items[at].end == sketch.items[at].begin + 1 && std::ranges::any_of(namings, is_short) &&
         std::ranges::any_of(namings, is_amount);
}

}  // namespace glossa::reader
