#pragma once

// Who may see which turns.

#include "session/context.h"
#include "turns/entries.h"

namespace glossa::monitor {

// Whether the role holds SNOWFLAKE.CORTEX_ANALYST_REQUESTS_VIEWER or _ADMIN, and so sees every turn.
bool views_all_turns(const catalog::Access& access);

// What a role sees by its rights alone, as the owner of a view does: every turn with one of those application roles,
// else the turns of the agents and semantic views that it has MONITOR on.
turns::Sight sight_of(const session::Context& context, const catalog::Access& access);
// That for the caller's role, and what the caller asked in this role or in one that it inherits.
turns::Sight sight_of(const session::Context& context);

}  // namespace glossa::monitor
