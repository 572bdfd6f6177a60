// The protocol of Snowflake's drivers, with results as JSON.

#include <fmt/ranges.h>

#include "base/text.h"
#include "server/sign_ins.h"
#include "server/statements/executions.h"
#include "session/parameters.h"
#include "session/sign_in.h"
#include "turns/json.h"

namespace glossa::server {
namespace {

using session::Caller;

constexpr int kOtherStatement = 0x6000;
constexpr int kSeveralStatements = 0xA000;
const std::map<std::string, int> kStatementTypes = {{"SELECT", 0x1000}, {"CALL", 0x1000},    {"INSERT", 0x3100},
                                                    {"UPDATE", 0x3200}, {"DELETE", 0x3300},  {"USE", 0x4300},
                                                    {"SHOW", 0x4400},   {"DESC", 0x4500},    {"DESCRIBE", 0x4500},
                                                    {"COMMIT", 0x5000}, {"ROLLBACK", 0x5000}};

// `data` is JSON. Drivers take any status but 200 for a fault of the network, and try again.
Response success(std::string_view data = "null", const Json& code = nullptr) {
  return {.headers = {{"Content-Type", "application/json"}},
          .body = with_member(dump({{"success", true}, {"code", code}, {"message", nullptr}}), "data", data)};
}

Response failure(const Error& error, const std::string& handle) {
  Json body = sql_error(error);
  body["success"] = false;
  body["data"] = {{"errorCode", body["code"]}, {"sqlState", body["sqlState"]}, {"queryId", handle}};
  return json_response(body);
}

Response refuse(const Error& error, const Request&) { return failure(error, ""); }

Response still_running(const Execution& execution) {
  return success(dump({{"queryId", execution.handle}, {"getResultUrl", "/queries/" + execution.handle + "/result"}}),
                 execution.async ? "333334" : "333333");
}

Json name_or_null(const std::string& name) { return name.empty() ? Json() : Json(name); }

// The handle in SELECT * FROM TABLE(RESULT_SCAN('handle')), by which drivers fetch an asynchronous result; or "".
std::string scanned_handle(const std::string& text) {
  if (text.size() > 200) return "";
  const Source source("<statement>", text);
  sql::Parser parser(source);
  if (!parser.accept("SELECT * FROM TABLE ( RESULT_SCAN (")) return "";
  std::string handle = parser.string();
  parser.expect(") )");
  parser.expect_end();
  return handle;
}

// Makes the changes that a statement made to its own copy of the session, which others may have changed meanwhile.
void carry_over(const Caller& before, const Caller& after, Caller& session) {
  if (after.role != before.role) session.role = after.role;
  if (after.warehouse != before.warehouse) session.warehouse = after.warehouse;
  if (after.current.name() != before.current.name()) session.current = after.current;
  for (const auto texts : {&Caller::parameters, &Caller::variables}) {
    for (const auto& [name, value] : before.*texts) {
      if (!(after.*texts).contains(name)) (session.*texts).erase(name);
    }
    for (const auto& entry : after.*texts) {
      if (!std::ranges::contains(before.*texts, entry)) (session.*texts)[entry.first] = entry.second;
    }
  }
  session.attributes.insert_range(after.attributes);  // the first value of each stays
}

class Drivers {
 public:
  Drivers(session::Services& services, SignIns& sign_ins)
      : services_(services), sign_ins_(sign_ins), executions_(services, Protocol::Driver) {}

  Response log_in(Request& request) {
    Json data = request.json()["data"];
    Caller caller = authenticate(data, request.peer);
    const auto named = [&](const char* parameter) { return identifier_from_label(request.query_value(parameter)); };
    if (const std::string role = named("roleName"); !role.empty()) {
      session::require_role(*services_.catalog.read().snapshot, caller, {{role}});
      caller.role = role;
    }
    if (!named("warehouse").empty()) caller.warehouse = named("warehouse");
    if (!named("databaseName").empty()) caller.current = {named("databaseName"), "PUBLIC"};
    if (!named("schemaName").empty()) caller.current.schema = named("schemaName");
    set_parameters(caller, data["SESSION_PARAMETERS"]);

    const std::string token = sign_ins_.open_session(caller);
    return success(dump({{"token", token},
                         {"masterToken", token},
                         {"validityInSeconds", SignIns::kIdleSession.count()},
                         {"masterValidityInSeconds", SignIns::kIdleSession.count()},
                         {"sessionId", ++last_session_},
                         {"serverVersion", GLOSSA_VERSION},
                         {"parameters", parameters_of(caller)},
                         {"sessionInfo",
                          {{"databaseName", name_or_null(caller.current.database)},
                           {"schemaName", name_or_null(caller.current.schema)},
                           {"warehouseName", caller.warehouse},
                           {"roleName", caller.role}}}}));
  }

