#include <fmt/format.h>

#include "base/json.h"
#include "cli/commands.h"
#include "cli/progress.h"
#include "evals/score.h"

namespace glossa::cli {
namespace {

evals::Score run_case(app::Home& home, const Options& options, const evals::Case& asked) {
  session::Caller caller = options.caller();
  if (asked.now) caller.now = asked.now;
  std::int64_t thread = 0;
  for (const std::string& earlier : asked.history) thread = home.ask(caller, options.target(), earlier, thread).thread;
  return evals::score(asked, home.ask(caller, options.target(), asked.question, thread));
}

Json to_json(const evals::Tally& tally) {
  return {{"cases", tally.cases},
          {"right", tally.right},
          {"wrong", tally.wrong},
          {"declined", tally.declined},
          {"clarified", tally.clarified},
          {"answers", tally.answers},
          {"wrong_with_caveat", tally.wrong_with_caveat}};
}

Row to_row(const std::string& kind, const evals::Tally& tally) {
  Row row = {kind};
  for (const int count : {tally.cases, tally.right, tally.wrong, tally.declined, tally.clarified})
    row.emplace_back(std::int64_t{count});
  return row;
}

void print_summary(const ResultSet& scores, const std::map<std::string, evals::Tally>& kinds,
                   const evals::Tally& total) {
  for (const Row& row : scores.rows) {
    if (to_text(row[2]) == "right") continue;
    print_lines(fmt::format("{} {}: {}\n    {}", to_text(row[0]), to_text(row[2]), to_text(row[3]), to_text(row[4])));
  }
  ResultSet table = session::text_columns({"kind", "cases", "right", "wrong", "declined", "clarified"});
  for (const auto& [kind, tally] : kinds) table.rows.push_back(to_row(kind, tally));
  table.rows.push_back(to_row("all", total));
  print(total.right < total.cases ? "\n" : "");
  print_result(table, Format::Table);
  print(fmt::format("\n{} of {} right ({:.0f}%). {} of {} answers wrong, {} of them with a caveat.\n", total.right,
                    total.cases, 100.0 * total.right / total.cases, total.wrong, total.answers,
                    total.wrong_with_caveat));
}

int eval_command(const Options& options, const std::string& file) {
  const Source source = read_source(file);
  const std::vector<evals::Case> cases = within(source, [&] { return evals::read_cases(source); });
  app::Home home(options.home_folder());

  ResultSet scores = session::text_columns({"id", "kind", "verdict", "question", "reason"});
  std::map<std::string, evals::Tally> kinds;
  evals::Tally total;
  ProgressBar progress;
  for (const evals::Case& asked : cases) {
    const evals::Score score = run_case(home, options, asked);
    scores.rows.push_back({asked.id, asked.kind, std::string(show(score.verdict)), asked.question, score.reason});
    kinds[asked.kind].add(asked, score);
    total.add(asked, score);
    progress.count(scores.rows.size(), cases.size());
  }
  progress.clear();

  if (options.format == Format::Table) print_summary(scores, kinds, total);
  if (options.format == Format::Csv) print_result(scores, Format::Csv);
  if (options.format == Format::Json) {
    Json summary = to_json(total);
    for (const auto& [kind, tally] : kinds) summary["kinds"][kind] = to_json(tally);
    print_json_with_rows(dump(summary), scores);
  }
  return 0;
}

}  // namespace

void add_eval_commands(Command program, Options& options) {
  auto& file = program.own<std::string>();
  const Command eval =
      program.add("eval", "Score a set of questions against their expected results",
                  "glossa eval questions.jsonl --view sales", [&] { return eval_command(options, file); });
  eval.option("FILE", file, "JSON Lines, a question a line").required();
  options.add_target(eval);
  options.add_now(eval);
}

}  // namespace glossa::cli
