#include <utility>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/prompt.h"
#include "cli/result_printer.h"

namespace glossa::cli {
namespace {

// Stops at the first statement that fails; those before it stand.
void run_script(session::Session& session, const Source& source, Format format, const std::string& folder) {
  bool first = true;
  for (const sql::Parser& statement : within(source, [&] { return sql::Parser::script(source); })) {
    ResultPrinter printer(format, folder);
    const session::Outcome outcome = session.execute(statement, &printer);
    const bool is_status = outcome.result.columns.size() == 1 && outcome.result.columns[0].name == "status";
    if (!std::exchange(first, false) && format == Format::Table && !is_status) print("\n");
    printer.print();
    print_warnings(outcome.warnings);
  }
}

void run_prompt(session::Session& session, Format format, const std::string& folder) {
  print_note("End each statement with a semicolon. Ctrl-D leaves.");
  std::string text;
  while (const auto line = read_line(text.empty() ? "sql> " : "...> ")) {
    if (text.empty() && trim(*line).empty()) continue;
    text += *line + "\n";
    if (!sql::ends_statement(text)) continue;
    try {
      run_script(session, {"<sql>", std::exchange(text, "")}, format, folder);
    } catch (const Error& error) {
      print_error(error.report());
    }
  }
}

int sql_command(const Options& options, const std::string& file) {
  app::Home home(options.home_folder());
  session::Session session(home.services(), options.caller());
  const std::string& folder = home.services().folder;
  if (!options.arguments.empty()) {
    run_script(session, {"<sql>", options.text()}, options.format, folder);
  } else if (file.empty() && is_interactive()) {
    run_prompt(session, options.format, folder);
  } else {
    run_script(session, read_source(file.empty() || file == "-" ? "/dev/stdin" : file), options.format, folder);
  }
  return 0;
}

}  // namespace

void add_sql_command(Command program, Options& options) {
  auto& file = program.own<std::string>();
  const Command sql = program.add("sql", "Run SQL statements; with none, read them from a prompt or standard input",
                                  "glossa sql \"SHOW SEMANTIC VIEWS\"", [&] { return sql_command(options, file); });
  const Option text = sql.option("TEXT", options.arguments, "Statements");
  sql.option("-f,--file", file, "A file of statements").shown_as("FILE").excludes(text);
  options.add_schema(sql);
  options.add_now(sql);
}

}  // namespace glossa::cli
