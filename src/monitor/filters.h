#pragma once

// What narrows a listing or a report, as users write it.

#include <span>

#include "sql/parser.h"
#include "turns/entries.h"

namespace glossa::monitor {

// A filter is KEY = 'text' in a statement, and --key text on the command line.
struct FilterKey {
  std::string name;
  std::string placeholder;
  std::string help;
  void (*set)(turns::Filter& filter, const std::string& text);  // throws if the text does not fit
};

std::span<const FilterKey> filter_keys();

// A date, a time in UTC, or how long ago: 7d.
Timestamp filter_moment(const std::string& text);
// "none", "up" or "down".
const std::string& rating_word(turns::Rating rating);

// Reads KEY = 'text' into the filter, or a comma between two of those. Anything else is an Error.
void read_filter(sql::Parser& parser, turns::Filter& filter);

}  // namespace glossa::monitor
