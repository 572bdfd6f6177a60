#include <fmt/ranges.h>

#include <cstdlib>

#include "cli/commands.h"

namespace glossa::cli {

Name option_name(const std::string& option, const std::string& value) {
  const Source source(option, value);
  return {within(source, [&] { return sql::parse_name(source); }).parts};
}

std::string Options::home_folder() const {
  const char* variable = std::getenv("GLOSSA_HOME");
  return !home.empty() ? home : variable != nullptr && *variable != '\0' ? variable : ".glossa";
}

session::Caller Options::caller() const {
  session::Caller caller;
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
