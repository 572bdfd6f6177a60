#pragma once

#include "server/http.h"

namespace glossa::app {
class Home;
}

namespace glossa::server {

class SignIns;

inline const std::string kSchemaPath = "/api/v2/databases/{database}/schemas/{schema}";

// The full name of what a route's {database}, {schema} and {name} stand for.
Name name_in_path(const Request& request);

// Agents, threads, feedback and the files of stages.
void add_object_routes(Routes& routes, app::Home& home);
// Background runs end on `stopping`.
void add_run_routes(Routes& routes, app::Home& home, SignIns& sign_ins, std::stop_token stopping);
void add_analyst_routes(Routes& routes, app::Home& home);

}  // namespace glossa::server