  Response log_out(Request& request) {
    if (request.flag("delete")) sign_ins_.close_session(request);
    return success();
  }

  Response acknowledge(Request&) { return success(); }

  Response query(Request& request) {
    const std::shared_ptr<DriverSession> session = sign_ins_.session_of(request);
    const std::stop_callback on_logout(session->ended.get_token(), [&] { request.cancel.request_stop(); });
    Json body = request.json();
    set_parameters(request.caller, body["parameters"]);
    const Submission submission{.sql = body["sqlText"].get<std::string>(),
                                .bindings = Bindings(body["bindings"]),
                                .request_id = request.query_value("requestId"),
                                .retry = true,
                                .async = body["asyncExec"] == true,
                                .describe_only = body["describeOnly"] == true,
                                .keep = [&](const Caller& after) {
                                  const std::scoped_lock lock(session->mutex);
                                  carry_over(request.caller, after, session->caller);
                                }};
    if (const std::string handle = scanned_handle(submission.sql); !handle.empty()) {
      return report(executions_.find(request, handle, kPatience), request);
    }
    return report(executions_.run(request, submission, still_running), request);
  }

  Response result(Request& request) {
    Execution execution = executions_.find(request, request.parameters.at("handle"), kPatience);
    if (request.cancel.stop_requested() && !execution.async) execution.cancel.request_stop();
    return report(execution, request);
  }

  // The rows without the brackets around them, as drivers expect.
  Response chunk(Request& request) {
    const Execution execution = executions_.find(request, request.parameters.at("handle"));
    for (std::size_t i = 0; execution.ending && i < execution.ending->partitions.size(); ++i) {
      if (std::to_string(i) != request.parameters.at("number")) continue;
      return {.headers = {{"Content-Type", "text/plain; charset=utf-8"}},
              .body = executions_.read(execution.ending->partitions[i].ticket)};
    }
    throw Error(ErrorKind::NotFound, "the result has no such chunk");
  }

  Response abort(Request& request) {
    Execution execution = request.parameters.contains("handle")
                              ? executions_.find(request, request.parameters.at("handle"))
                              : executions_.find_request(request, request.json()["requestId"].get<std::string>());
    execution.cancel.request_stop();
    return success();
  }

  Response monitor(Request& request) {
    const Execution execution = executions_.find(request, request.parameters.at("handle"));
    Json query = {{"id", execution.handle}, {"status", execution.ending ? "SUCCESS" : "RUNNING"}};
    if (execution.ending && execution.ending->error) {
      const Json error = sql_error(*execution.ending->error);
      query.update({{"status", "FAILED_WITH_ERROR"}, {"errorCode", error["code"]}, {"errorMessage", error["message"]}});
    }
    return success(dump({{"queries", Json::array({query})}}));
  }

 private:
  Caller authenticate(Json& data, const std::string& peer) {
    const auto text = [&](const char* key) { return data[key].is_null() ? "" : data[key].get<std::string>(); };
    const std::string authenticator = upper(text("AUTHENTICATOR"));
    const bool by_password = authenticator.empty() || authenticator == "SNOWFLAKE";
    const std::string secret = text(by_password || text("TOKEN").empty() ? "PASSWORD" : "TOKEN");
    if (by_password && !session::is_token(secret)) return sign_ins_.check_password(text("LOGIN_NAME"), secret, peer);

    const std::shared_ptr<const catalog::Snapshot> snapshot = services_.catalog.read().snapshot;
    if (authenticator == "SNOWFLAKE_JWT") return session::sign_in_with_jwt(*snapshot, secret);
    if (by_password || authenticator == "PROGRAMMATIC_ACCESS_TOKEN" || authenticator == "OAUTH") {
      return session::sign_in_with_token(*snapshot, secret, text("LOGIN_NAME"));
    }
    throw unsupported("the authenticator " + authenticator).hint("use a password, a token or a key pair");
  }

