// Superlatives and top N.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reader/assembly/sketch.h"

namespace glossa::reader {
namespace {

constexpr std::int64_t kUsualTop = 10;

bool is_about(const Item& rank, std::string_view what) { return rank.sense.substr(1) == what; }

// "Cheapest" and "tallest" say themselves what they rank by.
bool names_quality(const Item& rank) {
  return std::ranges::contains(Names{"price", "age", "weight", "height", "depth", "population", "distance"},
                               rank.sense.substr(1));
}

bool has_money(const Profile& profile, TableId table) {
  for (TableId other = 0; other < std::ssize(profile.tables); ++other) {
    const auto money = [&](MemberId id) { return profile.members[id].money; };
    if (profile.reaches(other, table) && !metrics_of(profile, other, money).empty()) return true;
  }
  return false;
}

Aggregation extreme(bool highest) { return highest ? Aggregation::Maximum : Aggregation::Minimum; }

void make_aggregation(Item& rank) {
  rank.category = "Agg";
  rank.sense = rank.sense.starts_with('+') ? "max" : "min";
}

// In "the minimum and average weight" the first word needs the fact that the metric "average weight" is made of.
void part_named_aggregates(Sketch& sketch) {
  static const std::map<Aggregation, std::string_view> kSenses{{Aggregation::Average, "average"},
                                                               {Aggregation::Median, "median"},
                                                               {Aggregation::Maximum, "max"},
                                                               {Aggregation::Minimum, "min"},
                                                               {Aggregation::Sum, "sum"}};
  for (int at = 1; at < sketch.size(); ++at) {
    Item& item = sketch.items[at];
    Item& before = sketch.items[at - 1];
    const bool extreme = before.is("Rank") && (is_about(before, "size") || is_about(before, "lapse")) &&
                         before.quantity.numbers.empty() && before.skip == 0 && !before.after({"have", "with"});
    if (!item.is("Measure") || item.member == kNone || !item.after({"link"}) || item.end == item.begin + 1 ||
        !(before.is("Agg") || extreme))
      continue;
    const MemberProfile& known = sketch.profile.members[item.member];
    const std::string& first = sketch.context.tokens[item.begin].text;
    if (known.fact == kNone || !kSenses.contains(known.aggregation) ||
        !(English::get().can_be(first, "Agg") || English::get().can_be(first, "Rank")) ||
        sketch.profile.members[known.fact].in_snapshot || (at > 1 && before.links.empty()))
      continue;

    Item fact{
        {.category = "Fact", .begin = item.begin + 1, .end = item.end, .member = known.fact, .plural = item.plural}};
    item = {{.category = "Agg", .sense = kSenses.at(known.aggregation), .begin = item.begin, .end = item.begin + 1},
            item.links};
    sketch.items.insert(sketch.items.begin() + at + 1, std::move(fact));
  }
}

// The figure that a superlative ranks by: the one it stands before, the one after "by", or the only one.
Figure* key_figure(Sketch& sketch, int at) {
  for (Figure& figure : sketch.figures) {
    if (figure.at > at && figure.at != kNone &&
        (figure.from <= at + 1 || sketch.noun_from(at + 1) == figure.at ||
         (sketch.item(at + 1).is_any({"Grain", "Change", "Share", "Lag"}) && !sketch.item(at + 1).sense.empty())) &&
        !sketch.item(at + 1).after({"link", "stop"}))
      return &figure;
  }
  for (Figure& figure : sketch.figures) {
    for (int word = figure.from; figure.at != kNone && word > at; --word) {
      if (sketch.items[word].after({"by"})) return &figure;
      if (!sketch.items[word].adjoins()) break;
    }
  }
  const auto untested = [](const Figure& figure) { return figure.tests.empty(); };
  const bool one = std::ranges::count_if(sketch.figures, untested) == 1 ||
                   (!sketch.figures.empty() && sketch.figures[0].at == kNone);
  const auto found = std::ranges::find_if(sketch.figures, untested);
  return one && found != sketch.figures.end() ? &*found : nullptr;
}

MemberId only_fact(Sketch& sketch, TableId table, std::string_view list, int at) {
  std::vector<MemberId> facts = facts_about(sketch.profile, table, list);
  // What is long may be so in miles.
  const std::string& word = sketch.word(at).text;
  if (list == "lapse" && (word == "longest" || word == "shortest") &&
      sketch.items[at].end == sketch.items[at].begin + 1)
    facts.append_range(facts_about(sketch.profile, table, "distance"));
  const MemberId principal = sketch.profile.tables[table].principal;
  if (list == "price" && principal != kNone && sketch.profile.members[principal].money &&
      (!sketch.profile.tables[table].lasting || std::ranges::contains(facts, principal)))
    return principal;
  if (facts.empty()) sketch.stray(at);
  return sketch.one_of(facts);
}

Figure& add_key(Sketch& sketch, Measure measure, int at, MemberId bare_fact = kNone) {
  return sketch.figures.emplace_back(
      Figure{.measure = std::move(measure), .from = at, .at = at, .bare_fact = bare_fact, .asked = false});
}

// The fact that a superlative implies for rows of `table`, or kNone.
MemberId implied_fact(Sketch& sketch, int at, TableId table) {
  const Item& word = sketch.items[at];
  const TableProfile& known = sketch.profile.tables[table];
  if (names_quality(word) || is_about(word, "lapse")) return only_fact(sketch, table, word.sense.substr(1), at);
  // The largest lake is that by its area, but the largest shop may well be that by its takings.
  if (known.lasting && is_about(word, "size") && !has_money(sketch.profile, table)) {
    const bool high = sketch.word(at).text == "highest" || sketch.word(at).text == "lowest";
    const std::vector<MemberId> facts = facts_about(sketch.profile, table, high ? "height" : "extent");
    if (!facts.empty()) return sketch.one_of(facts);
  }
  return !known.lasting && (is_about(word, "size") || is_about(word, "top")) ? known.principal : kNone;
}

// "Slowest to pay" ranks by the average time that has the verb in its name.
MemberId implied_average(Sketch& sketch, int at, TableId subject) {
  const int verb = sketch.find({"Echo", "Verb"}, at);
  if (!is_about(sketch.items[at], "lapse") || verb == kNone) return kNone;
  std::vector<MemberId> means;
  for (TableId table = 0; table < std::ssize(sketch.profile.tables); ++table) {
    if (subject != kNone && !sketch.profile.reaches(table, subject)) continue;
    means.append_range(metrics_of(sketch.profile, table, [&](MemberId id) {
      const MemberProfile& known = sketch.profile.members[id];
      return !known.lapse.empty() && known.name.contains("averag") &&
             (known.names.contains(sketch.word(verb).stem) || known.said.contains(sketch.word(verb).stem));
    }));
  }
  return means.empty() ? kNone : sketch.one_of(means);
}

// What happens to the things of `table`, and makes them busy.
TableId events_of(Sketch& sketch, int at, TableId table) {
  std::vector<TableId> events;
  for (const semantic::Relationship& link : sketch.profile.view.relationships) {
    const TableProfile& from = sketch.profile.tables[link.from];
    if (link.to == table && !from.lasting && !from.snapshots) events.push_back(link.from);
  }
  if (events.empty()) ask_for_figure(fmt::format("{} by which measure?", sketch.quoted(at)));
  // The most popular product may be the one in most orders or the one with most units.
  const TableId chosen = sketch.one_of(events);
  // Rows that the view never counts may be tallies themselves.
  const bool tallies = sketch.profile.tables[chosen].count == kNone &&
                       !metrics_of(sketch.profile, chosen, [&](MemberId id) {
                          return sketch.profile.members[id].fact != kNone && !sketch.profile.members[id].money;
                        }).empty();
  sketch.doubtful =
      sketch.doubtful || tallies || std::ranges::any_of(sketch.profile.tables[chosen].members, [&](MemberId id) {
        return sketch.profile.members[id].name.contains("quantity");
      });
  return chosen;
}

// "The best reviews" are those with the best average.
MemberId only_average(Sketch& sketch, int at, int noun) {
  const auto means = metrics_of(sketch.profile, sketch.items[noun].table, [&](MemberId id) {
    return sketch.profile.members[id].aggregation == Aggregation::Average && sketch.profile.named(id, "mean") &&
           !sketch.profile.members[id].money;
  });
  if (means.empty()) ask_for_figure(fmt::format("{} by which measure?", sketch.quoted(at)));
  sketch.use(noun);
  return sketch.one_of(means);
}

// The figure that goes without saying: the price for "cheapest", the count for "most common".
Figure& implied_figure(Sketch& sketch, int at, const Grouping& subject, bool highest) {
  const Item& word = sketch.items[at];
  const TableId table = sketch.table_of(subject.group);
  int noun = sketch.find({"Entity"});
  // "The numbers of the largest orders".
  if (noun != kNone && sketch.items[noun].table == table && sketch.profile.tables[table].key == subject.group.member)
    sketch.use(std::exchange(noun, kNone));
  const bool reason = table != kNone && is_about(word, "top") && sketch.profile.named(subject.group.member, "reason");
  if (is_about(word, "common") || reason || (is_about(word, "most") && noun != kNone) ||
      (is_about(word, "busy") && noun != kNone)) {
    const bool names_rows = table == kNone || sketch.profile.tables[table].shown_by() == subject.group.member;
    // The most popular category is not the one with the most products.
    const auto refers = [&](const semantic::Relationship& link) { return link.to == table; };
    const bool used = sketch.word(at).text == "popular" && table != kNone && sketch.profile.tables[table].lasting &&
                      std::ranges::any_of(sketch.profile.view.relationships, refers);
    if (noun == kNone && (names_rows || (used && sketch.forks.choose(2) == 0)))
      return add_key(sketch, count_of(events_of(sketch, at, table)), at);
    if (noun != kNone) sketch.use(noun);
    // "Fined the most" may be most often or most heavily.
    if (noun != kNone && noun < at && is_about(word, "most") && sketch.items[noun].verb &&
        sketch.profile.tables[sketch.items[noun].table].principal != kNone)
      sketch.doubtful = true;
    // The most bought product may be the one in most orders or the one with most units.
    if (noun != kNone && table != kNone && !sketch.profile.reaches(sketch.items[noun].table, table))
      sketch.doubtful = true;
    return add_key(sketch, count_of(noun == kNone ? table : sketch.items[noun].table), at);
  }
  if (is_about(word, "busy")) return add_key(sketch, count_of(events_of(sketch, at, table)), at);
  if (const MemberId mean = implied_average(sketch, at, table); mean != kNone)
    return add_key(sketch, {.member = mean}, at);
  if (noun == at + 1 && !sketch.items[noun].verb) {
    if (is_about(word, "good")) return add_key(sketch, {.member = only_average(sketch, at, noun)}, noun);
    // "Which customer placed the largest order", "which region has the highest orders".
    sketch.use(noun);
    if (sketch.items[noun].plural && is_about(word, "size"))
      return add_key(sketch, figure_of_things(sketch, noun), noun);
    const MemberId fact = implied_fact(sketch, at, sketch.items[noun].table);
    if (fact == kNone) sketch.stray(at);
    return add_key(sketch, sketch.profile.aggregate(extreme(highest), fact), noun);
  }
  const bool rows = table != kNone && (sketch.profile.tables[table].shown_by() == subject.group.member ||
                                       sketch.profile.tables[table].key == subject.group.member);
  const MemberId fact = rows ? implied_fact(sketch, at, table) : kNone;
  if (fact == kNone) ask_for_figure(fmt::format("{} by which measure?", sketch.quoted(at)));
  return add_key(sketch, sketch.profile.aggregate(Aggregation::Sum, fact), at, fact);
}

// The date that "first" or "latest" is about.
MemberId ranked_date(Sketch& sketch, int at) {
  if (const int field = sketch.find({"DateField"}); field != kNone) {
    sketch.use(field);
    return sketch.items[field].member;
  }
  for (int word = 0; word < sketch.size(); ++word) {
    const MemberId date = sketch.items[word].is("Verb") ? date_cued_by(sketch, word) : kNone;
    if (date == kNone) continue;
    sketch.use(word);
    return date;
  }
  for (const int noun : {sketch.noun_from(at + 1), sketch.find({"Entity"}, at), sketch.find({"Entity"})}) {
    if (sketch.item(noun).is("Cond") && sketch.item(noun).table == kNone && sketch.has({"When"}) &&
        sketch.find({"Entity"}) == kNone && !sketch.profile.tables[sketch.table_at(noun)].lasting)
      return usual_date(sketch, sketch.table_at(noun));
    if (sketch.item(noun).table == kNone) continue;
    // People are old by their birth, whatever other dates they have.
    const std::vector<MemberId>& dates = sketch.profile.tables[sketch.items[noun].table].dates;
    const auto born = std::ranges::find_if(dates, [&](MemberId id) { return sketch.profile.named(id, "birth"); });
    if (!is_about(sketch.items[at], "age") || born == dates.end()) return usual_date(sketch, sketch.items[noun].table);
    return dates.size() == 1 || sketch.forks.choose(2) == 0 ? *born : usual_date(sketch, sketch.items[noun].table);
  }
  sketch.stray(at);
}

// "When did she last order", "the latest order date", "the 5 newest customers".
bool rank_by_date(Sketch& sketch, int at, bool latest) {
  const bool when = sketch.take("When") != nullptr;
  const bool field = sketch.item(at + 1).is("DateField");
  const MemberId date = ranked_date(sketch, at);
  const TableId table = sketch.profile.table_of(date);
  const bool one = sketch.items[at].quantity.numbers.empty();
  const auto is_rows = [&](const Grouping& each) { return each.subject && sketch.table_of(each.group) == table; };
  if ((when || field) && one && (when || std::ranges::none_of(sketch.groups, is_rows))) {
    std::erase_if(sketch.groups, is_rows);
    sketch.figures.push_back({sketch.profile.aggregate(extreme(latest), date), at, at});
    return false;
  }
  const auto aggregated = [&](const Figure& figure) {
    return figure.bare_fact == kNone || sketch.profile.table_of(figure.bare_fact) != table;
  };
  if (std::ranges::none_of(sketch.groups, is_rows) || std::ranges::any_of(sketch.figures, aggregated)) sketch.stray(at);
  std::erase_if(sketch.groups, [&](const Grouping& each) { return each.group == Group{.member = date}; });
  sketch.groups.push_back({.group = {.member = date}, .at = at, .subject = true, .sorting = Sorting{0, latest}});
  return true;
}

// "The oldest building", where all that the view knows is the year in which it was built.
bool rank_by_year(Sketch& sketch, int at, bool latest) {
  const TableId table = sketch.subject() == nullptr ? kNone : sketch.table_of(sketch.subject()->group);
  if (table == kNone || !sketch.profile.tables[table].dates.empty() || !sketch.figures.empty() ||
      sketch.has({"When", "Verb", "DateField"}))
    return false;
  std::vector<MemberId> years = sketch.profile.tables[table].members;
  std::erase_if(years, [&](MemberId id) { return !sketch.profile.holds_years(id); });
  if (years.size() != 1 ||
      std::ranges::any_of(sketch.items, [&](const Item& each) { return each.is("Entity") && each.table != table; }))
    return false;
  std::erase_if(sketch.groups, [&](const Grouping& each) { return each.group.member == years[0]; });
  sketch.groups.push_back({.group = {.member = years[0]}, .at = at, .subject = true, .sorting = Sorting{0, latest}});
  return true;
}

// With nothing to rank, a superlative of a fact is its extreme: "the highest price".
bool take_extreme(Sketch& sketch, int at, bool highest) {
  const Item& word = sketch.items[at];
  // Rows with no name or key can only be told by their size: "the biggest charge".
  if (const int noun = sketch.noun_from(at + 1);
      sketch.item(noun).is_noun() && !sketch.items[noun].used && !sketch.items[noun].plural && sketch.figures.empty()) {
    const MemberId fact = implied_fact(sketch, at, sketch.items[noun].table);
    if (fact != kNone) add_key(sketch, sketch.profile.aggregate(extreme(highest), fact), noun);
    if (fact != kNone) sketch.use(noun);
    return fact != kNone;
  }
  Figure* figure = key_figure(sketch, at);
  if (figure == nullptr || figure->at < at || !word.quantity.numbers.empty() || is_about(word, "top")) return false;
  if (is_about(word, "good") && word.end > word.begin + 1) return false;  // "best selling"
  if (figure->bare_fact == kNone || sketch.profile.members[figure->bare_fact].in_snapshot) return false;
  // Whoever "sent the most units" sent them over many rows.
  if (is_about(word, "most") && !sketch.groups.empty()) return false;
  if (sketch.item(at + 1).is("Grain") || (is_about(word, "good") && sketch.profile.named(figure->bare_fact, "burden")))
    return false;
  figure->measure = sketch.profile.aggregate(extreme(highest), std::exchange(figure->bare_fact, kNone));
  return true;
}

// With no "which", the groups are what is ranked: "revenue by region, top 3".
Grouping& choose_subject(Sketch& sketch, int at) {
  if (Grouping* subject = sketch.subject()) return *subject;
  const auto every = [&](const Grouping& each) { return sketch.item(each.at).sense == "every"; };
  const bool all_each = std::ranges::all_of(sketch.groups, &Grouping::each);
  for (Grouping& grouping : sketch.groups)
    grouping.subject = !grouping.each || (all_each && (every(grouping) || sketch.groups.size() == 1));
  const bool superlative =
      sketch.items[at].quantity.numbers.empty() && (all_each || sketch.figure_at(sketch.noun_from(at + 1)) != nullptr);
  if (sketch.subject() == nullptr || (superlative && sketch.previous == nullptr && !every(*sketch.subject()))) {
    refuse(fmt::format("Say what {} should pick out, such as \"which month\" or \"which region\".", sketch.quoted(at)));
  }
  return *sketch.subject();
}

void set_limit(Sketch& sketch, int at) {
  const Item& word = sketch.items[at];
  const int subject = sketch.subject()->at;
  const int number = sketch.find({"Number"});
  std::vector<double> typed = word.quantity.numbers;
  // "The names of the 4 shops with the most orders".
  const Item& owners = sketch.item(number + 1);
  const bool counts_owners = owners.is_noun() && owners.plural && owners.links.empty() &&
                             owners.table == sketch.table_of(sketch.subject()->group);
  if (typed.empty() && number != kNone && number < at &&
      ((sketch.item(subject).plural && (number < subject || sketch.items[number].after({"which"}))) || counts_owners)) {
    typed = sketch.items[number].quantity.numbers;
    sketch.use(number);
  }
  sketch.skip = word.skip;
  if (word.skip > 0 && (!typed.empty() || sketch.item(subject).plural)) sketch.stray(at);
  if (!typed.empty()) {
    if (typed[0] < 1 || typed[0] != std::floor(typed[0])) sketch.stray(at);
    sketch.limit = static_cast<std::int64_t>(typed[0]);
  } else if (!sketch.item(subject).plural) {
    sketch.limit = 1;
  } else {
    sketch.limit = is_about(word, "top") ? kUsualTop : sketch.one_of(std::vector<std::int64_t>{1, kUsualTop});
  }
  // Other groups are ranked within, unless they only describe the subject: "top products with their category".
  const auto within = std::ranges::stable_partition(sketch.groups, [](const Grouping& each) { return !each.subject; });
  sketch.limit_within = within.begin() - sketch.groups.begin();
}

void rank_by(Sketch& sketch, int at) {
  const Item& word = sketch.items[at];
  bool highest = word.sense.starts_with('+');
  // "The minimum and maximum" ranks nothing.
  const bool listed = sketch.item(at + 1).after({"link"}) &&
                      (English::get().can_be(sketch.word(at).text, "Agg") ||
                       (sketch.item(at + 1).is("Agg") && word.after({"article"}) && sketch.subject() == nullptr));
  if (listed) sketch.stray(at);
  sketch.use(at);
  const bool by_age = is_about(word, "age") && sketch.subject() != nullptr &&
                      sketch.table_of(sketch.subject()->group) != kNone &&
                      std::ranges::any_of(sketch.profile.tables[sketch.table_of(sketch.subject()->group)].members,
                                          [&](MemberId id) { return sketch.profile.named(id, "age"); });
  if (is_about(word, "date") || (is_about(word, "age") && !by_age)) {
    if (rank_by_year(sketch, at, highest != is_about(word, "age"))) return set_limit(sketch, at);
    if (rank_by_date(sketch, at, highest != is_about(word, "age"))) set_limit(sketch, at);
    return;
  }
  if (sketch.subject() == nullptr && take_extreme(sketch, at, highest)) return;
  if (sketch.limit && sketch.previous == nullptr) sketch.stray(at);
  const Grouping subject = choose_subject(sketch, at);
  Figure* key = key_figure(sketch, at);
  const bool own_meaning = names_quality(word) || is_about(word, "common");
  // "The dearest month for payroll cost".
  const bool priced = key != nullptr && is_about(word, "price") && key->at > at && key->measure.member != kNone &&
                      sketch.item(key->from).after({"place"}) && sketch.profile.named(key->measure.member, "price");
  if (key != nullptr && own_meaning && key->measure.kind != Measure::Kind::Count && key->at != at + 1 && !priced &&
      !sketch.item(key->from).after({"by"}))
    key = nullptr;
  if (key != nullptr && own_meaning && !is_about(word, "common") && key->measure.kind == Measure::Kind::Count)
    key = nullptr;
  // In "revenue of the top 5 customers" nothing says what makes them top.
  if (key != nullptr && key->at != kNone && key->at < at && subject.at > at &&
      (key->bare_fact == kNone || sketch.profile.table_of(key->bare_fact) != sketch.table_of(subject.group)) &&
      !sketch.items[key->at].verb)
    sketch.doubtful = true;
  if (key == nullptr) key = &implied_figure(sketch, at, subject, highest);
  const MemberId member = key->measure.member;
  const bool lasts =
      member != kNone && !sketch.profile.members[member].money && sketch.profile.members[member].counts == kNone;
  // The longest runway is not the greatest number of runways.
  const bool counts = key->bare_fact != kNone && sketch.profile.members[key->bare_fact].lapse.empty() &&
                      name_tokens(sketch.profile.view.members[key->bare_fact].wording()).back().plural &&
                      !sketch.profile.named(key->bare_fact, "distance");
  // Only what takes time is slow, and the fastest has the highest speed.
  const bool long_or_short = sketch.word(at).text == "longest" || sketch.word(at).text == "shortest";
  const bool speed = lasts && !long_or_short && sketch.profile.named(member, "speed");
  const bool timed = lasts && (long_or_short || speed || !sketch.profile.members[member].lapse.empty() ||
                               sketch.profile.named(member, "lapse"));
  if (is_about(word, "lapse") && (!timed || counts) && !sketch.has({"Change"})) sketch.stray(at);
  if (is_about(word, "lapse") && speed && !sketch.has({"Change"})) highest = !highest;
  if (is_about(word, "good") && less_is_better(sketch, member)) highest = !highest;
  if (is_about(word, "lapse") && sketch.has({"Change"})) highest = !highest;
  for (Figure& figure : sketch.figures) figure.sorting.reset();
  for (Grouping& grouping : sketch.groups) grouping.sorting.reset();
  key->sorting = {0, highest};
  key->asked = key->asked && key->at < at;
  set_limit(sketch, at);
}

}  // namespace

// "The lowest and highest price" ranks nothing: it asks for two figures.
void pair_extremes(Sketch& sketch) {
  part_named_aggregates(sketch);
  const auto is_aggregation = [](const Item& item) {
    return item.is("Agg") ||
           (item.is("Rank") && item.quantity.numbers.empty() && item.skip == 0 &&
            (is_about(item, "size") || is_about(item, "lapse") || names_quality(item) || is_about(item, "date")));
  };
  for (int from = 0, end = 0; from < sketch.size(); from = std::max(end, from + 1)) {
    for (end = from; is_aggregation(sketch.item(end)) && (end == from || sketch.items[end].after({"link"}));) ++end;
    const auto run = std::span(sketch.items).subspan(from, end - from);
    if (run.size() < 2) continue;
    const bool of_dates = run.back().is("Rank") && is_about(run.back(), "date");
    const Item& noun = sketch.item(sketch.noun_from(end));
    const bool sized = !of_dates && noun.is_noun() && !noun.plural && !sketch.profile.tables[noun.table].lasting &&
                       !sketch.says({"which", "list"});
    if ((!noun.is(of_dates ? "DateField" : "Fact") && !sized) || run[0].sense == run[1].sense) continue;
    for (Item& item : run) {
      if (item.is("Rank")) make_aggregation(item);
    }
  }
}

void rank(Sketch& sketch) {
  for (int at = sketch.find({"Rank"}); at != kNone; at = sketch.find({"Rank"}, at + 1)) {
    // "The top 5 customers with the highest revenue" ranks once.
    const int next = sketch.find({"Rank"}, at + 1);
    const auto is_key = [&](const Figure& each) {
      return at < each.at && each.at < next && sketch.items[each.from].after({"by"});
    };
    const bool other =
        next != kNone && sketch.items[next].after({"link", "their"}) && std::ranges::any_of(sketch.figures, is_key);
    if (next != kNone && !other && sketch.items[at].sense == "+top" && sketch.items[next].quantity.numbers.empty()) {
      sketch.items[next].quantity = sketch.items[at].quantity;
      sketch.use(at);
      continue;
    }
    rank_by(sketch, at);
  }
  if (sketch.figures.empty() && sketch.groups.empty() && !sketch.has({"When"})) {
    throw Misfit{Misfit::Kind::Fragment, ""};
  }
}

}  // namespace glossa::reader
