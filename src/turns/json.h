#pragma once

// The JSON that the command line prints and MCP's tools return.

#include "base/json.h"
#include "turns/event.h"

namespace glossa::turns {

Json to_json(const std::vector<ontology::Node>& nodes);
Json to_json(const Warnings& warnings);
// Without its rows.
Json to_json(const Turn& turn);

}  // namespace glossa::turns
