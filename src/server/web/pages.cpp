// The app's files, from the archive that the build embeds.

#include <fmt/format.h>

#include <filesystem>
#include <map>

#include "base/embedded.h"
#include "server/gzip.h"
#include "server/web/routes.h"
#include "session/sign_in.h"

namespace glossa::server {

std::span<const EmbeddedFile> web_archive();

namespace web {
namespace {

constexpr std::string_view kNonceMark = "STYLE_NONCE";
constexpr std::string_view kContentPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{}'; img-src 'self' data:; font-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

// Gzipped, by their paths. In the archive, each follows a line with its path and size.
const std::map<std::string_view, std::string_view>& bundled_files() {
  static const auto kFiles = [] {
    std::map<std::string_view, std::string_view> files;
    for (std::string_view rest = web_archive().front().text; !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      const std::size_t size = std::stoul(std::string(line.substr(line.rfind(' '))));
      files.emplace(line.substr(0, line.rfind(' ')), rest.substr(line.size() + 1, size));
      rest.remove_prefix(line.size() + 1 + size);
    }
    return files;
  }();
  return kFiles;
}

std::string inflated(std::string_view file) { return gunzip(file, std::size_t{64} << 20).value(); }

std::string media_type(const std::string& path) {
  static const std::map<std::string, std::string> kTypes = {{".js", "text/javascript; charset=utf-8"},
                                                            {".css", "text/css; charset=utf-8"},
                                                            {".svg", "image/svg+xml"},
                                                            {".woff2", "font/woff2"}};
  const auto found = kTypes.find(std::filesystem::path(path).extension());
  return found != kTypes.end() ? found->second : "text/plain; charset=utf-8";
}

// Every page is this one document. The nonce is for the styles that the editor writes.
Response document() {
  const std::string nonce = session::random_secret();
  std::string html = inflated(bundled_files().at("index.html"));
  html.replace(html.find(kNonceMark), kNonceMark.size(), nonce);
  return {.headers = {{"Content-Type", "text/html; charset=utf-8"},
                      {"Content-Security-Policy", fmt::format(kContentPolicy, nonce)},
                      {"Cross-Origin-Opener-Policy", "same-origin"},
                      {"Referrer-Policy", "no-referrer"}},
          .body = std::move(html)};
}

Response page_or_file(const Request& request) {
  const std::string& path = request.parameters.at("path+");
  const bool is_asset = path.starts_with("assets/");
  const auto found = bundled_files().find(path);
  if (found == bundled_files().end() && is_asset) throw Error(ErrorKind::NotFound, "the app has no such file");
  if (found == bundled_files().end() || path == "index.html") return document();

  const bool zipped = request.header("Accept-Encoding").contains("gzip");
  Response response{.headers = {{"Content-Type", media_type(path)}, {"Vary", "Accept-Encoding"}},
                    .body = zipped ? std::string(found->second) : inflated(found->second)};
  if (zipped) response.headers.emplace_back("Content-Encoding", "gzip");
  // An asset's name holds a digest of its content.
  if (is_asset) response.headers.emplace_back("Cache-Control", "public, max-age=31536000, immutable");
  return response;
}

}  // namespace

Response redirect(std::string location) { return {.status = 303, .headers = {{"Location", std::move(location)}}}; }

void add_page_routes(Routes& routes) {
  for (const char* path : {"/", "/app"}) {
    routes.push_back({.method = "GET",
                      .path = path,
                      .summary = "Leads to the web app",
                      .handle = [](const Request&) { return redirect("/app/ask"); },
                      .signed_in = false});
  }
  routes.push_back({.method = "GET",
                    .path = "/app/{path+}",
                    .summary = "A page or a file of the web app",
                    .handle = page_or_file,
                    .signed_in = false});
}

}  // namespace web
}  // namespace glossa::server