  Json parameters_of(const Caller& caller) const {
    Json values = {{"AUTOCOMMIT", true},
                   {"CLIENT_SESSION_KEEP_ALIVE_HEARTBEAT_FREQUENCY", 3600},
                   {"TIMEZONE", session::account_settings(*services_.catalog.read().snapshot).time_zone},
                   {"BINARY_OUTPUT_FORMAT", "HEX"},
                   {"DATE_OUTPUT_FORMAT", "YYYY-MM-DD"},
                   {"TIME_OUTPUT_FORMAT", "HH24:MI:SS"},
                   {"TIMESTAMP_OUTPUT_FORMAT", "YYYY-MM-DD HH24:MI:SS.FF3 TZHTZM"},
                   {"TIMESTAMP_NTZ_OUTPUT_FORMAT", "YYYY-MM-DD HH24:MI:SS.FF3"},
                   {"TIMESTAMP_LTZ_OUTPUT_FORMAT", ""},
                   {"TIMESTAMP_TZ_OUTPUT_FORMAT", ""}};
    for (const auto& [name, text] : caller.parameters) {
      const Json typed = to_json(Yaml{.kind = Yaml::Kind::Scalar, .scalar = text});
      values[name] = name == "QUERY_TAG" ? Json(text) : typed;
    }
    values["CLIENT_TELEMETRY_ENABLED"] = false;
    values["CLIENT_STAGE_ARRAY_BINDING_THRESHOLD"] = 0;  // keeps large bindings in the request
    Json listed = Json::array();
    for (const auto& [name, value] : values.items()) listed.push_back({{"name", name}, {"value", value}});
    return listed;
  }

  Caller session_state(const Request& request) {
    const std::shared_ptr<DriverSession> session = sign_ins_.session_of(request);
    const std::scoped_lock lock(session->mutex);
    return session->caller;
  }

  Response report(const Execution& execution, const Request& request) {
    if (!execution.ending) return still_running(execution);
    const Ending& ending = *execution.ending;
    if (ending.error) return failure(*ending.error, execution.handle);
    const Caller state = session_state(request);
    const int type = kStatementTypes.contains(ending.verb) ? kStatementTypes.at(ending.verb) : kOtherStatement;
    Json data = {{"queryId", execution.handle},
                 {"queryResultFormat", "json"},
                 {"statementTypeId", ending.children.empty() ? type : kSeveralStatements},
                 {"total", ending.rows},
                 {"returned", ending.rows},
                 {"parameters", parameters_of(state)},
                 {"finalDatabaseName", name_or_null(state.current.database)},
                 {"finalSchemaName", name_or_null(state.current.schema)},
                 {"finalWarehouseName", state.warehouse},
                 {"finalRoleName", state.role}};
    if (!ending.children.empty()) data["resultIds"] = fmt::to_string(fmt::join(ending.children, ","));
    if (!ending.warnings.empty()) data["warnings"] = turns::to_json(ending.warnings);
    for (std::size_t i = 1; i < ending.partitions.size(); ++i) {
      const Partition& partition = ending.partitions[i];
      data["chunkHeaders"] = {{"Authorization", request.header("Authorization")}};
      data["chunks"].push_back({{"url", fmt::format("{}/queries/{}/chunks/{}", request.origin, execution.handle, i)},
                                {"rowCount", partition.rows},
                                {"uncompressedSize", partition.bytes},
                                {"compressedSize", partition.bytes}});
    }
    const std::string described = with_member(dump(data), "rowtype", executions_.read(ending.row_type));
    return success(with_member(described, "rowset", "[" + executions_.read(ending.partitions[0].ticket) + "]"));
  }

  session::Services& services_;
  SignIns& sign_ins_;
  Executions executions_;
  std::atomic<std::int64_t> last_session_ = 0;
};

}  // namespace

void add_driver_routes(Routes& routes, session::Services& services, SignIns& sign_ins) {
  const auto drivers = std::make_shared<Drivers>(services, sign_ins);
  const auto add = [&](const char* method, const char* path, const std::string& summary,
                       Response (Drivers::*handle)(Request&)) -> Route& {
    return routes.emplace_back(Route{.method = method,
                                     .path = path,
                                     .summary = "For drivers: " + summary,
                                     .handle = std::bind_front(handle, drivers),
                                     .refuse = refuse});
  };
  add("POST", "/session/v1/login-request", "start a session", &Drivers::log_in).signed_in = false;
  add("POST", "/session", "end the session", &Drivers::log_out).query = {"delete"};
  add("POST", "/session/heartbeat", "keep the session alive", &Drivers::acknowledge);
  add("POST", "/telemetry/send", "discard telemetry", &Drivers::acknowledge);
  add("POST", "/queries/v1/query-request", "run a statement", &Drivers::query).query = {"requestId"};
  add("POST", "/queries/v1/abort-request", "cancel a statement by its request's id", &Drivers::abort);
  add("POST", "/queries/{handle}/abort-request", "cancel a statement", &Drivers::abort);
  add("GET", "/queries/{handle}/result", "wait for a statement's result", &Drivers::result);
  add("GET", "/monitoring/queries/{handle}", "a statement's status", &Drivers::monitor);
  // A driver would read a failure that came with status 200 as rows.
  add("GET", "/queries/{handle}/chunks/{number}", "a part of a large result", &Drivers::chunk).refuse = nullptr;
}

}  // namespace glossa::server
