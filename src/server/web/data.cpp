// The worksheet, the editor of semantic views, uploads, and what forms offer to choose from.

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "app/cortex/fields.h"
#include "base/text.h"
#include "base/wire_type.h"
#include "project/import.h"
#include "project/load.h"
#include "semantic/definition.h"
#include "server/web/routes.h"
#include "session/connections.h"
#include "session/default_model.h"
#include "session/parameters.h"
#include "session/semantic_views.h"
#include "session/session.h"
#include "turns/json.h"

namespace glossa::server::web {
namespace {

using namespace app::cortex;
using session::Context;

constexpr std::size_t kMaxShownBytes = std::size_t{8} << 20;
constexpr std::size_t kMaxShownRows = 400'000;  // browsers bound the height of what scrolls

// Lines and columns count from 1; columns and lengths are in UTF-16 units, as editors in a browser count.
Json place_of(std::string_view text, std::size_t begin, std::size_t end) {
  const auto units = [](std::string_view part) {
    return std::ranges::count_if(part, [](unsigned char byte) { return (byte & 0xC0) != 0x80; }) +
           std::ranges::count_if(part, [](unsigned char byte) { return byte >= 0xF0; });
  };
  const std::string_view before = text.substr(0, begin);
  return {{"line", 1 + std::ranges::count(before, '\n')},
          {"column", 1 + units(before.substr(before.rfind('\n') + 1))},
          {"length", units(text.substr(before.size(), end - begin))}};
}

// At the error's own place if that is in `source`, else at `otherwise`.
Json problem_of(const Error& error, const Source& source, Span otherwise = {}) {
  Json problem = {{"severity", "error"}, {"message", error.message()}, {"hint", error.hint()}};
  const Span span = source.owns(error.span()) ? error.span() : otherwise;
  if (span) problem.update(place_of(source.text(), span.begin, span.end));
  return problem;
}

// What USE and SET leave behind travels with the client, so a worksheet holds nothing on the server.
Json state_of(const session::Caller& caller) {
  return {{"role", caller.role},           {"database", caller.current.database}, {"schema", caller.current.schema},
          {"warehouse", caller.warehouse}, {"parameters", caller.parameters},     {"variables", caller.variables}};
}

session::Caller with_state(session::Caller caller, const Json& state) {
  using Texts = std::map<std::string, std::string>;
  if (state.contains("database")) caller.current = {text_field(state, "database"), text_field(state, "schema")};
  caller.warehouse = state.value("warehouse", caller.warehouse);
  caller.variables = state.value("variables", Texts());
  for (const auto& [name, value] : state.value("parameters", Texts()))
    session::set_parameter(caller, upper(name), value);
  return caller;
}

// Stops at the first statement that fails; those before it stand.
void run_statements(session::Session& session, const Source& source, std::optional<std::int64_t> at,
                    EventStream& events) {
  Span start;
  try {
    std::vector<sql::Parser> statements = sql::Parser::script(source);
    if (at && !statements.empty()) {
      const auto after = std::find_if(statements.begin() + 1, statements.end(),
                                      [&](const sql::Parser& one) { return std::cmp_greater(one.span().begin, *at); });
      statements = {sql::Parser(*(after - 1))};
    }
    for (const sql::Parser& statement : statements) {
      start = statement.span();
      const auto began = std::chrono::steady_clock::now();
      const session::Outcome outcome = session.execute(statement);
      const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - began;
      Json result = result_json(outcome.result);
      result.update({{"offset", start.begin},
                     {"verb", statement.at_query() ? "SELECT" : statement.peek().text},
                     {"milliseconds", took.count()},
                     {"warnings", turns::to_json(outcome.warnings)}});
      events.send("result", dump(result));
    }
  } catch (const Error& error) {
    events.send("problem", dump(problem_of(error, source, start)));
  }
  events.close("state", dump(state_of(session.caller())));
}

Response run_script(session::Services& services, const Request& request) {
  const Json body = request.json();
  const Source source("<worksheet>", text_field(body, "script"));
  const session::Caller caller = with_state(request.caller, body.value("state", Json::object()));
  return stream_response(request, [&services, source, caller, at = number_field(body, "at")](EventStream& events) {
    session::Session session(services, caller);
    run_statements(session, source, at, events);
  });
}

// A definition takes the place only of the view that was opened, whatever name is typed into it.
Name define_view(Context& context, const Source& source, const std::string& replaces) {
  const Yaml document = parse_yaml(source);
  const Name name = session::qualify(context.caller().current, catalog::Kind::SemanticView,
                                     semantic::read_yaml(document, source).view.name);
  const catalog::Object* existing = session::lookup(context.snapshot(), catalog::Kind::SemanticView, name);
  if (existing != nullptr && context.access().sees(*existing) && name.last() != replaces) {
    throw invalid(name.show() + " exists already", name.span).hint("choose another name, or open that one to edit it");
  }
  session::apply_semantic_yaml(context, document, source);
  return name;
}

Response put_view(session::Services& services, const Request& request) {
  const Json body = request.json();
  const Source source("<yaml>", text_field(body, "yaml"));
  session::Caller caller = request.caller;
  caller.current = {text_field(body, "database"), text_field(body, "schema")};
  Context context(services, caller, Context::Mode::Write);
  Json reply = {{"name", nullptr}, {"problems", Json::array()}};
  try {
    reply["name"] = define_view(context, source, text_field(body, "replaces")).show();
  } catch (const Error& error) {
    reply["problems"].push_back(problem_of(error, source));
  }
  for (const Warning& warning : context.warnings()) {
    reply["problems"].push_back({{"severity", "warning"}, {"message", warning.message}});
  }
  if (!reply["name"].is_null() && !flag_field(body, "check").value_or(false)) context.commit();
  return json_response(reply);
}

int header_row_of(const Request& request) {
  constexpr int kLast = 100'000;
  const std::string digits = request.query_value("header_row");
  const std::int64_t row = digits.empty() ? 0 : whole_number(digits, "header_row");
  if (row > kLast) throw invalid(fmt::format("'header_row' is at most {}", kLast));
  return static_cast<int>(row);
}

Response upload(session::Services& services, const Request& request) {
  using enum project::LoadOptions::Rows;
  const project::LoadOptions options{.into = sql::parse_name(Source("into", request.query_value("into"))),
                                     .rows = request.flag("replace") ? Replace : Default,
                                     .reading = {.encoding = request.query_value("encoding"),
                                                 .decimal = request.query_value("decimal"),
                                                 .date_format = request.query_value("date_format"),
                                                 .sheet = request.query_value("sheet"),
                                                 .header_row = header_row_of(request)},
                                     .every_sheet = request.query_value("sheet").empty()};
  Context context(services, request.caller, Context::Mode::Write);
  Json reply = result_json(project::load_uploads(context, {{request.query_value("name"), request.body}}, options));
  reply["warnings"] = turns::to_json(context.warnings());
  context.commit();
  return json_response(reply);
}

Response import_glossary(session::Services& services, const Request& request) {
  const std::string file = request.query_value("name");
  const std::string object = request.query_value("object");
  if (file.empty() == object.empty()) throw invalid("give the 'name' of the file in the body, or else an 'object'");
  const project::ImportOptions options{request.query_value("domain"), request.flag("approve")};
  const bool is_preview = request.flag("plan");
  Context context(services, request.caller, Context::Mode::Write);
  Json reply = file.empty() ? project::import_object(context, object, options)
                            : project::import_upload(context, {file, request.body}, options);
  reply["warnings"] = turns::to_json(context.warnings());
  if (!is_preview) context.commit();
  return json_response(reply);
}

Response list_choices(session::Services& services, const Request& request) {
  const Context context(services, request.caller, Context::Mode::Read);
  const catalog::Object* model = session::default_model(context.access());
  Json choices = {{"default_model", model != nullptr ? Json(model->name) : Json()}};
  for (const catalog::KindInfo& kind : catalog::kinds()) {
    if (kind.privileges.empty()) continue;
    choices["kinds"].push_back(
        {{"name", kind.keyword}, {"inside", info(kind.parent).keyword}, {"privileges", kind.privileges}});
  }
  for (const session::ConnectionType& type : session::connection_types()) {
    Json options = Json::array();
    for (const session::ConnectionOption& option : type.options) {
      const bool is_text = option.form == session::ConnectionOption::Form::Text;
      options.push_back(
          {{"name", option.name}, {"text", is_text}, {"preset", option.preset}, {"required", option.required}});
    }
    choices["connection_types"].push_back(
        {{"name", type.name}, {"schemes", type.schemes}, {"preset_uri", type.preset_uri}, {"options", options}});
  }
  return json_response(choices);
}

}  // namespace

Json result_json(const ResultSet& result) {
  Json columns = Json::array();
  for (const auto& [name, type] : result.columns) columns.push_back({{"name", name}, {"type", wire_name(type)}});
  Json rows = Json::array();
  std::size_t bytes = 0;
  for (const Row& row : result.rows) {
    if (bytes >= kMaxShownBytes || rows.size() == kMaxShownRows) break;
    Json& cells = rows.emplace_back(Json::array());
    for (const Value& value : row) {
      std::string text = to_text(value);
      bytes += text.size() + 4;
      cells.push_back(is_null(value) ? Json() : Json(std::move(text)));
    }
  }
  return {{"columns", std::move(columns)}, {"rows", std::move(rows)}, {"row_count", result.rows.size()}};
}

void add_data_routes(Routes& routes, session::Services& services) {
  routes.push_back({.method = "POST",
                    .path = kApi + "/script",
                    .summary = "Run a script, or its statement at a byte; answers with events",
                    .handle = std::bind_front(run_script, std::ref(services)),
                    .example = R"({"script": "SHOW TABLES; SHOW VIEWS", "at": 14,
                      "state": {"database": "ALDER", "schema": "SALES"}})"});
  routes.push_back({.method = "POST",
                    .path = kApi + "/semantic-views",
                    .summary = "Check or save a semantic view's YAML; answers with its problems and their places",
                    .handle = std::bind_front(put_view, std::ref(services)),
                    .example = R"({"yaml": "name: sales", "database": "ALDER", "schema": "SALES", "replaces": "SALES",
                      "check": true})"});
  routes.push_back({.method = "POST",
                    .path = kApi + "/files",
                    .summary = "Load the body, a data file, into a table",
                    .handle = std::bind_front(upload, std::ref(services)),
                    .query = {"name", "into", "replace", "encoding", "decimal", "date_format", "sheet", "header_row"}});
  routes.push_back({.method = "POST",
                    .path = kApi + "/ontology-imports",
                    .summary = "Import the body, a glossary, or a table or semantic view; with plan, only preview it",
                    .handle = std::bind_front(import_glossary, std::ref(services)),
                    .query = {"name", "object", "domain", "approve", "plan"}});
  routes.push_back({.method = "GET",
                    .path = kApi + "/choices",
                    .summary = "The kinds of object and their privileges, the types of connection, the default model",
                    .handle = std::bind_front(list_choices, std::ref(services))});
}

}  // namespace glossa::server::web
