// Times whole runs of an agent, from the JSON of a request to its last event, with the turn log, beside bare DuckDB
// running the same SQL on the same files. Fails if runs go at less than half of DuckDB's rate.

#include <fmt/format.h>

#include "app/cortex/response.h"
#include "base/uuid.h"
#include "engines/duckdb.h"
#include "project/apply.h"
#include "scratch_folder.h"
#include "sql/render.h"
#include "timing.h"

namespace glossa::bench {
namespace {

constexpr std::string_view kShop = R"(
CREATE DATABASE shop;
CREATE TABLE customers AS SELECT SEQ4() AS id, 'Customer ' || SEQ4() AS name, 'Zone ' || CHR(65 + SEQ4() % 8) AS region
  FROM TABLE(GENERATOR(ROWCOUNT => 1000));
CREATE TABLE orders AS SELECT SEQ4() AS id, SEQ4() * 7 % 1000 AS customer_id, (SEQ4() % 997)::NUMBER(10,2) AS amount,
  DATEADD(day, SEQ4() % 730, '2024-01-01'::DATE) AS day FROM TABLE(GENERATOR(ROWCOUNT => {}));
CREATE SEMANTIC VIEW sales TABLES (customers PRIMARY KEY (id), orders PRIMARY KEY (id))
  RELATIONSHIPS (orders (customer_id) REFERENCES customers) FACTS (orders.order_amount AS amount)
  DIMENSIONS (customers.customer_name AS name, customers.region AS region, orders.order_date AS day)
  METRICS (orders.revenue AS SUM(order_amount));
CREATE AGENT assistant FROM SPECIFICATION $$
experimental:
  EnableSnowscopeBusinessOntologySearch: true
tools: [tool_spec: {{type: snowscope_search, name: terms}}, tool_spec: {{type: cortex_analyst_text_to_sql, name: data}}]
tool_resources: {{terms: {{corpus: businessOntology}}, data: {{semantic_view: sales}}}}$$)";

constexpr const char* kOntology = R"(
domain: Finance
nodes: [{name: Revenue, kind: METRIC, definition: The value of all orders., formula: SUM(order_amount)}])";

constexpr std::array kQuestions = {"Revenue by region in 2025", "Monthly revenue", "Top 10 customers by revenue"};

class Shop {
 public:
  explicit Shop(int orders) {
    session::Session session(home_.services(), {});
    const Source script("shop", fmt::format(kShop, orders));
    for (const sql::Parser& statement : sql::Parser::script(script)) session.execute(statement);
    session::Context context(home_.services(), {}, session::Context::Mode::Apply);
    project::apply(context, {folder_.write("ontology.yaml", kOntology)}, false);
    context.commit();
  }

  // Gives the SQL that the run told of.
  std::string run(const std::string& body) {
    app::cortex::RunRequest request = app::cortex::read_run_request(parse_json(body), Name{{"ASSISTANT"}});
    request.run.request_id = new_uuid();
    std::string stream;
    const app::cortex::Listener listener{.send = [&](std::string_view, std::string_view data) { stream += data; }};
    const Json response = app::cortex::run(home_, {}, std::move(request), listener).response;
    return response.at("/content/3/tool_result/content/0/json/sql"_json_pointer);
  }

  double bare_seconds(const std::string& statement) {
    session::Context context(home_.services(), {}, session::Context::Mode::Read);
    const session::Bound bound = context.bind(sql::parse_query({"statement", statement}));
    const engines::DuckDb engine(folder_ / "scratch");
    for (const std::string& file : bound.files) {
      engine.run(fmt::format("ATTACH {} AS {} (READ_ONLY)",
                             engines::duck_string(folder_ / "home/tables/" + file + ".duckdb"), file));
    }
    const std::string text = sql::render(*bound.query, sql::Dialect::DuckDb);
    return Timings(0.5, [&](int) { engine.run(text); }).mean();
  }

 private:
  ScratchFolder folder_;
  app::Home home_{folder_ / "home"};
};

int measure() {
  double worst = 1;
  for (const int orders : {10'000, 1'000'000}) {
    Shop shop(orders);
    for (const char* question : kQuestions) {
      const std::string body = fmt::format(
          R"({{"messages": [{{"role": "user", "content": [{{"type": "text", "text": "{}"}}]}}]}})", question);
      const double bare = shop.bare_seconds(shop.run(body));
      const double whole = Timings(0.5, [&](int) { shop.run(body); }).mean();
      fmt::println("{:>9} orders, {:<28} {:6.0f} runs a second; DuckDB {:6.0f}; ratio {:.2f}", orders, question,
                   1 / whole, 1 / bare, bare / whole);
      worst = std::min(worst, bare / whole);
    }
  }
  return worst >= 0.5 ? 0 : 1;
}

}  // namespace
}  // namespace glossa::bench

int main() { return glossa::bench::measure(); }
