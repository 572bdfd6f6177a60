#pragma once

// The ways in which people and spreadsheets write numbers, dates, times and truth values.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/value.h"

namespace glossa::engines {

// What a cell says.
struct CellReading {
  Type::Kind kind = Type::Kind::Unknown;  // Decimal stands for any number
  std::string plain;                      // as SQL casts it
  std::string_view unit;                  // static; of a timestamp, whether it has a zone
  bool by_convention = false;             // the notation's twin would read another value, or none
  bool short_year = false;
  // Of a number:
  int digits = 0;        // before the decimal mark
  int scale = 0;         // after it
  int needed_scale = 0;  // without trailing zeros
  bool exponent = false;
  bool like_code = false;   // as 007 and +4420 are
  bool like_phone = false;  // grouped by spaces or points
};

struct Notation {
  enum class Family { Number, Moment, Clock, Truth };

  Family family = Family::Number;
  // The decimal mark; "day" or "month" for what comes first in a date; or the user's own date format.
  std::string convention;

  // Fills `reading` if the cell, which is trimmed and not empty, is written this way.
  bool read(std::string_view cell, CellReading& reading) const;
  // Whether `next` differs only in its decimal mark, or in the order of day and month.
  bool is_twin_of(const Notation& next) const {
    return (convention == "." && next.convention == ",") || (convention == "day" && next.convention == "month");
  }
  // The value of --decimal or --date-format that reads the cell as this notation does.
  std::string option_for(std::string_view cell) const;
};

// The date format that stands for a spreadsheet's numbers of days.
inline constexpr std::string_view kSerialDates = "serial";

// The one that stands for months, as in 2026-01 and Jan 2026, each read as its first day.
inline constexpr std::string_view kMonthsOnly = "months";

// Twins stand side by side. Either argument may be "".
std::vector<Notation> notations(const std::string& decimal, const std::string& date_format);

// The family of the first notation that reads the cell.
std::optional<Notation::Family> family_of(std::string_view cell);
// As "n/a" and "#DIV/0!" do, among numbers or dates.
bool stands_for_nothing(std::string_view cell);
// A currency or a unit of measure, alone.
bool is_unit(std::string_view cell);
bool is_currency(std::string_view unit);

}  // namespace glossa::engines
