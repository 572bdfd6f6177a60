// Snowflake's SQL API: a statement is posted and polled, and its result is fetched partition by partition.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <future>

#include "base/json.h"
#include "base/number.h"
#include "base/text.h"
#include "base/uuid.h"
#include "engines/remote_client.h"

namespace glossa::engines {
namespace {

using Kind = Type::Kind;

constexpr sql::Dialect kSnowflake = sql::Dialect::RemoteSnowflake;
constexpr std::string_view kMissingObject = "002003";
constexpr std::string_view kTruncatedResult = "391908";
constexpr std::chrono::seconds kTimeToSubmit(20);  // for which a cancellation may have to wait

// As INFORMATION_SCHEMA.COLUMNS spells the type of an entry in `rowType`.
std::string snowflake_type(const Json& column) {
  const std::string name = upper(column.at("type").get<std::string>());
  if (name == "FIXED") return fmt::format("NUMBER({},{})", dump(column.at("precision")), dump(column.at("scale")));
  return name == "REAL" ? "FLOAT" : name;
}

// Days or seconds since 1970, in millionths. A zone's offset may follow, which does not move the moment.
std::optional<std::int64_t> epoch_millionths(std::string_view text) {
  constexpr std::size_t kPlaces = 6;
  text = text.substr(0, text.find(' '));
  const std::string_view whole = text.substr(0, text.find('.'));
  std::string digits(text);
  if (whole.size() < text.size()) digits.erase(whole.size(), 1);
  digits.resize(whole.size() + kPlaces, '0');
  return whole.empty() ? std::nullopt : parse_number<std::int64_t>(digits);
}

Value read_snowflake_cell(const RemoteServer& server, const Json& cell, Type sent, Type wanted) {
  if (cell.is_null()) return {};
  const auto& text = cell.get_ref<const std::string&>();
  if (!sent.has_date() && sent.kind != Kind::Time) return read_cell(server, text, wanted);
  const std::optional<std::int64_t> since = epoch_millionths(text);
  if (!since) throw unreadable_cell(server, sent);
  if (sent.kind == Kind::Date)
    return read_cell(server, Date{static_cast<std::int32_t>(*since / 1'000'000)}.iso(), wanted);
  return read_cell(server, Timestamp{*since}.iso().substr(sent.kind == Kind::Time ? std::size("YYYY-MM-DD") : 0),
                   wanted);
}

class Snowflake final : public HttpRemote {
 public:
  using HttpRemote::HttpRemote;

  std::vector<RemoteTable> list(const std::string& database, const std::vector<std::string>& schemas,
                                const Settings& settings) override {
    std::vector<std::string> folded(schemas.size());
    std::ranges::transform(schemas, folded.begin(), upper);
    const std::string name = identifier_from_label(database);
    const std::string query = fmt::format(
        "SELECT table_schema, table_name, column_name, "
        "IFF(data_type = 'NUMBER', 'NUMBER(' || numeric_precision || ',' || numeric_scale || ')', data_type), "
        "COALESCE(collation_name, '') <> '' FROM {}.information_schema.columns WHERE {} "
        "ORDER BY table_schema, table_name, ordinal_position",
        quote_identifier(name),
        schemas.empty() ? "table_schema <> 'INFORMATION_SCHEMA'"
                        : "UPPER(table_schema) IN " + literal_list(folded, kSnowflake));
    return tables_from_columns(server(), name, fetch(query, settings));
  }

  // By a query of no rows for each, which is far quicker than INFORMATION_SCHEMA and scans nothing.
  std::vector<RemoteTable> describe(const TableNames& tables, const Settings& settings) override {
    constexpr std::size_t kAtOnce = 8;
    std::vector<std::future<RemoteTable>> probes;
    for (const auto& name : tables) {
      if (probes.size() >= kAtOnce) probes[probes.size() - kAtOnce].wait();
      probes.push_back(std::async(std::launch::async, [&] { return probe(name, settings); }));
    }
    std::vector<RemoteTable> found;
    for (auto& pending : probes) {
      if (RemoteTable table = pending.get(); !table.columns.empty()) found.push_back(std::move(table));
    }
    return found;
  }

 private:
  // It has no columns if it is gone.
  RemoteTable probe(const std::vector<std::string>& name, const Settings& settings) const {
    std::vector<std::string> quoted(name.size());
    std::ranges::transform(name, quoted.begin(), quote_identifier);
    RemoteTable table{.name = name};
    try {
      const Json result =
          complete(fmt::format("SELECT * FROM {} LIMIT 0", fmt::join(quoted, ".")), Allowance(settings));
      for (const Json& column : result.at("resultSetMetaData").at("rowType")) {
        const std::string native = snowflake_type(column);
        const Json collation = column.value("collation", Json());
        table.columns.push_back({column.at("name"), native, type_from_native(kSnowflake, native),
                                 collation.is_string() && !collation.get<std::string>().empty()});
      }
    } catch (const Json::exception&) {
      throw malformed();
    } catch (const Error& error) {
      if (error.code() != kMissingObject) throw;
    }
    return table;
  }

