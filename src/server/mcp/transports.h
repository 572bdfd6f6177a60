#pragma once

#include "server/http.h"

namespace glossa::app {
class Home;
}

namespace glossa::server::mcp {

// Streamable HTTP: /mcp for Glossa's own tools, and Snowflake's URL for a server that was declared.
void add_routes(Routes& routes, app::Home& home);

// A message a line on standard input and output, until the input ends. It offers Glossa's own tools, or those of
// `server`.
void serve_standard_streams(app::Home& home, const session::Caller& caller, const std::optional<Name>& server);

}  // namespace glossa::server::mcp
