#include "server/routes.h"

#include "server/mcp/transports.h"

namespace glossa::server {

Routes all_routes([[maybe_unused]] app::Home& home, [[maybe_unused]] Workers& workers) {
  Routes routes;
  mcp::add_routes(routes, home);
  return routes;
}

}  // namespace glossa::server
