#include <fmt/ranges.h>

#include <cstdlib>

#include "cli/commands.h"
#include "cli/interruption.h"

namespace glossa::cli {

Name option_name(const std::string& option, const std::string& value) {
  const Source source(option, value);
  return {within(source, [&] { return sql::parse_name(source); }).parts};
}

void Options::add_common(Command program) {
  const auto filled = [](const std::string& value) { return value.empty() ? "it is empty" : ""; };
  program.option("--home", home, "The folder that holds everything (else GLOSSA_HOME, else .glossa)")
      .shown_as("DIR")
      .checked(filled);
  program.option("--role", role, "Act with exactly this role (else ACCOUNTADMIN)").shown_as("ROLE").checked(filled);
  const auto take_format = [this](const std::string& name) {
    format = name == "json" ? Format::Json : name == "csv" ? Format::Csv : Format::Table;
  };
  program.option("--format", std::function(take_format), "How results are printed").one_of({"table", "json", "csv"});
}

void Options::add_schema(Command command) {
  command.option("--schema", schema, "The schema of names that give none").shown_as("DB.SCHEMA");
}

void Options::add_now(Command command) {
  command.option("--now", now, "The moment that stands for now")
      .shown_as("TIMESTAMP")
      .checked([](const std::string& text) {
        const bool local = Timestamp::parse(text) && !text.ends_with('Z');
        return local ? "" : "write it in the account's time zone, as 2026-11-18 or 2026-11-18T10:00:00";
      });
}

void Options::add_target(Command command) {
  const Option named = command.option("--agent", agent, "The agent to ask").shown_as("NAME");
  command.option("--view", view, "The semantic view to ask, without the ontology").shown_as("NAME").excludes(named);
}

void Options::add_reading(Command command) {
  command.option("--encoding", reading.encoding, "Of text files that are not UTF-8, such as latin-1").shown_as("NAME");
  const auto take_delimiter = [this](const std::string& text) {
    reading.delimiter = text.size() == 1 ? text[0] : '\t';
  };
  command.option("--delimiter", std::function(take_delimiter), "Between the fields of text files")
      .shown_as("CHARACTER")
      .checked([](const std::string& text) {
        return (text.size() == 1 && text != "\"") || text == "tab" || text == "\\t" ? ""
                                                                                    : "write one character, or tab";
      });
  command.option("--sheet", reading.sheet, "Of a workbook that has several").shown_as("NAME");
  command.option("--header-row", reading.header_row, "The row that names the columns")
      .shown_as("N")
      .between(1, 100'000);
  command.option("--footer-rows", reading.footer_rows, "How many rows at the end are not data")
      .shown_as("N")
      .between(0, 100'000);
}

std::string Options::home_folder() const {
  const char* variable = std::getenv("GLOSSA_HOME");
  return !home.empty() ? home : variable != nullptr && *variable != '\0' ? variable : ".glossa";
}

session::Caller Options::caller() const {
  session::Caller caller{.cancelled = on_interruption()};
  if (!role.empty()) caller.role = caller.ceiling = identifier_from_label(role);
  if (!now.empty()) caller.now = Timestamp::parse(now);
  if (!schema.empty()) {
    const Name name = option_name("--schema", schema);
    if (name.parts.size() != 2) throw invalid(name.show() + " is not a schema").hint("write --schema DB.SCHEMA");
    caller.current = {name.parts[0], name.parts[1]};
  }
  return caller;
}

app::Target Options::target() const {
  app::Target target;
  if (!agent.empty()) target.agent = option_name("--agent", agent);
  if (!view.empty()) target.view = option_name("--view", view);
  return target;
}

std::string Options::text() const { return fmt::to_string(fmt::join(arguments, " ")); }

}  // namespace glossa::cli
