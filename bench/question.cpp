// Times a question from its text to Snowflake SQL: reading, planning and rendering, over a made-up view with 1,000
// members and 100,000 values. Fails if a question is not answered, or if the median is a millisecond or more.

#include <fmt/format.h>

#include "reader/reader.h"
#include "semantic/definition.h"
#include "sql/render.h"
#include "timing.h"

namespace glossa::bench {
namespace {

constexpr int kTables = 20;
constexpr int kDimensions = 20;  // of each table; with its date, facts and metrics it has 50 members
constexpr int kFacts = 14;
constexpr int kValues = 250;  // of each dimension

// A different made-up word for each number.
std::string word(int number) {
  std::string text;
  for (int syllable = 0; syllable < 4; ++syllable, number /= 40) {
    text += "bdgkmptz"[number % 8];
    text += "aeiou"[number / 8 % 5];
  }
  return text + "x";
}

std::string table(int at) { return word(at); }
std::string dimension(int of, int at) { return word(1000 + of * kDimensions + at); }
std::string fact(int of, int at) { return word(2000 + of * kFacts + at); }
std::string value(int of, int at, int which) { return word(10'000 + (of * kDimensions + at) * kValues + which); }

// Each table refers to the one at half its number.
std::shared_ptr<const semantic::View> make_view() {
  std::string tables;
  std::string links;
  for (int at = 0; at < kTables; ++at) {
    tables += fmt::format(
        "- name: {0}\n  base_table: {{database: D, schema: S, table: {0}}}\n  primary_key: {{columns: [id]}}\n"
        "  time_dimensions: [{{name: {0}_date, expr: day, data_type: DATE}}]\n  dimensions:\n",
        table(at));
    for (int n = 0; n < kDimensions; ++n)
      tables += fmt::format("  - {{name: {}_type, expr: d{}, data_type: VARCHAR}}\n", dimension(at, n), n);
    tables += "  facts:\n";
    for (int n = 0; n < kFacts; ++n)
      tables += fmt::format("  - {{name: {}_amount, expr: f{}, data_type: FLOAT}}\n", fact(at, n), n);
    tables += fmt::format("  metrics:\n  - {{name: {}_count, expr: COUNT(id)}}\n", table(at));
    for (int n = 0; n < kFacts; ++n)
      tables += fmt::format("  - {{name: {0}_revenue, expr: SUM({0}_amount)}}\n", fact(at, n));
    if (at == 0) continue;
    links += fmt::format(
        "- {{name: r{}, left_table: {}, right_table: {}, relationship_columns: [{{left_column: up, right_column: "
        "id}}]}}\n",
        at, table(at), table(at / 2));
  }
  const Source source("view", "name: large\ntables:\n" + tables + "relationships:\n" + links);
  Warnings warnings;
  const auto no_data = [](const semantic::Table&) { return std::optional<Columns>(); };
  return std::make_shared<const semantic::View>(
      semantic::resolve(semantic::read_yaml(parse_yaml(source), source), no_data, warnings));
}

std::vector<reader::DimensionValues> make_values(const semantic::View& view) {
  std::vector<reader::DimensionValues> all;
  for (semantic::MemberId id = 0; id < std::ssize(view.members); ++id) {
    if (view.members[id].type.kind != Type::Kind::Text) continue;
    const int at = static_cast<int>(all.size());
    all.push_back({id});
    for (int n = 0; n < kValues; ++n) all.back().values.push_back(value(at / kDimensions, at % kDimensions, n));
  }
  return all;
}

std::string question(int run) {
  constexpr std::array kShapes{"What was {0} revenue last quarter?",
                               "{0} revenue by {1} type in 2025",
                               "How much {0} revenue came from {2} or {3} this year?",
                               "top 5 {1} types by {0} revenue, excluding {2}",
                               "monthly {0} revenue for {2} over the last 6 months",
                               "Could you show me the growth in {0} revenue from 2024 to 2025 for each {1} type?",
                               "What share of {0} revenue came from {3} last month?",
                               "Which {1} types had more than $40k in {0} revenue in Q2?"};
  const int own = run % kTables;
  const std::array words{fact(own, run % kFacts), dimension(own / 2, run % kDimensions),
                         value(own / 4, 3, run % kValues), value(own / 4, 3, (run + 1) % kValues)};
  return fmt::format(fmt::runtime(kShapes[run / kTables % kShapes.size()]), words[0], words[1], words[2], words[3]);
}

int measure() {
  const auto view = make_view();
  const auto values = make_values(*view);
  std::optional<reader::Vocabulary> vocabulary;
  const double indexing = seconds_of([&] { vocabulary.emplace(view, values); });
  const Timings timings(1, [&](int run) {
    const reader::Reading reading = reader::read(question(run), *vocabulary, {.today = *Date::of(2026, 11, 18)});
    if (reading.outcome != reader::Reading::Outcome::Answer) throw invalid(question(run) + ": " + reading.message);
    sql::render(*semantic::plan(*view, reading.analysis).query, sql::Dialect::Snowflake);
  });
  fmt::println(
      "Question to SQL, {} members and {} values: median {:.3f} ms, 99th percentile {:.3f} ms; indexing {:.0f} ms",
      view->members.size(), values.size() * kValues, timings.median() * 1e3, timings.percentile(99) * 1e3,
      indexing * 1e3);
  return timings.median() < 1e-3 ? 0 : 1;
}

}  // namespace
}  // namespace glossa::bench

int main() { return glossa::bench::measure(); }
