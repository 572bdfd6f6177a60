#pragma once

// The SQL functions CYPHER and CYPHER_SCHEMA.

#include "session/functions.h"

namespace glossa::session {

void add_cypher_functions(Registry& registry);

// If the stored function hands one of its arguments to CYPHER as the query, the schema of that graph, as CYPHER_SCHEMA
// gives it with the rights of the function's owner; else null. Whoever may call the function could ask it the same.
Json schema_behind(const Context& context, const catalog::Object& function);

}  // namespace glossa::session
