#include "engines/postgres_link.h"

#include <fmt/format.h>
#include <libpq-fe.h>
#include <poll.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <ranges>

#include "base/text.h"

namespace glossa::engines {
namespace {

using PgResult = std::unique_ptr<PGresult, decltype(&PQclear)>;

constexpr int kChunkRows = 1000;
constexpr int kTickMilliseconds = 20;  // how soon a cancellation is noticed
constexpr std::chrono::seconds kConnectTime(10);
constexpr std::chrono::seconds kCancelTime(5);
constexpr int kOldestVersion = 15;

// The best that the server has for the database's encoding. Only the first is in every build, from version 17 on.
constexpr const char* kCollationOfLetters = R"(
SELECT name FROM unnest('{pg_c_utf8, C.utf8, en_US.utf8, und-x-icu, default}'::text[]) WITH ORDINALITY AS t (name, rank)
WHERE to_regcollation(quote_ident(name)) IS NOT NULL ORDER BY rank LIMIT 1)";

// Whether the socket became ready within one tick.
bool socket_ready(int socket, int events) {
  pollfd watched{.fd = socket, .events = static_cast<short>(events)};
  return ::poll(&watched, 1, kTickMilliseconds) > 0;
}

int events_for(PostgresPollingStatusType state) { return state == PGRES_POLLING_READING ? POLLIN : POLLOUT; }

// libpq takes certificates only from a file, which it reads again to send a cancellation.
std::shared_ptr<std::FILE> file_in_memory(const std::string& content) {
  std::FILE* opened = ::fdopen(::memfd_create("authorities", MFD_CLOEXEC), "w");
  if (opened == nullptr) throw Error(ErrorKind::Failed, "could not hand CA_CERTIFICATE to PostgreSQL's client");
  std::shared_ptr<std::FILE> file(opened, std::fclose);
  std::fputs(content.c_str(), opened);
  std::fflush(opened);
  return file;
}

// The identifiers of built-in types never change.
Type result_type(const PGresult* result, int column) {
  constexpr Oid kNumeric = 1700;
  using enum Type::Kind;
  static const std::map<Oid, Type::Kind> kKinds = {
      {16, Boolean}, {17, Binary}, {20, Integer}, {21, Integer},     {23, Integer},       {114, Variant}, {700, Float},
      {701, Float},  {1082, Date}, {1083, Time},  {1114, Timestamp}, {1184, TimestampTz}, {3802, Variant}};
  const Oid oid = PQftype(result, column);
  if (oid != kNumeric) return {kKinds.contains(oid) ? kKinds.at(oid) : Text};
  const int modifier = PQfmod(result, column) - 4;
  return type_from_native(sql::Dialect::Postgres,
                          modifier < 0 ? "numeric" : fmt::format("numeric({},{})", modifier >> 16, modifier & 0x3ff));
}

ResultSet read_chunk(const RemoteServer& server, const PGresult* result, const Columns* wanted) {
  Columns given(PQnfields(result));
  for (int i = 0; i < PQnfields(result); ++i) given[i] = {PQfname(result, i), result_type(result, i)};
  ResultSet batch{settle_columns(server, std::move(given), wanted)};
  batch.rows.resize(PQntuples(result), Row(batch.columns.size()));
  for (int row = 0; row < PQntuples(result); ++row) {
    for (int i = 0; i < PQnfields(result); ++i) {
      if (PQgetisnull(result, row, i) != 0) continue;
      const std::string_view text(PQgetvalue(result, row, i), PQgetlength(result, row, i));
      batch.rows[row][i] = read_cell(server, text, batch.columns[i].type);
    }
  }
  return batch;
}

// Only the first line: the rest quotes a statement that the user did not write, or rows that they may not see.
Error statement_failure(const RemoteServer& server, const PGresult* result) {
  constexpr std::string_view kRaised = "\"glossa: ";  // by the SQL that Glossa writes, through a cast that fails
  const char* primary = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  const std::string_view message = primary != nullptr ? primary : PQresultErrorMessage(result);
  const std::size_t mark = message.find(kRaised);
  if (mark == message.npos) return remote_failure(server, message.substr(0, message.find('\n')));
  const std::string_view raised = message.substr(mark + kRaised.size());
  return {ErrorKind::Failed, std::string(raised.substr(0, raised.rfind('"')))};
}

std::string hint_for_connecting(std::string_view message) {
  if (message.contains("does not support SSL")) return "on a network that you trust, set SSLMODE = 'disable'";
  if (message.contains("does not match host name")) return "put the name that the certificate has in the URI";
  if (message.contains("certificate")) return "name the server's authority in CA_CERTIFICATE";
  if (message.contains("authentication")) return "check the connection's secret";
  return "";
}

}  // namespace

