#include "agent/oauth.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "base/base64.h"
#include "base/json.h"

namespace glossa::agent {
namespace {

using std::chrono::seconds;

constexpr std::size_t kMaxResponseBytes = 64'000;
constexpr std::int64_t kLongestLife = 3600;
constexpr std::int64_t kMargin = 30;

struct Token {
  std::string text;
  http::Deadline expires;
};

std::string form_encoded(std::string_view text) {
  std::string encoded;
  for (const unsigned char c : text) {
    const bool plain = std::isalnum(c) != 0 || std::string_view("-._~").contains(static_cast<char>(c));
    encoded += plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return encoded;
}

Token fetch(const http::Request& request) {
  const http::Response response = http::send(request);
  Json body = parse_json(response.body);
  if (!body.is_object()) body = Json::object();
  if (!response.ok() || !body["access_token"].is_string()) {
    // Only OAuth's own codes are told, since free text might repeat the secret.
    constexpr std::array kCodes{"invalid_request",        "invalid_client", "invalid_grant", "unauthorized_client",
                                "unsupported_grant_type", "invalid_scope",  "invalid_target"};
    const auto* code = std::ranges::find_if(kCodes, [&](const char* known) { return body["error"] == known; });
    throw Error(ErrorKind::Failed, fmt::format("the token endpoint gave no token (HTTP {}{}{})", response.status,
                                               code != kCodes.end() ? ", " : "", code != kCodes.end() ? *code : ""));
  }
  const std::int64_t life =
      body["expires_in"].is_number_integer() ? body["expires_in"].get<std::int64_t>() : kLongestLife;
  return {body["access_token"], http::after(seconds(std::clamp<std::int64_t>(life, 0, kLongestLife) - kMargin))};
}

}  // namespace

std::string access_token(const session::Secret& client, const std::string& resource, bool afresh,
                         http::Deadline deadline, const std::stop_token& cancelled) {
  static std::mutex mutex;
  static std::map<std::array<std::string, 3>, Token> tokens;

  const std::string login = to_base64(form_encoded(client.username) + ":" + form_encoded(client.value));
  std::string form = "grant_type=client_credentials&resource=" + form_encoded(resource);
  if (!client.scopes.empty()) form += "&scope=" + form_encoded(fmt::to_string(fmt::join(client.scopes, " ")));
  const std::array key{client.token_endpoint, login, form};
  {
    const std::scoped_lock lock(mutex);
    std::erase_if(tokens, [](const auto& entry) { return entry.second.expires <= std::chrono::steady_clock::now(); });
    if (const auto kept = tokens.find(key); kept != tokens.end() && !afresh) return kept->second.text;
  }
  const Token token = fetch({.method = "POST",
                             .url = client.token_endpoint,
                             .headers = {{"Authorization", "Basic " + login},
                                         {"Content-Type", "application/x-www-form-urlencoded"},
                                         {"Accept", "application/json"}},
                             .body = form,
                             .deadline = deadline,
                             .max_bytes = kMaxResponseBytes,
                             .cancelled = cancelled});
  const std::scoped_lock lock(mutex);
  tokens[key] = token;
  return token.text;
}

}  // namespace glossa::agent
