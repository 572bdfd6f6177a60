#pragma once

// Running a bound query on a remote engine, whose data and tables change unseen. A query is bound on what the catalog
// last knew and on the hope that declared keys hold. Its own statement puts both to the test, and where they fail it is
// bound and run again on what was found.

#include "session/remote_databases.h"
#include "sql/bind.h"

namespace glossa::session {

struct RemoteFindings {
  std::map<catalog::Id, Mirror> tables;      // from the catalog, less what was found changed; gone if without columns
  std::set<catalog::Id> confirmed;           // those whose enforced keys were asked of the engine
  bool retyped = false;                      // some column has changed its kind of type
  bool keys_doubted = false;                 // so each is counted before a plan relies on it
  std::map<std::string, ResultSet> results;  // of read_now()
  std::optional<Timestamp> expiry;           // when the first of the remembered results that were used goes stale
};

// What stands for a remote table in Bound::files.
std::string remote_mark(const catalog::Object& table);
bool reads_remote(const Bound& bound);

sql::Relation remote_relation(Context& context, const catalog::Object& table);
// Whether the engine keeps these columns of the table unique. A run of a query on the table makes sure of it.
bool engine_enforces(Context& context, const catalog::Object& table, const std::vector<std::string>& columns);

// Throws if the query reads two engines.
ResultSet run_remote(Context& context, const Bound& bound, const engines::Settings& settings);
// The result of a query that reads remote data, run at most once in a request.
const ResultSet& read_now(Context& context, const Bound& bound);
// What `compute` gave within the connection's VALUE_LIFETIME_SECONDS and since the last refresh, or gives now.
std::vector<std::string> remember_remote(Context& context, const Bound& bound, const engines::Settings& settings,
                                         const std::function<std::vector<std::string>()>& compute);
// The connection's VALUE_SCAN_ROWS.
std::int64_t scan_budget(Context& context, const Bound& bound);

}  // namespace glossa::session
