#pragma once

#include "analyst/source.h"

namespace glossa::analyst {

// Where the data stops short of what was asked (`incomplete_period`), and compared periods of clearly different lengths
// (`unequal_periods`).
Warnings check_coverage(const ViewSource& source, const semantic::Analysis& analysis, Date today);

}  // namespace glossa::analyst
