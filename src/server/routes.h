#pragma once

#include "server/http.h"
#include "server/workers.h"

namespace glossa::app {
class Home;
}

namespace glossa::server {

// Everything that the server answers. The workers are stopped before the routes are destroyed.
Routes all_routes(app::Home& home, Workers& workers);

}  // namespace glossa::server
