#pragma once

#include "reader/profile.h"

namespace glossa::reader {

// The date that a period is about when none is named, for rows of `table` as measured by `metric`, which may be kNone.
// Several if the view leaves it open, and none if it has no date for them.
std::vector<MemberId> usual_dates(const Profile& profile, TableId table, MemberId metric);

}  // namespace glossa::reader
