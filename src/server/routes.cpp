#include "server/routes.h"

#include "app/home.h"
#include "monitor/sight.h"
#include "server/cortex/routes.h"
#include "server/mcp/transports.h"
#include "server/statements/executions.h"
#include "server/web/routes.h"
#include "turns/meters.h"

namespace glossa::server {
namespace {

// They name every agent that was asked.
Response scrape_metrics(app::Home& home, const Request& request) {
  const session::Context context(home.services(), request.caller, session::Context::Mode::Read);
  if (!monitor::views_all_turns(context.access())) {
    throw Error(ErrorKind::Denied, "Insufficient privileges to read the metrics.")
        .hint("the role needs the application role SNOWFLAKE.CORTEX_ANALYST_REQUESTS_VIEWER");
  }
  return {.headers = {{"Content-Type", "text/plain; version=0.0.4; charset=utf-8"}},
          .body = turns::meters_of(home.log()).text()};
}

}  // namespace

Routes all_routes(app::Home& home, Workers& workers, SignIns& sign_ins) {
  Routes routes;
  mcp::add_routes(routes, home);
  add_object_routes(routes, home);
  add_run_routes(routes, home, sign_ins, workers.stopping());
  add_analyst_routes(routes, home);
  add_sql_api_routes(routes, home.services(), sign_ins);
  add_driver_routes(routes, home.services(), sign_ins);
  routes.emplace_back("GET", "/metrics", "Metrics for Prometheus", std::bind_front(scrape_metrics, std::ref(home)));
  web::add_page_routes(routes);
  web::add_question_routes(routes, home);
  web::add_completion_route(routes, home);
  web::add_data_routes(routes, home.services());
  return routes;
}

}  // namespace glossa::server
