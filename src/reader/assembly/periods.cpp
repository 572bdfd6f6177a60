// What each period narrows: the figures, the rows of a list, or related rows.

#include <fmt/format.h>

#include <algorithm>

#include "reader/assembly/sketch.h"
#include "reader/builders.h"

namespace glossa::reader {
namespace {

void date_leaf(Sketch& sketch, Measure& leaf, MemberId axis) {
  for (const TableId table : semantic::anchors(sketch.profile.view, leaf)) {
    if (axis != kNone && sketch.profile.reaches(table, sketch.profile.table_of(axis))) {
      leaf.dates[table] = axis;
    } else if (!leaf.dates.contains(table)) {
      leaf.dates[table] = usual_date(sketch, table, leaf.kind == Measure::Kind::Metric ? leaf.member : kNone);
    }
  }
}

void require_times(const Sketch& sketch, const Measure& leaf) {
  const bool hourly =
      std::ranges::contains(sketch.groups, Group::Kind::Hour, [](const Grouping& each) { return each.group.kind; });
  for (const auto& [table, date] : leaf.dates) {
    const semantic::Member& member = sketch.profile.view.members[date];
    if (hourly && member.type.kind == Type::Kind::Date)
      refuse(fmt::format("The {} has no time of day.", semantic::spoken(member.wording())));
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
  const bool follows_figure = sketch.item(at - 1).verb && sketch.item(at - 1).is("Measure");
  if (found == nullptr && timeless && sketch.clauses.size() == 1 && !follows_figure) return sketch.clauses.data();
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
    // "Month-end stock by month" says what a snapshot is anyway.
    const bool closes = item.sense == "closing";
    const bool dated = sketch.periods.size() > 1 || std::ranges::contains(sketch.periods, 1, &Stretch::count);
    const bool ended = dated && !reaches_today;
    if (closes && (item.after({"each"}) || !is_snapshot(sketch) || !(is_timed(sketch) || ended))) sketch.stray(at);
    if (item.after({"versus"}) || sketch.item(at + 1).after({"versus"}) || (!reaches_today && !of_state && !closes))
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

// "Q1 2025 vs 2026" and "March vs last year" set a part of a year against the same part of another.
void match_periods(const Sketch& sketch, std::vector<Stretch>& own, int last) {
  if (own.size() < 2) return;
  const auto says_fiscal = [&](const Item& item) {
    const auto words = std::span(sketch.context.tokens).subspan(item.begin, item.end - item.begin);
    return std::ranges::any_of(words, [](const Token& word) { return English::get().listed("fiscal", word.stem); });
  };
  const auto is_calendar = [&](const Item& item) {
    return item.is("Period") && !says_fiscal(item) && !item.stretch.only_relative &&
           item.stretch.grain >= Grain::Quarter;
  };
  if (sketch.context.situation.fiscal_first_month != 1 && std::ranges::any_of(sketch.items, says_fiscal) &&
      std::ranges::any_of(sketch.items, is_calendar))
    refuse("Say of each period whether it is fiscal, as in \"Q1 FY2026 vs Q2 FY2026\".");
  const auto is_year = [](const Stretch& each) {
    return each.grain == Grain::Year && each.count == 1 && each.period.first;
  };
  const auto is_part = [](const Stretch& each) {
    return each.grain && each.grain < Grain::Year && each.period.first && each.period.last;
  };
  if (own.size() != 2 || own[1].relative || sketch.has({"Share"})) return;
  if (is_year(own[0]) && is_part(own[1]) && own[0].period.last != sketch.context.situation.today)
    refuse("Name the same part of each year, such as \"Q1 2025 vs Q1 2026\".");
  if (!is_part(own[0]) || !is_year(own[1])) return;
  const int years = own[1].period.first->parts().year - own[0].period.first->parts().year;
  if (years == 0 || own[0].grain == Grain::Week) sketch.stray(last);
  own[1] = own[0];
  own[1].period = own[0].period.shifted(years, Grain::Year);
  own[0].yearless = own[1].yearless = false;
}

// Puts the question's own periods beside those of the question before it, or in their place.
void adopt_periods(Sketch& sketch, std::vector<Stretch> own) {
  for (Stretch& stretch : own) {
    // In "October against October last year" the first is this year's.
    Stretch shared = stretch;
    share_year(shared, own.back());
    if (shared.period != own.back().period) stretch = shared;
  }
  // "2025 revenue and 2025 orders".
  if (own.size() == 2 && own[0].period == own[1].period && sketch.figures.size() == 2 && !sketch.says({"versus"}))
    own.pop_back();
  const bool compared = own.size() == 1 && sketch.periods.size() == 1 && sketch.says({"versus", "compare"});
  if (compared) {
    sketch.periods.push_back(own[0]);
  } else if (own.size() == 1 && own[0].relative && sketch.periods.size() == 1) {
    // The year before this one is a whole year.
    Stretch& base = sketch.periods[0];
    const Date today = sketch.context.situation.today;
    if (own[0].grain && base.period == semantic::Period{today.start_of(*own[0].grain), today})
      base = {.period = base.period, .grain = own[0].grain};
    sketch.periods = {before(base, own[0])};
  } else if (!own.empty()) {
    // After March 2025, "2024" may be that year's March.
    const bool part = sketch.periods.size() == 1 && sketch.periods[0].grain && sketch.periods[0].grain < Grain::Year;
    if (part && sketch.size() == 1 && sketch.word(0).year && sketch.items[0].end == sketch.items[0].begin + 1 &&
        sketch.items[0].links.empty())
      sketch.doubtful = true;
    // "And in March?" stays in the year that was asked about.
    if (sketch.periods.size() == 1 && own[0].yearless && sketch.periods[0].period.first) {
      Stretch kept = own[0];
      share_year(kept, sketch.periods[0]);
      if (kept.period.first <= sketch.context.situation.today) own[0] = kept;
    }
    sketch.periods = std::move(own);
  }
}

}  // namespace

void place_periods(Sketch& sketch) {
  std::vector<Stretch> own;
  int last = kNone;
  for (const int at : sketch.find_all("Period")) {
    sketch.use(at);
    Stretch stretch = sketch.items[at].stretch;
    if (stretch.period.first > sketch.context.situation.today && sketch.items[at].member == kNone)
      refuse(
          "I can report what is recorded, but I don't forecast. For what is planned, name the date, such as a due "
          "date.");
    // "Growth on the prior month, for each month" says what growth by month is anyway.
    if (const Grouping* time = time_group(sketch); time != nullptr && stretch.relative && stretch.count == 1 &&
                                                   stretch.grain == time->group.grain && !stretch.same_days &&
                                                   sketch.has({"Change"}) && sketch.previous == nullptr)
      continue;
    if (Clause* clause = clause_for(sketch, at)) {
      date_clause(sketch, *clause, *clause, at);
    } else if (sketch.item(at - 1).is("Not") && !sketch.item(at - 1).used && !stretch.only_relative &&
               !sketch.bases().empty()) {
      if (sketch.has({"Change"})) sketch.stray(at - 1);
      sketch.use(at - 1);
      if (!own.empty()) share_year(own[0], stretch);
      sketch.restrictions.push_back({{.kind = Condition::Kind::Within,
                                      .negated = true,
                                      .member = usual_date(sketch, sketch.bases()[0]),
                                      .period = stretch.period},
                                     at});
    } else {
      // Two periods are joined by a word. Without one they are a single period that was not understood.
      const auto joins = [](const Item& item) {
        return item.after({"link", "versus", "with", "source"}) || item.is("Change");
      };
      if (last != kNone && std::none_of(sketch.items.begin() + last + 1, sketch.items.begin() + at + 1, joins))
        sketch.stray(at);
      last = at;
      // A series "through 2025" runs through that year, sooner than from the first row up to it.
      if (!stretch.period.first && sketch.context.tokens[sketch.items[at].begin].text == "through" &&
          sketch.has({"Running", "Lag", "Change"}) && sketch.word(at).text != "today" && stretch.grain == Grain::Year)
        sketch.cost += 6;
      read_at_end(sketch, stretch);
      // A snapshot "today" is the latest, whether or not one was taken today.
      if (is_snapshot(sketch) && sketch.word(at).text == "today" && stretch.grain == Grain::Day) sketch.cost += 2;
      own.push_back(std::move(stretch));
    }
  }
  match_periods(sketch, own, last);
  adopt_periods(sketch, std::move(own));
  if (sketch.periods.size() == 2 && sketch.periods[1].relative)
    sketch.periods[1] = before(sketch.periods[0], sketch.periods[1]);
  if (std::ranges::any_of(sketch.periods, &Stretch::only_relative)) throw Misfit{Misfit::Kind::Fragment, ""};
  // "Revenue against last year" leaves out what is set against it.
  const auto is_contrasted = [](const Item& item) { return item.is("Period") && item.after({"versus"}); };
  if (sketch.periods.size() == 1 && std::ranges::any_of(sketch.items, is_contrasted))
    refuse("Name both periods, such as \"this year vs last year\".");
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
  if (timed && sketch.figures.empty()) ask_for_figure("Which figure do you want over time?");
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
        require_times(sketch, *leaf);
      }
    }
  }
}

}  // namespace glossa::reader
