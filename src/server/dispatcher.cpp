#include "server/dispatcher.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <chrono>

#include "base/json.h"
#include "base/text.h"
#include "server/gzip.h"
#include "server/sign_ins.h"

namespace glossa::server {
namespace {

using Parameters = std::map<std::string, std::string>;

constexpr std::size_t kMaxKeyPairs = 50'000'000;  // those of one object of 10,000 keys

std::string percent_decoded(std::string_view text, bool plus_is_space) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    auto byte = static_cast<unsigned char>(plus_is_space && text[at] == '+' ? ' ' : text[at]);
    if (byte == '%') {
      const std::string_view digits = text.substr(at + 1, 2);
      if (digits.size() < 2 || std::from_chars(digits.begin(), digits.end(), byte, 16).ptr != digits.end()) {
        throw invalid("the URL has a % that two hexadecimal digits do not follow");
      }
      at += 2;
    }
    decoded += static_cast<char>(byte);
  }
  if (decoded.contains('\0') || first_invalid_utf8(decoded)) throw invalid("the URL is not text in UTF-8");
  return decoded;
}

void split_target(Request& request) {
  const std::size_t mark = request.path.find('?');
  for (std::size_t end = mark; end < request.path.size();) {
    const std::size_t begin = end + 1;
    end = std::min(request.path.find('&', begin), request.path.size());
    const std::string_view pair = std::string_view(request.path).substr(begin, end - begin);
    const std::size_t equals = std::min(pair.find('='), pair.size());
    request.query[percent_decoded(pair.substr(0, equals), true)] =
        percent_decoded(pair.substr(std::min(equals + 1, pair.size())), true);
  }
  request.path.resize(std::min(mark, request.path.size()));
  if (request.path.size() > 1 && request.path.ends_with('/')) request.path.pop_back();
}

// The values of the pattern's names, still encoded, if the path fits it.
std::optional<Parameters> match(std::string_view pattern, std::string_view path) {
  Parameters parameters;
  for (std::size_t open = 0; (open = pattern.find('{')) != std::string_view::npos;) {
    if (!path.starts_with(pattern.substr(0, open))) return std::nullopt;
    path.remove_prefix(open);
    const std::size_t close = pattern.find('}');
    const std::string_view suffix = pattern.substr(close + 1, pattern.find('/', close) - close - 1);
    const std::string_view segment = pattern[close - 1] == '+' ? path : path.substr(0, path.find('/'));
    if (segment.size() <= suffix.size()) return std::nullopt;
    const std::size_t size = segment.size() - suffix.size();
    parameters.emplace(pattern.substr(open + 1, close - open - 1), segment.substr(0, size));
    path.remove_prefix(size);
    pattern.remove_prefix(close + 1);
  }
  return path == pattern ? std::optional(std::move(parameters)) : std::nullopt;
}

struct Found {
  const Route* route = nullptr;
  std::set<std::string> methods;  // that the path has
};

Found find_route(const Routes& routes, Request& request) {
  Found found;
  std::size_t least_variable = SIZE_MAX;
  for (const Route& route : routes) {
    std::optional<Parameters> parameters = match(route.path, request.path);
    if (!parameters) continue;
    found.methods.insert(route.method);
    std::size_t variable = 0;
    for (const auto& [name, value] : *parameters) variable += value.size();
    const bool fits = route.method == request.method || (route.immediate && request.method == "HEAD");
    if (!fits || variable >= least_variable) continue;
    least_variable = variable;
    found.route = &route;
    request.parameters = std::move(*parameters);
  }
  for (auto& [name, value] : request.parameters) value = percent_decoded(value, false);
  return found;
}

