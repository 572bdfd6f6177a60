#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace glossa {

// Weeks start on Monday.
enum class Grain { Day, Week, Month, Quarter, Year };

// A day of the Gregorian calendar.
struct Date {
  std::int32_t days = 0;  // since 1970-01-01

  struct Parts {
    int year;
    int month;  // 1 to 12
    int day;
  };

  // Nothing if there is no such day.
  static std::optional<Date> of(int year, int month, int day);
  // YYYY-MM-DD.
  static std::optional<Date> parse(std::string_view text);

  Parts parts() const;
  int weekday() const;  // Monday is 1
  // The first day of the period that holds this day.
  Date start_of(Grain grain) const;
  // A day past the end of the month it lands in becomes that month's last.
  Date plus(int count, Grain grain) const;
  std::string iso() const;

  auto operator<=>(const Date&) const = default;
};

// A reading of a wall clock, without a zone.
struct Timestamp {
  std::int64_t micros = 0;  // since 1970-01-01 00:00

  // YYYY-MM-DD, then optionally "T" or a space and HH:MM[:SS[.fraction]][Z].
  static std::optional<Timestamp> parse(std::string_view text);
  // The system clock, in UTC. The pure layers never call this.
  static Timestamp now();

  // What clocks in an IANA time zone show when UTC's show this. Nothing if there is no such zone.
  std::optional<Timestamp> in_zone(std::string_view zone) const;

  Date date() const;
  // YYYY-MM-DDTHH:MM:SS, with a fraction only if there is one.
  std::string iso() const;

  auto operator<=>(const Timestamp&) const = default;
};

}  // namespace glossa
