#pragma once

#include <string>

namespace glossa::catalog {

// Copies a SQLite file as it is at one moment, without holding up its writers. `target` must not exist, and is not
// synced. A damaged source is an Error.
void copy_sqlite(const std::string& source, const std::string& target);

}  // namespace glossa::catalog
