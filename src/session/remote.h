#pragma once

// Databases that live in another engine. The catalog holds their schemas and tables as it does embedded ones, with the
// columns that they had at the last refresh, so names and grants work alike.

#include "engines/remote.h"
#include "session/context.h"

namespace glossa::session {

// The engine behind a POSTGRES, TRINO or SNOWFLAKE connection. `access` needs USAGE on the connection, which lets it
// read whatever the connection's login can: no grant or policy of Glossa's applies. Keep it for one request only.
// To run a query that a user wrote: open_engine(...)->stream(text, context.limits(), take).
std::shared_ptr<engines::Remote> open_engine(Services& services, const catalog::Access& access, const Name& connection);

// Whether it is a table of a database that was created from a connection. Such a table has columns (see table_file())
// but no file and no known number of rows, and cannot be written.
inline bool is_remote(const catalog::Object& table) { return table.kind == catalog::Kind::Table && table.file.empty(); }

}  // namespace glossa::session
