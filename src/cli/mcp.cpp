#include "cli/commands.h"
#include "server/mcp/transports.h"

namespace glossa::cli {

int mcp_command(const Options& options) {
  app::Home home(options.home_folder());
  // A role that does not exist is told at the start, not in each result.
  session::Context(home.services(), options.caller(), session::Context::Mode::Read).caller();
  std::optional<Name> declared;
  if (!options.arguments.empty()) declared = option_name("SERVER", options.text());
  server::mcp::serve_standard_streams(home, options.caller(), declared);
  return 0;
}

}  // namespace glossa::cli
