#pragma once

#include <condition_variable>
#include <mutex>
#include <unordered_set>

#include "graph/bolt.h"
#include "graph/guard.h"

namespace glossa::graph {

struct Settings {
  Server server;
  Policy policy;
  Caps caps;
  std::chrono::seconds timeout{30};  // of one query, with its EXPLAIN and the wait for a connection
  std::size_t max_connections = 8;
};

// One Neo4j database that can only be read, with a pool of connections to it. Thread-safe.
class Graph {
 public:
  // Connects only when a query has passed the guard.
  explicit Graph(Settings settings) : settings_(std::move(settings)) {}

  // One of
  //   [{column: value, ...}, ...]
  //   {"truncated": true, "reason": "...", "rows": [...]}   past the caps
  //   {"error": "Rejected: ..."}                            from the guard or EXPLAIN
  //   {"error": "Neo4j query failed: ..."}
  // It throws only when the caller's own patience runs out.
  Json query(const std::string& cypher, const Json& parameters, const Patience& patience);

  // {"nodes": {label: {property: type}}, "relationships": ["(:A)-[:TYPE]->(:B)"]}, from a sample of each label and
  // type and at most five minutes old; or an error as above.
  Json schema(const Patience& patience);

 private:
  using Clock = std::chrono::steady_clock;
  class Loan;

  struct Idle {
    std::unique_ptr<Bolt> bolt;
    Clock::time_point since;
  };

  Records run(const std::string& cypher, const Json& parameters, const Patience& patience);
  bool is_approved(const std::string& cypher);
  // Why the query may not run, if the guard or EXPLAIN objects.
  std::optional<std::string> examine(const std::string& cypher, const Json& parameters, const Patience& patience);

  const Settings settings_;
  std::mutex mutex_;
  std::condition_variable_any returned_;
  std::vector<Idle> idle_;  // the longest idle first
  std::size_t lent_ = 0;
  std::unordered_set<std::string> approved_;  // exact texts
  Json schema_;
  Clock::time_point schema_expires_;
};

}  // namespace glossa::graph
