#include "server/routes.h"

#include "app/home.h"
#include "server/mcp/transports.h"
#include "server/statements/executions.h"

namespace glossa::server {

Routes all_routes(app::Home& home, [[maybe_unused]] Workers& workers, SignIns& sign_ins) {
  Routes routes;
  mcp::add_routes(routes, home);
  add_sql_api_routes(routes, home.services(), sign_ins);
  add_driver_routes(routes, home.services(), sign_ins);
  return routes;
}

}  // namespace glossa::server