PostgresLink::PostgresLink(const RemoteServer& server, const Allowance& time)
    : server_(server), connection_(nullptr, PQfinish) {
  const std::string mode = server.option("SSLMODE");
  std::string trusted = "system";
  if (const std::string pem = server.option("CA_CERTIFICATE"); !pem.empty()) {
    authorities_ = file_in_memory(pem);
    trusted = fmt::format("/proc/self/fd/{}", ::fileno(authorities_.get()));
  }
  // No password, certificate or ticket of the account that Glossa runs under may go to a host that a user named.
  const std::vector<std::pair<const char*, std::string>> parameters = {
      {"host", server.host},
      {"port", std::to_string(server.port != 0 ? server.port : 5432)},
      {"dbname", server.option("DATABASE")},
      {"user", server.user.empty() ? "postgres" : server.user},
      {"password", server.password},
      {"require_auth", server.password.empty() ? "none" : "none,password,md5,scram-sha-256"},
      {"passfile", "/dev/null/none"},
      {"sslmode", mode},
      {"sslrootcert", mode.starts_with("verify") ? trusted : ""},
      {"sslcertmode", "disable"},
      {"gssencmode", "disable"},
      {"keepalives_idle", "60"},
      {"tcp_user_timeout", "60000"},
      {"client_encoding", "UTF8"},
      {"application_name", "glossa"}};
  std::vector<const char*> keys(parameters.size() + 1);
  std::vector<const char*> values(parameters.size() + 1);
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    keys[i] = parameters[i].first;
    values[i] = parameters[i].second.c_str();
  }
  connection_.reset(PQconnectStartParams(keys.data(), values.data(), 0));
  connect(time);
  introduce(time);
}

void PostgresLink::connect(const Allowance& time) {
  PGconn* connection = connection_.get();
  const http::Deadline latest = http::after(kConnectTime);
  auto state = PQstatus(connection) == CONNECTION_BAD ? PGRES_POLLING_FAILED : PGRES_POLLING_WRITING;
  while (state != PGRES_POLLING_OK) {
    if (state == PGRES_POLLING_FAILED) throw broken().hint(hint_for_connecting(PQerrorMessage(connection)));
    time.check();
    if (std::chrono::steady_clock::now() > latest) {
      throw remote_failure(server_, server_.host + " did not answer in time").code(kUnreachable);
    }
    if (socket_ready(PQsocket(connection), events_for(state))) state = PQconnectPoll(connection);
  }
  PQsetNoticeReceiver(connection, [](void*, const PGresult*) {}, nullptr);
  if (PQsetnonblocking(connection, 1) != 0 || PQenterPipelineMode(connection) == 0) throw broken();
}

void PostgresLink::introduce(const Allowance& time) {
  PGconn* connection = connection_.get();
  const char* encoding = PQparameterStatus(connection, "server_encoding");
  abilities_ = {.version = PQserverVersion(connection) / 10000,
                .is_utf8 = encoding != nullptr && std::string_view(encoding) == "UTF8"};
  if (abilities_.version < kOldestVersion) {
    throw remote_failure(server_, fmt::format("the server is PostgreSQL {}, and has to be {} or later",
                                              abilities_.version, kOldestVersion))
        .code(kUnreachable);
  }
  const Statement collation{.text = kCollationOfLetters, .take = [&](const ResultSet& found) {
                              for (const Value& name : found.rows | std::views::join)
                                abilities_.letters = to_text(name);
                              return true;
                            }};
  send(collation);
  // So that a query ends when this process is killed. Servers on Windows refuse it.
  send({.text = "SET client_connection_check_interval = 1000"});
  PQsendPipelineSync(connection);
  receive(collation, time);
  for (bool synced = false; !synced;) {
    await_result(time);
    const PgResult result(PQgetResult(connection), PQclear);
    synced = result && PQresultStatus(result.get()) == PGRES_PIPELINE_SYNC;
    if (PQstatus(connection) == CONNECTION_BAD) throw broken();
  }
}

