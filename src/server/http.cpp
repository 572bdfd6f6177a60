#include "server/http.h"

#include "base/json.h"
#include "base/text.h"

namespace glossa::server {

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
  const std::string code = status_of(error).code;
  const std::string message = error.message() + (error.hint().empty() ? "" : "\nhint: " + error.hint());
  return {{"code", code}, {"message", message}, {"request_id", request_id}, {"error_code", code}};
}

Response error_response(const Error& error, const std::string& request_id, int status) {
  Response response = json_response(error_body(error, request_id), status != 0 ? status : status_of(error).http);
  if (response.status == 401) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  if (response.status == 429) response.headers.emplace_back("Retry-After", "1");
  return response;
}

Error overloaded(std::string message) { return Error(ErrorKind::Limit, std::move(message)).code("390505"); }

}  // namespace glossa::server
