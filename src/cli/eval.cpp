#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>

#include "app/evals.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/progress.h"
#include "evals/feedback.h"
#include "evals/history.h"
#include "evals/report.h"

namespace glossa::cli {
namespace {

using catalog::Kind;
using session::Context;

struct EvalOptions {
  std::string file;
  std::string suite;
  bool verified = false;
  std::string connection;
  std::string junit;
  std::vector<std::string> thresholds;
  bool fail_on_regression = false;
  std::int64_t number = 0;  // of a run or a turn
  std::string gold_sql;
  std::size_t limit = 20;
};

Json tally_json(const evals::Tally& tally) {
  Json json = {{"cases", tally.cases},
               {"right", tally.right},
               {"wrong", tally.wrong},
               {"declined", tally.declined},
               {"clarified", tally.clarified},
               {"answers", tally.answers},
               {"wrong_with_caveat", tally.wrong_with_caveat},
               {"errors", tally.errors},
               {"broken", tally.broken},
               {"skipped", tally.skipped}};
  for (const auto& [name, share] : tally.rates()) {
    if (name != "right") json[name] = share ? Json(*share) : Json();
  }
  return json;
}

std::map<std::string, evals::Tally> by_kind(const evals::Run& run) {
  std::map<std::string, evals::Tally> kinds;
  for (const evals::Result& result : run.results) kinds[result.kind].add(result.score);
  return kinds;
}

std::vector<std::string> ids_where(const evals::Run& run, bool (evals::Result::*holds)() const) {
  std::vector<std::string> ids;
  for (const evals::Result& result : run.results) {
    if ((result.*holds)()) ids.push_back(result.id);
  }
  return ids;
}

void print_kinds(const evals::Run& run) {
  ResultSet table = session::text_columns({"kind", "cases", "right", "wrong", "declined", "clarified"});
  const auto add = [&](const std::string& kind, const evals::Tally& tally) {
    Row& row = table.rows.emplace_back(Row{kind});
    for (const int count : {tally.cases, tally.right, tally.wrong, tally.declined, tally.clarified}) {
      row.emplace_back(std::int64_t{count});
    }
  };
  if (const auto kinds = by_kind(run); kinds.size() > 1 || !kinds.contains("")) {
    for (const auto& [kind, tally] : kinds) add(kind, tally);
  }
  add("all", run.tally());
  print_result(table, Format::Table);
}

void print_scores(const evals::Run& run) {
  const evals::Tally total = run.tally();
  const auto percent = [](const evals::Rate& rate) {
    return rate.share ? evals::show_percent(*rate.share) : "not measured";
  };
  const auto [right, accuracy, completeness, restraint] = total.rates();
  print(fmt::format("\n{} of {} right ({}). {} of {} answers wrong, {} of them with a caveat.\n", total.right,
                    total.cases - total.skipped, percent(right), total.wrong, total.answers, total.wrong_with_caveat));
  if (total.errors + total.broken + total.skipped > 0) {
    print(fmt::format("Failed turns: {}. Broken cases: {}. Skipped cases: {}.\n", total.errors, total.broken,
                      total.skipped));
  }
  const Value cost = run.cost_per_question();
  print(fmt::format("Accuracy {}, completeness {}, restraint {}, cost per question {}.\n", percent(accuracy),
                    percent(completeness), percent(restraint), is_null(cost) ? "not measured" : to_text(cost)));
  if (run.previous == 0) return print(fmt::format("Run {}, with none before it to compare with.\n", run.id));
  const std::vector<std::string> regressed = ids_where(run, &evals::Result::regressed);
  print_lines(fmt::format("Run {}. Since run {}: {} fixed, {} regressed{}.", run.id, run.previous,
                          ids_where(run, &evals::Result::fixed).size(), regressed.size(),
                          regressed.empty() ? "" : " (" + enumerate(regressed) + ")"));
}

void print_run(const evals::Run& run, Format format, bool with_results) {
  if (format == Format::Table) {
    for (const evals::Result& result : run.results) {
      if (result.right()) continue;
      print_lines(fmt::format("{} {}{}: {}\n    {}", result.id, show(result.score.verdict),
                              result.regressed() ? " (regressed)" : "", result.question, result.score.reason));
      if (with_results && !result.actual.empty()) {
        print_lines(fmt::format("    expected: {}\n    actual:   {}", result.expected, result.actual));
      }
    }
    print(std::ranges::all_of(run.results, &evals::Result::right) ? "" : "\n");
    print_kinds(run);
    return print_scores(run);
  }
  ResultSet cases = evals::itemize(run);
  cases.columns.resize(with_results ? cases.columns.size() : 5);
  for (Row& row : cases.rows) row.resize(cases.columns.size());
  if (format == Format::Csv) return print_result(cases, format);
  Json summary = tally_json(run.tally());
  for (const auto& [kind, tally] : by_kind(run)) summary["kinds"][kind] = tally_json(tally);
  summary.update({{"run", run.id},
                  {"previous_run", run.previous != 0 ? Json(run.previous) : Json()},
                  {"regressed", ids_where(run, &evals::Result::regressed)},
                  {"fixed", ids_where(run, &evals::Result::fixed)}});
  // Written by hand, since a JSON number would round it.
  const Value cost = run.cost_per_question();
  print_json_with_rows(
      fmt::format(R"({{"cost_per_question":{},{})", is_null(cost) ? "null" : to_text(cost), dump(summary).substr(1)),
      cases);
}

// The exit status.
int judge(const evals::Run& run, const EvalOptions& own) {
  const evals::Tally total = run.tally();
  std::vector<std::string> faults;
  for (const std::string& threshold : own.thresholds) {
    const std::string fault = evals::Threshold::parse(threshold).value().shortfall(total);
    if (!fault.empty()) faults.push_back(fault);
  }
  const std::size_t regressed = ids_where(run, &evals::Result::regressed).size();
  if (own.fail_on_regression && regressed > 0) faults.push_back(fmt::format("{} of the cases regressed", regressed));
  if (total.broken > 0) faults.push_back(fmt::format("{} of the cases could not be run", total.broken));
  if (!faults.empty()) print_note("Failed: " + enumerate(faults) + ".");
  return faults.empty() ? 0 : 1;
}

evals::Target target_in(const Options& options, const EvalOptions& own) {
  const app::Target named = options.target();
  evals::Target target{named.view ? Kind::SemanticView : Kind::Agent,
                       named.view.value_or(named.agent.value_or(Name{}))};
  if (own.connection.empty()) return target;
  if (!named.view) throw invalid("--connection needs --view, with the full name of a semantic view of that account");
  target.connection = option_name("--connection", own.connection);
  return target;
}

// The file is opened before the work that it is to hold, which may have cost money.
class JunitFile {
 public:
  explicit JunitFile(std::string path) : path_(std::move(path)) {
    if (!path_.empty()) check(std::ofstream(path_, std::ios::app));
  }
  void write(const evals::Run& run) const {
    if (!path_.empty()) check((std::ofstream(path_) << evals::junit_of(run)).flush());
  }

