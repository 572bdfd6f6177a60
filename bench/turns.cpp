// Times the turn log at 100,000 and 1,000,000 turns, or at the sizes given as arguments: a sync from JSON Lines beside
// DuckDB's loading of the same file, reports and lists, and what logging adds to a turn. Fails if a target is missed.

#include <fmt/format.h>
#include <fmt/os.h>
#include <sys/resource.h>

#include <random>

#include "app/provenance.h"
#include "app/test_home.h"
#include "base/uuid.h"
#include "monitor/sync.h"
#include "timing.h"

namespace glossa::bench {
namespace {

constexpr double kLeastRowsPerSecond = 50'000;
constexpr double kLongestReport = 0.3;
constexpr double kLongestLogging = 1e-4;

constexpr const char* kShop = R"(
CREATE EXTERNAL AGENT outside PRICE_PER_1000_MESSAGES = 67; CREATE DATABASE shop;
CREATE TABLE orders AS SELECT * FROM VALUES (1, 'North', 10), (2, 'South', 32) AS t (id, region, amount);
CREATE SEMANTIC VIEW retail TABLES (orders PRIMARY KEY (id)) DIMENSIONS (orders.region AS region)
  METRICS (orders.revenue AS SUM(amount));
CREATE AGENT helper FROM SPECIFICATION $$
tools: [{tool_spec: {type: cortex_analyst_text_to_sql, name: data}}]
tool_resources: {data: {semantic_view: retail}}
$$)";

// A year of turns by 2,000 users, with random ids, in the shape that Cortex Analyst's log gives them.
void write_turns(const std::string& path, int count) {
  std::mt19937_64 random(1);
  auto file = fmt::output_file(path);
  const std::int64_t start = Timestamp::parse("2026-01-01")->micros;
  for (int i = 0; i < count; ++i) {
    const Timestamp asked{start + (std::int64_t{365} * 86'400'000'000 / count * i)};
    const Timestamp completed{asked.micros + static_cast<std::int64_t>(random() % 5'000'000)};
    const bool declined = random() % 10 == 0;
    const std::string statement = fmt::format(
        R"({{"sql": "SELECT region, SUM(amount) AS revenue FROM sales.public.orders WHERE product = {} AND day >= )"
        R"('2026-01-01' GROUP BY region ORDER BY revenue DESC", "status": "not_executed", "is_answer": true}})",
        random() % 5000);
    file.print(
        R"({{"turn_id": "{:016x}{:016x}", "asked_at": "{}Z", "completed_at": "{}Z", "question_text": "What was the )"
        R"(revenue of product {} by region this year?", "answer_text": {}, "outcome": "{}", "user_name": "USER_{}", )"
        R"("user_role": "ANALYST", "client_interface": "api", "model_name": "large", "input_tokens": {}, )"
        R"("semantic_model_ref": "SALES.PUBLIC.SV_{}", "statements": [{}], "messages": [{{"kind": "restatement", )"
        R"("text": "This is our interpretation of your question: revenue by region"}}], "extra": {{"feedback": [{}], )"
        R"("question_category": "CLEAR_SQL", "tables_referenced": ["SALES.PUBLIC.ORDERS"]}}}})"
        "\n",
        random(), random(), asked.iso(), completed.iso(), random() % 5000, declined ? R"("I cannot.")" : "null",
        random() % 50 == 0 ? "error" : "success", random() % 2000, random() % 4000, random() % 3,
        declined ? "" : statement, random() % 40 == 0 ? R"({"positive": false})" : "");
  }
}

long peak_megabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss / 1024;
}

bool measure_sync(TestHome& home, const std::string& file, int count) {
  const auto sync = [&](bool full) {
    session::Context context(home.home.services(), home.caller(), session::Context::Mode::Read);
    const auto no_evals = [](const auto&, const auto&) { return std::vector<std::string>(); };
    const turns::Sync done =
        monitor::sync(context, home.home.log(), no_evals, {.agent = {{"OUTSIDE"}}, .full = full, .file = file});
    if ((full ? done.unchanged : done.added) != count) throw invalid("the sync lost rows");
  };
  const double first = count / seconds_of([&] { sync(false); });
  const double again = count / seconds_of([&] { sync(true); });
  fmt::println("  sync: {:.0f} rows/s, and {:.0f} when all are known; peak memory so far {} MB", first, again,
               peak_megabytes());
  return first >= kLeastRowsPerSecond;
}

