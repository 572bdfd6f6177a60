#pragma once

// An agent that runs elsewhere, and whose log is copied here: catalog::Kind::ExternalAgent. MONITOR shows its turns,
// OPERATE syncs it, and USAGE puts eval questions to it. Its connection is used with its owner's rights.

#include "session/context.h"
#include "turns/money.h"

namespace glossa::monitor {

struct ExternalAgent {
  std::string connection;                   // its name; "" if the turns come from files, or the connection was dropped
  std::string query;                        // gives turns/v1 rows, in the engine's own SQL
  std::vector<std::string> semantic_views;  // as the remote account names them
  turns::Prices prices;
};

ExternalAgent external_agent(const catalog::Snapshot& snapshot, const catalog::Object& object);

// The semantic views that evals ask an external agent about. A sync reports the logged ones that are not among them.
using Coverage = std::function<std::vector<std::string>(const session::Context&, const catalog::Object& agent)>;

void add_external_agents(session::Registry& registry);

}  // namespace glossa::monitor
