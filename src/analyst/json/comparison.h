#pragma once

// The op and values of a condition, read by the type of what they test.

#include "analyst/json/entry.h"

namespace glossa::analyst {

// A test of each row's `member`, whatever the entry says of negation.
semantic::Condition read_row_test(const Entry& entry, const ViewSource& source, semantic::MemberId member);
// A test of a figure.
semantic::Analysis::Threshold read_threshold(const Entry& entry);
semantic::Period read_period(const Entry& entry);

// Whether a count of no rows would pass.
bool passes_zero(const semantic::Analysis::Threshold& test);
// A count of related rows exists only where there are some, so a test that zero passes is turned into the negation of
// its opposite.
void include_zero(semantic::Condition& related);

}  // namespace glossa::analyst
