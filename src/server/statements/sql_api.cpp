// Snowflake's SQL API v2.

#include <fmt/ranges.h>

#include "base/number.h"
#include "base/text.h"
#include "server/gzip.h"
#include "server/sign_ins.h"
#include "server/statements/executions.h"
#include "session/parameters.h"
#include "turns/json.h"

namespace glossa::server {
namespace {

const std::string kStatements = "/api/v2/statements";
const std::map<std::string, std::string> kStats = {
    {"INSERT", "numRowsInserted"}, {"UPDATE", "numRowsUpdated"}, {"DELETE", "numRowsDeleted"}};

Json with_handle(Json body, const std::string& handle) {
  body["statementHandle"] = handle;
  body["statementStatusUrl"] = kStatements + "/" + handle;
  return body;
}

Response still_running(const Execution& execution) {
  return json_response(with_handle({{"code", "333334"},
                                    {"message",
                                     "Asynchronous execution in progress. Use provided query id to perform "
                                     "query monitoring and management."}},
                                   execution.handle),
                       202);
}

// What is wrong with the statement is a 422; what is wrong with the request is answered as on any route.
Response refuse(const Error& error, const Request& request) {
  if (error.code() != "000709" && error.code() != "100037") return error_response(error, request.id);
  Json body = sql_error(error);
  if (request.parameters.contains("handle")) body["statementHandle"] = request.parameters.at("handle");
  return json_response(body, 422);
}

std::string links(const std::string& handle, std::size_t partition, std::size_t count) {
  std::vector<std::string> links;
  const auto add = [&](std::string_view relation, std::size_t number) {
    if (number < count)
      links.push_back(fmt::format("<{}/{}?partition={}>; rel=\"{}\"", kStatements, handle, number, relation));
  };
  add("first", 0);
  add("prev", partition - 1);
  add("next", partition + 1);
  add("last", count - 1);
  return fmt::to_string(fmt::join(links, ","));
}

std::string text_field(const Json& body, const std::string& name) {
  const auto found = body.find(name);
  if (found == body.end() || found->is_null()) return "";
  if (!found->is_string()) throw invalid("`" + name + "` must be a string");
  return found->get<std::string>();
}

class SqlApi {
 public:
  SqlApi(session::Services& services, SignIns& sign_ins)
      : sign_ins_(sign_ins), executions_(services, Protocol::SqlApi) {}

  Response submit(Request& request) {
    const std::string type = lower(request.header("Content-Type"));
    if (!type.empty() && !type.starts_with("application/json")) {
      return error_response(invalid("the Content-Type must be application/json"), request.id, 415);
    }
    Json body = request.json();
    set_context(request, body);
    const Submission submission{.sql = text_field(body, "statement"),
                                .bindings = Bindings(body["bindings"]),
                                .request_id = request.query_value("requestId"),
                                .retry = request.flag("retry"),
                                .async = request.flag("async"),
                                .nullable = request.flag("nullable", true)};
    if (submission.sql.empty()) throw invalid("the request has no `statement`");
    const Execution execution = executions_.run(request, submission, still_running);
    Response response = report(execution, 0, request);
    if (response.status == 422 && execution.ending->error->code() == "000630") response.status = 408;
    return response;
  }

  Response status(Request& request) {
    const std::string number = request.query_value("partition");
    const auto partition = parse_number<std::size_t>(number.empty() ? "0" : number);
    if (!partition) throw invalid("`partition` must be a whole number");
    return report(executions_.find(request, request.parameters.at("handle")), *partition, request);
  }

  Response cancel(Request& request) {
    Execution execution = executions_.find(request, request.parameters.at("handle"));
    execution.cancel.request_stop();
    // A statement that ended first may have changed things, so the client must not take it for cancelled.
    execution = executions_.find(request, execution.handle, kPatience);
    if (execution.ending && !execution.ending->error) {
      const Json body = {{"code", "000605"},
                         {"message", "Identified SQL statement is not currently executing."},
                         {"sqlState", "01000"}};
      return json_response(with_handle(body, execution.handle));
    }
    return json_response(with_handle(sql_error(engines::cancellation()), execution.handle));
  }

