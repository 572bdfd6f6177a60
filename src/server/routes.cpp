#include "server/routes.h"

#include "app/home.h"
#include "server/cortex/routes.h"
#include "server/mcp/transports.h"
#include "server/statements/executions.h"
#include "server/web/routes.h"

namespace glossa::server {

Routes all_routes(app::Home& home, Workers& workers, SignIns& sign_ins) {
  Routes routes;
  mcp::add_routes(routes, home);
  add_object_routes(routes, home);
  add_run_routes(routes, home, sign_ins, workers.stopping());
  add_analyst_routes(routes, home);
  add_sql_api_routes(routes, home.services(), sign_ins);
  add_driver_routes(routes, home.services(), sign_ins);
  web::add_page_routes(routes);
  web::add_question_routes(routes, home);
  web::add_completion_route(routes, home);
  web::add_data_routes(routes, home.services());
  return routes;
}

}  // namespace glossa::server
