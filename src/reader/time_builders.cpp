// Periods and time grains.

#include <algorithm>
#include <array>
#include <cmath>

#include "reader/builders.h"
#include "reader/english.h"

namespace glossa::reader {
namespace {

using semantic::Group;
using semantic::Period;

constexpr int kMaxCount = 1000;  // of units in a period

Date day_before(Date day) { return day.plus(-1, Grain::Day); }
Period lasting(Date first, int count, Grain grain) { return {first, day_before(first.plus(count, grain))}; }
Date today(const Match& match) { return match.context.situation.today; }
int fiscal_month(const Match& match) { return std::clamp(match.context.situation.fiscal_first_month, 1, 12); }

// 0 unless it is a whole number in range.
int whole(const Phrase& phrase, int most) {
  const double number = phrase.quantity.numbers.at(0);
  return number >= 1 && number <= most && number == std::floor(number) ? static_cast<int>(number) : 0;
}

Date start_of(Date day, Grain grain, int first_month) {
  return day.plus(1 - first_month, Grain::Month).start_of(grain).plus(first_month - 1, Grain::Month);
}

struct Step {
  Grain grain;
  Date current;  // the first day of the one that holds today
};

Step step_of(const Match& match, bool fiscal = false) {
  const Phrase& unit = *match.find({"Step", "Unit", "ToDate"});
  const Grain grain = grain_named(unit.sense);
  fiscal = (fiscal || unit.group.first_month != 1) && grain >= Grain::Quarter;
  return {grain, fiscal ? start_of(today(match), grain, fiscal_month(match)) : today(match).start_of(grain)};
}

bool step(const Match& match, Phrase& made) {
  made.group.first_month = match[0].is("Fiscal") ? fiscal_month(match) : 1;
  return true;
}

bool to_date(const Match& match, Phrase& made) {
  const Step unit = step_of(match, match.argument == "fiscal");
  made.stretch = {.period = {unit.current, today(match)}, .grain = unit.grain};
  return true;
}

bool day(const Match& match, Phrase& made) {
  const Date date = match.argument == "0" ? today(match) : day_before(today(match));
  made.stretch = {.period = {date, date}, .grain = Grain::Day};
  return true;
}

// The last N days end today; the last N of anything longer are whole, and end before the current one.
bool previous(const Match& match, Phrase& made) {
  const Step unit = step_of(match);
  const Phrase* number = match.find({"Number"});
  const int count = number ? whole(*number, kMaxCount) : 1;
  const bool with_today = unit.grain == Grain::Day && number && !match.find({"Whole"});
  made.stretch = {.period = lasting(unit.current.plus(with_today ? 1 - count : -count, unit.grain), count, unit.grain),
                  .grain = unit.grain,
                  .count = count,
                  .relative = match.argument == "relative"};
  return count > 0;
}

// Next month is a whole month, but the next N days, weeks, months or years start tomorrow.
bool next(const Match& match, Phrase& made) {
  const Step unit = step_of(match);
  const Phrase* number = match.find({"Number"});
  const int count = number ? whole(*number, kMaxCount) : 1;
  const Date first =
      number && unit.grain != Grain::Quarter ? today(match).plus(1, Grain::Day) : unit.current.plus(1, unit.grain);
  made.stretch = {.period = lasting(first, count, unit.grain), .grain = unit.grain, .count = count};
  return count > 0;
}

// "Monday" is the latest one; "last Monday" is never today.
bool weekday(const Match& match, Phrase& made) {
  int back = (today(match).weekday() - whole(match[0], 7) + 7) % 7;
  if (back == 0 && match.argument == "last") back = 7;
  const Date date = today(match).plus(-back, Grain::Day);
  made.stretch = {.period = {date, date}, .grain = Grain::Day};
  return true;
}

// "02/2026".
bool numbered_month(const Match& match, Phrase& made) {
  const std::optional<Date> first = Date::of(whole(match[1], 9999), whole(match[0], 12), 1);
  if (first) made.stretch = {.period = lasting(*first, 1, Grain::Month), .grain = Grain::Month};
  const std::size_t begin = match[0].begin;
  return first && (begin == 0 || match.context.tokens[begin - 1].text != "/");
}

// "Last year to date".
bool to_date_before(const Match& match, Phrase& made) {
  to_date(match, made);
  made.stretch.period = made.stretch.period.shifted(-1, *made.stretch.grain);
  return true;
}

// "The past 3 months, including today" are no whole months.
bool with_today(const Match& match, Phrase& made) {
  Stretch& stretch = made.stretch;
  if (stretch.period.last.value_or(today(match)) >= today(match)) return true;
  if (!stretch.grain || stretch.count == 0 ||
      stretch.period.last->plus(1, Grain::Day) != today(match).start_of(*stretch.grain))
    return false;
  stretch = {
      .period = {today(match).plus(-stretch.count, *stretch.grain), today(match)}, .grain = Grain::Day, .count = 0};
  return true;
}

// "The past 90 days, inclusive of 90 days ago", "since 2020, including 2020".
bool with_start(const Match& match, Phrase& made) {
  const std::optional<Date> first = match[1].stretch.period.first;
  const bool adjoins = first && made.stretch.period.first == first->plus(1, Grain::Day);
  if (adjoins) made.stretch = {.period = {first, made.stretch.period.last}, .grain = Grain::Day, .count = 0};
  return first && made.stretch.period.first == first;
}

// "More than 2 years ago".
bool longer_ago(const Match& match, Phrase& made) {
  const int count = whole(match[1], kMaxCount);
  const Date edge = today(match).plus(-count, grain_named(match[2].sense));
  const std::string_view sign = match[0].sense;
  made.stretch = {.period = sign.starts_with('>') ? Period{.last = sign == ">" ? day_before(edge) : edge}
                                                  : Period{sign == "<" ? edge.plus(1, Grain::Day) : edge, today(match)},
                  .grain = Grain::Day,
                  .count = 0};
  return count > 0 && sign != "=";
}

bool rolling(const Match& match, Phrase& made) {
  const Grain grain = grain_named(match[0].sense);
  made.stretch = {.period = {today(match).plus(-1, grain).plus(1, Grain::Day), today(match)}, .grain = grain};
  return true;
}

bool ago(const Match& match, Phrase& made) {
  const Step unit = step_of(match);
  const int count = match.find({"Number"}) ? whole(match[0], kMaxCount) : 2;
  made.stretch = {.period = lasting(unit.current.plus(-count, unit.grain), 1, unit.grain), .grain = unit.grain};
  return count > 0;
}

bool earlier(const Match& match, Phrase& made) {
  made.stretch = {.relative = true, .only_relative = true, .same_days = match.argument == "same"};
  if (const Phrase* unit = match.find({"Unit"})) made.stretch.grain = grain_named(unit->sense);
  if (const Phrase* number = match.find({"Number"})) made.stretch.count = whole(*number, kMaxCount);
  return made.stretch.count > 0;
}

// "The same period in 2025", said of one in this year.
bool same_in_year(const Match& match, Phrase& made) {
  const int back = today(match).parts().year - whole(match[0], 9999);
  made.stretch = {.grain = Grain::Year, .count = back, .relative = true, .only_relative = true, .same_days = true};
  const auto is_year = [](const Token& token) { return token.year; };
  return back > 0 && std::ranges::count_if(match.context.tokens, is_year) == 1 &&
         !std::ranges::contains(match.context.tokens, "last", &Token::text);
}

bool year_from(std::optional<Date> first, Phrase& made) {
  if (first) made.stretch = {.period = lasting(*first, 1, Grain::Year), .grain = Grain::Year};
  return first.has_value();
}

bool year(const Match& match, Phrase& made) { return year_from(Date::of(whole(match[0], 9999), 1, 1), made); }

bool whole_year(const Match& match, Phrase& made) {
  return year_from(today(match).start_of(Grain::Year).plus(match.argument == "0" ? 0 : -1, Grain::Year), made);
}

bool year_to_date(const Match& match, Phrase& made) {
  const bool current = whole(*match.find({"Year"}), 9999) == today(match).parts().year;
  return current && match.find({"ToDate"})->sense == "year" && to_date(match, made);
}

std::optional<Date> fiscal_start(const Match& match, const Phrase& number) {
  const int typed = whole(number, 2100);
  const int ends = typed < 100 ? typed + 2000 : typed;
  if (typed < 10 || ends < 1900) return std::nullopt;
  return Date::of(fiscal_month(match) == 1 ? ends : ends - 1, fiscal_month(match), 1);
}

bool fiscal_year(const Match& match, Phrase& made) { return year_from(fiscal_start(match, match[0]), made); }

// A month, quarter or half of the year that starts on `year`; without one, the latest that has begun.
bool part_of(const Match& match, const Phrase& part, std::optional<Date> year, int first_month, Phrase& made) {
  const int months = part.stretch.count;
  const int number = whole(part, 12);
  const Date start = year.value_or(start_of(today(match), Grain::Year, first_month));
  Date first = start.plus(months == 1 ? (number - start.parts().month + 12) % 12 : (number - 1) * months, Grain::Month);
  if (!year && first > today(match)) first = first.plus(-1, Grain::Year);
  made.stretch = {.period = lasting(first, months, Grain::Month),
                  .grain = months == 1 ? Grain::Month : Grain::Quarter,
                  .count = months == 6 ? 2 : 1,
                  .yearless = !year};
  return true;
}

bool months(const Match& match, Phrase& made) {
  made.stretch.count = match[0].is("Month") ? 1 : match[0].is("Quarter") ? 3 : 6;
  return true;
}

bool part(const Match& match, Phrase& made) {
  // "Each month of Q3" is three months.
  const Phrase& named = *match.find({"Part"});
  if (match.argument == "month" && named.stretch.count != 1) return false;
  const Phrase* in_year = match.find({"InYear"});
  return part_of(match, *match.find({"Part"}), in_year ? in_year->stretch.period.first : std::nullopt, 1, made);
}

// "Q1 24".
bool short_year(const Match& match, Phrase& made) {
  const int year = whole(match[1], 99);
  const bool near = year > 0 && std::abs(2000 + year - today(match).parts().year) <= 5;
  return near && match[0].stretch.count > 1 && part_of(match, match[0], Date::of(2000 + year, 1, 1), 1, made);
}

bool last_part(const Match& match, Phrase& made) {
  part(match, made);
  if (made.stretch.period.last >= today(match)) made.stretch.period = made.stretch.period.shifted(-1, Grain::Year);
  return true;
}

bool fiscal_part(const Match& match, Phrase& made) {
  const auto start = match.parts.size() > 1 ? fiscal_start(match, match[1]) : std::nullopt;
  return part_of(match, match[0], start, fiscal_month(match), made);
}

bool opening(const Match& match, Phrase& made) {
  const int count = match[0].is("Number") ? whole(match[0], 366) : 1;
  const Grain grain = grain_named(match.find({"Unit"})->sense);
  made.stretch = {
      .period = lasting(*match.parts.back()->stretch.period.first, count, grain), .grain = grain, .count = count};
  return count > 0 && grain != Grain::Week;
}

bool closing(const Match& match, Phrase& made) {
  if (!opening(match, made)) return false;
  const Date after = match.parts.back()->stretch.period.last->plus(1, Grain::Day);
  made.stretch.period =
      lasting(after.plus(-made.stretch.count, *made.stretch.grain), made.stretch.count, *made.stretch.grain);
  return true;
}

bool date(const Match& match, Phrase& made) {
  const Phrase* typed = match.find({"Year"});
  const int month = whole(*match.find({"Month"}), 12);
  const int number = whole(*match.find({"Number", "Nth"}), 31);
  const int in_year = typed ? whole(*typed, 9999) : today(match).parts().year;
  std::optional<Date> found = Date::of(in_year, month, number);
  if (!typed && found > today(match)) found = Date::of(in_year - 1, month, number);
  made.stretch = {.period = {found, found}, .grain = Grain::Day, .yearless = !typed};
  return found.has_value();
}

bool range(const Match& match, Phrase& made) {
  Stretch from = match[0].stretch;
  Stretch to = match[1].stretch;
  const bool assumed = from.yearless;
  share_year(from, to);
  if (assumed && to.yearless)
    from.period = from.period.shifted(to.period.first->parts().year - from.period.first->parts().year, Grain::Year);
  // "The difference between October and September" is that of two months, the later first.
  const bool differs = std::ranges::contains(match.context.tokens, "difference", &Token::text);
  if (from.period.first > to.period.first && differs) return false;
  if (from.period.first > to.period.first && assumed) from.period = from.period.shifted(-1, Grain::Year);
  if ((from.period.first > to.period.first || (from.at_end && from.period.last >= to.period.last)) &&
      match[1].stretch.yearless)
    to.period = to.period.shifted(1, Grain::Year);
  made.stretch = {.period = {from.period.first, to.period.last},
                  .grain = std::min(from.grain, to.grain),
                  .count = 0,
                  .at_end = from.at_end || to.at_end,
                  .ends = {from.period, to.period}};
  return from.period.first && to.period.last && from.period.first <= to.period.last;
}

// "March 1 to 15", or "1 to 15 March", perhaps with a year.
bool day_range(const Match& match, Phrase& made) {
  const Phrase& span = *match.find({"Span"});
  if (span.stretch.grain != Grain::Day || span.stretch.count != 1) return false;
  const Date::Parts known = span.stretch.period.first->parts();
  const int in_year = match.find({"Year"}) ? whole(*match.find({"Year"}), 9999) : known.year;
  Period period{Date::of(in_year, known.month, known.day),
                Date::of(in_year, known.month, whole(*match.find({"Number", "Nth"}), 31))};
  if (&span != match.parts[0]) std::swap(period.first, period.last);
  made.stretch = {.period = period, .grain = Grain::Day, .count = 0};
  return period.first && period.last && period.first < period.last;
}

// "September 1 last year", "December 15 to 31 this year".
bool days_in_year(const Match& match, Phrase& made) {
  const Period days = made.stretch.period;
  const Tokens& tokens = match.context.tokens;
  const auto words = std::span(tokens).subspan(match[0].begin, match[0].end - match[0].begin);
  const auto is_month = [](const Token& word) { return English::get().can_be(word.text, "Month"); };
  if (made.stretch.grain != Grain::Day || !days.first || !days.last ||
      days.first->parts().year != days.last->parts().year || std::ranges::any_of(words, &Token::year) ||
      std::ranges::none_of(words, is_month) || match[1].stretch.period.first->parts().month != 1 ||
      tokens[match[1].begin].year)
    return false;
  made.stretch.period =
      days.shifted(match[1].stretch.period.first->parts().year - days.first->parts().year, Grain::Year);
  made.stretch.yearless = false;
  made.stretch.ends.clear();
  return true;
}

bool open(const Match& match, Phrase& made) {
  const Period edge = made.stretch.period;
  Period period{.last = edge.last};
  if (match.argument == "since") period = {.first = edge.first};
  if (match.argument == "after") period = {.first = edge.last->plus(1, Grain::Day)};
  if (match.argument == "before") period = {.last = day_before(*edge.first)};
  made.stretch = {.period = period, .grain = made.stretch.grain, .count = 0};
  return true;
}

bool at_end(const Match& match, Phrase& made) {
  made.stretch = match.parts.back()->stretch;
  return made.stretch.at_end = true;
}

bool week_of(const Match&, Phrase& made) {
  if (made.stretch.grain != Grain::Day || made.stretch.count != 1) return false;
  made.stretch = {.period = lasting(made.stretch.period.first->start_of(Grain::Week), 1, Grain::Week),
                  .grain = Grain::Week};
  return true;
}

bool dated(const Match& match, Phrase& made) {
  made.stretch = match[1].stretch;
  return match[1].member == kNone && !made.stretch.only_relative;
}

bool grain(const Match& match, Phrase& made) {
  const Phrase& unit = *match.find({"Step", "Cycle", "Every"});
  made.member = made.table = kNone;
  made.sense = match.argument;
  made.plural = unit.plural;
  made.verb = false;
  made.group = {.kind = Group::Kind::Time, .first_month = unit.group.first_month};
  if (!unit.is("Cycle")) {
    made.group.grain = grain_named(unit.sense);
  } else {
    made.group.kind = unit.sense == "weekday" ? Group::Kind::Weekday
                      : unit.sense == "hour"  ? Group::Kind::Hour
                                              : Group::Kind::MonthOfYear;
  }
  return true;
}

// "Signup month", "month of the order date".
bool grain_of(const Match& match, Phrase& made) {
  const Profile& profile = match.context.profile();
  const Phrase& owner = *match.find({"Verb", "Entity", "DateField"});
  const Token& word = match.context.tokens[owner.end - 1];
  std::vector<MemberId> dates;
  for (const TableProfile& table : profile.tables) {
    for (const MemberId date : table.dates) {
      if (owner.is("Verb") ? cues_of(profile, date).contains(word.stem)
                           : profile.table_of(date) == owner.table && profile.members[date].names.contains(word.stem)) {
        dates.push_back(date);
      }
    }
  }
  if (owner.is("DateField")) dates = {owner.member};
  if (dates.size() != 1 || word.plural || !grain(match, made)) return false;
  made.group.member = dates[0];
  return true;
}

}  // namespace

Grain grain_named(std::string_view name) {
  constexpr std::array<std::string_view, 5> kNames{"day", "week", "month", "quarter", "year"};
  return static_cast<Grain>(std::ranges::find(kNames, name) - kNames.begin());
}

Stretch before(const Stretch& base, const Stretch& relative) {
  if (!base.period.first || !base.period.last) return relative;
  Stretch moved = base;
  const int days = base.period.last->days - base.period.first->days + 1;
  if (relative.grain) {
    moved.period = base.period.shifted(-relative.count, *relative.grain);
    // Three months before a year are not a year.
    if (moved.period.last >= base.period.first) return relative;
  } else {
    moved.period = base.grain && base.count > 0 ? base.period.shifted(-base.count, *base.grain)
                                                : base.period.shifted(-days, Grain::Day);
  }
  if (!relative.same_days && base.grain && base.count == 1 && relative.grain.value_or(*base.grain) == base.grain) {
    moved.period = lasting(*moved.period.first, 1, *base.grain);
  }
  return moved;
}

void share_year(Stretch& a, Stretch& b) {
  if (a.yearless == b.yearless || !a.period.first || !b.period.first) return;
  Stretch& assumed = a.yearless ? a : b;
  const Stretch& given = a.yearless ? b : a;
  assumed.period =
      assumed.period.shifted(given.period.first->parts().year - assumed.period.first->parts().year, Grain::Year);
  assumed.yearless = false;
}

const Builders& time_builders() {
  static const Builders kBuilders{{"step", step},
                                  {"next", next},
                                  {"same_in_year", same_in_year},
                                  {"short_year", short_year},
                                  {"with_today", with_today},
                                  {"with_start", with_start},
                                  {"longer_ago", longer_ago},
                                  {"weekday", weekday},
                                  {"numbered_month", numbered_month},
                                  {"to_date_before", to_date_before},
                                  {"closing", closing},
                                  {"week_of", week_of},
                                  {"to_date", to_date},
                                  {"day", day},
                                  {"previous", previous},
                                  {"rolling", rolling},
                                  {"ago", ago},
                                  {"earlier", earlier},
                                  {"year", year},
                                  {"whole_year", whole_year},
                                  {"year_to_date", year_to_date},
                                  {"fiscal_year", fiscal_year},
                                  {"months", months},
                                  {"part", part},
                                  {"last_part", last_part},
                                  {"fiscal_part", fiscal_part},
                                  {"opening", opening},
                                  {"date", date},
                                  {"range", range},
                                  {"day_range", day_range},
                                  {"days_in_year", days_in_year},
                                  {"open", open},
                                  {"at_end", at_end},
                                  {"dated", dated},
                                  {"grain", grain},
                                  {"grain_of", grain_of}};
  return kBuilders;
}

}  // namespace glossa::reader
