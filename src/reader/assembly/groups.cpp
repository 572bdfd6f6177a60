// What the rows of the answer are: the subject, groups and the columns of a list.

#include <algorithm>

#include "reader/assembly/sketch.h"

namespace glossa::reader {
namespace {

constexpr int kOtherTable = 4;  // the cost of a dimension that is not the figures' own

bool names_things(const Item& item) {
  return item.is_noun() || (item.is("Cond") && item.table != kNone && item.plural);
}

bool is_bare_name(const Token& word) {
  return English::get().listed("key", word.stem) || English::get().listed("label", word.stem);
}

// The first item of the noun phrase that ends at `noun`.
int phrase_start(const Sketch& sketch, int noun) {
  int from = noun;
  while (from > 0 && sketch.items[from].links.empty() && sketch.figure_at(from - 1) == nullptr &&
         (sketch.items[from - 1].is_any({"Cond", "Period", "Verb", "Echo", "Current", "Distinct", "Number"}) ||
          sketch.items[from - 1].verb)) {
    --from;
  }
  return from;
}

void add_group(Sketch& sketch, Grouping grouping) {
  const auto same = std::ranges::find(sketch.groups, grouping.group, &Grouping::group);
  if (!sketch.items[grouping.at].is("Cond")) sketch.use(grouping.at);
  sketch.items[grouping.at].grouped = true;
  if (sketch.profile.members[std::max(grouping.group.member, 0)].mirrored && sketch.items[grouping.at].is_noun())
    sketch.cost += 2;
  if (same == sketch.groups.end()) {
    sketch.groups.push_back(std::move(grouping));
  } else {
    same->each = same->each || (grouping.each && !same->subject);
    same->subject = same->subject || (grouping.subject && !(same->each && sketch.subject() != nullptr));
  }
}

// A dimension beside one of its values only names it: "the channel is web", "paid by card payment".
bool names_a_value(const Sketch& sketch, const Item& dimension) {
  return std::ranges::any_of(sketch.items, [&](const Item& item) {
    return item.is("Cond") && item.member == dimension.member && item.condition.kind == Condition::Kind::OneOf;
  });
}

Group group_at(const Sketch& sketch, int at) {
  const Item& item = sketch.items[at];
  if (item.is("Grain")) return item.group;
  if (item.is_any({"Entity", "Cond"})) return sketch.group_of(item.table);
  if (item.is("DateField") && !sketch.figures.empty() && item.after({"by", "each", "per"}))
    return {.kind = Group::Kind::Time, .member = item.member, .grain = Grain::Day};
  return sketch.group_of_member(item.member);
}

bool is_ranked(const Sketch& sketch, int from) {
  // "The highest revenue product".
  if (sketch.figure_at(from - 1) != nullptr && sketch.items[from].links.empty())
    from = sketch.figure_at(from - 1)->from;
  const Item& before = sketch.item(from - 1);
  return before.is_any({"Rank", "Ranked"}) && (sketch.items[from].adjoins() || sketch.items[from].after({"of"}));
}

bool is_across_all(const Sketch& sketch, int from) {
  const Item& start = sketch.items[from];
  return start.begin > 1 && start.after({"article"}) && sketch.context.tokens[start.begin - 2].text == "across" &&
         sketch.has({"Agg"}) && !sketch.says({"compare"});
}

// "By region", "for each product", "monthly". "Placed by customers in Europe" only says who did it.
bool is_grouped_by(const Sketch& sketch, int from, int at) {
  const Item& item = sketch.items[at];
  const Item& start = sketch.items[from];
  const Item& next = sketch.item(at + 1);
  const bool doers = item.plural && (sketch.item(from - 1).verb || sketch.says({"done"}) || start.after({"relates"}) ||
                                     next.is_any({"Cond", "Not"}) || next.after({"verb", "with", "of"}));
  const bool agent =
      names_things(item) && start.after({"by"}) && (from < at || item.is("Cond") || start.after({"a"}) || doers);
  // "The average across our shops" is one figure.
  if (item.plural && is_across_all(sketch, from)) return false;
  return (start.after({"by", "each", "per"}) && !agent) || item.sense == "every" || item.sense == "closing" ||
         (start.after({"all"}) && sketch.says({"compare"})) ||
         (start.is("Distinct") && start.after({"place", "source"}));
}

bool precedes_figures(const Sketch& sketch, int at) {
  return std::ranges::none_of(sketch.figures, [&](const Figure& figure) {
    return (figure.at < at && figure.bare_fact == kNone) ||
           (figure.from < at && sketch.item(figure.from).is_any({"HowMuch", "HowMany"}));
  });
}

// Whether the question is about a noun because it opens with it: "customers with over 5 orders". In "late orders, total
// revenue" and "new customers as a share of revenue" the noun only says which rows are measured.
bool opens_question(const Sketch& sketch, int from, int at) {
  const Item& item = sketch.items[at];
  const Item& start = sketch.items[from];
  if (!precedes_figures(sketch, at) || sketch.described_by(at) != kNone) return false;
  if (item.is("Grain") && !sketch.has({"Rank", "Comparison"})) return false;
  if (names_things(item) && !start.after({"list"}) && !sketch.says({"their"}) &&
      !sketch.has({"Rank", "Ranked", "Comparison", "Sort", "Average"})) {
    const bool measured = std::ranges::contains(sketch.figures, kNone, &Figure::bare_fact);
    if (measured && (!sketch.profile.tables[item.table].lasting ||
                     (from < at && (sketch.item(at + 1).is("Share") || sketch.item(at + 1).sense == "sum"))))
      return false;
  }
  return !start.after({"place", "source"}) ||
         (!sketch.figures.empty() && sketch.has({"Rank"}) && (item.plural || !sketch.item(at + 1).is("Cond"))) ||
         (!item.is("Grain") && sketch.figures.empty() && start.after({"list", "show"}));
}

enum class Role { None, Group, Subject, Sequel, Column, Idle };

Role role_of(Sketch& sketch, int from, int at) {
  const Item& item = sketch.items[at];
  const Item& start = sketch.items[from];
  const bool things = names_things(item);
  const bool vacant = sketch.subject() == nullptr;
  if (things && is_ranked(sketch, from) && sketch.profile.tables[item.table].shown_by() == kNone) return Role::None;
  // "Refunds paid by card, total amount" is one figure.
  if (things && sketch.totalled && !sketch.profile.tables[item.table].lasting && start.links.empty() && from == 0 &&
      sketch.bases() == std::vector{item.table} && sketch.item(sketch.figures[0].from).after({"link"}) &&
      !sketch.has({"Rank", "Ranked", "Sort", "Comparison"}))
    return Role::None;
  // "All shops together" are one row.
  const Item& next = sketch.item(at + 1);
  if (things && next.is("Agg") && next.sense == "sum" && next.links.empty() &&
      sketch.item(at + 2).after({"link", "stop"}))
    return Role::None;
  if (is_grouped_by(sketch, from, at)) return Role::Group;
  if (start.after({"all"}) && !things && !sketch.figures.empty()) return Role::Idle;
  if (vacant && (start.is_pointed_at() || (start.after({"who"}) && !start.after({"by", "place", "source"})) ||
                 is_ranked(sketch, from)))
    return Role::Subject;
  const bool listed =
      sketch.item(from - 1).grouped && start.after({"link"}) && !start.after({"place", "source", "which"});
  if (listed && (!things || (!item.plural && from == at))) return Role::Sequel;
  if (item.is("Dim") && names_a_value(sketch, item) && !(vacant && precedes_figures(sketch, at))) return Role::Idle;
  if (vacant && (opens_question(sketch, from, at) || (things && sketch.item(at + 1).is("Rank")))) return Role::Subject;
  if (things || item.is("Grain")) return Role::None;
  if (start.after({"link", "their", "with", "show", "list", "which"}) || sketch.item(from - 1).is("Sort"))
    return Role::Column;
  // "In segments other than retail", "how much did insurers pay": all of them.
  const bool all = start.after({"place", "source"}) ? sketch.item(at + 1).is("Not") : sketch.item(at - 1).is("HowMuch");
  return item.is("Dim") && item.plural && all ? Role::Idle : Role::None;
}

void read_group(Sketch& sketch, int at) {
  const int from = phrase_start(sketch, at);
  // In "revenue from monthly subscriptions", "monthly" is no time grain.
  const bool describes =
      sketch.item(at + 1).is_noun() && sketch.item(at + 1).links.empty() && sketch.figure_at(at + 1) == nullptr;
  if (sketch.items[at].sense == "every" && describes && !sketch.figures.empty()) sketch.stray(at);
  const Role role = role_of(sketch, from, at);
  if (role == Role::Idle) sketch.use(at);
  if (role == Role::None || role == Role::Idle) return;
  Grouping grouping{.group = group_at(sketch, at), .at = at};
  if (grouping.group.kind == Group::Kind::Time && sketch.items[at].is("DateField")) sketch.cost += 2;
  const bool truth = sketch.items[at].is("Dim") &&
                     sketch.profile.view.members[sketch.items[at].member].type.kind == Type::Kind::Boolean;
  if (truth && role == Role::Column && sketch.items[at].after({"with"})) sketch.cost += 2;
  grouping.subject = role == Role::Subject || (role == Role::Column && sketch.subject() != nullptr) ||
                     (role == Role::Sequel && sketch.groups.back().subject);
  grouping.each =
      role == Role::Group ? !sketch.items[from].after({"by"}) : role == Role::Sequel && sketch.groups.back().each;
  add_group(sketch, std::move(grouping));
  if (sketch.items[from].is("Distinct")) sketch.use(from);
}

// Whether the nouns that open the question are to be counted, where no figure is named: "orders by month".
bool asks_for_count(Sketch& sketch, int noun) {
  const Item& start = sketch.items[phrase_start(sketch, noun)];
  const bool listed = start.after({"list", "who"}) || start.is_pointed_at();
  // "What did we pay on claims" is about money.
  if (start.after({"we"}) && start.after({"place", "source"})) return false;
  if (listed || is_ranked(sketch, phrase_start(sketch, noun)) || start.after({"by", "each", "per"})) return false;
  const auto groups = [&](const Item& item) {
    return (item.is_any({"Dim", "Grain", "Entity", "DateField", "Period"}) && item.after({"by", "each", "per"}) &&
            !(item.is("Entity") && item.plural)) ||
           item.sense == "every" || item.sense == "versus" || item.after({"versus"});
  };
  if (sketch.has({"Rank", "Ranked"})) return false;
  if (std::ranges::any_of(sketch.items, groups) || sketch.has({"Share", "Change", "Lag", "Running", "Trend"}) ||
      sketch.totalled || sketch.says({"compare"}))
    return true;
  if (sketch.has({"Dim", "DateField", "Sort", "Direction", "When"}) || !sketch.clauses.empty() ||
      !sketch.items[noun].plural)
    return false;
  if (sketch.previous != nullptr && !sketch.previous->measures.empty() && !start.after({"show"})) return true;
  const bool lasting = sketch.profile.tables[sketch.table_at(noun)].lasting;
  if (lasting && !start.is("Verb")) return false;
  // "Cancelled orders" may be their number or their list.
  const bool dated = sketch.has({"Period", "AllTime"});
  if (dated ? !start.after({"show"}) : start.after({"show", "which", "plain"})) return dated;
  const bool counts = sketch.forks.choose(2) == 0;
  sketch.doubtful = sketch.doubtful || counts;
  return counts;
}

// "Only the web orders" after a question about revenue narrows it, and names nothing new.
bool only_narrows(const Sketch& sketch, int noun) {
  const int from = phrase_start(sketch, noun);
  const bool asked = sketch.items[from].after({"list", "which", "show"}) && !sketch.says({"only"});
  return sketch.previous != nullptr && !asked && !sketch.has({"Rank"}) &&
         !sketch.items[from].after({"by", "each", "per"}) &&
         (sketch.has({"Cond", "Not"}) || (sketch.says({"only"}) && from < noun) ||
          sketch.items[from].after({"place", "source"}));
}

// "Which customers are active customers": a metric that counts the subject says which of them to list.
void list_counted_things(Sketch& sketch) {
  if (sketch.figures.size() != 1 || sketch.has({"Rank", "Ranked", "Comparison", "HowMany", "Sort"})) return;
  const Figure figure = sketch.figures[0];
  const Item& item = sketch.item(figure.at);
  if (!item.is("Measure") || figure.measure.kind != Measure::Kind::Metric) return;
  const TableId table = sketch.profile.members[figure.measure.member].counts;
  if (table == kNone || (sketch.profile.tables[table].shown_by() == kNone)) return;
  const Grouping* subject = sketch.subject();
  const Item& start = sketch.items[phrase_start(sketch, figure.at)];
  const bool listed = start.after({"list", "who"}) || start.is_pointed_at();
  if (subject == nullptr ? !listed || !sketch.groups.empty()
                         : sketch.table_of(subject->group) != table || !start.after({"verb"}))
    return;
  if (subject == nullptr) sketch.groups.push_back({sketch.group_of(table), figure.at, true});
  sketch.clauses.push_back({{.kind = Condition::Kind::Related,
                             .table = table,
                             .op = sql::Op::GreaterEqual,
                             .values = {std::int64_t{1}},
                             .measure = {figure.measure}},
                            figure.at,
                            figure.at});
  sketch.figures.clear();
}

// "What is the price of the Trail Runner": a fact of the things that a name picks out.
void list_named_things(Sketch& sketch) {
  const auto is_fact = [](const Figure& figure) { return figure.bare_fact != kNone; };
  if (sketch.subject() != nullptr || !sketch.groups.empty() || sketch.figures.empty() ||
      !std::ranges::all_of(sketch.figures, is_fact))
    return;
  const TableId table = sketch.profile.table_of(sketch.figures[0].bare_fact);
  const TableProfile& known = sketch.profile.tables[table];
  for (const Restriction& restriction : sketch.restrictions) {
    const MemberId member = restriction.condition.member;
    if (member != kNone && (member == known.label || member == known.key) && !restriction.condition.negated) {
      return sketch.groups.push_back({sketch.group_of(table), restriction.at, true});
    }
  }
}

// In "the ID and name of artists" the artists own what is named before them by a word that fits many tables.
void prefer_owners_fields(Sketch& sketch) {
  for (int at = 1; at < sketch.size(); ++at) {
    const Item& item = sketch.items[at];
    const bool owner = item.is("Dim")
                           ? item.table != kNone
                           : names_things(item) && sketch.items[phrase_start(sketch, at)].after({"of", "all"});
    if (!owner) continue;
    for (int field = phrase_start(sketch, at) - 1; sketch.item(field).is_any({"Dim", "Fact", "DateField"}); --field) {
      if (sketch.items[field].end == sketch.items[field].begin + 1 &&
          sketch.profile.table_of(sketch.items[field].member) != item.table)
        sketch.cost += kOtherTable;
    }
  }
}

// "Who owes the most" is about whichever named things the figure belongs to.
void suppose_someone(Sketch& sketch) {
  std::vector<Group> named;
  for (TableId table = 0; table < std::ssize(sketch.profile.tables) && sketch.has({"Rank", "Comparison"}); ++table) {
    if (sketch.profile.tables[table].label != kNone && !sketch.figures.empty() && sketch.bases_reach(table))
      named.push_back(sketch.group_of(table));
  }
  const auto is_person = [&](const Group& group) {
    return std::ranges::any_of(sketch.profile.tables[group.table].nouns,
                               [](const std::string& noun) { return English::get().listed("person", noun); });
  };
  if (std::ranges::any_of(named, is_person)) std::erase_if(named, std::not_fn(is_person));
  if (!named.empty()) sketch.groups.push_back({.group = sketch.one_of(named), .subject = true});
}

}  // namespace

void find_groups(Sketch& sketch) {
  for (int at = 0; at < sketch.size() && sketch.figures.empty(); ++at) {
    const Item& item = sketch.items[at];
    const bool events = item.plural && item.is_any({"Cond", "Verb"}) && item.table == kNone &&
                        std::ranges::none_of(sketch.items,
                                             [](const Item& each) {
                                               return each.is("Entity") && !each.after({"by", "each", "per", "place"});
                                             }) &&
                        sketch.previous == nullptr;
    if (item.used || !(names_things(item) || events) ||
        (!item.plural && sketch.described_by(at) != kNone && !sketch.item(at + 1).plural))
      continue;
    const MemberId date = item.is("Verb") ? date_cued_by(sketch, at) : kNone;
    if (item.is("Verb") && date == kNone) break;
    if (item.is("Verb")) sketch.items[at].table = sketch.profile.table_of(date);
    if (events && sketch.profile.tables[sketch.table_at(at)].lasting && item.is("Cond")) break;
    if (only_narrows(sketch, at) || !asks_for_count(sketch, at)) break;
    sketch.figures.push_back({figure_of_things(sketch, at), at, at});
    if (item.is("Entity")) sketch.use(at);
  }
  for (int at = 0; at < sketch.size(); ++at) {
    const Item& item = sketch.items[at];
    if (item.used || sketch.figure_at(at) != nullptr ||
        !(names_things(item) || item.is_any({"Dim", "Grain", "DateField"})))
      continue;
    if (std::ranges::any_of(sketch.clauses, [&](const Clause& clause) { return clause.from <= at && at <= clause.at; }))
      continue;
    if (names_things(item) && only_narrows(sketch, at)) continue;
    if (item.is("DateField") &&
        (sketch.item(at - 1).is("Rank") || item.sense == "basis" ||
         (item.after({"by"}) && (sketch.has({"Grain"}) || (sketch.says({"only"}) && sketch.totalled)))))
      continue;
    read_group(sketch, at);
  }
  for (int at = 0; at < sketch.size(); ++at) {
    const Item& item = sketch.items[at];
    if (item.is("Period") && item.after({"each"}) && item.stretch.grain && item.stretch.count != 1 &&
        !sketch.has({"Grain"}) && !is_across_all(sketch, at)) {
      sketch.groups.push_back(
          {.group = {.kind = Group::Kind::Time, .grain = *item.stretch.grain}, .at = at, .each = true});
    }
  }
  const bool timed = std::ranges::any_of(sketch.groups, [](const Grouping& each) { return each.group.is_temporal(); });
  if (sketch.take("Trend") != nullptr && !timed) sketch.groups.push_back({{.kind = Group::Kind::Time}});
}

void settle_subject(Sketch& sketch) {
  list_counted_things(sketch);
  list_named_things(sketch);
  const Tokens& tokens = sketch.context.tokens;
  const auto asks_who = [](const Token& a, const Token& b) { return a.text == "," && b.text == "who"; };
  const bool later = sketch.subject() == nullptr && std::ranges::adjacent_find(tokens, asks_who) != tokens.end();
  const std::string opener = later ? "who" : tokens[0].text;
  if (opener == "who" && sketch.subject() == nullptr) suppose_someone(sketch);
  const Grouping* subject = sketch.subject();
  const bool someone =
      subject != nullptr && !subject->group.is_temporal() &&
      (sketch.item(subject->at).is("Dim") || sketch.profile.tables[sketch.table_of(subject->group)].lasting);
  if (((opener == "who" || opener == "whom" || opener == "whose") && !someone) ||
      (opener == "where" && subject == nullptr && !sketch.says({"stands"}))) {
    refuse("Say what to list, such as \"which customers\" or \"which region\".");
  }
  // "Which products made revenue" has a test without a number, and "orders with discounts" is no list of discounts.
  const bool shaped = sketch.has({"Rank", "Ranked", "Sort", "Direction", "Comparison", "Change", "Share", "Average"});
  for (const Figure& figure : sketch.figures) {
    if (subject == nullptr || subject->at == kNone || shaped || figure.at < subject->at || figure.at == kNone) continue;
    const auto words = std::span(sketch.items).subspan(subject->at + 1, figure.at - subject->at);
    const bool attached =
        std::ranges::any_of(words, [](const Item& item) { return item.after({"link", "their", "by", "stop"}); }) ||
        sketch.items[figure.from].is_any({"Agg", "HowMany", "HowMuch"});
    if (!attached) sketch.stray(figure.at);
  }
  const bool lists = subject != nullptr && sketch.figures.empty();
  const std::vector<TableId> bases = lists ? std::vector{sketch.table_of(subject->group)} : sketch.bases();
  for (const Grouping& grouping : sketch.groups) {
    const TableId table = sketch.table_of(grouping.group);
    // What is counted through rows that the question names may as well be grouped by theirs.
    const auto names_it = [&](const Item& item) {
      return !lists && item.is_noun() && !item.used && item.table == table;
    };
    const bool own = std::ranges::contains(bases, table) || grouping.group.member == kNone ||
                     std::ranges::any_of(sketch.items, names_it);
    // A bare "ID" or "name" is that of the things that the rows are for.
    const auto is_thing = [&](const Grouping& other) {
      return sketch.item(other.at).is_noun() && sketch.table_of(other.group) == table;
    };
    const auto is_any_thing = [&](const Grouping& other) { return sketch.item(other.at).is_noun(); };
    const Item& word = sketch.item(grouping.at);
    if (word.is("Dim") && word.end == word.begin + 1 && is_bare_name(sketch.word(grouping.at)) &&
        std::ranges::any_of(sketch.groups, is_any_thing) && std::ranges::none_of(sketch.groups, is_thing))
      sketch.cost += 2 * kOtherTable;
    const bool thing =
        !own && (!lists || sketch.profile.reaches(bases[0], sketch.table_of(grouping.group))) &&
        grouping.group == Group{Group::Kind::Entity, grouping.group.member, sketch.table_of(grouping.group)};
    // "Their first name" is the subject's, whatever is counted beside it.
    const bool of_thing =
        subject != nullptr && subject != &grouping && sketch.item(subject->at).is_noun() && !grouping.each;
    const bool other = of_thing ? sketch.table_of(grouping.group) != sketch.table_of(subject->group) : !own;
    if (other && !thing && grouping.group.member != kNone && sketch.item(grouping.at).is_any({"Dim", "DateField"}))
      sketch.cost += kOtherTable;
  }
  prefer_owners_fields(sketch);
  // A list of some thing's dimensions takes the thing's own, whichever came first.
  for (int at = 0; subject != nullptr && sketch.figures.empty() && at < sketch.size(); ++at) {
    const bool owner = sketch.items[at].is_noun() && !sketch.items[at].used && at > subject->at &&
                       sketch.items[phrase_start(sketch, at)].after({"of", "place"});
    if (owner && sketch.items[at].table != sketch.table_of(subject->group)) sketch.cost += kOtherTable;
  }
  for (const Grouping& grouping : sketch.groups) {
    // Customers are listed from their own table sooner than from the rows that refer to them.
    const MemberId member = grouping.group.member;
    if (lists && grouping.subject && member != kNone && sketch.profile.members[member].foreign_key) sketch.cost += 2;
    // The total of one row is its own amount, which says it more plainly.
    const auto sums_it = [&](const Figure& each) {
      const MemberId metric = each.bare_fact == kNone ? each.measure.member : kNone;
      return metric != kNone && sketch.profile.members[metric].fact != kNone &&
             (sketch.profile.tables[sketch.profile.table_of(metric)].key == member ||
              sketch.profile.tables[sketch.profile.table_of(metric)].label == member);
    };
    if (member != kNone && std::ranges::any_of(sketch.figures, sums_it)) sketch.cost += 2;
  }
}

// "Including those with no orders".
void keep_empty_groups(Sketch& sketch) {
  const int at = sketch.find({"Empty"});
  if (at == kNone) {
    // "For each shop, its number of orders and its number of refunds" is about every shop.
    const std::vector<TableId> bases = sketch.bases();
    const auto is_count = [](const Figure& each) {
      return each.measure.kind == Measure::Kind::Count && each.tests.empty();
    };
    const auto is_timed = [](const Grouping& each) { return each.group.is_temporal(); };
    sketch.empty_groups =
        sketch.empty_groups ||
        (sketch.says({"their"}) && !sketch.groups.empty() && sketch.groups[0].each && !sketch.limit &&
         !sketch.summary && std::set(bases.begin(), bases.end()).size() > 1 &&
         std::ranges::all_of(sketch.figures, is_count) && std::ranges::none_of(sketch.groups, is_timed));
    return;
  }
  const TableId things = sketch.items[at].table;
  const auto is_things = [&](const Grouping& each) { return sketch.table_of(each.group) == things; };
  if (sketch.summary || (things != kNone && std::ranges::none_of(sketch.groups, is_things))) sketch.stray(at);
  sketch.empty_groups = true;
  sketch.use(at);
}

// A fact of the things that are listed is a column of the list. Any other needs an aggregation.
void settle_facts(Sketch& sketch) {
  const auto is_column = [&](const Figure& figure) {
    if (figure.bare_fact == kNone || !figure.tests.empty() || sketch.item(figure.from).after({"per"})) return false;
    const TableId table = sketch.profile.table_of(figure.bare_fact);
    return std::ranges::any_of(sketch.groups, [&](const Grouping& grouping) {
      const TableId listed = sketch.table_of(grouping.group);
      if (listed == kNone || !sketch.profile.reaches(listed, table)) return false;
      if (sketch.item(grouping.at).after({"per"}) && !sketch.profile.tables[listed].lasting) return false;
      return grouping.group.member == sketch.profile.tables[listed].label ||
             grouping.group.member == sketch.profile.tables[listed].key;
    });
  };
  const bool all = std::ranges::all_of(sketch.figures, is_column) &&
                   !sketch.has({"Share", "Change", "Running", "Lag", "Operator", "Ratio", "Grain"});
  for (Figure& figure : sketch.figures) {
    if (figure.bare_fact == kNone) continue;
    const MemberId fact = figure.bare_fact;
    const auto over_it = metrics_of(sketch.profile, sketch.profile.table_of(fact),
                                    [&](MemberId id) { return sketch.profile.members[id].fact == fact; });
    if (all) {
      const auto same = std::ranges::find(sketch.groups, Group{.member = fact}, &Grouping::group);
      if (same == sketch.groups.end()) {
        sketch.groups.push_back({.group = {.member = fact}, .at = figure.at, .sorting = figure.sorting});
      } else if (figure.sorting) {
        same->sorting = figure.sorting;
      }
    } else if (const auto declared = sketch.profile.view.members[fact].default_aggregation) {
      figure.measure = aggregate(sketch, *declared, fact);
    } else if (sketch.profile.members[fact].summable || sketch.item(figure.from).after({"per"})) {
      continue;
    } else if (is_column(figure)) {
      figure.measure = aggregate(sketch, Aggregation::Maximum, fact);
    } else if (sketch.item(figure.at - 1).sense == "+lapse" && !sketch.word(figure.at).plural &&
               sketch.forks.choose(2) == 1) {
      figure.measure = aggregate(sketch, Aggregation::Maximum, fact);  // "the longest delay" may be one delay
    } else if (over_it.size() == 1 && (!sketch.profile.members[fact].money || sketch.profile.named(fact, "price"))) {
      figure.measure = {.member = over_it[0]};
    } else if (sketch.profile.named(fact, "mean") && !sketch.profile.members[fact].money) {
      figure.measure = aggregate(sketch, Aggregation::Average, fact);
    } else if (!sketch.item(figure.from).is("HowMany")) {
      figure.measure = aggregate(sketch, sketch.one_of(std::vector{Aggregation::Average, Aggregation::Sum}), fact);
    }
  }
  if (all) sketch.figures.clear();
}

}  // namespace glossa::reader
