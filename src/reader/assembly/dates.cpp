// Which date each period is about.

#include <fmt/format.h>

#include <algorithm>

#include "reader/assembly/sketch.h"
#include "reader/usual_dates.h"

namespace glossa::reader {
namespace {

bool listed(std::string_view list, const std::string& stem) { return English::get().listed(list, stem); }

// Keeps the dates that pass `test`, if any do.
void prefer(std::vector<MemberId>& dates, const std::function<bool(MemberId)>& test) {
  if (std::ranges::any_of(dates, test)) std::erase_if(dates, std::not_fn(test));
}

// The dates of the nearest tables that have any, going from `table` to coarser ones.
std::vector<MemberId> nearest_dates(const Profile& profile, TableId table) {
  std::vector<TableId> level{table};
  for (std::size_t steps = 0; !level.empty() && steps <= profile.tables.size(); ++steps) {
    std::vector<MemberId> dates;
    std::vector<TableId> next;
    for (const TableId each : level) {
      std::ranges::copy_if(profile.tables[each].dates, std::back_inserter(dates),
                           [&](MemberId id) { return !profile.named(id, "birth"); });
      for (const semantic::Relationship& link : profile.view.relationships) {
        if (link.from == each && !std::ranges::contains(next, link.to)) next.push_back(link.to);
      }
    }
    prefer(dates, [&](MemberId id) { return !profile.tables[profile.table_of(id)].lasting; });
    if (!dates.empty()) return dates;
    level = std::move(next);
  }
  return {};
}

// The things that the verb at `at` is said of.
TableId things_of(const Sketch& sketch, int at) {
  const int object = sketch.item(at + 1).adjoins() || sketch.item(at + 1).after({"have"})
                         ? sketch.noun_from(at + (sketch.item(at + 1).is_any({"Rank", "Comparison", "Not"}) ? 2 : 1))
                         : kNone;
  if (sketch.item(object).table != kNone) return sketch.items[object].table;
  if (sketch.item(object).is("Measure") && sketch.item(at + 1).is("Rank") && sketch.table_at(object) != kNone)
    return sketch.table_at(object);
  for (int before = at - 1; before >= 0; --before) {
    const Item& item = sketch.items[before];
    if (item.is_noun() || item.is_any({"Measure", "Fact"}) || (item.is("Cond") && item.table != kNone))
      return sketch.table_at(before);
  }
  const std::vector<TableId> bases = sketch.bases();
  return bases.empty() ? kNone : bases[0];
}

// The period that the verb at `at` goes with, or kNone.
int period_of(const Sketch& sketch, int at, MemberId date) {
  const auto free = [&](int other) {
    return sketch.items[other].is("Period") && !sketch.items[other].used && sketch.items[other].member == kNone;
  };
  for (int next = at + 1; next < sketch.size(); ++next) {
    if (free(next)) return next;
    if (sketch.items[next].is("Verb") || sketch.items[next].verb || (next > at + 1 && sketch.items[next].is("Not")))
      return kNone;
  }
  for (int before = at - 1; before >= 0 && std::ranges::contains(sketch.bases(), sketch.profile.table_of(date));
       --before) {
    if (free(before)) return before;
  }
  return kNone;
}

// "Shipped" is the verb of shipments, and names their ship date too.
void read_verb_of_rows(Sketch& sketch, int at) {
  const Item& item = sketch.items[at];
  const std::string& stem = sketch.word(at).stem;
  std::vector<MemberId> dates = sketch.profile.tables[item.table].dates;
  const bool several = dates.size() > 1;
  std::erase_if(dates, [&](MemberId id) {
    return !sketch.profile.members[id].names.contains(stem) && !sketch.profile.members[id].verbs.contains(stem);
  });
  prefer(dates, [&](MemberId id) { return sketch.profile.members[id].names.contains(stem); });
  if (dates.empty() ||
      (!several && (std::ranges::contains(sketch.bases(), item.table) || !sketch.bases_reach(item.table))))
    return;
  const MemberId date = sketch.one_of(dates);
  if (const int period = period_of(sketch, at, date); period != kNone) {
    sketch.items[period].member = date;
  } else if (is_timed(sketch) && sketch.axis == kNone) {
    sketch.axis = date;
  } else if (item.weak && !sketch.profile.members[date].origin) {
    sketch.stray(at);
  }
}

// "Settled this year" names no date, but may well mean another than the usual one.
void doubt_usual_date(Sketch& sketch, int at) {
  if (!sketch.items[at].is("Cond") || !sketch.context.tokens[sketch.items[at].begin].past ||
      sketch.described_by(at) != kNone || !sketch.item(at + 1).is("Period"))
    return;
  std::vector<MemberId> dates = sketch.profile.tables[sketch.table_at(at)].dates;
  // What has a start lasts a while, and was not cancelled on that day.
  const auto is_start = [&](MemberId id) {
    return std::ranges::any_of(sketch.profile.members[id].names,
                               [](const std::string& stem) { return listed("outset", stem); });
  };
  const bool ends = listed("sequel", sketch.context.tokens[sketch.items[at].begin].stem);
  if (std::ranges::any_of(dates, is_start) && (ends || (dates.size() == 1 && sketch.profile.named(dates[0], "outset"))))
    sketch.doubtful = true;
  std::erase_if(dates, [&](MemberId id) {
    const bool left = sketch.profile.members[id].nullable && listed("outcome", sketch.word(at).stem) &&
                      !sketch.profile.named(id, "undoing");
    return !left && !sketch.profile.named(id, "outcome");
  });
  const auto is_that_day = [&](MemberId id) {
    return sketch.profile.members[id].verbs.contains(sketch.context.tokens[sketch.items[at].begin].stem);
  };
  if (std::ranges::none_of(dates, is_that_day)) dates.insert(dates.begin(), kNone);
  prefer(dates, [&](MemberId id) { return id != kNone && is_that_day(id); });
  if (sketch.items[at + 1].member == kNone) sketch.items[at + 1].member = sketch.one_of(dates);
}

void read_cue(Sketch& sketch, int at) {
  const Item& item = sketch.items[at];
  const MemberId date = date_cued_by(sketch, at);
  // What "did we open" need not be open still.
  if (date == kNone && item.is("Cond") && item.after({"we"}) && !sketch.word(at).past && !item.links.empty() &&
      item.links.back() == "we" && sketch.item(at + 1).is("Period"))
    sketch.doubtful = true;
  // Every bid was placed, whether or not the view says when.
  const TableId things = date == kNone && item.is("Verb") ? things_of(sketch, at) : kNone;
  if (things != kNone && !sketch.profile.tables[things].lasting && sketch.word(at).past &&
      listed("arising", sketch.word(at).stem) && !sketch.context.lexicon.date_cues.contains(sketch.word(at).stem))
    sketch.use(at);
  // The bills "issued this month" may be all of this month's, or those that have that status still.
  if (date == kNone && item.is("Cond") && sketch.word(at).past && listed("arising", sketch.word(at).stem) &&
      sketch.described_by(at) == kNone && (sketch.item(at + 1).is_any({"Period", "Grain"})) &&
      !sketch.profile.tables[sketch.table_at(at)].lasting && sketch.forks.choose(2) == 0) {
    std::erase_if(sketch.restrictions, [&](const Restriction& each) { return each.at == at; });
    return;
  }
  // "New claims reported this week" are those reported then.
  const auto is_other_verb = [&](const Item& each) {
    return &each != &item && each.is("Verb") && listed("arising", sketch.context.tokens[each.begin].stem);
  };
  if (item.is("Verb") && sketch.word(at).text == "new" && std::ranges::any_of(sketch.items, is_other_verb))
    return sketch.use(at);
  if (date == kNone) return doubt_usual_date(sketch, at);
  // Revenue is not made on the day that a booking is.
  const bool of_rows = sketch.item(at - 1).is("Entity") || sketch.item(at - 1).is("Cond") ||
                       sketch.item(sketch.noun_from(at + 1)).is_noun();
  if (item.is("Verb") && item.weak && !of_rows) sketch.stray(at);
  const MemberProfile& known = sketch.profile.members[date];
  const bool own = std::ranges::contains(sketch.bases(), sketch.profile.table_of(date));
  const int period = period_of(sketch, at, date);
  const bool dates_groups = period == kNone && own && is_timed(sketch) && sketch.axis == kNone;
  if (item.is("Cond")) {
    // "Orders shipped in May" is about the ship date whatever their status is now; "shipped orders in May" may not be.
    if (period == kNone && !dates_groups) return;
    const bool counted = sketch.figures.empty() || (own && sketch.figures[0].measure.kind == Measure::Kind::Count);
    const bool adjective = sketch.described_by(at) != kNone;

    // The day on which it was "filled or cancelled" does not say which.
    const auto is_sibling = [&](const Token& word) {
      const std::string& cue = word.stem;
      return cue != sketch.word(at).stem && word.past &&
             std::ranges::contains(look_up(sketch.context.lexicon.value_stems, cue), item.member,
                                   &Lexicon::Datum::dimension);
    };
    const bool says_which = !known.name.contains(sketch.word(at).stem) &&
                            std::ranges::any_of(tokenize(sketch.profile.view.members[date].description), is_sibling);
    if (adjective && (!counted || sketch.find({"Verb"}) != kNone || sketch.forks.choose(2) == 0)) return;
    if (!says_which) std::erase_if(sketch.restrictions, [&](const Restriction& each) { return each.at == at; });
  } else if (sketch.word(at).text == "new" && (!own || (period == kNone && !dates_groups))) {
    sketch.stray(at);
  }
  sketch.use(at);
  if (period != kNone) sketch.items[period].member = date;
  if (dates_groups) sketch.axis = date;
  if (period != kNone || (known.origin && !item.is("Cond"))) return;
  if (known.nullable || item.is("Cond")) {
    sketch.restrictions.push_back({{.kind = Condition::Kind::Missing, .negated = true, .member = date}, at});
  } else if (!dates_groups && !listed("origin", sketch.word(at).stem) &&
             sketch.profile.tables[sketch.profile.table_of(date)].dates.size() > 1) {
    sketch.items[at].used = false;
  }
}

// "Bookings on sailings departing in May" dates the sailings.
void date_described_rows(Sketch& sketch, int at) {
  const Item& noun = sketch.item(at - 1);
  Item& period = sketch.items[at];
  if (period.member != kNone || !noun.is_noun() || noun.grouped || period.links.empty() ||
      !std::ranges::contains(Names{"relates", "done"}, period.links[0]))
    return;
  const TableProfile& rows = sketch.profile.tables[noun.table];
  const Token& verb = sketch.context.tokens[noun.end];
  if ((verb.past || verb.text.ends_with("ing")) && !rows.lasting && !rows.dates.empty() &&
      !std::ranges::contains(sketch.bases(), noun.table) && sketch.bases_reach(noun.table))
    period.member = usual_date(sketch, noun.table);
}

// A period on another date than that of the figures is a condition like any other.
void settle_named_dates(Sketch& sketch) {
  const std::vector<int> periods = sketch.find_all("Period");
  for (const int at : periods) {
    Item& item = sketch.items[at];
    const bool paired = sketch.item(at - 1).is("Period") && item.after({"versus", "link"}) && item.member == kNone;
    if (paired || (item.member == kNone && item.after({"versus"}))) item.member = sketch.items[periods[0]].member;
  }
  for (const int at : periods) {
    const Item& item = sketch.items[at];
    if (item.member == kNone) continue;
    const TableId table = sketch.profile.table_of(item.member);
    const bool alone =
        std::ranges::all_of(periods, [&](int other) { return sketch.items[other].member == item.member; });
    const bool own = std::ranges::contains(sketch.bases(), table);
    const bool in_clause = std::ranges::any_of(sketch.clauses, [&](const Clause& clause) {
      return clause.from < at && !sketch.profile.reaches(sketch.table_of(clause.condition), table);
    });
    const bool numerator = sketch.has({"Share"}) && sketch.item(at - 1).after({"verb"}) &&
                           sketch.restrictions.empty() && sketch.groups.empty() && sketch.clauses.empty();
    const bool events = !sketch.profile.tables[table].lasting && !is_snapshot(sketch);
    if (!sketch.bases_reach(table) && !sketch.profile.tables[table].lasting &&
        sketch.profile.tables[table].dates.size() == 1 && std::ranges::any_of(sketch.items, [&](const Item& each) {
          return each.is("Entity") && sketch.profile.reaches(each.table, table);
        })) {
      sketch.items[at].member = kNone;  // the related rows have no other date
    } else if (alone && !sketch.figures.empty() && !in_clause && !numerator && sketch.bases_reach(table) &&
               (own || events) && sketch.item(at - 1).category != "Not") {
      sketch.axis = item.member;
    } else {
      if (item.stretch.only_relative || item.stretch.at_end || item.after({"versus"})) sketch.stray(at);
      sketch.restrictions.push_back(
          {{.kind = Condition::Kind::Within, .member = item.member, .period = item.stretch.period}, at});
      sketch.use(at);
    }
  }
}

// Whether the metric's name speaks of the date: "cancellations" of the cancellation date.
bool is_cued(const Profile& profile, MemberId metric, MemberId date) {
  return metric != kNone && profile.members[metric].percent_scale == 0 && profile.members[metric].lapse.empty() &&
         std::ranges::any_of(cues_of(profile, date),
                             [&](const std::string& cue) { return profile.members[metric].name.contains(cue); });
}

// The date that the view says the metric goes by, or kNone.
MemberId stated_date(const Profile& profile, TableId table, MemberId metric) {
  const MemberId stated = metric == kNone ? kNone : profile.members[metric].default_date;
  const bool usable =
      stated != kNone && profile.table_of(metric) == table && profile.reaches(table, profile.table_of(stated));
  return usable ? stated : kNone;
}

}  // namespace

std::vector<MemberId> usual_dates(const Profile& profile, TableId table, MemberId metric) {
  if (const MemberId stated = stated_date(profile, table, metric); stated != kNone) return {stated};
  std::vector<MemberId> dates = nearest_dates(profile, table);
  prefer(dates, [&](MemberId date) { return profile.members[date].is_default; });
  prefer(dates, [&](MemberId date) { return is_cued(profile, metric, date); });
  // The "value of won deals" may go by the day that they were won.
  const auto shares_verb = [&](MemberId date) {
    return metric != kNone && profile.members[metric].conditional && profile.members[metric].percent_scale == 0 &&
           profile.members[date].nullable &&
           std::ranges::find_first_of(profile.members[date].verbs, profile.members[metric].verbs) !=
               profile.members[date].verbs.end();
  };
  if (std::ranges::any_of(dates, shares_verb)) return dates;
  prefer(dates, [&](MemberId date) { return !profile.members[date].nullable; });
  // The order date of orders, but not their "order created" date.
  prefer(dates, [&](MemberId date) {
    const TableProfile& own = profile.tables[profile.table_of(date)];
    return std::ranges::all_of(profile.members[date].name, [&](const std::string& stem) {
      return own.name.contains(stem) || listed("generic", stem);
    });
  });

  if (std::ranges::all_of(
          dates, [&](MemberId date) { return profile.members[date].origin || profile.named(date, "sequel"); })) {
    prefer(dates, [&](MemberId date) { return profile.members[date].origin; });
  }
  return dates;
}

MemberId usual_date(Sketch& sketch, TableId table, MemberId metric) {
  const Profile& profile = sketch.profile;
  if (const MemberId stated = stated_date(profile, table, metric); stated != kNone) return stated;
  const std::vector<MemberId> dates = usual_dates(profile, table, metric);
  if (dates.empty())
    refuse(fmt::format("The view has no date for {}.", semantic::spoken(profile.view.tables[table].wording())));
  const auto shares_word = [&](MemberId date, const Stems& words) {
    return std::ranges::any_of(profile.members[date].name, [&](const std::string& stem) {
      return words.contains(stem) && !listed("generic", stem);
    });
  };
  const MemberId date = sketch.one_of(dates);
  // The customers of 2025 need not be those who signed up then.
  const TableProfile& dated = profile.tables[profile.table_of(date)];
  const bool calendar = cues_of(profile, date).empty() || shares_word(date, dated.nouns);
  const bool said = std::ranges::any_of(sketch.items,
                                        [&](const Item& item) {
                                          return item.is_any({"Measure", "Rank"}) &&
                                                 (listed("origin", sketch.context.tokens[item.begin].stem) ||
                                                  listed("origin", sketch.context.tokens[item.end - 1].stem));
                                        }) ||
                    (sketch.has({"Rank", "Running"}) && profile.table_of(date) == table);
  if (dated.lasting && !calendar && !said && !is_cued(profile, metric, date) && dated.label != kNone)
    sketch.doubtful = true;
  return date;
}

MemberId date_cued_by(Sketch& sketch, int at) {
  const Profile& profile = sketch.profile;
  const std::string& stem = sketch.word(at).stem;
  const TableId things = sketch.items[at].is("Cond") ? sketch.table_at(at) : things_of(sketch, at);
  std::vector<MemberId> dates;
  for (TableId table = 0; sketch.context.lexicon.date_cues.contains(stem) && table < std::ssize(profile.tables);
       ++table) {
    if (things != kNone && (sketch.items[at].is("Cond") ? things != table : !profile.reaches(things, table))) continue;
    std::ranges::copy_if(profile.tables[table].dates, std::back_inserter(dates),
                         [&](MemberId id) { return cues_of(profile, id).contains(stem); });
  }
  prefer(dates, [&](MemberId id) { return profile.table_of(id) == things; });
  prefer(dates, [&](MemberId id) { return profile.members[id].names.contains(stem); });
  const bool own = !dates.empty() && profile.table_of(dates[0]) == things;
  const bool begins = things != kNone && sketch.items[at].is("Verb") &&
                      listed(profile.tables[things].lasting ? "joining" : "arising", stem);
  if (!own && begins &&
      (sketch.items[at].verb || sketch.word(at).text == "new" || sketch.items[at].after({"verb", "we"}) ||
       sketch.says({"verb"}))) {
    dates = profile.tables[things].lasting ? profile.tables[things].dates : nearest_dates(profile, things);
    if (profile.tables[things].lasting) std::erase_if(dates, [&](MemberId id) { return !profile.members[id].origin; });
    prefer(dates, [&](MemberId id) { return profile.members[id].origin; });
    prefer(dates, [&](MemberId id) { return !profile.members[id].nullable; });
    sketch.cost += 2;
    // A ticket was not created on the day that its account was.
    const auto is_others = [&](MemberId id) {
      return profile.table_of(id) != things && profile.tables[profile.table_of(id)].lasting;
    };
    std::erase_if(dates, is_others);
  }
  return dates.empty() ? kNone : sketch.one_of(dates);
}

void name_dates(Sketch& sketch) {
  if (const int when = sketch.find({"When"}); when != kNone) {
    const int verb = sketch.find({"Verb"});
    const MemberId date = verb == kNone ? kNone : date_cued_by(sketch, verb);
    if (date == kNone || !sketch.figures.empty() || sketch.restrictions.empty()) sketch.stray(when);
    sketch.groups.push_back({{.member = date}, verb, true});
    sketch.use(when);
    sketch.use(verb);
  }
  if (const int field = sketch.find({"DateField"});
      field != kNone && (sketch.items[field].after({"by"}) || sketch.items[field].sense == "basis")) {
    sketch.axis = sketch.items[field].member;
    sketch.use(field);
  }
  for (int at = 0; at < sketch.size(); ++at) {
    const Item& item = sketch.items[at];
    const bool value = item.is("Cond") && item.condition.kind == Condition::Kind::OneOf && !item.condition.negated &&
                       item.end == item.begin + 1;
    const bool truth =
        item.is("Cond") && item.condition.kind == Condition::Kind::Holds && !item.condition.negated && item.verb;
    if ((item.is("Verb") && !item.used) || value || truth) read_cue(sketch, at);
    if (item.is("Cond") && item.end > item.begin + 1 && item.condition.kind == Condition::Kind::OneOf)
      doubt_usual_date(sketch, at);
    if (item.is("Entity") && item.verb) read_verb_of_rows(sketch, at);
    if (item.is("Period") && !item.used) date_described_rows(sketch, at);
  }
  settle_named_dates(sketch);
}

}  // namespace glossa::reader
