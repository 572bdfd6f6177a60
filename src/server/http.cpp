#include "server/http.h"

#include "base/json.h"
#include "base/text.h"

namespace glossa::server {
namespace {

struct Answer {
  int status;
  std::string code;  // for an error that has none of its own
};

Answer answer_to(const Error& error) {
  static const std::map<ErrorKind, Answer> by_kind = {
      {ErrorKind::Invalid, {400, "390142"}},  {ErrorKind::Unsupported, {400, "000002"}},
      {ErrorKind::NotFound, {404, "002003"}}, {ErrorKind::Denied, {403, "003001"}},
      {ErrorKind::Limit, {400, "390142"}},    {ErrorKind::Failed, {500, "000603"}},
  };
  static const std::map<std::string, int> by_code = {
      {"000630", 408}, {"002002", 409}, {"390100", 401}, {"390101", 401},
      {"390111", 401}, {"390144", 401}, {"394400", 401}, {"390505", 429},
  };
  Answer answer = by_kind.at(error.kind());
  if (!error.code().empty()) answer.code = error.code();
  if (const auto found = by_code.find(answer.code); found != by_code.end()) answer.status = found->second;
  return answer;
}

}  // namespace

std::string_view Request::header(std::string_view name) const {
  for (const auto& [key, value] : headers) {
    if (equals_ignoring_case(key, name)) return value;
  }
  return {};
}

std::string Request::query_value(const std::string& name) const {
  const auto found = query.find(name);
  return found == query.end() ? "" : found->second;
}

bool Request::flag(const std::string& name, bool otherwise) const {
  const std::string value = lower(query_value(name));
  if (value.empty()) return otherwise;
  if (value != "true" && value != "false") throw invalid("the query parameter '" + name + "' must be true or false");
  return value == "true";
}

Json Request::json() const {
  if (body.empty()) return Json::object();
  Json parsed = parse_json(body);
  if (parsed.is_discarded()) throw invalid("the request's body is not well-formed JSON");
  if (!parsed.is_object()) throw invalid("the request's body must be a JSON object");
  return parsed;
}

Response&& Response::with(std::string header, std::string value) && {
  headers.emplace_back(std::move(header), std::move(value));
  return std::move(*this);
}

Response json_response(const Json& body, int status) {
  return {.status = status, .headers = {{"Content-Type", "application/json"}}, .body = dump(body)};
}

Response stream_response(std::shared_ptr<EventStream> events, std::size_t first_event) {
  return {.headers = {{"Content-Type", "text/event-stream"}, {"X-Accel-Buffering", "no"}},
          .events = std::move(events),
          .first_event = first_event};
}

Response stream_response(const Request& request, std::function<void(EventStream&)> produce) {
  Response response = stream_response(std::make_shared<EventStream>());
  response.then = [events = response.events, id = request.id, produce = std::move(produce)] {
    try {
      produce(*events);
    } catch (const Error& error) {
      events->close("error", dump(error_body(error, id)));
    } catch (const std::exception& error) {
      events->close("error", dump(error_body(Error(ErrorKind::Failed, error.what()), id)));
    }
    events->close();
  };
  return response;
}

Json error_body(const Error& error, const std::string& request_id) {
  const std::string code = answer_to(error).code;
  const std::string message = error.message() + (error.hint().empty() ? "" : "\nhint: " + error.hint());
  return {{"code", code}, {"message", message}, {"request_id", request_id}, {"error_code", code}};
}

Response error_response(const Error& error, const std::string& request_id, int status) {
  Response response = json_response(error_body(error, request_id), status != 0 ? status : answer_to(error).status);
  if (response.status == 401) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  if (response.status == 429) response.headers.emplace_back("Retry-After", "1");
  return response;
}

Error overloaded(std::string message) { return Error(ErrorKind::Limit, std::move(message)).code("390505"); }

}  // namespace glossa::server
