#include "server/serve.h"

#include "cli/commands.h"

namespace glossa::cli {

int serve_command(const Options& options) {
  if (!options.role.empty()) throw invalid("serve takes no --role").hint("each request acts as the user who sent it");
  app::Home home(options.home_folder());
  server::serve(home, options.serving, [](const server::Opening& opening) {
    print("Listening on " + opening.url + "\n");
    if (!opening.sign_in_link.empty()) print("Sign in within an hour, once, at " + opening.sign_in_link + "\n");
    flush_output();
  });
  return 0;
}

}  // namespace glossa::cli
