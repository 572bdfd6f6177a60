// Which date each period is about.

#include <fmt/format.h>

#include <algorithm>

#include "reader/assembly/sketch.h"
#include "reader/builders.h"

namespace glossa::reader {
namespace {

using semantic::Period;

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
  for (int before = at - 1; before >= 0; --before) {
    const Item& item = sketch.items[before];
    if (item.is_noun() || item.is_any({"Measure", "Fact"}) || (item.is("Cond") && item.table != kNone))
      return sketch.table_at(before);
  }
  const std::vector<TableId> bases = sketch.bases();
  return bases.empty() ? kNone : bases[0];
}

bool is_timed(const Sketch& sketch) {
  return std::ranges::any_of(
      sketch.groups, [](const Grouping& each) { return each.group.is_temporal() && each.group.member == kNone; });
}

bool is_snapshot(const Sketch& sketch) {
  return std::ranges::any_of(
      sketch.figures, [&](const Figure& each) { return semantic::is_snapshot(sketch.profile.view, each.measure); });
}

// The period that the verb at `at` goes with, or kNone.
int period_of(const Sketch& sketch, int at, MemberId date) {
  const auto free = [&](int other) {
    return sketch.items[other].is("Period") && !sketch.items[other].used && sketch.items[other].member == kNone;
  };
  for (int next = at + 1; next < sketch.size(); ++next) {
    if (free(next)) return next;
    if (sketch.items[next].is("Verb") || sketch.items[next].verb) return kNone;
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
  if (dates.empty() || !several) return;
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
  if (!sketch.items[at].is("Cond") || !sketch.word(at).past || sketch.described_by(at) != kNone ||
      !sketch.item(at + 1).is("Period"))
    return;
  std::vector<MemberId> dates = sketch.profile.tables[sketch.table_at(at)].dates;
  std::erase_if(dates, [&](MemberId id) { return !sketch.profile.named(id, "outcome"); });
  dates.insert(dates.begin(), kNone);
  if (sketch.items[at + 1].member == kNone) sketch.items[at + 1].member = sketch.one_of(dates);
}

void read_cue(Sketch& sketch, int at) {
  const Item& item = sketch.items[at];
  const MemberId date = date_cued_by(sketch, at);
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
    if (adjective && known.is_default) return;
    if (adjective && (!counted || sketch.find({"Verb"}) != kNone || sketch.forks.choose(2) == 0)) return;
    std::erase_if(sketch.restrictions, [&](const Restriction& each) { return each.at == at; });
  } else if (sketch.word(at).text == "new" && (!own || (period == kNone && !dates_groups))) {
    sketch.stray(at);
  }
  sketch.use(at);
  if (period != kNone) sketch.items[period].member = date;
  if (dates_groups) sketch.axis = date;
  if (period != kNone || known.origin) return;
  if (known.nullable) {
    sketch.restrictions.push_back({{.kind = Condition::Kind::Missing, .negated = true, .member = date}, at});
  } else if (!dates_groups && !listed("origin", sketch.word(at).stem) &&
             sketch.profile.tables[sketch.profile.table_of(date)].dates.size() > 1) {
    sketch.items[at].used = false;
  }
}

std::vector<int> open_periods(const Sketch& sketch) {
  std::vector<int> found;
  for (int at = sketch.find({"Period"}); at != kNone; at = sketch.find({"Period"}, at + 1)) found.push_back(at);
  return found;
}

// A period on another date than that of the figures is a condition like any other.
void settle_named_dates(Sketch& sketch) {
  const std::vector<int> periods = open_periods(sketch);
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
        sketch.profile.tables[table].dates.size() == 1) {
      sketch.items[at].member = kNone;  // the related rows have no other date
      if (!sketch.has({"Entity"})) sketch.stray(at);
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

void date_leaf(Sketch& sketch, Measure& leaf, MemberId axis) {
  for (const TableId table : semantic::anchors(sketch.profile.view, leaf)) {
    if (axis != kNone && sketch.profile.reaches(table, sketch.profile.table_of(axis))) {
      leaf.dates[table] = axis;
    } else if (!leaf.dates.contains(table)) {
      leaf.dates[table] = usual_date(sketch, table, leaf.kind == Measure::Kind::Metric ? leaf.member : kNone);
    }
  }
}

// The clause that a period belongs to: the one before it, or any if the question is otherwise about lasting things.
Clause* clause_for(Sketch& sketch, int at) {
  const std::vector<TableId> bases = sketch.bases();
  const bool timeless = std::ranges::all_of(bases, [&](TableId table) { return sketch.profile.tables[table].lasting; });
  Clause* found = nullptr;
  for (Clause& clause : sketch.clauses) {
    if (clause.from < at && (clause.from != kNone || timeless) && (found == nullptr || clause.from > found->from))
      found = &clause;
  }
  if (sketch.items[at].member != kNone) return nullptr;
  if (found == nullptr && timeless && sketch.clauses.size() == 1) return sketch.clauses.data();
  // In "Apparel orders last month" the clause is over before the noun.
  const bool only_describes = found != nullptr && found->at != kNone && sketch.described_by(found->at) != kNone &&
                              !found->condition.negated && sketch.item(found->from).is_any({"Cond", "Entity"});
  return only_describes && !timeless ? nullptr : found;
}

void date_clause(Sketch& sketch, Clause clause, Clause& place, int at) {
  const bool negated = sketch.item(at - 1).is("Not") && !sketch.item(at - 1).used;
  const bool again = clause.measure().period.has_value() && clause.from != kNone;
  if (negated) sketch.use(at - 1);
  if ((negated && !again) || (again && !negated && !sketch.items[at].after({"link"})) ||
      sketch.items[at].stretch.only_relative)
    sketch.stray(at);
  clause.measure().period = sketch.items[at].stretch.period;
  clause.condition.negated = clause.condition.negated != negated;
  date_leaf(sketch, clause.measure(), kNone);
  if (again) {
    sketch.clauses.push_back(std::move(clause));
  } else {
    place = std::move(clause);
  }
}

// A snapshot is read at the last date in its period. A day on which none was taken means the last one before it.
void read_at_end(const Sketch& sketch, Stretch& stretch) {
  const bool snapshot = is_snapshot(sketch);
  if (stretch.at_end && !snapshot && !sketch.has({"Running"}))
    refuse("That figure adds up over a period, so I can't give it as of a date. Name the period.");
  if (!snapshot || !stretch.at_end || stretch.grain != Grain::Day || !stretch.ends.empty()) return;
  if (stretch.period.last->plus(1, Grain::Day).parts().day != 1) stretch.period.first.reset();
}

void place_weekdays(Sketch& sketch) {
  for (int at = sketch.find({"Days"}); at != kNone; at = sketch.find({"Days"}, at + 1)) {
    const Item& item = sketch.items[at];
    if (sketch.bases().empty() || item.after({"versus", "link"})) sketch.stray(at);
    Condition days{.kind = Condition::Kind::Weekdays,
                   .negated = item.condition.negated,
                   .member = sketch.axis != kNone ? sketch.axis : usual_date(sketch, sketch.bases()[0])};
    for (const char digit : item.sense) days.values.emplace_back(std::int64_t{digit - '0'});
    sketch.restrictions.push_back({std::move(days), at});
    sketch.use(at);
  }
}

// "Current" and "all time" say what holds anyway, unless they contradict a period or stand for one.
void place_present(Sketch& sketch) {
  for (int at = sketch.find({"Current", "AllTime"}); at != kNone; at = sketch.find({"Current", "AllTime"}, at + 1)) {
    const Item& item = sketch.items[at];
    const bool reaches_today = std::ranges::all_of(sketch.periods, [&](const Stretch& each) {
      return each.period.last.value_or(sketch.context.situation.today) >= sketch.context.situation.today;
    });
    const bool of_state = sketch.item(at + 1).is_any({"Cond", "Dim"}) || sketch.item(at - 1).is("Cond");
    if (item.after({"versus"}) || sketch.item(at + 1).after({"versus"}) || (!reaches_today && !of_state))
      sketch.stray(at);
    if (item.is("Current") && !is_snapshot(sketch)) {
      const auto flows = [&](const Figure& figure) {
        const Measure& measure = figure.measure;
        const bool state = measure.member != kNone && (sketch.profile.members[measure.member].conditional ||
                                                       sketch.profile.named(measure.member, "level"));
        return !state && std::ranges::any_of(sketch.bases(),
                                             [&](TableId table) { return !sketch.profile.tables[table].lasting; });
      };
      // "Current customers" are not all who ever were.
      const bool qualifies = sketch.item(at + 1).is_noun() && sketch.item(at + 1).links.empty();
      if (item.sense == "latest" || qualifies ||
          (sketch.restrictions.empty() && std::ranges::any_of(sketch.figures, flows)))
        sketch.stray(at);
    }
    sketch.use(at);
  }
}

}  // namespace

MemberId usual_date(Sketch& sketch, TableId table, MemberId metric) {
  const Profile& profile = sketch.profile;
  if (const MemberId stated = metric == kNone ? kNone : profile.members[metric].default_date; stated != kNone) {
    if (profile.table_of(metric) == table ? profile.reaches(table, profile.table_of(stated)) : false) return stated;
  }
  std::vector<MemberId> dates = nearest_dates(profile, table);
  if (dates.empty())
    refuse(fmt::format("The view has no date for {}.", semantic::spoken(profile.view.tables[table].name)));
  const auto shares_word = [&](MemberId date, const Stems& words) {
    return std::ranges::any_of(profile.members[date].name, [&](const std::string& stem) {
      return words.contains(stem) && !listed("generic", stem);
    });
  };
  const auto cued = [&](MemberId date) {
    return metric != kNone && profile.members[metric].percent_scale == 0 && profile.members[metric].lapse.empty() &&
           std::ranges::any_of(cues_of(profile, date),
                               [&](const std::string& cue) { return profile.members[metric].name.contains(cue); });
  };
  prefer(dates, [&](MemberId date) { return profile.members[date].is_default; });
  prefer(dates, cued);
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
  const MemberId date = sketch.one_of(dates);
  // The customers of 2025 need not be those who signed up then.
  const TableProfile& dated = profile.tables[profile.table_of(date)];
  const bool calendar = cues_of(profile, date).empty() || shares_word(date, dated.nouns);
  const bool said = std::ranges::any_of(sketch.items,
                                        [&](const Item& item) {
                                          return item.is_any({"Measure", "Rank"}) &&
                                                 listed("origin", sketch.context.tokens[item.begin].stem);
                                        }) ||
                    (sketch.has({"Rank", "Running"}) && profile.table_of(date) == table);
  if (dated.lasting && !calendar && !said && !cued(date) && dated.label != kNone) sketch.doubtful = true;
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
  if (const int field = sketch.find({"DateField"}); field != kNone && sketch.items[field].after({"by"})) {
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
    if (item.is("Entity") && item.verb) read_verb_of_rows(sketch, at);
  }
  settle_named_dates(sketch);
}

void place_periods(Sketch& sketch) {
  std::vector<Stretch> own;
  for (const int at : open_periods(sketch)) {
    sketch.use(at);
    Stretch stretch = sketch.items[at].stretch;
    if (Clause* clause = clause_for(sketch, at)) {
      date_clause(sketch, *clause, *clause, at);
    } else if (sketch.item(at - 1).is("Not") && !sketch.item(at - 1).used && !stretch.only_relative &&
               !sketch.bases().empty()) {
      sketch.use(at - 1);
      if (!own.empty()) share_year(own[0], stretch);
      sketch.restrictions.push_back({{.kind = Condition::Kind::Within,
                                      .negated = true,
                                      .member = usual_date(sketch, sketch.bases()[0]),
                                      .period = stretch.period},
                                     at});
    } else {
      read_at_end(sketch, stretch);
      own.push_back(std::move(stretch));
    }
  }
  for (Stretch& stretch : own) share_year(stretch, own.back());
  const bool compared = own.size() == 1 && sketch.periods.size() == 1 && sketch.says({"versus", "compare"});
  if (compared) {
    sketch.periods.push_back(own[0]);
  } else if (own.size() == 1 && own[0].relative && sketch.periods.size() == 1) {
    sketch.periods = {before(sketch.periods[0], own[0])};
  } else if (!own.empty()) {
    // "And in March?" stays in the year that was asked about.
    if (sketch.periods.size() == 1 && own[0].yearless && sketch.periods[0].period.first) {
      Stretch kept = own[0];
      share_year(kept, sketch.periods[0]);
      if (kept.period.first <= sketch.context.situation.today) own[0] = kept;
    }
    sketch.periods = std::move(own);
  }
  if (sketch.periods.size() == 2 && sketch.periods[1].relative)
    sketch.periods[1] = before(sketch.periods[0], sketch.periods[1]);
  if (std::ranges::any_of(sketch.periods, &Stretch::only_relative)) throw Misfit{Misfit::Kind::Fragment, ""};
  place_weekdays(sketch);
  place_present(sketch);
  if (!sketch.figures.empty() || sketch.periods.empty()) return;
  if (sketch.periods.size() > 1 || sketch.bases().empty()) sketch.stray(kNone);
  const MemberId date = sketch.axis != kNone ? sketch.axis : usual_date(sketch, sketch.bases()[0]);
  sketch.restrictions.push_back(
      {{.kind = Condition::Kind::Within, .member = date, .period = sketch.periods[0].period}});
  sketch.periods.clear();
}

void assign_dates(Sketch& sketch) {
  const std::vector<TableId> bases = sketch.bases();
  for (Grouping& grouping : sketch.groups) {
    Group& group = grouping.group;
    if (!group.is_temporal() || group.member == kNone || sketch.figures.empty()) continue;
    const bool own =
        std::ranges::contains(bases, sketch.table_of(group)) || !sketch.profile.tables[sketch.table_of(group)].lasting;
    if (sketch.axis == group.member || (sketch.axis == kNone && own)) sketch.axis = std::exchange(group.member, kNone);
  }
  const bool timed = is_timed(sketch);
  if (timed && sketch.figures.empty()) ask("Which figure do you want over time?");
  for (Figure& figure : sketch.figures) {
    std::vector<Measure*> all = semantic::leaves(figure.measure);
    for (Measure& measure : figure.beside) all.append_range(semantic::leaves(measure));
    std::vector<const Measure*> dated;
    for (Measure* leaf : all) {
      if (!leaf->period && sketch.periods.size() == 1) leaf->period = sketch.periods[0].period;
      const auto same = std::ranges::find_if(
          dated, [&](const Measure* other) { return other->member == leaf->member && other->table == leaf->table; });
      if (!leaf->period && !timed) {
        leaf->dates.clear();
      } else if (same != dated.end()) {
        leaf->dates = (*same)->dates;
      } else {
        date_leaf(sketch, *leaf, sketch.axis);
        dated.push_back(leaf);
      }
    }
  }
}

}  // namespace glossa::reader