 private:
  // The names are taken as they are stored, without folding.
  void set_context(Request& request, Json& body) {
    if (const std::string role = text_field(body, "role"); !role.empty()) sign_ins_.take_role(request, role);
    session::Caller& caller = request.caller;
    if (std::string name = text_field(body, "warehouse"); !name.empty()) caller.warehouse = std::move(name);
    if (std::string name = text_field(body, "database"); !name.empty() && name != caller.current.database) {
      caller.current = {std::move(name), "PUBLIC"};
    }
    if (std::string name = text_field(body, "schema"); !name.empty()) caller.current.schema = std::move(name);
    caller.parameters.clear();  // a driver's token brings those of its session
    set_parameters(caller, body["parameters"]);
    set_parameters(caller, {{"STATEMENT_TIMEOUT_IN_SECONDS", body["timeout"]}});
  }

  std::string first_partition(const Execution& execution, const std::string& data) const {
    const Ending& ending = *execution.ending;
    Json body = with_handle({{"code", "090001"},
                             {"sqlState", "00000"},
                             {"message", "Statement executed successfully."},
                             {"createdOn", execution.created.micros / 1000}},
                            execution.handle);
    if (!ending.children.empty()) body["statementHandles"] = ending.children;
    if (!ending.warnings.empty()) body["warnings"] = turns::to_json(ending.warnings);
    if (kStats.contains(ending.verb)) {
      for (const auto& [verb, name] : kStats) body["stats"][name] = verb == ending.verb ? ending.changed_rows : 0;
      body["stats"]["numDuplicateRowsUpdated"] = 0;
    }
    Json metadata = {{"numRows", ending.rows}, {"format", "jsonv2"}};
    for (const Partition& partition : ending.partitions) {
      metadata["partitionInfo"].push_back({{"rowCount", partition.rows}, {"uncompressedSize", partition.bytes}});
    }
    const std::string described = with_member(dump(metadata), "rowType", executions_.read(ending.row_type));
    return with_member(with_member(dump(body), "resultSetMetaData", described), "data", data);
  }

  Response report(const Execution& execution, std::size_t partition, const Request& request) const {
    if (!execution.ending) return still_running(execution);
    const Ending& ending = *execution.ending;
    if (ending.error) return json_response(with_handle(sql_error(*ending.error), execution.handle), 422);
    const std::size_t count = ending.partitions.size();
    if (partition >= count) throw invalid(fmt::format("the result's last partition is number {}", count - 1));

    const std::string data = "[" + executions_.read(ending.partitions[partition].ticket) + "]";
    Response response{
        .headers = {{"Content-Type", "application/json"}, {"Link", links(execution.handle, partition, count)}},
        .body = partition == 0 ? first_partition(execution, data) : "{\"data\":" + data + "}"};
    // Snowflake compresses later partitions unasked, and some clients count on it.
    if (partition == 0 || request.header("Accept-Encoding") == "identity") return response;
    response.body = gzip(response.body);
    return std::move(response).with("Content-Encoding", "gzip");
  }

  SignIns& sign_ins_;
  Executions executions_;
};

}  // namespace

void add_sql_api_routes(Routes& routes, session::Services& services, SignIns& sign_ins) {
  const auto api = std::make_shared<SqlApi>(services, sign_ins);
  routes.push_back({.method = "POST",
                    .path = kStatements,
                    .summary = "Run one or more SQL statements",
                    .handle = std::bind_front(&SqlApi::submit, api),
                    .refuse = refuse,
                    .query = {"requestId", "retry", "async", "nullable"},
                    .example = R"({"statement": "SELECT COUNT(*) FROM orders WHERE status = ?", "timeout": 60,
                      "database": "ALDER", "schema": "SALES", "warehouse": "DEFAULT_WH", "role": "PUBLIC",
                      "bindings": {"1": {"type": "TEXT", "value": "shipped"}}, "parameters": {"timezone": "UTC"}})"});
  routes.push_back({.method = "GET",
                    .path = kStatements + "/{handle}",
                    .summary = "A statement's status, or a partition of its result",
                    .handle = std::bind_front(&SqlApi::status, api),
                    .refuse = refuse,
                    .query = {"partition"}});
  routes.push_back({.method = "POST",
                    .path = kStatements + "/{handle}/cancel",
                    .summary = "Cancel a statement",
                    .handle = std::bind_front(&SqlApi::cancel, api),
                    .refuse = refuse});
}

}  // namespace glossa::server
