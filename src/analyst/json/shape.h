#pragma once

#include "analyst/json/entry.h"
#include "reader/profile.h"

namespace glossa::analyst {

// Adds thresholds, summary, order and limits to an analysis that has its groups, and a measure for each of `shown`.
void read_shape(const Entry& root, const std::vector<const Entry*>& shown, const reader::Profile& profile,
                semantic::Analysis& analysis);

// Whether the measure is a number of things, and so zero where there are no rows.
bool counts(const reader::Profile& profile, const semantic::Measure& one);

}  // namespace glossa::analyst
