#pragma once

// The web app: its files, and the few routes that it needs beyond the SQL API and those of Cortex. Any client may call
// them, with the same rights as elsewhere.

#include "server/http.h"

namespace glossa::app {
class Home;
struct Target;
}  // namespace glossa::app

namespace glossa::server {

class SignIns;

namespace web {

inline const std::string kApi = "/api/web";

void add_page_routes(Routes& routes);
void add_question_routes(Routes& routes, app::Home& home);
void add_completion_route(Routes& routes, app::Home& home);
void add_data_routes(Routes& routes, session::Services& services);

// Browsers' sessions, and the link that makes the first user. Call what it returns once the server listens: it gives
// the link's path, or "" if the home needs none.
std::function<std::string()> add_sign_in_routes(Routes& routes, session::Services& services, SignIns& sign_ins);
// The session token in the request's cookie; "" if there is none. It is an Error unless the request also carries the
// session's CSRF token, which a page of another origin can neither read nor send.
std::string_view token_in_cookie(const Request& request);

// By the name of one of them, or of neither.
app::Target target_named(const std::string& agent, const std::string& view);
Response redirect(std::string location);
// {"columns": [{"name", "type"}], "rows", "row_count"}. Cells are text or null; rows past a limit are only counted.
nlohmann::ordered_json result_json(const ResultSet& result);

}  // namespace web
}  // namespace glossa::server
