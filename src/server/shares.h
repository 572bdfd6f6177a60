#pragma once

#include "server/http.h"

namespace glossa::server {

// Has the routes that take a sign-in refuse a user who would hold more than three times as many of the server's `slots`
// as stay free. One user alone thus gets three quarters. A user's only request, and one that cancels, always passes.
void share_slots(Routes& routes, std::size_t slots);

}  // namespace glossa::server
