#include "base/calendar.h"

#include <fmt/compile.h>

#include <chrono>
#include <sstream>

namespace glossa {
namespace {

namespace chrono = std::chrono;
using Moment = chrono::sys_time<chrono::microseconds>;

chrono::sys_days to_chrono(Date date) { return chrono::sys_days(chrono::days(date.days)); }
Date from_chrono(chrono::sys_days day) { return {static_cast<std::int32_t>(day.time_since_epoch().count())}; }

template <class Time>
std::optional<Time> parse_whole(std::string_view text, const char* format) {
  std::istringstream in{std::string(text)};
  Time time;
  chrono::from_stream(in, format, time);
  return !in.fail() && in.peek() == std::istringstream::traits_type::eof() ? std::optional(time) : std::nullopt;
}

int months_in(Grain grain) { return grain == Grain::Year ? 12 : grain == Grain::Quarter ? 3 : 1; }

}  // namespace

std::optional<Date> Date::of(int year, int month, int day) {
  if (year < 1 || year > 9999 || month < 1 || month > 12 || day < 1 || day > 31) return std::nullopt;
  const auto date = chrono::year(year) / month / day;
  return date.ok() ? std::optional(from_chrono(date)) : std::nullopt;
}

std::optional<Date> Date::parse(std::string_view text) {
  if (text.find('-') != 4) return std::nullopt;
  return parse_whole<chrono::sys_days>(text, "%F").transform(from_chrono);
}

Date::Parts Date::parts() const {
  const chrono::year_month_day date(to_chrono(*this));
  return {static_cast<int>(date.year()), static_cast<int>(static_cast<unsigned>(date.month())),
          static_cast<int>(static_cast<unsigned>(date.day()))};
}

int Date::weekday() const { return static_cast<int>(chrono::weekday(to_chrono(*this)).iso_encoding()); }

Date Date::start_of(Grain grain) const {
  if (grain == Grain::Day) return *this;
  if (grain == Grain::Week) return {days - weekday() + 1};
  const Parts date = parts();
  return from_chrono(chrono::year(date.year) / (date.month - (date.month - 1) % months_in(grain)) / 1);
}

Date Date::plus(int count, Grain grain) const {
  if (grain == Grain::Day) return {days + count};
  if (grain == Grain::Week) return {days + 7 * count};
  const auto date = chrono::year_month_day(to_chrono(*this)) + chrono::months(count * months_in(grain));
  return from_chrono(date.ok() ? chrono::sys_days(date) : chrono::sys_days(date.year() / date.month() / chrono::last));
}

std::string Date::iso() const {
  const Parts date = parts();
  return fmt::format(FMT_COMPILE("{:04}-{:02}-{:02}"), date.year, date.month, date.day);
}

std::optional<Timestamp> Timestamp::parse(std::string_view text) {
  if (text.find('-') != 4) return std::nullopt;
  if (text.ends_with('Z')) text.remove_suffix(1);
  for (const char* format : {"%F", "%FT%T", "%F %T", "%FT%R", "%F %R"}) {
    if (const auto moment = parse_whole<Moment>(text, format)) return Timestamp{moment->time_since_epoch().count()};
  }
  return std::nullopt;
}

Timestamp Timestamp::now() {
  return {chrono::floor<chrono::microseconds>(chrono::system_clock::now()).time_since_epoch().count()};
}

std::optional<Timestamp> Timestamp::in_zone(std::string_view zone) const {
  if (zone == "UTC") return *this;  // spares most homes the loading of the zone database
  try {
    return Timestamp{
        chrono::locate_zone(zone)->to_local(Moment(chrono::microseconds(micros))).time_since_epoch().count()};
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

Date Timestamp::date() const { return from_chrono(chrono::floor<chrono::days>(Moment(chrono::microseconds(micros)))); }

std::string Timestamp::iso() const {
  const chrono::hh_mm_ss time(chrono::microseconds(micros) - chrono::days(date().days));
  std::string text = fmt::format(FMT_COMPILE("{}T{:02}:{:02}:{:02}"), date().iso(), time.hours().count(),
                                 time.minutes().count(), time.seconds().count());
  if (const auto fraction = time.subseconds().count()) text += fmt::format(FMT_COMPILE(".{:06}"), fraction);
  return text;
}

}  // namespace glossa
