// Trino's client protocol: a statement is posted, and each page of its result names the next.

#include <fmt/format.h>

#include <algorithm>

#include "base/base64.h"
#include "base/json.h"
#include "base/text.h"
#include "engines/remote_client.h"

namespace glossa::engines {
namespace {

constexpr sql::Dialect kTrino = sql::Dialect::Trino;

std::string base64_as_hex(std::string_view text) {
  constexpr std::string_view kAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string hex;
  unsigned bits = 0;
  int held = 0;
  for (const char symbol : text.substr(0, text.find('='))) {
    bits = bits << 6 | (kAlphabet.find(symbol) & 63);
    held += 6;
    if (held < 8) continue;
    held -= 8;
    hex += fmt::format("{:02X}", bits >> held & 255);
  }
  return hex;
}

Value read_trino_cell(const RemoteServer& server, const Json& cell, Type type) {
  if (cell.is_null()) return {};
  if (cell.is_number_integer() && type.kind == Type::Kind::Integer) return cell.get<std::int64_t>();
  if (!cell.is_string()) return read_cell(server, dump(cell), type);
  const auto& text = cell.get_ref<const std::string&>();
  return type.kind == Type::Kind::Binary ? base64_as_hex(text) : read_cell(server, text, type);
}

Columns read_trino_columns(const Json& described) {
  Columns columns;
  for (const Json& column : described) {
    columns.push_back({column.at("name"), type_from_native(kTrino, column.at("type").get<std::string>())});
  }
  return columns;
}

ResultSet read_trino_rows(const RemoteServer& server, const Json& data, const Columns& columns) {
  ResultSet batch{columns, std::vector<Row>(data.size(), Row(columns.size()))};
  for (std::size_t row = 0; row < data.size(); ++row) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      batch.rows[row][i] = read_trino_cell(server, data[row].at(i), columns[i].type);
    }
  }
  return batch;
}

// Only the path of the next page is taken, so that the login never goes to another host.
std::string next_path(const Json& page) {
  const std::string uri = page.value("nextUri", "");
  return uri.empty() ? "" : uri.substr(std::min(uri.find("/v1/"), uri.size() - 1)).replace(0, 1, "/");
}

class Trino final : public HttpRemote {
 public:
  using HttpRemote::HttpRemote;

  std::vector<RemoteTable> list(const std::string& database, const std::vector<std::string>& schemas,
                                const Settings& settings) override {
    std::vector<std::string> folded(schemas.size());
    std::ranges::transform(schemas, folded.begin(), lower);
    const std::string condition =
        schemas.empty() ? "table_schema <> 'information_schema'" : "table_schema IN " + literal_list(folded, kTrino);
    return tables_where(lower(database), condition, settings);
  }

  std::vector<RemoteTable> describe(const TableNames& tables, const Settings& settings) override {
    // With the schema given, the connector looks at these tables alone.
    std::map<std::pair<std::string, std::string>, std::vector<std::string>> by_schema;
    for (const auto& name : tables) by_schema[{name.at(0), name.at(1)}].push_back(name.at(2));
    std::vector<RemoteTable> found;
    for (const auto& [place, names] : by_schema) {
      const std::string condition = fmt::format("table_schema = {} AND table_name IN {}",
                                                sql::quote_string(place.second, kTrino), literal_list(names, kTrino));
      found.append_range(tables_where(place.first, condition, settings));
    }
    return found;
  }

 private:
  std::vector<RemoteTable> tables_where(const std::string& catalog, const std::string& condition,
                                        const Settings& settings) {
    const std::string query = fmt::format(
        "SELECT table_schema, table_name, column_name, data_type, false FROM {}.information_schema.columns "
        "WHERE {} ORDER BY table_schema, table_name, ordinal_position",
        quote_identifier(catalog), condition);
    return tables_from_columns(server(), catalog, fetch(query, settings));
  }

  http::Request request(std::string method, const std::string& path, const Settings& settings) const {
    const RemoteServer& to = server();
    http::Request made = request_for(to, path, settings);
    made.method = std::move(method);
    const http::Headers headers = {
        {"Content-Type", "text/plain; charset=utf-8"},
        {"X-Trino-Source", "glossa"},
        {"X-Trino-Time-Zone", settings.time_zone},
        {"X-Trino-Client-Capabilities", "PARAMETRIC_DATETIME"},  // or times are rounded to milliseconds
        {"X-Trino-Catalog", lower(to.option("CATALOG"))},
        {"X-Trino-User", to.user.empty() && to.token.empty() ? "glossa" : to.user},
        {"Authorization", !to.token.empty()      ? "Bearer " + to.token
                          : !to.password.empty() ? "Basic " + to_base64(to.user + ":" + to.password)
                                                 : ""}};
    std::ranges::copy_if(headers, std::back_inserter(made.headers),
                         [](const auto& header) { return !header.second.empty(); });
    return made;
  }

  Error malformed() const { return remote_failure(server(), "the server's answer is not in Trino's form"); }

  Json fetch_page(http::Request request, const Allowance& time) const {
    const http::Response response = send(std::move(request), time);
    Json page = parse_json(response.body);
    if (!response.ok() || !page.is_object() || !page.contains("stats")) {
      throw remote_failure(server(), fmt::format("status {} is not a page of a result from Trino", response.status))
          .hint(response.status == 403 ? "Trino takes a password only over https" : "check the URI");
    }
    if (!page.contains("error")) return page;
    std::string message = page["error"].value("message", "the query failed");
    // The place is in a statement that the user did not write.
    if (message.starts_with("line ") && message.contains(": ")) message.erase(0, message.find(": ") + 2);
    if (page["error"].value("errorName", "") == "GENERIC_USER_ERROR") throw Error(ErrorKind::Failed, message);
    throw remote_failure(server(), message);
  }

  void execute(const std::string& query, const Columns* wanted, const Allowance& time, const Batches& take) override {
    std::string next;
    const auto stop = [&] {
      if (!next.empty()) send_stop(request("DELETE", next, time.settings()));
    };
    try {
      http::Request post = request("POST", "/v1/statement", time.settings());
      post.body = query;
      Json page = fetch_page(std::move(post), time);
      std::optional<Columns> columns;
      bool has_given = false;
      while (true) {
        next = next_path(page);
        if (!columns && page.contains("columns"))
          columns = settle_columns(server(), read_trino_columns(page["columns"]), wanted);
        if (!page["data"].empty()) {
          if (!columns) throw malformed();
          has_given = true;
          if (!take(read_trino_rows(server(), page["data"], *columns))) return stop();
        }
        if (next.empty()) break;
        page = fetch_page(request("GET", next, time.settings()), time);
      }
      if (!columns || page["stats"].value("state", "") != "FINISHED") {
        throw remote_failure(server(), "the result ended before the query had finished");
      }
      if (!has_given) take({*columns, {}});
    } catch (const Json::exception&) {
      stop();
      throw malformed();
    } catch (...) {
      stop();
      throw;
    }
  }
};

}  // namespace

std::shared_ptr<Remote> make_trino(RemoteServer server) { return std::make_shared<Trino>(std::move(server)); }

}  // namespace glossa::engines
