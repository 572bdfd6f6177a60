// Which words name the rows of the answer: the subject, groups and the columns of a list.

#include <algorithm>

#include "reader/assembly/sketch.h"

namespace glossa::reader {
namespace {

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

// "The depot's trucks".
bool is_owned(const Sketch& sketch, int at) {
  return at > 0 && sketch.context.tokens[sketch.items[at].begin - 1].text == "'s";
}

bool is_across(const Sketch& sketch, int from) {
  const Item& start = sketch.items[from];
  return start.begin > 1 && start.after({"article"}) && sketch.context.tokens[start.begin - 2].text == "across" &&
         !sketch.says({"compare"});
}

// "By region", "for each product", "monthly". "Placed by customers in Europe" only says who did it.
bool is_grouped_by(const Sketch& sketch, int from, int at) {
  const Item& item = sketch.items[at];
  const Item& start = sketch.items[from];
  const Item& next = sketch.item(at + 1);
  const bool doers = item.plural && (sketch.item(from - 1).verb || sketch.says({"done"}) || start.after({"relates"}) ||
                                     next.is_any({"Cond", "Not", "Verb", "Echo"}) ||
                                     (next.is("Period") && next.member != kNone) || next.after({"verb", "with", "of"}));
  const bool agent =
      item.is_things() && start.after({"by"}) && (from < at || item.is("Cond") || start.after({"a"}) || doers);
  // "The average across our shops" is one figure, and so is that "across the whole group".
  if (start.begin > 0 && English::get().listed("entire", sketch.context.tokens[start.begin - 1].stem)) return false;
  if (item.plural && is_across(sketch, from) && sketch.has({"Agg", "HowMuch", "HowMany"})) return false;
  return (start.after({"by", "each", "per"}) && !agent) || item.sense == "every" || item.sense == "closing" ||
         item.sense == "contrast" || (start.after({"all"}) && sketch.says({"compare"})) ||
         (start.is("Distinct") && start.after({"place", "source"}));
}

bool precedes_figures(const Sketch& sketch, int at) {
  return std::ranges::none_of(sketch.figures, [&](const Figure& figure) {
    return (figure.at < at && figure.bare_fact == kNone) ||
           (figure.from < at && sketch.item(figure.from).is_any({"HowMuch", "HowMany"}));
  });
}

// "Among last year's reviews, which course..." and "of those hired in May, what is the headcount" are not about the
// noun that they open with.
bool sets_the_scene(const Sketch& sketch, int from, int at) {
  const bool opens = sketch.items[from].after({"of", "all", "place"}) || (from == 0 && sketch.items[0].links.empty());
  const bool fronted = sketch.items[at].plural && opens &&
                       !sketch.has({"Rank", "Ranked", "Comparison", "Sort", "Average"}) &&
                       (!sketch.says({"their"}) || sketch.totalled) && !std::ranges::contains(sketch.closing, "each");
  for (int later = at + 1; later < sketch.size(); ++later) {
    const Item& item = sketch.items[later];
    const auto gap = std::span(sketch.context.tokens).subspan(sketch.items[later - 1].end);
    if (gap.size() < 2 || gap[0].kind != Token::Kind::Mark || !English::get().listed("relative", gap[1].stem)) continue;
    const Item& noun = sketch.item(sketch.noun_from(item.is_any({"Number", "Agg"}) ? later + 1 : later));
    if (noun.is_any({"Measure", "Fact"})) return fronted;
    const bool other = noun.is("Dim") || (noun.is_things() && noun.table != sketch.items[at].table);
    return item.is_pointed_at() && other && !item.after({"place", "source"});
  }
  return false;
}

// Whether the question is about a noun because it opens with it: "customers with over 5 orders". In "late orders, total
// revenue" and "new customers as a share of revenue" the noun only says which rows are measured.
bool opens_question(const Sketch& sketch, int from, int at) {
  const Item& item = sketch.items[at];
  const Item& start = sketch.items[from];
  if (!precedes_figures(sketch, at) || sketch.described_by(at) != kNone || sets_the_scene(sketch, from, at))
    return false;
  if (item.is("Grain") && !sketch.has({"Rank", "Comparison"})) return false;
  // "Miles our trucks drove".
  if (sketch.figure_at(from - 1) != nullptr && start.links == std::vector<std::string_view>{"article"} &&
      !is_owned(sketch, from) && sketch.item(at + 1).after({"done"}))
    return false;
  // "Fees from Kim's exams".
  if (is_owned(sketch, from) && !sketch.figures.empty() && sketch.items[from - 1].after({"place", "source"}) &&
      !sketch.has({"Rank"}))
    return false;
  // "Gold riders' revenue".
  if (item.is_things() && from < at && sketch.figure_at(at + 1) != nullptr &&
      sketch.context.tokens[item.end].text == "'" && !sketch.has({"Rank", "Comparison", "Sort"}))
    return false;
  // "Riders over 65 as a share of all riders".
  const int share = sketch.find({"Share"}, at);
  if (item.is_things() && share != kNone && sketch.items[share].after({"source"}) &&
      sketch.table_at(sketch.noun_from(share + 1)) == item.table)
    return false;
  // "The highest score given to a paper" is one figure.
  if (item.is_things() && !item.plural && start.after({"a"}) && sketch.item(0).is("Rank")) return false;
  // In "hours worked by partners" and "sales of Irish shops" they say whose, and the answer is one figure.
  const auto adds_up = [&](const Figure& each) {
    if (each.at >= at || each.bare_fact == kNone || !sketch.profile.members[each.bare_fact].summable) return false;
    const bool of_all = item.plural && !sketch.profile.tables[item.table].lasting && !sketch.word(each.at).plural &&
                        from == each.at + 1 && sketch.figures.size() == 1;
    return sketch.profile.table_of(each.bare_fact) != item.table || of_all;
  };
  if (item.is_things() && (start.after({"by", "of"}) || is_owned(sketch, from)) && !is_ranked(sketch, from) &&
      !sketch.says({"list"}) && std::ranges::any_of(sketch.figures, adds_up))
    return false;
  if (item.is_things() && !start.after({"list"}) && !sketch.says({"their"}) &&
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
  const bool things = item.is_things();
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
  // ", all shops but Leeds".
  if (!sketch.figures.empty() && from > 0 && item.plural && next.is("Not") &&
      sketch.context.tokens[start.begin - 1].text == "all")
    return things ? Role::None : Role::Idle;
  if ((start.after({"all"}) || is_across(sketch, from)) && !things &&
      (!sketch.figures.empty() || sketch.previous != nullptr))
    return Role::Idle;
  if (vacant && (start.is_pointed_at() || (start.after({"who"}) && !start.after({"by", "place", "source"})) ||
                 is_ranked(sketch, from)))
    return Role::Subject;
  const bool listed =
      sketch.item(from - 1).grouped && start.after({"link"}) && !start.after({"place", "source", "which"}) &&
      !(start.after({"list", "show"}) && sketch.has({"Rank"})) && !(things && start.after({"verb", "have", "done"}));
  // "For each genre, the title with the most pages".
  if (vacant && listed && next.is("Rank") && next.after({"with", "have"})) return Role::Subject;
  if (listed && (!things || (!item.plural && from == at))) return Role::Sequel;
  const bool apart = item.shortened && !next.is("Cond") && !sketch.item(at - 1).is("Cond") && !next.is("Not");
  if (item.is("Dim") && names_a_value(sketch, item) && !apart && !(vacant && precedes_figures(sketch, at)))
    return Role::Idle;
  if (vacant && (opens_question(sketch, from, at) || (things && sketch.item(at + 1).is("Rank")))) return Role::Subject;
  if (things || item.is("Grain")) return Role::None;
  // "Where the guard was late" has no column of guards.
  if (start.after({"with"}) && next.after({"verb", "have"}) && !sketch.figures.empty()) return Role::None;
  // "In their home city" compares, and asks for no column.
  if (start.after({"their"}) && start.after({"place", "source"}) && !start.after({"link"})) return Role::None;
  if (start.after({"link", "their", "with", "show", "list", "which"}) || (start.after({"stop"}) && !vacant) ||
      sketch.item(from - 1).is("Sort"))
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
  // "What has she paid" lists no payments.
  if (sketch.items[at].is("Entity") && sketch.word(at).past && sketch.items[at].end == sketch.items[at].begin + 1)
    sketch.stray(at);
  Grouping grouping{.group = group_at(sketch, at), .at = at};
  // "Premium this year" is an amount sooner than a list of one.
  if (role == Role::Subject && sketch.items[at].is_noun() && !sketch.items[at].plural && !sketch.has({"Rank"}) &&
      !sketch.profile.tables[sketch.items[at].table].lasting && sketch.figures.empty())
    sketch.cost += 2;
  if (role == Role::Group && sketch.figures.empty() && sketch.items[from].after({"per", "by"}) &&
      !sketch.says({"list", "which", "show"}) && sketch.previous == nullptr && !sketch.has({"Rank"}))
    sketch.cost += 2;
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
  // "Members added last month" is as terse as "orders last month".
  const Item& verb = sketch.item(noun + 1);
  if (lasting && start.links.empty() && verb.is("Verb") && verb.links.empty() && sketch.item(noun + 2).is("Period"))
    return sketch.forks.choose(2) == 0;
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
         (sketch.has({"Cond", "Not"}) || (sketch.says({"only"}) && (from < noun || sketch.has({"Period"}))) ||
          sketch.items[from].after({"place", "source"}));
}

}  // namespace

int phrase_start(const Sketch& sketch, int noun) {
  int from = noun;
  while (from > 0 && sketch.items[from].links.empty() && sketch.figure_at(from - 1) == nullptr &&
         (sketch.items[from - 1].is_any({"Cond", "Period", "Verb", "Echo", "Current", "Distinct", "Number"}) ||
          sketch.items[from - 1].verb)) {
    --from;
  }
  return from;
}

void find_groups(Sketch& sketch) {
  for (int at = 0; at < sketch.size() && sketch.figures.empty(); ++at) {
    const Item& item = sketch.items[at];
    const bool events = item.plural && item.is_any({"Cond", "Verb"}) && item.table == kNone &&
                        std::ranges::none_of(sketch.items,
                                             [](const Item& each) {
                                               return each.is("Entity") && !each.after({"by", "each", "per", "place"});
                                             }) &&
                        sketch.previous == nullptr;
    if (item.used || !(item.is_things() || events) ||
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
        !(item.is_things() || item.is_any({"Dim", "Grain", "DateField"})))
      continue;
    if (std::ranges::any_of(sketch.clauses, [&](const Clause& clause) { return clause.from <= at && at <= clause.at; }))
      continue;
    if (item.is_things() && only_narrows(sketch, at)) continue;
    if (item.is("DateField") &&
        (sketch.item(at - 1).is("Rank") || item.sense == "basis" ||
         (item.after({"by"}) && (sketch.has({"Grain"}) || (sketch.says({"only"}) && sketch.totalled)))))
      continue;
    read_group(sketch, at);
  }
  for (int at = 0; at < sketch.size(); ++at) {
    const Item& item = sketch.items[at];
    if (item.is("Period") && item.after({"each"}) && item.stretch.grain && item.stretch.count != 1 &&
        !sketch.has({"Grain"}) && !is_across(sketch, at)) {
      sketch.groups.push_back(
          {.group = {.kind = Group::Kind::Time, .grain = *item.stretch.grain}, .at = at, .each = true});
    }
  }
  const bool timed = std::ranges::any_of(sketch.groups, [](const Grouping& each) { return each.group.is_temporal(); });
  if (sketch.take("Trend") != nullptr && !timed) sketch.groups.push_back({{.kind = Group::Kind::Time}});
}

}  // namespace glossa::reader
