// What the form of a question promises of its answer, whatever its words were taken for.

#include <ranges>

#include "reader/assembly/sketch.h"

namespace glossa::reader {
namespace {

// "How many" is no average, unless it says so or counts days or hours.
void count_what_is_many(const Sketch& sketch) {
  if (std::ranges::contains(sketch.items, "average", &Item::sense)) return;
  for (const Figure& figure : sketch.figures) {
    const Measure& measure = figure.measure;
    if (!sketch.item(figure.from).is("HowMany") || measure.member == kNone) continue;
    const MemberProfile& known = sketch.profile.members[measure.member];
    const Aggregation how = measure.kind == Measure::Kind::Metric ? known.aggregation : measure.aggregation;
    if (how == Aggregation::Average && known.lapse.empty()) sketch.stray(figure.from);
  }
}

// Each "how much" has an amount of its own, and "what have they given" is no number of givers.
void measure_what_is_much(const Sketch& sketch) {
  const Tokens& tokens = sketch.context.tokens;
  const auto amounts = std::ranges::count_if(
      sketch.figures, [&](const Figure& each) { return sketch.profile.counted_by(each.measure) == kNone; });
  const auto asked = std::ranges::count_if(sketch.items, [&](const Item& item) {
    return item.is("HowMuch") && item.sense != "size" &&
           (tokens[item.begin].text == "how" || (amounts == 0 && item.after({"link"})));
  });
  const bool deed = tokens.size() > 2 && tokens[0].text == "what" &&
                    std::ranges::contains(Names{"have", "has", "did", "do", "does"}, tokens[1].text) &&
                    sketch.item(sketch.noun_from(0)).is_any({"Entity", "Cond"}) && !sketch.item(0).after({"we"}) &&
                    !sketch.figures.empty() && !sketch.has({"HowMany", "Measure"});
  const auto has_amount = [&](TableId table) { return sketch.profile.tables[table].principal != kNone; };
  const bool exempt = sketch.figures.empty() || sketch.has({"Change", "Share"}) ||
                      (sketch.has({"Rank"}) && std::ranges::none_of(sketch.bases(), has_amount));
  if ((asked > amounts && !exempt) || (deed && amounts == 0)) refuse("I can't tell which amount you mean.");
}

// No row lies in two periods that are apart, and authors with no books have no titles to list.
void refuse_the_empty(const Sketch& sketch) {
  for (const Restriction& restriction : sketch.restrictions) {
    const Condition& within = restriction.condition;
    const auto apart = [&](const Measure* leaf) {
      return leaf->period && leaf->period->last && within.period.first && *leaf->period->last < *within.period.first &&
             std::ranges::contains(leaf->dates | std::views::values, within.member);
    };
    const auto empty = [&](const Figure& each) { return std::ranges::any_of(semantic::leaves(each.measure), apart); };
    if (within.kind == Condition::Kind::Within && !within.negated && std::ranges::any_of(sketch.figures, empty))
      sketch.stray(restriction.at);
  }
  for (const Clause& clause : sketch.clauses) {
    const Measure& related = clause.condition.measure[0];
    if (!clause.condition.negated || !clause.is_existence() || !related.conditions.empty() || related.period) continue;
    if (sketch.figures.empty() && std::ranges::contains(sketch.bases(), related.table)) sketch.stray(clause.at);
  }
}

bool is_sorted_by(const Sketch& sketch, const Measure& key) {
  const auto is_key = [&](MemberId member, TableId table) {
    const bool of_fact = member != kNone && key.member != kNone && sketch.profile.members[member].fact == key.member;
    return key.member == kNone ? table == key.table : member == key.member || of_fact;
  };
  return std::ranges::any_of(
             sketch.figures,
             [&](const Figure& each) { return each.sorting && is_key(each.measure.member, each.measure.table); }) ||
         std::ranges::any_of(sketch.groups,
                             [&](const Grouping& each) { return each.sorting && is_key(each.group.member, kNone); });
}

bool is_sorted_by_quality(const Sketch& sketch, std::string_view list) {
  const auto is_key = [&](const std::optional<Sorting>& sorting, MemberId member) {
    return sorting && member != kNone &&
           (sketch.profile.named(member, list) || (list == "price" && sketch.profile.members[member].money) ||
            (list == "weight" && std::ranges::any_of(sketch.profile.members[member].units,
                                                     [](const std::string& unit) {
                                                       return English::get().listed("mass", English::get().stem(unit));
                                                     })) ||
            (list == "lapse" &&
             (!sketch.profile.members[member].lapse.empty() || sketch.profile.named(member, "distance"))));
  };
  return std::ranges::any_of(sketch.figures,
                             [&](const Figure& each) { return is_key(each.sorting, each.measure.member); }) ||
         std::ranges::any_of(sketch.groups,
                             [&](const Grouping& each) { return is_key(each.sorting, each.group.member); });
}

// Nobody asks for a figure against itself, or for rows that the rest of the question has left out.
void refuse_the_idle(const Sketch& sketch) {
  for (const Figure& figure : sketch.figures) {
    const std::vector<Measure>& operands = figure.measure.operands;
    if (operands.size() == 2 && operands[0] == operands[1]) sketch.stray(figure.at);
    // Each artist passes a test of artists wholly or not at all.
    const auto is_tested_whole = [&](const Grouping& each) {
      const auto tests_it = [&](const Condition& test) { return sketch.table_of(test) == each.group.table; };
      return each.group.kind == Group::Kind::Entity && !operands[0].conditions.empty() &&
             std::ranges::all_of(operands[0].conditions, tests_it);
    };
    if (operands.size() == 2 && sketch.has({"Share"}) && std::ranges::any_of(sketch.groups, is_tested_whole))
      sketch.stray(figure.at);
    // Each artist is one artist.
    const auto is_counted = [&](const Grouping& each) {
      const Measure& leaf = *semantic::leaves(figure.measure)[0];
      const TableId table = sketch.table_of(each.group);
      const bool metric = leaf.kind == Measure::Kind::Metric;
      if (metric && sketch.profile.members[leaf.member].tally && each.group.member != kNone &&
          sketch.profile.members[leaf.member].fact == each.group.member)
        return true;
      const bool by_key =
          table != kNone && leaf.kind == Measure::Kind::Aggregate && sketch.profile.members[leaf.member].foreign_key &&
          std::ranges::includes(sketch.profile.members[leaf.member].name, sketch.profile.tables[table].name);
      return table != kNone && (by_key || sketch.profile.counted_by(leaf) == table) &&
             (each.group.kind == Group::Kind::Entity || each.group.member == sketch.profile.tables[table].key);
    };
    if ((figure.sorting || !figure.tests.empty() || sketch.has({"Share"}) || sketch.item(figure.from).is("HowMany")) &&
        std::ranges::any_of(sketch.groups, is_counted))
      sketch.stray(figure.at);
    for (const Measure* leaf : semantic::leaves(figure.measure)) {
      for (const Condition& own : leaf->conditions) {
        const auto contradicts = [&](const Restriction& each) {
          Condition opposite = each.condition;
          opposite.negated = !opposite.negated;
          return opposite == own;
        };
        if (std::ranges::any_of(sketch.restrictions, contradicts)) sketch.stray(figure.at);
      }
    }
  }
}

// Whether things are picked by rows that refer to them, of which each may have several.
bool goes_through_rows(const Sketch& sketch) {
  return !sketch.clauses.empty() || std::ranges::any_of(sketch.figures, [&](const Figure& figure) {
    const Measure& measure = figure.measure;
    const TableId counted = measure.member == kNone ? kNone : sketch.profile.members[measure.member].counts;
    return measure.through != kNone || (counted != kNone && counted != sketch.profile.table_of(measure.member));
  });
}

// "How are the shops doing" is no list of shops, and nobody asks for a list of true and false.
void refuse_lists_of_nothing(const Sketch& sketch) {
  if (!sketch.figures.empty() || sketch.groups.empty()) return;
  const auto is_of = [&](auto test) {
    return [&sketch, test](const Grouping& each) {
      return each.group.member != kNone && test(sketch.profile.view.members[each.group.member]);
    };
  };
  const auto is_truth = [](const semantic::Member& member) { return member.type.kind == Type::Kind::Boolean; };
  const auto is_fact = [](const semantic::Member& member) { return member.kind == semantic::Member::Kind::Fact; };
  if (std::ranges::all_of(sketch.groups, is_of(is_truth))) refuse("The view has no name or key to list those by.");
  const Tokens& tokens = sketch.context.tokens;
  if (tokens[0].text == "how" && sketch.previous == nullptr && std::ranges::none_of(sketch.groups, is_of(is_fact)))
    ask_for_figure("Which figure do you want that for?");
}

// "Which clients complained, and how often" has a row for each client, and "installs and revenue" has two figures.
void show_what_is_asked(const Sketch& sketch) {
  for (int at = 0; at < sketch.size(); ++at) {
    const Item& item = sketch.items[at];
    const bool shown = item.grouped || sketch.figure_at(at) != nullptr;
    const bool which = item.begin > 0 && sketch.context.tokens[item.begin - 1].text == "which";
    if (which && item.is_any({"Entity", "Measure"}) && !item.verb && item.plural && sketch.groups.empty())
      sketch.stray(at);
    // "Revenue by format" has a group, though a description speaks of formats.
    const bool heads =
        at + 1 == sketch.size() || !sketch.items[at + 1].links.empty() || sketch.items[at + 1].is("Period");
    if (item.is("Echo") && item.member == kNone && !shown && !item.verb && heads && item.after({"by", "each", "per"}) &&
        !item.after({"article"}) &&
        !(item.after({"by"}) && (sketch.has({"Rank", "Ranked"}) || sketch.item(at - 1).verb)))
      sketch.stray(at);
    // "Patients with two visits, and their count" has one for each.
    if (item.after({"their"}) && item.after({"link"}) && sketch.groups.empty() && sketch.figures.size() == 1 &&
        sketch.figures[0].at < at && sketch.previous == nullptr)
      sketch.stray(at);
    if (at == 0 && !shown && item.plural && item.is_any({"Verb", "Echo"}) && sketch.item(1).after({"link"}))
      sketch.stray(at);
  }
}

// "Both" speaks of two of something.
void keep_both(const Sketch& sketch) {
  if (!sketch.says({"both"})) return;
  // Where the second does not name its rows, they are those of the first.
  const auto strays = [&](const Clause& each) {
    const TableId rows = each.condition.measure[0].table;
    return rows != sketch.clauses[0].condition.measure[0].table && sketch.item(each.at).table != rows;
  };
  const bool two = sketch.clauses.size() > 1
                       ? !sketch.has({"Period"}) && std::ranges::none_of(sketch.clauses, strays)
                       : sketch.clauses.empty() && !goes_through_rows(sketch) &&
                             (sketch.figures.size() > 1 || sketch.groups.size() > 1 || sketch.restrictions.size() > 1);
  if (!two) refuse("I can't tell who has both. Ask about one at a time, or say \"or\".");
}

}  // namespace

// What is left out was there to be left out: "web minus phone" subtracts.
void refuse_idle_exclusions(const Sketch& sketch) {
  for (const Restriction& out : sketch.restrictions) {
    const auto picks_others = [&](const Restriction& each) {
      return each.condition.kind == Condition::Kind::OneOf && !each.condition.negated &&
             each.condition.member == out.condition.member && each.at != kNone;
    };
    const bool parallel =
        out.at > 1 && sketch.item(out.at - 2).is("Cond") && sketch.word(out.at - 2).text == sketch.word(out.at).text;
    const bool same_noun = out.at > 2 && sketch.item(out.at - 3).is("Cond") && sketch.item(out.at - 2).is_noun() &&
                           sketch.item(out.at + 1).table == sketch.item(out.at - 2).table;
    if (out.condition.negated && sketch.item(out.at - 1).is("Not") &&
        English::get().can_be(sketch.word(out.at - 1).text, "Operator") &&
        (parallel || same_noun || std::ranges::any_of(sketch.restrictions, picks_others)))
      sketch.stray(out.at - 1);
  }
}

// "March of each year" is not this March, and "as a percent of last year" is no share within last year.
void keep_periods_apart(const Sketch& sketch) {
  for (int at = 0; at < sketch.size(); ++at) {
    const Item& item = sketch.items[at];
    if (!item.is("Period")) continue;
    const auto is_years = [](const Grouping& each) {
      return each.group.kind == Group::Kind::Time && each.group.grain == Grain::Year && each.at != kNone;
    };
    if (item.stretch.yearless && item.stretch.grain != Grain::Year && item.stretch.period.last &&
        std::ranges::any_of(sketch.groups, is_years))
      refuse("I can't take the same part of every year. Ask by month or quarter instead.");
    const auto is_later = [&](const Figure& each) { return each.at > at; };
    if (sketch.item(at - 1).is("Share") && item.after({"of"}) && !sketch.has({"Change"}) &&
        std::ranges::none_of(sketch.figures, is_later))
      sketch.stray(at);
  }
}

// Each "how many" with a verb of its own has a figure of its own, and so has each side of "versus".
void answer_each_part(const Sketch& sketch) {
  const bool one = sketch.figures.size() == 1 && sketch.figures[0].measure.operands.empty();
  for (int at = 1; at < sketch.size() && sketch.previous == nullptr; ++at) {
    const Item& item = sketch.items[at];
    const Item& next = sketch.item(at + 1);
    const auto asks = [](const Item& each) { return each.is("HowMany"); };
    if (item.is("HowMany") && item.after({"link"}) &&
        std::any_of(sketch.items.begin(), sketch.items.begin() + at, asks) && next.after({"verb", "done", "have"}) &&
        (one || next.after({"a"})))
      refuse("Ask for one count at a time, or name what each one counts.");
    const bool figure = sketch.figure_at(at) != nullptr;
    if (one && figure && item.after({"versus"}) && sketch.groups.size() < 2 && !sketch.has({"Cond", "Period"}))
      sketch.stray(at - 1);
    // "Revenue last year and orders this year".
    const bool bare =
        item.links == std::vector<std::string_view>{"link"} && sketch.context.tokens[item.begin - 1].text == "and";
    if (bare && item.is_noun() && item.plural && !figure && !item.grouped && sketch.item(at - 1).is("Period") &&
        next.is("Period"))
      sketch.stray(at);
  }
}

// "How often" counts what happened: not those to whom it did, nor the units that it moved.
void count_the_times(const Sketch& sketch) {
  for (const Figure& figure : sketch.figures) {
    if (sketch.item(figure.from).sense != "times" || !sketch.items[figure.from].is("HowMany")) continue;
    const Measure& leaf = *semantic::leaves(figure.measure)[0];
    const TableId counted = sketch.profile.counted_by(leaf);
    const bool moved = counted == kNone && sketch.item(figure.at).is_any({"Cond", "Entity"});
    if (moved || (counted != kNone && sketch.profile.tables[counted].lasting)) sketch.stray(figure.from);
  }
}

void keep_promises(const Sketch& sketch) {
  answer_each_part(sketch);
  count_the_times(sketch);
  // "Bought together" adds nothing up.
  if (sketch.totalled && sketch.figures.empty() && sketch.clauses.size() == 1 && sketch.clauses[0].is_existence())
    refuse("I can't tell what goes together with what.");
  refuse_idle_exclusions(sketch);
  keep_periods_apart(sketch);
  count_what_is_many(sketch);
  measure_what_is_much(sketch);
  refuse_the_empty(sketch);
  refuse_the_idle(sketch);
  keep_both(sketch);
  if (sketch.says({"between"}) && !(sketch.has({"Change"}) && sketch.has({"Period"})))
    refuse("I can't tell what lies \"between\" what. I don't subtract one date from another.");
  show_what_is_asked(sketch);
  refuse_lists_of_nothing(sketch);
  const Tokens& tokens = sketch.context.tokens;
  for (int at = 0; at < sketch.size(); ++at) {
    const Item& item = sketch.items[at];
    // "Dearer than the average price" compares with all rows, not with the row's own group.
    const bool than = item.sense == "average" && item.after({"versus"}) &&
                      tokens[item.begin - (item.after({"article"}) ? 2 : 1)].text == "than";
    if (than && !sketch.groups.empty()) refuse("I can't compare each row with the average of all of them.");
    if (item.skip != 0 && sketch.skip == 0) sketch.stray(at);
    // What is "made" has no row for each make, and the "fewest" are counted.
    if (item.grouped && item.is("Dim") && item.end == item.begin + 1 && sketch.word(at).past &&
        !name_tokens(sketch.profile.view.members[item.member].wording()).back().past && item.verb &&
        !item.after({"by", "each", "per", "their"}) && !sketch.item(at + 1).is_noun())
      sketch.stray(at);
    const Figure* figure = sketch.figure_at(at);
    // A ranking goes by the figure that follows "by".
    if (figure != nullptr && sketch.limit && !figure->sorting && figure->tests.empty() && sketch.previous == nullptr &&
        sketch.items[figure->from].links == std::vector<std::string_view>{"by"} && sketch.figures.size() > 1)
      sketch.stray(at);
    if (figure != nullptr && at > 0 && sketch.word(at - 1).text == "fewest" && figure->measure.member != kNone &&
        sketch.profile.members[figure->measure.member].money)
      sketch.stray(at - 1);
    // "The ten largest gifts" are gifts, and a row for true and one for false has to be asked for.
    const Item& next = sketch.item(at + 1);
    if (item.is("Rank") && !item.quantity.numbers.empty() && item.sense.ends_with("size") && next.is_noun() &&
        next.plural && next.links.empty() && sketch.previous == nullptr && !sketch.item(at + 2).grouped &&
        std::ranges::none_of(sketch.groups, [&](const Grouping& each) {
          return sketch.table_of(each.group) == next.table && !sketch.item(each.at).is_any({"DateField", "Grain"});
        }))
      sketch.stray(at);
    if (item.grouped && item.is("Dim") && sketch.profile.view.members[item.member].type.kind == Type::Kind::Boolean &&
        !sketch.figures.empty() && at > 0 && item.sense != "contrast" &&
        !item.after({"by", "each", "per", "link", "versus", "source"}))
      sketch.stray(at);
    // Those who "had a higher balance" are not more.
    if (item.is("Change") && (item.sense == "more" || item.sense == "fewer") && next.is_noun() && next.links.empty() &&
        sketch.figure_at(at + 1) == nullptr)
      sketch.stray(at);
    if (item.is("Direction") && !item.quantity.about.empty() && !is_sorted_by_quality(sketch, item.quantity.about))
      sketch.stray(at);
    if (item.is("Cond") && tokens[item.begin].text == "both" && item.sense != "split" &&
        (goes_through_rows(sketch) || sketch.figures.empty()))
      refuse("I can't tell who has both. Ask about one at a time, or say \"or\".");
    const auto is_row = [&](const Grouping& each) {
      const TableId table = sketch.table_of(each.group);
      return table != kNone && !sketch.profile.tables[table].lasting &&
             sketch.profile.tables[table].key == each.group.member;
    };
    if (item.is_any({"Running", "Lag"}) && std::ranges::any_of(sketch.groups, is_row)) sketch.stray(at);
    if (item.is("Direction") && item.weak && !is_sorted_by(sketch, item.measure)) sketch.stray(at);
    if (item.is("Grain") && item.sense == "closing" && !is_snapshot(sketch) && !sketch.has({"Running"}))
      sketch.stray(at);
  }
}

}  // namespace glossa::reader
