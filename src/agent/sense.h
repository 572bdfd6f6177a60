#pragma once

// Contexts, as in Snowflake's Cortex Sense: a named choice of domains, semantic views and tables. Nothing is copied or
// indexed ahead, so a context is never stale, and holds for each caller only what that caller can read.

#include "session/context.h"
#include "turns/log.h"

namespace glossa::agent {

struct Gathered {
  std::optional<std::set<catalog::Id>> domains;  // nothing for all
  std::vector<const catalog::Object*> objects;   // tables, views and semantic views, by name
};

Gathered gather(const session::Context& context, const catalog::Object& sense);

// CREATE, SHOW, DESCRIBE, and the functions that look up and list. `log` must outlive the registry's use.
void add_sense_statements(session::Registry& registry, turns::Log& log);

}  // namespace glossa::agent
