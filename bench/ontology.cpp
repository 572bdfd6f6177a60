// Import, start-up, search and edits at 10,000 and 100,000 nodes, beside SQLite's FTS5 over the same text.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <random>

#include "app/home.h"
#include "base/text.h"
#include "project/import.h"
#include "scratch_folder.h"
#include "timing.h"

namespace glossa::bench {
namespace {

constexpr int kDomains = 20;
constexpr int kVocabulary = 30'000;
constexpr std::size_t kHits = 10;

// Made-up words whose frequencies follow Zipf's law, as those of real text do.
class Prose {
 public:
  std::string text(int count) {
    std::vector<std::string> parts;
    while (std::ssize(parts) < count) {
      std::string word;
      for (int rank = 100 + static_cast<int>(std::pow(kVocabulary, uniform_(random_))); rank > 0; rank /= 70) {
        word += {"bcdfgklmnprtvz"[rank % 14], "aoiuy"[rank / 14 % 5]};
      }
      parts.push_back(word + "n");
    }
    return fmt::to_string(fmt::join(parts, " "));
  }

 private:
  std::mt19937 random_{1};
  std::uniform_real_distribution<double> uniform_;
};

void measure(int nodes) {
  const ScratchFolder folder;
  Prose prose;
  catalog::Sqlite fts(folder / "fts.db", {{"CREATE VIRTUAL TABLE nodes USING fts5(name, synonyms, definition)"}});
  fts.execute("BEGIN");
  std::string csv = "name,synonyms,definition,domain\n";
  for (int i = 0; i < nodes; ++i) {
    const std::array row{fmt::format("{} {}", prose.text(2), i), prose.text(2), prose.text(15)};
    csv += fmt::format("{},D{}\n", fmt::join(row, ","), i % kDomains);
    fts.execute("INSERT INTO nodes VALUES (?, ?, ?)", {row[0], row[1], row[2]});
  }
  fts.execute("COMMIT");
  const std::string file = folder.write("nodes.csv", csv);

  const double import = seconds_of([&] {
    app::Home home(folder / "home");
    session::Context context(home.services(), {}, session::Context::Mode::Write);
    project::import_ontology(context, {file}, {.approve = true});
    context.commit();
  });
  app::Home home(folder / "home");
  const double start = seconds_of([&] { home.search({}, "first", kHits); });

  std::vector<std::string> queries;
  while (queries.size() < 500) queries.push_back(prose.text(1 + static_cast<int>(queries.size() % 3)));
  const Timings ours(2, [&](int run) { home.search({}, queries[run % queries.size()], kHits); });
  const Timings theirs(4, [&](int run) {
    std::string any;
    for (const Word& word : words(queries[run % queries.size()])) any += (any.empty() ? "" : " OR ") + word.text;
    for (auto rows =
             fts.select("SELECT * FROM nodes WHERE nodes MATCH ? ORDER BY bm25(nodes, 12, 5, 1) LIMIT 10", {any});
         rows.next();) {
    }
  });

  const Source edit(
      "edit",
      R"(SELECT SYSTEM$DRAFT_ONTOLOGY_TERM('{"name": "Novelty", "domainName": "D1"}'), SYSTEM$APPROVE_ONTOLOGY_TERM('D1.Novelty'))");
  const double write = seconds_of([&] { session::Session(home.services(), {}).execute(sql::Parser(edit)); });
  const double next = seconds_of([&] {
    if (home.search({}, "novelty", kHits).empty()) throw invalid("the edit was not found");
  });
  fmt::println("| {} | {:.2f} s | {:.2f} s | {:.2f}, {:.2f} ms | {:.2f}, {:.2f} ms | {:.0f} ms | {:.1f} ms |", nodes,
               import, start, ours.median() * 1e3, ours.percentile(99) * 1e3, theirs.median() * 1e3,
               theirs.percentile(99) * 1e3, write * 1e3, next * 1e3);
}

}  // namespace
}  // namespace glossa::bench

int main() {
  ::setenv("GLOSSA_EMBEDDING_MODEL", "/no-embedding-model", 1);  // the targets are for words alone
  fmt::println(
      "| Nodes | Import | First search | Search: median, p99 | FTS5: median, p99 | Edit | Next search "
      "|\n|---|---|---|---|---|---|---|");
  for (const int nodes : {10'000, 100'000}) glossa::bench::measure(nodes);
}
