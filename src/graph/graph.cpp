#include "graph/graph.h"

#include <fmt/format.h>

#include <algorithm>

namespace glossa::graph {
namespace {

constexpr std::size_t kMaxApproved = 256;
// Firewalls drop a connection that is idle for long without telling either end.
constexpr std::chrono::minutes kMaxIdle{3};
constexpr std::chrono::minutes kSchemaLife{5};

constexpr const char* kLabels = "CALL db.labels() YIELD label RETURN label AS name ORDER BY name LIMIT 200";
constexpr const char* kTypes =
    "CALL db.relationshipTypes() YIELD relationshipType RETURN relationshipType AS name ORDER BY name LIMIT 200";
constexpr std::string_view kProperties =
    "MATCH {} WITH x LIMIT 200 UNWIND keys(x) AS key "
    "RETURN key, min(replace(valueType(x[key]), ' NOT NULL', '')) AS type ORDER BY key LIMIT 100";
constexpr std::string_view kEnds =
    "MATCH (a)-[:{}]->(b) WITH a, b LIMIT 5000 UNWIND labels(a) AS source UNWIND labels(b) AS target "
    "RETURN DISTINCT source, target ORDER BY source, target LIMIT 20";

Json error_value(std::string message) { return {{"error", std::move(message)}}; }

std::string backticked(const std::string& name) {
  std::string quoted = "`";
  for (const char c : name) quoted.append(c == '`' ? 2 : 1, c);
  return quoted + "`";
}

// The name as a query would write it.
std::string spelt(const std::string& name) {
  const bool plain = std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
  return plain ? name : backticked(name);
}

Json sample_schema(Graph& graph, const Patience& patience) {
  const auto rows = [&](const std::string& cypher) {
    Json result = graph.query(cypher, Json::object(), patience);
    if (result.contains("error")) throw Error(ErrorKind::Failed, result["error"]);
    return result.is_array() ? result : result["rows"];
  };
  const auto properties = [&](const std::string& pattern) {
    Json types = Json::object();
    for (const Json& row : rows(fmt::format(kProperties, pattern)))
      types[row.at("key").get<std::string>()] = row.at("type");
    return types;
  };
  Json schema = {{"nodes", Json::object()}, {"relationships", Json::array()}};
  for (const Json& label : rows(kLabels)) {
    const std::string name = label.at("name");
    schema["nodes"][name] = properties(fmt::format("(x:{})", backticked(name)));
  }
  for (const Json& type : rows(kTypes)) {
    const std::string name = type.at("name");
    const Json own = properties(fmt::format("()-[x:{}]->()", backticked(name)));
    if (!own.empty()) schema["relationship_properties"][name] = own;
    for (const Json& ends : rows(fmt::format(kEnds, backticked(name)))) {
      schema["relationships"].push_back(
          fmt::format("(:{})-[:{}]->(:{})", spelt(ends.at("source")), spelt(name), spelt(ends.at("target"))));
    }
  }
  return schema;
}

}  // namespace

// One of the pool's places, with the connection that was last used if any is idle.
class Graph::Loan {
 public:
  Loan(Graph& graph, const Patience& patience) : graph_(graph) {
    std::unique_lock lock(graph.mutex_);
    while (!graph.returned_.wait_until(lock, patience.cancelled, patience.deadline,
                                       [&] { return graph.lent_ < graph.settings_.max_connections; })) {
      patience.check();
    }
    ++graph.lent_;
    std::erase_if(graph.idle_, [](const Idle& idle) { return Clock::now() - idle.since > kMaxIdle; });
    if (graph.idle_.empty()) return;
    bolt = std::move(graph.idle_.back().bolt);
    graph.idle_.pop_back();
  }
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;

  ~Loan() {
    if (bolt && !bolt->ready()) bolt.reset();
    const std::lock_guard lock(graph_.mutex_);
    if (bolt) graph_.idle_.push_back({std::move(bolt), Clock::now()});
    --graph_.lent_;
    graph_.returned_.notify_one();
  }

  std::unique_ptr<Bolt> bolt;

 private:
  Graph& graph_;
};

Records Graph::run(const std::string& cypher, const Json& parameters, const Patience& patience) {
  Loan loan(*this, patience);
  try {
    if (loan.bolt) return loan.bolt->run(cypher, parameters, settings_.caps, patience);
  } catch (const Error& error) {
    // The server may have closed it while it lay idle, and a read can be repeated.
    if (error.kind() != ErrorKind::Failed || loan.bolt->answered()) throw;
  }
  loan.bolt.reset();
  loan.bolt = std::make_unique<Bolt>(settings_.server, patience);
  return loan.bolt->run(cypher, parameters, settings_.caps, patience);
}

bool Graph::is_approved(const std::string& cypher) {
  const std::lock_guard lock(mutex_);
  return approved_.contains(cypher);
}

std::optional<std::string> Graph::examine(const std::string& cypher, const Json& parameters, const Patience& patience) {
  if (is_approved(cypher)) return std::nullopt;
  if (auto reason = objection(cypher, settings_.policy)) return reason;
  const std::string type = run("EXPLAIN " + cypher, parameters, patience).type;
  if (type.empty()) return "the server did not say whether the query only reads";
  if (type != "r") return fmt::format("only a query that reads may run, and this one is of type '{:.2}'", type);

  const std::lock_guard lock(mutex_);
  if (approved_.size() >= kMaxApproved) approved_.clear();
  approved_.insert(cypher);
  return std::nullopt;
}

Json Graph::query(const std::string& cypher, const Json& parameters, const Patience& patience) {
  const Patience own{std::min(patience.deadline, Clock::now() + settings_.timeout), patience.cancelled};
  try {
    if (const auto reason = examine(cypher, parameters, own)) return error_value("Rejected: " + *reason);
    Records records = run(cypher, parameters, own);
    if (!records.truncated) return std::move(records.rows);
    const bool many = records.rows.size() == settings_.caps.rows;
    return {{"truncated", true},
            {"reason", fmt::format("the result has more than {} {}; narrow it, or aggregate",
                                   many ? settings_.caps.rows : settings_.caps.bytes, many ? "rows" : "bytes")},
            {"rows", std::move(records.rows)}};
  } catch (const Error& error) {
    patience.check();
    return error_value("Neo4j query failed: " + (error.kind() == ErrorKind::Limit
                                                     ? fmt::format("it took more than {} s", settings_.timeout.count())
                                                     : error.message()));
  }
}

Json Graph::schema(const Patience& patience) {
  if (const std::lock_guard lock(mutex_); Clock::now() < schema_expires_) return schema_;
  try {
    Json schema = sample_schema(*this, patience);
    const std::lock_guard lock(mutex_);
    schema_expires_ = Clock::now() + kSchemaLife;
    return schema_ = std::move(schema);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Failed) throw;
    return error_value(error.message());
  } catch (const Json::exception&) {
    return error_value("Neo4j query failed: the server sent other columns than were asked for");
  }
}

}  // namespace glossa::graph
