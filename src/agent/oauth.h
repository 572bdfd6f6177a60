#pragma once

#include "base/http_client.h"
#include "session/secrets.h"

namespace glossa::agent {

// An access token for `resource`, by OAuth's client credentials grant. It is kept in memory until shortly before it
// expires, or until it is asked for `afresh`. Thread-safe.
std::string access_token(const session::Secret& client, const std::string& resource, bool afresh,
                         http::Deadline deadline, const std::stop_token& cancelled);

}  // namespace glossa::agent