bool measure_reads(TestHome& home) {
  bool met = true;
  for (const std::string statement :
       {"SHOW TURN REPORT BY AGENT", "SHOW TURN REPORT BY AGENT, DAY", "SHOW TURN REPORT BY USER, MONTH",
        "SHOW TURN REPORT BY VIEW, WEEK USER = 'USER_7'", "SHOW TURN REPORT CONTAINS = 'product 7'", "SHOW TURNS",
        "SHOW TURNS FEEDBACK = 'up'", "SHOW TURNS CONTAINS = 'nowhere'"}) {
    const double median = Timings(0.5, [&](int) { home.sql(statement); }).median();
    fmt::println("  {}: {:.1f} ms", statement, median * 1e3);
    met = met && (median < kLongestReport || !statement.contains("REPORT"));
  }
  return met;
}

// All that Home::run does for the log, on a real turn. The mean holds the checkpoints, which the median hides.
bool measure_logging(TestHome& home) {
  constexpr int kTurns = 20'000;
  const app::Run run{.request = {"Revenue by region"}, .surface = "agents"};
  turns::Turn turn = home.home.run(home.caller(), run);
  if (turn.reply.outcome != turns::Outcome::Answer) throw invalid(turn.reply.text);
  session::Context context(home.home.services(), home.caller(), session::Context::Mode::Read);
  const catalog::Object& agent = context.find(catalog::Kind::Agent, {{"HELPER"}});
  const agent::Specification specification = agent::analysts_only({{"data", {{"SHOP", "PUBLIC", "RETAIL"}}}});
  const double mean = seconds_of([&] {
                        for (int i = 0; i < kTurns; ++i) {
                          turns::Provenance provenance = app::provenance_of(context, run, &agent);
                          provenance.request_id = new_uuid();
                          provenance.asked = Timestamp::now();
                          app::add_sources(context, specification, turn, provenance);
                          turn.id = 0;
                          home.home.log().record(turn, provenance);
                        }
                      }) /
                      kTurns;
  fmt::println("  logging a turn: {:.3f} ms on average", mean * 1e3);
  return mean < kLongestLogging;
}

// The peer only loads the file into a table: it checks nothing, and has no index.
void measure_peer(const ScratchFolder& folder, int count) {
  const engines::DuckDb engine(folder / "scratch");
  engine.run(fmt::format("ATTACH {} AS peer", engines::duck_string(folder / "peer.duckdb")));
  const double loading = seconds_of([&] {
    engine.run(fmt::format("CREATE TABLE peer.turns AS FROM {}", engines::duck_string(folder / "turns.jsonl")));
  });
  const Timings report(0.5, [&](int) {
    engine.run(
        "SELECT CAST(CAST(asked_at AS TIMESTAMP) AS DATE), count(*), count(*) FILTER (outcome = 'error'), "
        "count(DISTINCT user_name), sum(input_tokens), quantile_disc(epoch_us(CAST(completed_at AS TIMESTAMP)) - "
        "epoch_us(CAST(asked_at AS TIMESTAMP)), 0.95) FROM peer.turns GROUP BY 1");
  });
  fmt::println("DuckDB, {} turns: loading {:.0f} rows/s; a report by day {:.1f} ms", count, count / loading,
               report.median() * 1e3);
}

int measure(const std::vector<int>& sizes) {
  bool met = true;
  std::vector<ScratchFolder> folders(sizes.size());
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    TestHome home;
    home.sql(kShop);
    write_turns(folders[i] / "turns.jsonl", sizes[i]);
    fmt::println("Glossa, {} turns:", sizes[i]);
    met &= measure_sync(home, folders[i] / "turns.jsonl", sizes[i]);
    met &= measure_reads(home);
    met &= measure_logging(home);
  }
  // Last, so that its memory is not counted as the sync's.
  for (std::size_t i = 0; i < sizes.size(); ++i) measure_peer(folders[i], sizes[i]);
  return met ? 0 : 1;
}

}  // namespace
}  // namespace glossa::bench

int main(int argc, char** argv) {
  std::vector<int> sizes;
  for (int i = 1; i < argc; ++i) sizes.push_back(std::stoi(argv[i]));
  return glossa::bench::measure(sizes.empty() ? std::vector{100'000, 1'000'000} : sizes);
}
