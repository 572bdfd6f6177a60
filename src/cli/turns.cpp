// glossa turns and glossa report.

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/json.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/progress.h"
#include "cli/turn_filters.h"
#include "evals/suite.h"
#include "monitor/external_agent.h"
#include "monitor/sight.h"
#include "monitor/statements.h"
#include "monitor/sync.h"
#include "monitor/turn_details.h"
#include "turns/contract.h"

namespace glossa::cli {
namespace {

using session::Context;

struct TurnOptions {
  turns::Listing listing{.limit = 20};
  std::string by = "agent";
  std::int64_t id = 0;
  std::string rating;
  std::string message;
  std::string agent;
  std::string connection;
  std::string query = std::string(monitor::kUsualTurnsQuery);
  std::string file;
  bool full = false;
};

// A home, opened for one request.
struct Opened {
  explicit Opened(const Options& options)
      : home(options.home_folder()), context(home.services(), options.caller(), Context::Mode::Read) {}

  app::Home home;
  Context context;
};

// For a terminal: without these columns, and with each cell as `cell` shows it.
ResultSet for_people(const ResultSet& result, const std::set<std::string>& left_out,
                     std::string (*cell)(const std::string& column, const Value&)) {
  ResultSet shown{.rows = std::vector<Row>(result.rows.size())};
  for (std::size_t i = 0; i < result.columns.size(); ++i) {
    const Column& column = result.columns[i];
    if (left_out.contains(column.name)) continue;
    shown.columns.push_back(column);
    for (std::size_t row = 0; row < result.rows.size(); ++row) {
      const Value& value = result.rows[row][i];
      const std::string text = is_null(value) ? "-" : cell(column.name, value);
      shown.rows[row].push_back(column.type.is_number() ? Value(Decimal{text}) : Value(text));
    }
  }
  return shown;
}

std::string short_cell(const std::string& column, const Value& value) {
  constexpr std::size_t kWidest = 70;
  if (column == "completeness" || column == "no_model") return fmt::format("{:.1f}%", *as_number(value) * 100);
  if (const auto* real = std::get_if<double>(&value)) return fmt::format("{:.{}f}", *real, *real < 100 ? 1 : 0);
  if (const auto* moment = std::get_if<Timestamp>(&value)) return moment->iso().substr(0, 19);
  std::string text = to_text(value);
  if (column != "question" || text.size() <= kWidest) return text;
  text.resize(kWidest);
  return text.substr(0, first_invalid_utf8(text).value_or(kWidest)) + "...";
}

int list_turns_command(const Options& options, const TurnOptions& own) {
  Opened open(options);
  const ResultSet found = monitor::list_turns(open.context, open.home.log(), own.listing);
  if (options.format != Format::Table) {
    print_result(found, options.format);
  } else if (found.rows.empty()) {
    print_note("There are no such turns that this role can see.");
  } else {
    print_result(for_people(found, {"role", "view", "conversation", "cursor"}, short_cell), options.format);
    if (found.rows.size() == own.listing.limit)
      print_note("For older ones: --after " + to_text(found.rows.back().back()));
  }
  return 0;
}

std::string plain_text(const Json& value) { return value.is_string() ? value.get<std::string>() : dump(value); }

void print_logged_turn(const Json& turn) {
  const auto line = [](std::string_view label, const Json& value) {
    if (!value.empty()) print_lines(fmt::format("{:<16}{}", label, plain_text(value)));
  };
  for (const char* key : {"id", "request_id", "asked_at", "agent", "view", "user", "role", "surface", "conversation",
                          "outcome", "milliseconds", "model", "input_tokens", "output_tokens", "cost", "question",
                          "interpretation", "verified_query", "analysis"}) {
    line(key, turn[key]);
  }
  for (const Json& phrase : turn["missing"]) line("missing", phrase);
  for (const Json& node : turn["definitions"]) {
    const std::string formula = node["formula"].is_null() ? "" : " Formula: " + plain_text(node["formula"]);
    line("definition", fmt::format("{}: {}{}", plain_text(node["name"]), plain_text(node["definition"]), formula));
  }
  for (const Json& warning : turn["warnings"]) line("warning", warning["message"]);
  for (const Json& one : turn["feedback"]) {
    const std::string message = one["message"].is_null() ? "" : ": " + plain_text(one["message"]);
    line("feedback", (one["positive"] == true ? "up" : "down") + message);
  }
  for (const Json& step : turn["timeline"]) {
    std::string text = plain_text(step["type"]) + (step["type"] == "sql" ? "" : " " + plain_text(step["name"]));
    if (!step["status"].is_null()) text += ", " + plain_text(step["status"]);
    if (step.contains("rows")) text += ", rows: " + plain_text(step["rows"]);
    if (!step["milliseconds"].is_null()) {
      text += fmt::format(", at {:.1f} ms for {:.1f} ms", step["start_ms"].get<double>(),
                          step["milliseconds"].get<double>());
    }
    line("step", text);
  }
  if (!turn["error"].is_null()) line("error", turn["error"]["message"]);
  for (const char* key : {"answer", "sql"}) {
    if (!turn[key].is_null()) print_lines("\n" + plain_text(turn[key]));
  }
  if (turn["withheld"] == true)
    print_note("The reply and definitions are withheld: a domain or a policy keeps them from this role.");
}

int show_turn_command(const Options& options, const TurnOptions& own) {
  Opened open(options);
  const Json turn = monitor::describe_turn(open.context, open.home.log(), own.id);
  options.format == Format::Json ? print(dump(turn) + "\n") : print_logged_turn(turn);
  return 0;
}

int export_turns_command(const Options& options, const TurnOptions& own) {
  Opened open(options);
  const bool csv = options.format == Format::Csv;
  Row row;
  for (const turns::ContractColumn& column : turns::contract_columns()) row.emplace_back(std::string(column.name));
  if (csv) print_csv_line(row);
  const turns::Listing all{.filter = own.listing.filter, .in_full = true, .oldest_first = true};
  turns::scan(open.home.log(), monitor::sight_of(open.context), all, [&](const turns::Entry& entry) {
    if (csv) {
      std::ranges::transform(turns::contract_columns(), row.begin(),
                             [&](const auto& column) { return column.of(entry); });
      print_csv_line(row);
    } else {
      print(turns::contract_line(entry) + "\n");
    }
    return true;
  });
  return 0;
}

int rate_turn_command(const Options& options, const TurnOptions& own) {
  Opened open(options);
  monitor::rate_turn(open.context, open.home.log(), own.id, own.rating == "up", own.message);
  print_note(fmt::format("Turn {} has a thumbs-{}.", own.id, own.rating));
  return 0;
}

int purge_turns_command(const Options& options) {
  Opened open(options);
  print_note(fmt::format("Turns deleted: {}.", monitor::purge_turns(open.context, open.home.log())));
  return 0;
}

int test_query_command(const Options& options, const TurnOptions& own) {
  if (own.agent.empty() && own.connection.empty()) throw invalid("name an external agent, or pass --connection");
  Opened open(options);
  const monitor::QueryTest test =
      own.connection.empty()
          ? monitor::test_agent(open.context, option_name("AGENT", own.agent))
          : monitor::test_query(open.context, option_name("--connection", own.connection), own.query);
  const auto line = [](std::string_view label, const std::vector<std::string>& columns) {
    if (!columns.empty()) print_lines(fmt::format("{}: {}.", label, enumerate(columns)));
  };
  if (options.format == Format::Json) {
    print(dump(to_json(test)) + "\n");
  } else {
    if (test.missing_required.empty()) print_lines("The query has every required column.");
    line("Missing, and required", test.missing_required);
    line("Left out, and optional", test.omitted_optional);
    line("Not in turns/v1, and ignored", test.ignored);
  }
  return test.missing_required.empty() ? 0 : 1;
}

int sync_command(const Options& options, const TurnOptions& own) {
  Opened open(options);
  ProgressBar bar;
  const auto progress = [&](std::int64_t rows, std::optional<double> share) {
    bar.show(share.value_or(0), fmt::format("{} rows", rows));
  };
  const turns::Sync done = monitor::sync(
      open.context, open.home.log(), evals::models_asked,
      {.agent = option_name("AGENT", own.agent), .full = own.full, .file = own.file, .progress = progress});
  bar.clear();
  if (options.format != Format::Table) {
    print_result(monitor::sync_rows({done}), options.format);
    return 0;
  }
  print_lines(fmt::format("Rows read: {}. Stored: {} ({} new, {} updated). Unchanged: {}. Skipped: {}.", done.read,
                          done.added + done.updated, done.added, done.updated, done.unchanged, done.skipped()));
  for (const turns::Sync::Skip& skip : done.skips) {
    print_lines(fmt::format("Skipped {}: {} (first at {}).", skip.rows, skip.reason, skip.example));
  }
  if (!done.uncovered.empty()) print_lines("In the log, but in no eval: " + enumerate(done.uncovered) + ".");
  return 0;
}

int syncs_command(const Options& options, const TurnOptions& own) {
  Opened open(options);
  const auto syncs = monitor::list_syncs(open.context, open.home.log(), option_name("AGENT", own.agent));
  print_result(monitor::sync_rows(syncs), options.format);
  return 0;
}

int report_command(const Options& options, const TurnOptions& own) {
  std::vector<std::string> by;
  for (const auto key : std::views::split(own.by, ',')) by.emplace_back(trim(std::string_view(key)));
  std::erase(by, "none");
  Opened open(options);
  const ResultSet report = monitor::report_turns(open.context, open.home.log(), own.listing.filter, by);
  if (options.format != Format::Table) {
    print_result(report, options.format);
  } else if (report.rows.empty()) {
    print_note("There are no such turns that this role can see.");
  } else {
    const std::set<std::string> left_out = {"agent_type", "answered",     "clarified",     "error_rate",
                                            "unpriced",   "input_tokens", "output_tokens", "last_asked"};
    print_result(for_people(report, left_out, short_cell), options.format);
  }
  print_warnings(open.context.warnings());
  return 0;
}

void add_listing_options(Command command, TurnOptions& own) {
  add_turn_filters(command, own.listing.filter);
  command.option("--limit", own.listing.limit, "How many").between(1, monitor::kMaxListedTurns).with_default_shown();
  add_checked_option(command, {"after", "CURSOR", "Go on where a list ended"},
                     [&](const std::string& text) { own.listing.after = monitor::parse_cursor(text); });
}

void add_sync_commands(Command group, Options& options, TurnOptions& own) {
  const Command test = group.add("test", "Check that a query has the columns of turns/v1, reading no row",
                                 "glossa turns test analyst", [&] { return test_query_command(options, own); });
  const Option agent = test.option("AGENT", own.agent, "An external agent");
  const Option connection =
      test.option("--connection", own.connection, "In place of an agent's").shown_as("NAME").excludes(agent);
  test.option("--query", own.query, "In the engine's SQL").shown_as("SQL").with_default_shown().needs(connection);

  const Command sync = group.add("sync", "Copy an external agent's new turns into the log", "glossa turns sync analyst",
                                 [&] { return sync_command(options, own); });
  sync.option("AGENT", own.agent, "Made with CREATE EXTERNAL AGENT").required();
  sync.option("--file", own.file, "JSON Lines of turns/v1, in place of its connection").shown_as("FILE");
  sync.flag("--full", own.full, "Read every row again");
  group
      .add("syncs", "List an external agent's syncs", "glossa turns syncs analyst",
           [&] { return syncs_command(options, own); })
      .option("AGENT", own.agent, "An external agent")
      .required();
}

}  // namespace

void add_turn_commands(Command program, Options& options) {
  auto& own = program.own<TurnOptions>();
  const auto list = [&] { return list_turns_command(options, own); };
  const Command group = program.add("turns", "List, show, export and sync logged questions",
                                    "glossa turns --outcome decline --since 7d", list);
  add_listing_options(group, own);
  add_listing_options(group.add("list", "List turns, newest first", "glossa turns list --feedback down", list), own);
  group
      .add("show", "Show one turn with its steps, SQL, definitions and feedback", "glossa turns show 42",
           [&] { return show_turn_command(options, own); })
      .option("ID", own.id, "As listed")
      .required();
  add_turn_filters(group.add("export", "Print turns as turns/v1, in JSON Lines or with --format csv",
                             "glossa turns export --since 2027-01-01 > turns.jsonl",
                             [&] { return export_turns_command(options, own); }),
                   own.listing.filter);
  const Command rate = group.add("rate", "Give feedback on a turn of your own", "glossa turns rate 42 down",
                                 [&] { return rate_turn_command(options, own); });
  rate.option("ID", own.id, "As listed").required();
  rate.option("THUMB", own.rating, "Whether the reply was good").one_of({"up", "down"}).required();
  rate.option("--message", own.message, "Why").shown_as("TEXT");
  group.add("purge", "Delete expired turns, and those of dropped external agents", "glossa turns purge",
            [&] { return purge_turns_command(options); });
  add_sync_commands(group, options, own);

  const Command report =
      program.add("report", "Report volume, completeness, errors, latency, feedback, users and cost",
                  "glossa report --by agent,week --since 4w", [&] { return report_command(options, own); });
  report
      .option(
          "--by", own.by,
          "Any of agent, user, view, surface and model, and one of hour, day, week, month, quarter and year; or none")
      .shown_as("KEY,...")
      .with_default_shown();
  add_turn_filters(report, own.listing.filter);
}

}  // namespace glossa::cli
