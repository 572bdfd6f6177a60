// Times one guarded query of the research example, on the job that graph/run.py sends: by the graph's client alone, and
// as a whole SQL statement.

#include "graph/graph.h"

#include <iostream>

#include "app/home.h"
#include "session/session.h"
#include "timing.h"

namespace glossa::bench {
namespace {

Json measure(const Json& job) {
  const std::vector<std::string> ids = job["ids"];
  graph::Graph graph({.server = {.endpoint = {"127.0.0.1", job["port"], graph::Endpoint::Security::None},
                                 .login = {"neo4j", job["password"]},
                                 .database = "neo4j"}});
  const std::string cypher = job["cypher"];
  const auto by_client = [&](int run) { return graph.query(cypher, {{"id", ids[run % ids.size()]}}, {}); };

  app::Home home(job["home"].get<std::string>());
  session::Session session(home.services(), {.current = {"NEO4J_AGENT", "NEO4J_AGENT_SCHEMA"}});
  const auto by_sql = [&](int run) {
    const Source source("query", "SELECT GET_ORGANIZATION_INVESTORS('" + ids[run % ids.size()] + "')");
    return session.execute(sql::Parser(source)).result.rows.at(0).at(0);
  };
  return {{"client", {{"seconds", Timings(job["seconds"], by_client).median()}, {"rows", by_client(0)}}},
          {"sql", {{"seconds", Timings(job["seconds"], by_sql).median()}, {"rows", Json::parse(to_text(by_sql(0)))}}}};
}

}  // namespace
}  // namespace glossa::bench

int main() { std::cout << glossa::bench::measure(glossa::Json::parse(std::cin)) << "\n"; }
