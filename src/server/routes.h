#pragma once

#include "server/http.h"
#include "server/workers.h"

namespace glossa::app {
class Home;
}

namespace glossa::server {

class SignIns;

// The APIs that the server answers. The workers are stopped before the routes are destroyed.
Routes all_routes(app::Home& home, Workers& workers, SignIns& sign_ins);
// The health check, and the OpenAPI file of all the routes so far.
void add_own_routes(Routes& routes);

}  // namespace glossa::server
