// Times Glossa from a query's text to DuckDB's SQL, in the home that the argument names, on the job that
// semantic/driver.py sends: parsing, authorizing, looking up what is known of the keys, planning, binding, rendering.

#include <iostream>

#include "app/home.h"
#include "base/json.h"
#include "sql/render.h"
#include "timing.h"

namespace glossa::bench {
namespace {

Json measure(app::Home& home, const Json& job) {
  session::Context context(home.services(), {.current = {"BENCH", "PUBLIC"}}, session::Context::Mode::Read);
  const auto to_sql = [&](std::string text) {
    const Source source("query", std::move(text));
    return sql::render(*context.bind(sql::parse_query(source)).query, sql::Dialect::DuckDb);
  };
  const std::string literal = job["literal"];
  Json results;
  for (const std::string& query : job["queries"].get<std::vector<std::string>>()) {
    std::string sql;
    const double first = seconds_of([&] { sql = to_sql(query); });
    const Timings timings(job["seconds"], [&](int run) {
      to_sql(std::string(query).replace(query.find(literal), literal.size(), std::to_string(run)));
    });
    results.push_back({{"seconds", timings.median()}, {"sql", sql}, {"first_seconds", first}});
  }
  return results;
}

}  // namespace
}  // namespace glossa::bench

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  glossa::app::Home home(argv[1]);
  std::cout << glossa::bench::measure(home, glossa::Json::parse(std::cin)) << "\n";
}
