#include "analyst/coverage.h"

#include <fmt/format.h>

#include <algorithm>

namespace glossa::analyst {
namespace {

using semantic::MemberId;

// For each date, the last day that the question covers; nothing stands for the end of a time bucket.
std::map<MemberId, std::optional<Date>> reaches(const semantic::Analysis& analysis, const semantic::Group* buckets,
                                                Date today) {
  std::map<MemberId, std::optional<Date>> last;
  for (const semantic::DatedPeriod& dated : semantic::periods(analysis)) {
    last[dated.date] = std::max(last[dated.date], std::optional(dated.period.last.value_or(today)));
  }
  if (buckets == nullptr) return last;
  if (buckets->member != semantic::kNone) last.try_emplace(buckets->member);
  for (const semantic::Measure& measure : analysis.measures) {
    for (const semantic::Measure* leaf : semantic::leaves(measure)) {
      for (const auto& [table, date] : leaf->dates) {
        if (buckets->member == semantic::kNone) last.try_emplace(date);
      }
    }
  }
  return last;
}

// Every table starts within some year, so it is told only when a whole period or a whole year has no data.
std::optional<Warning> starts_late(const ViewSource& source, const std::vector<semantic::DatedPeriod>& periods) {
  std::map<MemberId, Date> due;
  for (const auto& [date, period] : periods) {
    if (!period.first && !period.last) continue;
    const Date by = period.first ? period.first->plus(1, Grain::Year).plus(-1, Grain::Day) : *period.last;
    const Date day = std::min(by, period.last.value_or(by));
    Date& earliest = due.try_emplace(date, day).first->second;
    earliest = std::min(earliest, day);
  }
  for (const auto& [date, day] : due) {
    const std::optional<Date> first = source.outermost_day(date, ViewSource::End::First, day);
    if (first <= day) continue;
    return Warning{"incomplete_period",
                   fmt::format("The data starts on {} ({}), after the start of the period.", first->iso(),
                               semantic::spoken(source.view().members[date].wording()))};
  }
  return std::nullopt;
}

std::optional<Warning> unequal(const std::vector<semantic::DatedPeriod>& periods) {
  constexpr double kCalendarSlack = 1.11;  // a long month against February
  for (const semantic::DatedPeriod& a : periods) {
    for (const semantic::DatedPeriod& b : periods) {
      if (a.date != b.date || !a.period.first || !a.period.last || !b.period.first || !b.period.last) continue;
      const int longer = a.period.last->days - a.period.first->days + 1;
      const int shorter = b.period.last->days - b.period.first->days + 1;
      const bool apart = *a.period.last < *b.period.first || *b.period.last < *a.period.first;
      if (apart && longer > kCalendarSlack * shorter) {
        return Warning{"unequal_periods", fmt::format("The periods compared differ in length: {} days and {}.",
                                                      &a < &b ? longer : shorter, &a < &b ? shorter : longer)};
      }
    }
  }
  return std::nullopt;
}

}  // namespace

Warnings check_coverage(const ViewSource& source, const semantic::Analysis& analysis, Date today) {
  const auto time = std::ranges::find(analysis.groups, semantic::Group::Kind::Time, &semantic::Group::kind);
  const semantic::Group* buckets = time != analysis.groups.end() ? &*time : nullptr;
  Warnings warnings;
  for (const auto& [date, asked] : reaches(analysis, buckets, today)) {
    const std::optional<Date> last = source.outermost_day(date, ViewSource::End::Last, asked);
    if (!last) continue;
    const std::string name = semantic::spoken(source.view().members[date].wording());
    const Date next = last->plus(1, Grain::Day);
    if (asked && *asked > *last) {
      warnings.push_back(
          {"incomplete_period",
           fmt::format("The data runs through {} ({}), before the end of the period.", last->iso(), name)});
    } else if (buckets != nullptr && asked.value_or(*last) == *last && next.start_of(buckets->grain) != next) {
      warnings.push_back(
          {"incomplete_period",
           fmt::format("The data runs through {} ({}), so the last period is not whole.", last->iso(), name)});
    }
  }
  const std::vector<semantic::DatedPeriod> periods = semantic::periods(analysis);
  for (const std::optional<Warning>& warning : {starts_late(source, periods), unequal(periods)}) {
    if (warning) warnings.push_back(*warning);
  }
  return warnings;
}

}  // namespace glossa::analyst
