// What the server says of itself: that it is up, and which routes it has.

#include "base/json.h"
#include "base/text.h"
#include "server/routes.h"

namespace glossa::server {
namespace {

Json schema_of(const Json& example) {
  Json schema = {{"type", example.is_number_integer() ? "integer" : example.type_name()}};
  if (example.is_array() && !example.empty()) schema["items"] = schema_of(example.front());
  if (!example.is_object()) return schema;
  for (const auto& [key, value] : example.items()) schema["properties"][key] = schema_of(value);
  return schema;
}

Json as_content(Json media) { return {{"application/json", std::move(media)}}; }

Json operation_of(const Route& route) {
  Json operation = {{"summary", route.summary}};
  const auto add_parameter = [&](const std::string& name, const std::string& place) {
    operation["parameters"].push_back(
        {{"name", name}, {"in", place}, {"required", place == "path"}, {"schema", {{"type", "string"}}}});
  };
  for (std::size_t open = 0; (open = route.path.find('{', open) + 1) != 0;) {
    add_parameter(route.path.substr(open, route.path.find('}', open) - open), "path");
  }
  for (const std::string& name : route.query) add_parameter(name, "query");
  if (!route.example.empty()) {
    const Json example = Json::parse(route.example);
    operation["requestBody"]["content"] = as_content({{"schema", schema_of(example)}, {"example", example}});
  }
  if (!route.signed_in) operation["security"] = Json::array();
  operation["responses"] = {{"2XX", {{"description", "Success"}}},
                            {"default", {{"$ref", "#/components/responses/Error"}}}};
  return operation;
}

Json openapi(const Routes& routes) {
  Json file = {{"openapi", "3.1.0"}, {"info", {{"title", "Glossa"}, {"version", GLOSSA_VERSION}}}};
  for (const Route& route : routes) file["paths"][route.path][lower(route.method)] = operation_of(route);
  file["security"] = Json::array({{{"token", Json::array()}}});
  file["components"]["securitySchemes"]["token"] = {{"type", "http"}, {"scheme", "bearer"}};
  file["components"]["responses"]["Error"] = {
      {"description", "The request was refused, or failed"},
      {"content", as_content({{"schema", schema_of(error_body(invalid(""), ""))}})}};
  return file;
}

}  // namespace

void add_own_routes(Routes& routes) {
  const auto add = [&](const char* path, const char* summary, const std::shared_ptr<Response>& response) {
    routes.push_back({.method = "GET",
                      .path = path,
                      .summary = summary,
                      .handle = [response](const Request&) { return *response; },
                      .signed_in = false,
                      .immediate = true});
  };
  const auto file = std::make_shared<Response>();
  add("/health", "Whether the server is up", std::make_shared<Response>(json_response({{"status", "ok"}})));
  add("/openapi.json", "This file", file);
  *file = json_response(openapi(routes));
}

}  // namespace glossa::server