// Json keeps an object's keys in a list, so reading one compares every pair of them.
void require_few_keys(std::string_view body) {
  std::vector<std::size_t> keys = {0};  // so far, in each object that is open
  std::size_t pairs = 0;
  for (std::size_t at = 0; at < body.size() && keys.size() <= kMaxYamlDepth + 2; ++at) {
    if (body[at] == '"') {
      for (++at; at < body.size() && body[at] != '"';) at += body[at] == '\\' ? 2 : 1;
    } else if (body[at] == '{') {
      keys.push_back(0);
    } else if (body[at] == '}' && keys.size() > 1) {
      keys.pop_back();
    } else if (body[at] == ':' && keys.size() > 1) {
      pairs += keys.back()++;
      if (pairs > kMaxKeyPairs) throw Error(ErrorKind::Limit, "the request's JSON has objects with too many keys");
    }
  }
}

}  // namespace

bool Dispatcher::is_immediate(const Request& request) const {
  return request.body.empty() && std::ranges::any_of(routes_, [&](const Route& route) {
           return route.immediate && route.path == request.path;
         });
}

Response Dispatcher::dispatch(Request& request, const Proceed& proceed) {
  const auto started = std::chrono::steady_clock::now();
  const Route* route = nullptr;
  Response response = attempt(request, proceed, route);
  if (response.status == 100) return response;
  // Labels come from the routes, since a client could make up methods and paths without end.
  const std::string path = route != nullptr ? route->path : "";
  meters_.add(turns::Meters::Family::Requests,
              {route != nullptr ? route->method : "", path, std::to_string(response.status)});
  meters_.add(turns::Meters::Family::RequestSeconds, {path},
              std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count());
  return response;
}

Response Dispatcher::attempt(Request& request, const Proceed& proceed, const Route*& route) {
  const auto refuse = [&](const Error& error) {
    return route != nullptr && route->refuse ? route->refuse(error, request) : error_response(error, request.id);
  };
  try {
    split_target(request);
    const Found found = find_route(routes_, request);
    route = found.route;
    if (route == nullptr) {
      const std::string message = fmt::format("there is no route for {} {}", request.method, request.path);
      const Error error = Error(ErrorKind::NotFound, message).code("390404").hint("/openapi.json lists the routes");
      if (found.methods.empty()) return error_response(error, request.id);
      return error_response(error, request.id, 405).with("Allow", fmt::to_string(fmt::join(found.methods, ", ")));
    }
    request.caller = {.role = "", .cancelled = request.cancel.get_token()};  // no Context takes such a caller
    if (route->signed_in) sign_ins_.identify(request);
    return proceed(*route);
  } catch (const Error& error) {
    return refuse(error);
  } catch (const Json::exception&) {
    return refuse(invalid("a field of the request is missing, or has the wrong type"));
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: request {} failed: {}\n", request.id, printable(error.what()));
    return refuse(Error(ErrorKind::Failed, "the server failed; its log has the cause, under the request's id"));
  }
}

Response Dispatcher::admit(Request& request) {
  return dispatch(request, [&](const Route& route) {
    return route.signed_in ? Response{.status = 100} : error_response(too_large(kSmallBodyBytes), request.id, 413);
  });
}

Response Dispatcher::answer(Request& request) {
  return dispatch(request, [&](const Route& route) {
    const std::string encoding = lower(request.header("Content-Encoding"));
    if (encoding == "gzip" && !request.body.empty()) {
      const std::size_t limit = route.signed_in ? kMaxBodyBytes : kSmallBodyBytes;
      std::optional<std::string> text = gunzip(request.body, limit);
      if (!text) return error_response(too_large(limit), request.id, 413);
      request.body = std::move(*text);
    } else if (!encoding.empty() && encoding != "identity" && encoding != "gzip") {
      return error_response(unsupported("a Content-Encoding other than gzip"), request.id, 415);
    }
    require_few_keys(request.body);
    return route.handle(request);
  });
}

Error too_large(std::size_t limit) {
  return {ErrorKind::Limit, fmt::format("the request's body is larger than {} KiB", limit >> 10)};
}

EventStream::Part cancelled_part(const std::string& request_id) {
  EventStream events;
  events.close("error", dump(error_body(engines::cancellation(), request_id)));
  return events.read(0);
}

}  // namespace glossa::server
