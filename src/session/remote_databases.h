#pragma once

// CREATE DATABASE ... FROM CONNECTION and ALTER DATABASE ... REFRESH, and what they leave in the catalog.

#include "session/connections.h"
#include "session/definitions.h"
#include "session/remote.h"

namespace glossa::session {

inline constexpr std::size_t kMaxRemoteTables = 20'000;  // of one database
inline const std::vector<std::string> kEngineTypes = {"POSTGRES", "TRINO", "SNOWFLAKE"};

// What a connection of one of those types says. Throws if its URI and options do not go together.
engines::RemoteServer engine_server(const Connection& connection);

// Where a database's tables are.
struct DatabaseSource {
  std::string connection;            // "" for the embedded engine
  std::string catalog;               // Trino's catalog or Snowflake's database; "" for the connection's
  std::vector<std::string> schemas;  // none for all
  std::int64_t refreshes = 0;
};

DatabaseSource database_source(const catalog::Object& database);
// Reads FROM CONNECTION c [CATALOG = 'name'] [SCHEMAS = ('name', ...)], if it is next.
DatabaseSource read_database_source(sql::Parser& parser);
// That clause after a space, or "" for an embedded database.
std::string show_database_source(const catalog::Object& database);
// Stores a database and, if it is remote, the schemas and tables that its engine has.
const catalog::Object& put_database(Context& context, Placement& placement, catalog::Object content,
                                    DatabaseSource source);

// A remote table as the engine had it, with the names that its columns have here.
struct Mirror {
  engines::RemoteTable stored;
  std::vector<std::string> names;
};

Mirror mirror_of(const catalog::Object& table);
// Whether a refresh found a remote table gone, and kept it for its policies.
bool is_gone(const catalog::Object& table);
const catalog::Object& database_of(const catalog::Snapshot& snapshot, const catalog::Object& table);
// The engine of a remote database, with the rights of the database's owner.
std::shared_ptr<engines::Remote> engine_of(const Context& context, const catalog::Object& database);
// Throws if the table, which is about to be written, is in a remote database.
void require_embedded(const catalog::Snapshot& snapshot, const catalog::Object& table, Span place = {});

}  // namespace glossa::session
