#include "graph/temporal.h"

#include <fmt/format.h>

#include "base/calendar.h"
#include "base/error.h"

namespace glossa::graph {
namespace {

constexpr std::int64_t kDay = 86'400;
constexpr std::int64_t kNanos = 1'000'000'000;
constexpr std::int64_t kMicros = 1'000'000;
constexpr std::int64_t kFirstDay = -719'528;
constexpr std::int64_t kLastDay = 2'932'896;

std::int64_t checked(std::int64_t value, std::int64_t least, std::int64_t most) {
  if (value >= least && value <= most) return value;
  throw Error(ErrorKind::Failed, "a date or time in the result is out of range; return it with toString()");
}

std::int64_t checked_moment(std::int64_t seconds) { return checked(seconds, kFirstDay * kDay, (kLastDay + 1) * kDay); }

std::string fraction(std::int64_t nanoseconds) {
  if (nanoseconds == 0) return "";
  std::string digits = fmt::format(".{:09}", nanoseconds);
  return digits.erase(digits.find_last_not_of('0') + 1);
}

}  // namespace

std::string iso_date(std::int64_t days) {
  return Date{static_cast<std::int32_t>(checked(days, kFirstDay, kLastDay))}.iso();
}

std::string iso_time(std::int64_t nanoseconds) {
  const std::int64_t seconds = checked(nanoseconds, 0, kDay * kNanos - 1) / kNanos;
  return fmt::format("{:02}:{:02}:{:02}{}", seconds / 3600, seconds / 60 % 60, seconds % 60,
                     fraction(nanoseconds % kNanos));
}

std::string iso_offset(std::int64_t seconds) {
  const std::int64_t size = std::abs(checked(seconds, -kDay, kDay));
  return fmt::format("{}{:02}:{:02}{}", seconds < 0 ? '-' : '+', size / 3600, size / 60 % 60,
                     size % 60 == 0 ? "" : fmt::format(":{:02}", size % 60));
}

std::string iso_local(std::int64_t seconds, std::int64_t nanoseconds) {
  const std::int64_t since_first = checked_moment(seconds) - kFirstDay * kDay;
  return iso_date(since_first / kDay + kFirstDay) + "T" +
         iso_time(since_first % kDay * kNanos + checked(nanoseconds, 0, kNanos - 1));
}

std::string iso_with_offset(std::int64_t seconds, std::int64_t nanoseconds, std::int64_t offset) {
  const std::string suffix = iso_offset(offset);
  return iso_local(checked_moment(seconds) + offset, nanoseconds) + suffix;
}

std::string iso_in_zone(std::int64_t seconds, std::int64_t nanoseconds, const std::string& zone) {
  const Timestamp utc{checked_moment(seconds) * kMicros};
  return iso_with_offset(seconds, nanoseconds, (utc.in_zone(zone).value_or(utc).micros - utc.micros) / kMicros);
}

std::string iso_duration(std::int64_t months, std::int64_t days, std::int64_t seconds, std::int64_t nanoseconds) {
  // The nanoseconds count forwards even when the seconds are negative.
  const bool borrows = checked(nanoseconds, 0, kNanos - 1) > 0 && seconds < 0;
  if (borrows) ++seconds;
  const auto part = [](std::int64_t count, char unit) { return count == 0 ? "" : fmt::format("{}{}", count, unit); };
  const std::string date = part(months / 12, 'Y') + part(months % 12, 'M') + part(days, 'D');
  std::string time = part(seconds / 3600, 'H') + part(seconds / 60 % 60, 'M');
  if (seconds % 60 != 0 || nanoseconds != 0 || (date.empty() && time.empty())) {
    time += fmt::format("{}{}{}S", borrows || seconds < 0 ? "-" : "", std::abs(seconds % 60),
                        fraction(borrows ? kNanos - nanoseconds : nanoseconds));
  }
  return "P" + date + (time.empty() ? "" : "T" + time);
}

}  // namespace glossa::graph
