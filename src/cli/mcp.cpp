#include "cli/commands.h"
#include "server/mcp/transports.h"

namespace glossa::cli {
namespace {

int mcp_command(const Options& options) {
  app::Home home(options.home_folder());
  // A role that does not exist is told at the start, not in each result.
  session::Context(home.services(), options.caller(), session::Context::Mode::Read).caller();
  std::optional<Name> declared;
  if (!options.arguments.empty()) declared = option_name("SERVER", options.text());
  server::mcp::serve_standard_streams(home, options.caller(), declared);
  return 0;
}

}  // namespace

void add_mcp_command(Command program, Options& options) {
  const Command mcp = program.add("mcp", "Serve an assistant over MCP, on standard input and output",
                                  "glossa mcp --role analyst", [&] { return mcp_command(options); });
  mcp.option("SERVER", options.arguments, "One made by CREATE MCP SERVER, in place of Glossa's own tools")
      .at_most_one();
  options.add_schema(mcp);
  options.add_now(mcp);
}

}  // namespace glossa::cli
