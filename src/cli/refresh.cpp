#include "cli/commands.h"
#include "session/remote_databases.h"
#include "session/session.h"

namespace glossa::cli {
namespace {

int refresh_command(const Options& options) {
  app::Home home(options.home_folder());
  std::vector<std::string> databases;
  databases.reserve(options.arguments.size());
  for (const std::string& name : options.arguments) databases.push_back(option_name("DATABASE", name).show());
  if (databases.empty()) {
    const session::Context context(home.services(), options.caller(), session::Context::Mode::Read);
    for (const catalog::Object* database : session::visible_in(context, nullptr, catalog::Kind::Database)) {
      if (!context.access().owns(*database) || session::database_source(*database).connection.empty()) continue;
      databases.push_back(quote_identifier(database->name));
    }
  }
  if (databases.empty()) {
    throw invalid("this role owns no database that was created from a connection")
        .hint("make one with CREATE DATABASE d FROM CONNECTION c");
  }

  // An engine that is down does not hold the others back.
  int status = 0;
  ResultSet changes = session::text_columns({"table", "change"});
  session::Session session(home.services(), options.caller());
  for (const std::string& database : databases) {
    try {
      const Source statement("refresh", "ALTER DATABASE " + database + " REFRESH");
      const session::Outcome outcome = session.execute(sql::Parser(statement));
      changes.rows.append_range(outcome.result.rows);
      print_warnings(outcome.warnings);
    } catch (const Error& error) {
      print_error(error.report());
      status = 1;
    }
  }
  print_result(changes, options.format);
  return status;
}

}  // namespace

void add_refresh_command(Command program, Options& options) {
  const Command refresh = program.add("refresh", "Catch up with the tables and values of remote databases",
                                      "dbt build && glossa refresh", [&] { return refresh_command(options); });
  refresh.option("DATABASE", options.arguments, "Databases from connections (else all that the role owns)");
}

}  // namespace glossa::cli
