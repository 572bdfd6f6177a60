#pragma once

// An agent that runs elsewhere, and whose log is copied here: catalog::Kind::ExternalAgent. MONITOR shows its turns,
// OPERATE syncs it, and USAGE puts eval questions to it. Its connection is used with its owner's rights.

#include "session/context.h"
#include "turns/log.h"
#include "turns/money.h"

namespace glossa::monitor {

struct ExternalAgent {
  std::string connection;                   // its name; "" if the turns come from files, or the connection was dropped
  std::string query;                        // gives turns/v1 rows, in the engine's own SQL
  std::vector<std::string> semantic_views;  // as the remote account names them
  turns::Prices prices;
};

ExternalAgent external_agent(const catalog::Snapshot& snapshot, const catalog::Object& object);

// That of the usual view over Cortex Analyst's log.
inline constexpr std::string_view kUsualTurnsQuery = "SELECT * FROM BENCHOUSE.PUBLIC.TURNS_V1";

// CREATE, ALTER, SHOW and DESCRIBE. `log` must outlive the registry's use.
void add_external_agents(session::Registry& registry, const turns::Log& log);

}  // namespace glossa::monitor
