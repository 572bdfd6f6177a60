// Times a question on PostgreSQL, from its text to its logged answer, beside bare libpq running the same aggregate as a
// person would write it. Run by `./dev bench postgres [ROWS]`, which starts the server.

#include <fmt/format.h>
#include <libpq-fe.h>

#include <cstdlib>
#include <filesystem>

#include "app/home.h"
#include "base/uuid.h"
#include "session/session.h"
#include "timing.h"

namespace glossa::bench {
namespace {

constexpr double kSeconds = 1;

class BarePostgres {
 public:
  explicit BarePostgres(const std::string& uri) : connection_(PQconnectdb(uri.c_str()), PQfinish) {}

  // The last cell of the first row, or "".
  std::string run(const std::string& sql) const {
    const std::unique_ptr<PGresult, decltype(&PQclear)> result(PQexec(connection_.get(), sql.c_str()), PQclear);
    const ExecStatusType status = PQresultStatus(result.get());
    if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) throw invalid(PQerrorMessage(connection_.get()));
    return PQntuples(result.get()) > 0 ? PQgetvalue(result.get(), 0, PQnfields(result.get()) - 1) : "";
  }

 private:
  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_;
};

void run_script(app::Home& home, const std::string& text) {
  const Source source("script", text);
  session::Session session(home.services(), {});
  for (const sql::Parser& statement : sql::Parser::script(source)) session.execute(statement);
}

void compare(app::Home& home, const BarePostgres& bare, std::string_view keys) {
  const std::string from = "FROM bench.orders o JOIN bench.customers c ON c.id = o.customer_id";
  const std::vector<std::pair<std::string, std::string>> questions = {
      {"revenue by region", "SELECT region, SUM(amount) " + from + " GROUP BY region ORDER BY region"},
      {"revenue in the north", "SELECT SUM(amount) " + from + " WHERE region = 'North'"}};
  for (const auto& [question, sql] : questions) {
    const app::Run run{
        .target = {.view = Name{{"SHOP", "BENCH", "SALES"}}}, .request = {.question = question}, .surface = "cli"};
    const auto ask = [&](int) { return home.run({}, run); };
    const turns::Turn turn = ask(0);
    const auto is_expected = [&](const Row& row) { return to_text(row.back()) == bare.run(sql); };
    if (std::ranges::none_of(turn.table.result.rows, is_expected)) {
      throw invalid("the answers differ: " + question);
    }
    const double ours = Timings(kSeconds, ask).median();
    const double theirs = Timings(kSeconds, [&](int) { bare.run(sql); }).median();
    fmt::println("{:<22} keys {:<9} Glossa {:8.2f} ms   libpq {:8.2f} ms   {:.2f} times", question, keys, ours * 1e3,
                 theirs * 1e3, ours / theirs);
  }
}

void measure(const std::string& address, const std::string& password, long rows) {
  const BarePostgres bare(fmt::format("postgresql://postgres:{}@{}/postgres?sslmode=require", password, address));
  bare.run(fmt::format(R"(
    SET jit = off; SET client_min_messages = warning; DROP SCHEMA IF EXISTS bench CASCADE; CREATE SCHEMA bench;
    CREATE TABLE bench.customers AS
      SELECT n AS id, (ARRAY['North', 'South', 'East', 'West'])[n % 4 + 1] AS region FROM generate_series(0, 999) n;
    CREATE TABLE bench.orders AS
      SELECT n AS id, n % 1000 AS customer_id, (n % 9973 / 100.0)::numeric(10, 2) AS amount FROM generate_series(1, {}) n;
    ANALYZE bench.customers, bench.orders)",
                       rows));
  const std::filesystem::path folder = std::filesystem::temp_directory_path() / ("glossa-bench-" + new_uuid());
  {
    app::Home home(folder);
    run_script(home, fmt::format(R"(
      CREATE DATABASE vault; CREATE SECRET login TYPE = PASSWORD USERNAME = 'postgres' PASSWORD = '{}';
      CREATE CONNECTION c TYPE = POSTGRES URI = 'postgresql://{}/postgres' SSLMODE = 'require' SECRET = login;
      CREATE DATABASE shop FROM CONNECTION c SCHEMAS = ('bench'); USE SCHEMA shop.bench;
      CREATE SEMANTIC VIEW sales TABLES (customers PRIMARY KEY (id), orders PRIMARY KEY (id))
        RELATIONSHIPS (orders (customer_id) REFERENCES customers)
        DIMENSIONS (customers.region AS region) METRICS (orders.revenue AS SUM(amount)))",
                                 password, address));
    compare(home, bare, "checked");
    bare.run("ALTER TABLE bench.customers ADD PRIMARY KEY (id); ALTER TABLE bench.orders ADD PRIMARY KEY (id)");
    run_script(home, "ALTER DATABASE shop REFRESH");
    compare(home, bare, "enforced");
  }
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace glossa::bench

int main(int argc, char** argv) {
  const char* address = std::getenv("GLOSSA_TEST_POSTGRES");
  const char* password = std::getenv("GLOSSA_TEST_POSTGRES_PASSWORD");
  if (address == nullptr || password == nullptr) {
    fmt::println(stderr, "Run it with ./dev bench postgres");
    return 2;
  }
  glossa::bench::measure(address, password, argc > 1 ? std::stol(argv[1]) : 100'000);
}
