#pragma once

// Deleting turns. Each goes with its feedback, and with what its thread kept of it.

#include <functional>

#include "turns/log.h"

namespace glossa::turns {

// What was asked before this moment has expired. With 0 days, nothing ever does.
Timestamp expiry(int retention_days);

// Deletes a few of the expired turns: so few that a turn can wait for it.
void expire_some(const Log& log, Timestamp before);
// Deletes them all, and those of the external agents that no longer exist. Returns how many went.
std::int64_t purge(const Log& log, Timestamp before, const std::function<bool(catalog::Id)>& exists);

}  // namespace glossa::turns