  Error malformed() const {
    return remote_failure(server(), "the server's answer is not in the form of Snowflake's SQL API");
  }

  // The body of a response that is not a failure.
  Json body_of(const http::Response& response) const {
    Json body = parse_json(response.body);
    if (!body.is_object()) throw malformed().hint(fmt::format("its status was {}; check the URI", response.status));
    const std::string code = body.contains("code") && body["code"].is_string() ? body["code"] : "";
    if (code == kTruncatedResult) throw remote_failure(server(), "the result was too large, and was cut short");
    if (response.ok()) return body;
    throw remote_failure(server(), body.value("message", fmt::format("status {}", response.status))).code(code);
  }

  // Posts a statement and gives its handle. It is not waited for here, since only the handle can cancel it.
  std::string submit(const std::string& query, const Allowance& time) const {
    const Settings& settings = time.settings();
    Json body = {
        {"statement", query},
        {"timeout", settings.seconds + 1},
        {"parameters", {{"timezone", settings.time_zone}, {"query_tag", "glossa"}, {"multi_statement_count", "1"}}}};
    for (const std::string name : {"DATABASE", "WAREHOUSE", "ROLE"}) {
      if (!server().option(name).empty()) body[lower(name)] = identifier_from_label(server().option(name));
    }
    http::Request post = snowflake_request(server(), "/api/v2/statements?async=true&requestId=" + new_uuid(), settings);
    post.method = "POST";
    post.body = dump(body);
    post.cancelled = {};
    time.check();
    return body_of(send(std::move(post), time, kTimeToSubmit)).at("statementHandle");
  }

  // The first partition of a statement's result.
  Json complete(const std::string& query, const Allowance& time) const {
    constexpr std::chrono::milliseconds kLongestPause(1000);
    const std::string path = "/api/v2/statements/" + submit(query, time);
    try {
      for (std::chrono::milliseconds pause(4);; pause = std::min(pause * 3 / 2, kLongestPause)) {
        const http::Response response = send(snowflake_request(server(), path, time.settings()), time);
        if (response.status != 202) return body_of(response);
        time.pause(pause);
      }
    } catch (const Error&) {
      http::Request cancel = snowflake_request(server(), path + "/cancel", time.settings());
      cancel.method = "POST";
      send_stop(std::move(cancel));
      throw;
    }
  }

  void read_result(const Json& first, const Columns* wanted, const Allowance& time, const Batches& take) const {
    const Json& about = first.at("resultSetMetaData");
    Columns sent;
    for (const Json& column : about.at("rowType")) {
      sent.push_back({column.at("name"), type_from_native(kSnowflake, snowflake_type(column))});
    }
    const Columns columns = settle_columns(server(), sent, wanted);
    std::size_t rows = 0;
    const auto give = [&](const Json& data) {
      ResultSet batch{columns, std::vector<Row>(data.size(), Row(columns.size()))};
      for (std::size_t row = 0; row < data.size(); ++row) {
        for (std::size_t i = 0; i < columns.size(); ++i) {
          batch.rows[row][i] = read_snowflake_cell(server(), data[row].at(i), sent[i].type, columns[i].type);
        }
      }
      rows += data.size();
      return take(std::move(batch));
    };
    if (!give(first.at("data"))) return;
    const std::size_t partitions = about.value("partitionInfo", Json::array()).size();
    for (std::size_t number = 1; number < partitions; ++number) {
      const std::string path =
          fmt::format("/api/v2/statements/{}?partition={}", first.at("statementHandle").get<std::string>(), number);
      if (!give(body_of(send(snowflake_request(server(), path, time.settings()), time)).at("data"))) return;
    }
    if (about.at("numRows") != rows) throw remote_failure(server(), "the result lacks some of its rows");
  }

  void execute(const std::string& query, const Columns* wanted, const Allowance& time, const Batches& take) override {
    try {
      read_result(complete(query, time), wanted, time, take);
    } catch (const Json::exception&) {
      throw malformed();
    }
  }
};

}  // namespace

http::Request snowflake_request(const RemoteServer& server, const std::string& path, const Settings& settings) {
  http::Request request = request_for(server, path, settings);
  request.headers.insert(request.headers.end(), {{"Authorization", "Bearer " + server.token},
                                                 {"Content-Type", "application/json"},
                                                 {"Accept", "application/json"}});
  for (const auto& [option, header] : {std::pair{"ROLE", "X-Snowflake-Role"}, {"WAREHOUSE", "X-Snowflake-Warehouse"}}) {
    if (!server.option(option).empty()) request.headers.emplace_back(header, server.option(option));
  }
  return request;
}

std::shared_ptr<Remote> make_snowflake(RemoteServer server) { return std::make_shared<Snowflake>(std::move(server)); }

}  // namespace glossa::engines