Error PostgresLink::broken() const {
  // With several addresses there is a line for each, and those that nothing listens on say the least.
  std::string_view rest = PQerrorMessage(connection_.get());
  std::string_view telling;
  while (!rest.empty()) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    const bool is_cause = line.contains("FATAL") || line.contains("SSL") || line.contains("certificate");
    if (telling.empty() || is_cause) telling = line;
  }
  return remote_failure(server_, telling).code(kUnreachable);
}

bool PostgresLink::is_lost() {
  pollfd watched{.fd = PQsocket(connection_.get()), .events = POLLIN};
  return PQstatus(connection_.get()) == CONNECTION_BAD || ::poll(&watched, 1, 0) != 0;
}

void PostgresLink::send(const Statement& statement) {
  if (statement.text.contains('\0')) throw invalid("a statement cannot hold a NUL character");
  std::vector<const char*> values;
  values.reserve(statement.parameters.size());
  for (const std::string& parameter : statement.parameters) values.push_back(parameter.c_str());
  PGconn* connection = connection_.get();
  const int count = static_cast<int>(values.size());
  const char* name = statement.name.c_str();
  const char* text = statement.text.c_str();
  if (statement.name.empty()) {
    if (PQsendQueryParams(connection, text, count, nullptr, values.data(), nullptr, nullptr, 0) == 0) throw broken();
    return;
  }
  const bool is_new = !std::ranges::contains(prepared_, statement.name);
  if (is_new && PQsendPrepare(connection, name, text, count, nullptr) == 0) throw broken();
  if (PQsendQueryPrepared(connection, name, count, values.data(), nullptr, nullptr, 0) == 0) throw broken();
}

void PostgresLink::await_result(const Allowance& time) {
  PGconn* connection = connection_.get();
  for (time.check(); PQisBusy(connection) != 0; time.check()) {
    const int unsent = PQflush(connection);
    if (unsent < 0) throw broken();
    if (PQisBusy(connection) == 0) return;  // flushing may read
    const bool ready = socket_ready(PQsocket(connection), unsent != 0 ? POLLIN | POLLOUT : POLLIN);
    if (ready && PQconsumeInput(connection) == 0) throw broken();
  }
}

bool PostgresLink::receive(const Statement& statement, const Allowance& time) {
  if (statement.take) PQsetChunkedRowsMode(connection_.get(), kChunkRows);
  for (bool has_given = false;; has_given = true) {
    await_result(time);
    const PgResult result(PQgetResult(connection_.get()), PQclear);
    if (!result) return true;
    const ExecStatusType status = PQresultStatus(result.get());
    if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK && status != PGRES_TUPLES_CHUNK) {
      time.check();
      throw statement_failure(server_, result.get());
    }
    if (!statement.take || (has_given && PQntuples(result.get()) == 0)) continue;
    if (!statement.take(read_chunk(server_, result.get(), statement.wanted))) return false;
  }
}

bool PostgresLink::exchange(const std::vector<Statement>& statements, const Allowance& time) {
  try {
    for (const Statement& statement : statements) send(statement);
    if (PQsendPipelineSync(connection_.get()) == 0) throw broken();
    for (const Statement& statement : statements) {
      if (!statement.name.empty() && !std::ranges::contains(prepared_, statement.name)) {
        receive({}, time);
        prepared_.push_back(statement.name);
      }
      if (receive(statement, time)) continue;
      cancel();
      return false;
    }
    await_result(time);
    const PgResult end(PQgetResult(connection_.get()), PQclear);
    if (PQresultStatus(end.get()) != PGRES_PIPELINE_SYNC) throw broken();
    return true;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Failed) cancel();  // else the server has ended it
    throw;
  }
}

void PostgresLink::cancel() noexcept {
  const std::unique_ptr<PGcancelConn, decltype(&PQcancelFinish)> request(PQcancelCreate(connection_.get()),
                                                                         PQcancelFinish);
  if (PQcancelStart(request.get()) == 0) return;
  const http::Deadline latest = http::after(kCancelTime);
  auto state = PGRES_POLLING_WRITING;
  while (state != PGRES_POLLING_OK && state != PGRES_POLLING_FAILED && std::chrono::steady_clock::now() < latest) {
    if (socket_ready(PQcancelSocket(request.get()), events_for(state))) state = PQcancelPoll(request.get());
  }
}

}  // namespace glossa::engines
