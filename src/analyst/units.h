#pragma once

// Metrics of the form CASE WHEN COUNT(DISTINCT unit) <= 1 THEN ... END, which have a figure only for rows of one
// currency or other unit. Their NULL does not mean that there are no rows, and a ranking would pass over it.

#include "analyst/source.h"

namespace glossa::analyst {

struct MixedUnits {
  semantic::MemberId metric = semantic::kNone;
  semantic::MemberId unit = semantic::kNone;  // a dimension
};

// The first such metric that the analysis would compute, or combine across groups, over rows of several units.
std::optional<MixedUnits> find_mixed_units(const ViewSource& source, const semantic::Analysis& analysis);

}  // namespace glossa::analyst