 private:
  void check(const std::ostream& stream) const {
    if (!stream) throw Error(ErrorKind::Failed, fmt::format("cannot write {}: {}", path_, std::strerror(errno)));
  }
  std::string path_;
};

int eval_command(const Options& options, const EvalOptions& own) {
  constexpr int kWrongUsage = 2;
  if (own.file.empty() && own.suite.empty() && !own.verified) {
    print_note("Give a FILE, --suite NAME or --verified.\nRun with --help for more information.");
    return kWrongUsage;
  }
  evals::Suite suite = own.file.empty() ? evals::Suite{} : evals::file_suite(own.file);
  app::Home home(options.home_folder());
  Context context(home.services(), options.caller(), Context::Mode::Read);
  const evals::Target target = target_in(options, own);
  if (!own.suite.empty()) {
    suite = evals::stored_suite(context, evals::find_suite(context, option_name("--suite", own.suite), "USAGE"));
  } else if (own.verified) {
    if (!options.agent.empty()) throw invalid("verified queries test a view, not an agent").hint("pass --view");
    suite = evals::verified_suite(context, app::Home::find(context, {.view = target.name}));
  }
  const JunitFile junit(own.junit);
  ProgressBar bar;
  const evals::Run run = app::run_eval(home, context, suite, target, std::bind_front(&ProgressBar::count, &bar));
  bar.clear();
  print_run(run, options.format, false);
  print_warnings(context.warnings());
  junit.write(run);
  return judge(run, own);
}

int show_run_command(const Options& options, const EvalOptions& own) {
  app::Home home(options.home_folder());
  Context context(home.services(), options.caller(), Context::Mode::Read);
  const evals::Run run = evals::History(context).find(own.number);
  print_run(run, options.format, true);
  if (!run.ended) print_note(fmt::format("This run has done only {} of {} cases.", run.results.size(), run.cases));
  JunitFile(own.junit).write(run);
  return 0;
}

int list_runs_command(const Options& options, const EvalOptions& own) {
  app::Home home(options.home_folder());
  Context context(home.services(), options.caller(), Context::Mode::Read);
  evals::History::Filter filter;
  if (!own.suite.empty()) filter.suite = &evals::find_suite(context, option_name("--suite", own.suite), "");
  const ResultSet runs = evals::summarize(evals::History(context).list(filter, own.limit));
  print_result(for_format(runs, options.format,
                          {"id", "started_on", "status", "suite", "target", "role", "cases", "right", "regressed"}),
               options.format);
  return 0;
}

int save_suite_command(const Options& options, const EvalOptions& own) {
  if (!own.connection.empty()) throw invalid("a suite keeps no connection").hint("save it for an external agent");
  const evals::Suite suite = evals::file_suite(own.file);
  app::Home home(options.home_folder());
  Context context(home.services(), options.caller(), Context::Mode::Write);
  const Name name = session::qualify(context.caller().current, Kind::EvalSuite, option_name("--into", own.suite));
  const catalog::Object* before = session::lookup(context.snapshot(), Kind::EvalSuite, name);
  if (before != nullptr && !context.access().sees(*before)) before = nullptr;
  evals::Target target = target_in(options, own);
  if (target.named()) {
    target = app::find_eval_target(context, target);
  } else if (before != nullptr) {
    target = evals::stored_suite(context, *before).target;
  }
  evals::create_suite(context, {Kind::EvalSuite, name, session::Creation::Mode::Alter}, target, suite.cases,
                      before != nullptr ? std::string(before->comment) : "");
  context.commit();
  print_result(session::status(fmt::format("Cases saved in {}: {}.", name.show(), suite.cases.size())), options.format);
  return 0;
}

int add_turn_command(const Options& options, const EvalOptions& own) {
  app::Home home(options.home_folder());
  Context context(home.services(), options.caller(), Context::Mode::Write);
  const ResultSet status =
      evals::add_turn(context, home.log(), option_name("--into", own.suite), own.number, own.gold_sql);
  context.commit();
  print_result(status, options.format);
  return 0;
}

void add_suite_commands(Command eval, Options& options, EvalOptions& own) {
  const Command save = eval.add("save", "Store a file's cases as a suite",
                                "glossa eval save questions.jsonl --into shop.sales.weekly --agent sales_agent",
                                [&] { return save_suite_command(options, own); });
  save.option("CASES", own.file, "JSON Lines, a question a line").required();
  save.option("--into", own.suite, "The suite to make or update").shown_as("DB.SCHEMA.SUITE").required();
  options.add_target(save);
  const Command add = eval.add("add", "Make a logged turn a case of a suite", "glossa eval add 812 --into weekly",
                               [&] { return add_turn_command(options, own); });
  add.option("TURN", own.number, "The turn's number").required();
  add.option("--into", own.suite, "The suite").shown_as("SUITE").required();
  add.option("--sql", own.gold_sql, "The right SQL, in place of the turn's").shown_as("TEXT");
  const Command runs = eval.add("runs", "List the latest runs", "glossa eval runs --suite weekly",
                                [&] { return list_runs_command(options, own); });
  runs.option("--suite", own.suite, "Only this suite's").shown_as("NAME");
  runs.option("--limit", own.limit, "At most this many").with_default_shown();
  const Command show = eval.add("show", "Show a run, with what was expected beside what came", "glossa eval show 12",
                                [&] { return show_run_command(options, own); });
  show.option("RUN", own.number, "The run's number").required();
  show.option("--junit", own.junit, "Write it as JUnit XML too").shown_as("FILE");
}

}  // namespace

void add_eval_commands(Command program, Options& options) {
  auto& own = program.own<EvalOptions>();
  const Command eval =
      program.add("eval", "Score a set of questions against their expected results",
                  "glossa eval questions.jsonl --view sales", [&] { return eval_command(options, own); });
  const Option file = eval.option("FILE", own.file, "JSON Lines, a question a line");
  const Option suite =
      eval.option("--suite", own.suite, "A stored suite, in place of FILE").shown_as("NAME").excludes(file);
  const Option verified = eval.flag("--verified", own.verified, "The view's own verified queries, in place of FILE")
                              .excludes(file)
                              .excludes(suite);
  options.add_target(eval);
  eval.option("--connection", own.connection, "Ask --view through the Cortex Analyst of this connection")
      .shown_as("NAME")
      .excludes(verified);
  eval.option("--junit", own.junit, "Write the run as JUnit XML too").shown_as("FILE");
  eval.option("--fail-under", own.thresholds, "Fail below this share of right cases, or of a score: accuracy=95%")
      .shown_as("[SCORE=]SHARE")
      .checked([](const std::string& text) {
        return evals::Threshold::parse(text) ? "" : "write 90%, or accuracy=, completeness= or restraint= before it";
      });
  eval.flag("--fail-on-regression", own.fail_on_regression, "Fail if a case that was right in the last run is not");
  options.add_now(eval);
  options.add_schema(eval);
  add_suite_commands(eval, options, own);
}

}  // namespace glossa::cli
