#include "server/serve.h"

#include "cli/commands.h"

namespace glossa::cli {
namespace {

int serve_command(const Options& options, const server::Options& serving) {
  if (!options.role.empty()) throw invalid("serve takes no --role").hint("each request acts as the user who sent it");
  app::Home home(options.home_folder());
  server::serve(home, serving, [](const server::Opening& opening) {
    print("Listening on " + opening.url + "\n");
    if (!opening.sign_in_link.empty()) print("Sign in within an hour, once, at " + opening.sign_in_link + "\n");
    flush_output();
  });
  return 0;
}

}  // namespace

void add_serve_command(Command program, Options& options) {
  auto& serving = program.own<server::Options>();
  const Command serve = program.add("serve", "Serve the web app, Snowflake's APIs and drivers, and MCP",
                                    "glossa serve --host 0.0.0.0 --tls-cert cert.pem --tls-key key.pem",
                                    [&] { return serve_command(options, serving); });
  serve.option("--host", serving.host, "The address to listen on").shown_as("H").with_default_shown();
  serve.option("--port", serving.port, "0 takes any that is free").with_default_shown().between(0, 65535);
  const Option certificate = serve.option("--tls-cert", serving.certificate, "A PEM certificate, with its chain");
  const Option key = serve.option("--tls-key", serving.key, "Its PEM key");
  certificate.existing_file().needs(key);
  key.existing_file().needs(certificate);
  serve.flag("--behind-proxy", serving.behind_proxy, "A proxy terminates TLS: allow plain HTTP off loopback");
  serve.option("--max-requests", serving.most_requests, "Under way at once; more are answered with 429")
      .with_default_shown()
      .between(1, 10'000);
}

}  // namespace glossa::cli
