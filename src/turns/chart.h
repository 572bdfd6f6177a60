#pragma once

#include "turns/event.h"

namespace glossa::turns {

// A Vega-Lite 5 specification that holds its data, chosen from the table's analysis. "" where a chart would say
// nothing or mislead: for one row, a listing, many groups, or two groups of one name.
std::string chart_of(const Table& table);

}  // namespace glossa::turns
