#pragma once

// Reading an external agent's log, through its connection or from JSON Lines.

#include <nlohmann/json_fwd.hpp>

#include "session/context.h"
#include "turns/intake.h"

namespace glossa::monitor {

// How a query's columns fit turns/v1.
struct QueryTest {
  std::vector<std::string> missing_required;
  std::vector<std::string> omitted_optional;
  std::vector<std::string> ignored;  // its columns that the contract does not have
};

// Runs the query so that it gives no row. Takes USAGE on the connection, and the right to create external agents.
QueryTest test_query(session::Context& context, const Name& connection, const std::string& query);
// The same for what an external agent has, which takes OPERATE on it.
QueryTest test_agent(session::Context& context, const Name& agent);
nlohmann::ordered_json to_json(const QueryTest& test);

// The semantic models that evals ask an external agent about.
using Coverage = std::function<std::vector<std::string>(const session::Context&, const catalog::Object& agent)>;

struct SyncRequest {
  Name agent;
  bool full = false;  // read everything again
  // In place of the agent's connection:
  std::string file;
  std::optional<std::string> lines;
  // Told the rows read so far, and the share of the work that is done if that is known.
  std::function<void(std::int64_t, std::optional<double>)> progress;
};

// Takes OPERATE on the agent, and deletes the turns that have expired. A sync that fails is recorded, keeps what it has
// stored, and throws.
turns::Sync sync(session::Context& context, const turns::Log& log, const Coverage& coverage,
                 const SyncRequest& request);

// The agent's latest syncs, newest first. Takes MONITOR or OPERATE on it.
std::vector<turns::Sync> list_syncs(const session::Context& context, const turns::Log& log, const Name& agent);
ResultSet sync_rows(const std::vector<turns::Sync>& syncs);

// `log` must outlive the registry's use.
void add_sync_statements(session::Registry& registry, const turns::Log& log, const Coverage& coverage);

}  // namespace glossa::monitor
