#include "engines/remote.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <condition_variable>
#include <future>

#include "base/text.h"
#include "engines/remote_client.h"
#include "engines/remote_pool.h"

namespace glossa::engines {
namespace {

constexpr std::size_t kMaxPageBytes = std::size_t{256} << 20;

std::atomic<int> statements_under_way;

std::size_t bytes_in(const Row& row) {
  std::size_t bytes = row.size() * sizeof(Value);
  for (const Value& cell : row) {
    if (const auto* text = std::get_if<std::string>(&cell)) bytes += text->size();
    if (const auto* json = std::get_if<JsonText>(&cell)) bytes += json->text.size();
  }
  return bytes;
}

// Past white space, opening parentheses and comments. It stops at a comment that engines would end in different places.
std::string_view skip_preamble(std::string_view text) {
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n("), text.size()));
    if (text.starts_with("--")) {
      text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
    } else if (const std::size_t end = text.find("*/", 2); text.starts_with("/*") && end < text.find("/*", 2)) {
      text.remove_prefix(end + 2);
    } else {
      return text;
    }
  }
}

Error other_columns(const RemoteServer& server) {
  return remote_failure(server, "the result has other columns than were selected");
}

}  // namespace

std::string RemoteServer::option(const std::string& name) const {
  const auto found = options.find(name);
  return found != options.end() ? found->second : "";
}

ResultSet Remote::fetch(const std::string& query, const Settings& settings) {
  ResultSet result;
  stream(query, settings, gather_into(result, settings));
  return result;
}

std::shared_ptr<Remote> RemotePool::open(RemoteServer server) {
  const std::scoped_lock guard(mutex_);
  std::shared_ptr<Remote>& engine = engines_[server.connection];
  if (engine && engine->server() == server) return engine;
  const auto make = server.dialect == sql::Dialect::Postgres ? make_postgres
                    : server.dialect == sql::Dialect::Trino  ? make_trino
                                                             : make_snowflake;
  return engine = make(std::move(server));
}

Allowance::Allowance(const Settings& settings)
    : settings_(settings), deadline_(http::after(std::chrono::seconds(settings.seconds))) {
  ++statements_under_way;
}

Allowance::~Allowance() { --statements_under_way; }

bool has_remote_statements() { return statements_under_way > 0; }

void Allowance::check() const {
  if (settings_.cancelled.stop_requested()) throw cancellation();
  if (std::chrono::steady_clock::now() >= deadline_) throw lateness(settings_);
}

void Allowance::pause(std::chrono::milliseconds wait) const {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_until(lock, settings_.cancelled, std::min(deadline_, http::after(wait)),
                                           [] { return false; });
  check();
}

Error remote_failure(const RemoteServer& server, std::string_view message) {
  return {ErrorKind::Failed,
          fmt::format("connection {}: {}", show_identifier(server.connection), printable(trim(message)))};
}

void require_query(std::string_view text) {
  constexpr std::array kStarts = {"SELECT", "WITH", "VALUES", "TABLE", "SHOW"};
  text = skip_preamble(text);
  const auto* const end = std::ranges::find_if(text, [](unsigned char c) { return std::isalpha(c) == 0; });
  if (std::ranges::contains(kStarts, upper({text.begin(), end}))) return;
  throw invalid("only a query can run on a connection").hint("start it with SELECT or WITH");
}

Batches gather_into(ResultSet& whole, const Settings& settings) {
  return [&whole, &settings, bytes = std::size_t{0}](ResultSet batch) mutable {
    for (const Row& row : batch.rows) bytes += bytes_in(row);
    if (bytes > settings.result_bytes) throw oversize(settings);
    whole.columns = std::move(batch.columns);
    std::ranges::move(batch.rows, std::back_inserter(whole.rows));
    return true;
  };
}

std::vector<RemoteTable> tables_from_columns(const RemoteServer& server, const std::string& database,
                                             const ResultSet& rows) {
  if (rows.columns.size() < 5) throw other_columns(server);
  std::vector<RemoteTable> tables;
  for (const Row& row : rows.rows) {
    std::vector<std::string> name = {to_text(row.at(0)), to_text(row.at(1))};
    if (!database.empty()) name.insert(name.begin(), database);
    if (tables.empty() || tables.back().name != name) tables.push_back({.name = std::move(name)});
    const std::string native = to_text(row.at(3));
    tables.back().columns.push_back(
        {to_text(row.at(2)), native, type_from_native(server.dialect, native), row.at(4) == Value(true)});
  }
  return tables;
}

std::string literal_list(const std::vector<std::string>& texts, sql::Dialect dialect) {
  std::vector<std::string> literals;
  literals.reserve(texts.size());
  for (const std::string& text : texts) literals.push_back(sql::quote_string(text, dialect));
  return fmt::format("({})", fmt::join(literals, ", "));
}

http::Request request_for(const RemoteServer& server, const std::string& path, const Settings& settings) {
  const std::string host = server.host.contains(':') ? "[" + server.host + "]" : server.host;
  const std::string port = server.port != 0 ? fmt::format(":{}", server.port) : "";
  return {.url = fmt::format("{}://{}{}{}", server.secure ? "https" : "http", host, port, path),
          .headers = {{"Accept-Encoding", "gzip"}},
          .deadline = http::after(std::chrono::seconds(settings.seconds)),
          .max_bytes = kMaxPageBytes,
          .cancelled = settings.cancelled,
          .authorities = server.option("CA_CERTIFICATE")};
}

void HttpRemote::stream(const std::string& query, const Settings& settings, const Batches& take) {
  require_query(query);
  // Snowflake has no read-only transaction, and three ways to change things that start as a query does.
  for (const char* mark : {"->>", "PROCEDURE", "SYSTEM$"}) {
    if (server().dialect != sql::Dialect::RemoteSnowflake || !upper(query).contains(mark)) continue;
    throw invalid(fmt::format("a query for Snowflake cannot contain {}, with which it could change data", mark))
        .hint("put that part in a view there");
  }
  const std::string_view text = trim(query);
  execute(std::string(text.substr(0, text.find_last_not_of(';') + 1)), nullptr, Allowance(settings), take);
}

Remote::Answer HttpRemote::run(const sql::Query& query, const TableNames& tables, const Settings& settings) {
  const std::string text = sql::render(query, server().dialect);
  // Meanwhile, since each statement here takes several round trips.
  auto described = std::async(std::launch::async, [&] { return describe(tables, settings); });
  Answer answer;
  execute(text, &query.bound_columns.value(), Allowance(settings), gather_into(answer.result, settings));
  answer.tables = described.get();
  return answer;
}

http::Response HttpRemote::send(http::Request request, const Allowance& time, std::chrono::seconds patience) const {
  constexpr std::array kBusy = {429, 502, 503, 504};
  constexpr std::chrono::milliseconds kLongestPause(3200);
  for (std::chrono::milliseconds pause(50);; pause *= 2) {
    request.deadline = std::min(time.deadline(), http::after(patience));
    http::Response response;
    try {
      response = http::send(request);
    } catch (const Error& error) {
      time.check();
      throw remote_failure(server(), error.message())
          .code(kUnreachable)
          .hint(error.message().contains("certificate") ? "name the server's authority in CA_CERTIFICATE" : "");
    }
    if (response.status == 401) {
      throw remote_failure(server(), "the server refused the login")
          .code(kUnreachable)
          .hint("check the connection's secret");
    }
    if (!std::ranges::contains(kBusy, response.status) || pause > kLongestPause) return response;
    time.pause(pause);
  }
}

void HttpRemote::send_stop(http::Request request) noexcept {
  request.cancelled = {};
  request.deadline = http::after(std::chrono::seconds(5));
  try {
    http::send(request);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the server gives up on an abandoned statement
  }
}

Columns settle_columns(const RemoteServer& server, Columns given, const Columns* wanted) {
  if (wanted == nullptr) return given;
  if (wanted->size() != given.size()) throw other_columns(server);
  return *wanted;
}

}  // namespace glossa::engines
