#pragma once

// The log as SQL reads it: SNOWFLAKE.LOCAL.TURNS_V1 and SNOWFLAKE.LOCAL.CORTEX_ANALYST_REQUESTS_V.

#include "session/registry.h"
#include "turns/log.h"

namespace glossa::monitor {

// How Cortex Analyst starts a restatement, in its responses and in its log.
inline constexpr std::string_view kInterpretationPrefix = "This is our interpretation of your question:\n\n";

// What Cortex Analyst calls a question of this outcome.
const char* question_category(turns::Outcome outcome, std::string_view question);

// `log` must outlive the registry's use.
void add_log_views(session::Registry& registry, const turns::Log& log);

}  // namespace glossa::monitor
