#pragma once

#include <functional>
#include <string>

namespace glossa::app {
class Home;
}

namespace glossa::server {

struct Options {
  std::string host = "127.0.0.1";
  int port = 8642;          // 0 for any that is free
  std::string certificate;  // PEM files; with them, it speaks TLS
  std::string key;
  bool behind_proxy = false;         // a proxy terminates TLS, and names the client in X-Forwarded-For
  std::size_t most_requests = 4096;  // under way at once
};

struct Opening {
  std::string url;
  std::string sign_in_link;  // "" unless the home is served for the first time, or has no users
};

// Serves a home until SIGINT or SIGTERM. `opened` is called once clients can connect.
void serve(app::Home& home, const Options& options, const std::function<void(const Opening&)>& opened);

}  // namespace glossa::server
