#pragma once

#include <stop_token>

namespace glossa::cli {

// Lets SIGINT and SIGTERM cancel the statements that remote engines are running, before the signal ends the process.
// The token is the caller's `cancelled`.
std::stop_token on_interruption();

}  // namespace glossa::cli
