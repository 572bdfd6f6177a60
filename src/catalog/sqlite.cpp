#include "catalog/sqlite.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sqlite3.h>
#include <sys/file.h>

#include <filesystem>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/file.h"

namespace glossa::catalog {
namespace {

constexpr int kWriterWaitMinutes = 30;
constexpr int kWriterWaitMs = kWriterWaitMinutes * 60 * 1000;

int check(sqlite3* connection, int status) {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return status;
  if (status == SQLITE_BUSY) {
    throw Error(ErrorKind::Limit,
                fmt::format("another command has been writing to this home for {} minutes", kWriterWaitMinutes));
  }
  const char* path = sqlite3_db_filename(connection, "main");
  std::string message = fmt::format("{}: {}", path != nullptr ? path : "home", sqlite3_errmsg(connection));
  if (const int cause = sqlite3_system_errno(connection); cause != 0 && status == SQLITE_IOERR) {
    message += ": " + std::generic_category().message(cause);
  }
  throw Error(ErrorKind::Failed, message);
}

}  // namespace

Sqlite::Rows::Rows(sqlite3_stmt* statement) : statement_(statement, sqlite3_finalize) {}

bool Sqlite::Rows::next() {
  return check(sqlite3_db_handle(statement_.get()), sqlite3_step(statement_.get())) == SQLITE_ROW;
}

std::int64_t Sqlite::Rows::integer(int column) const { return sqlite3_column_int64(statement_.get(), column); }

std::string Sqlite::Rows::text(int column) const { return std::string(bytes(column)); }

std::string_view Sqlite::Rows::bytes(int column) const {
  const auto* start = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return start == nullptr ? "" : std::string_view(start, sqlite3_column_bytes(statement_.get(), column));
}

void Sqlite::Rows::reset(const std::vector<Parameter>& parameters) {
  sqlite3_stmt* statement = statement_.get();
  sqlite3* connection = sqlite3_db_handle(statement);
  sqlite3_reset(statement);
  int position = 0;
  for (const Parameter& parameter : parameters) {
    if (const auto* text = std::get_if<std::string_view>(&parameter)) {
      check(connection, sqlite3_bind_text64(statement, ++position, text->empty() ? "" : text->data(), text->size(),
                                            SQLITE_TRANSIENT, SQLITE_UTF8));
    } else {
      check(connection, sqlite3_bind_int64(statement, ++position, std::get<std::int64_t>(parameter)));
    }
  }
}

Sqlite::Sqlite(const std::string& path, const Format& format) : connection_(nullptr, sqlite3_close_v2) {
  sqlite3* connection = nullptr;
  const int status = sqlite3_open_v2(path.c_str(), &connection,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(connection);
  check(connection, status);
  sqlite3_busy_timeout(connection, kWriterWaitMs);
  script(format.durable ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
  if (std::cmp_not_equal(integer("PRAGMA user_version"), format.migrations.size())) migrate(path, format);
}

void Sqlite::migrate(const std::string& path, const Format& format) {
  // Two processes that switch one file to WAL at once fail instead of waiting, so they take turns.
  const File folder(std::filesystem::path(path).parent_path(), O_RDONLY);
  folder.check(::flock(folder.descriptor(), LOCK_EX), "lock");

  const auto found = static_cast<std::size_t>(integer("PRAGMA user_version"));
  if (found > format.migrations.size()) {
    // Closing would move into the file what a killed writer left in its log.
    std::error_code absent;
    if (std::filesystem::file_size(path + "-wal", absent) > 0 && !absent) {
      sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
    }
    throw Error(ErrorKind::Unsupported, fmt::format("{} has format {}, but this Glossa reads only up to format {}",
                                                    path, found, format.migrations.size()))
        .hint("use the newer Glossa that wrote it");
  }
  if (found == format.migrations.size()) return;
  script("PRAGMA journal_mode = WAL; BEGIN IMMEDIATE");
  for (std::size_t version = found; version < format.migrations.size(); ++version) script(format.migrations[version]);
  script(fmt::format("PRAGMA user_version = {}; COMMIT", format.migrations.size()));
}

void Sqlite::script(const std::string& sql) {
  check(connection_.get(), sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

Sqlite::Rows Sqlite::select(std::string_view sql, const std::vector<Parameter>& parameters) {
  sqlite3* connection = connection_.get();
  sqlite3_stmt* statement = nullptr;
  check(connection, sqlite3_prepare_v2(connection, sql.data(), static_cast<int>(sql.size()), &statement, nullptr));
  Rows rows(statement);
  rows.reset(parameters);
  return rows;
}

void Sqlite::execute(std::string_view sql, const std::vector<Parameter>& parameters) { select(sql, parameters).next(); }

std::int64_t Sqlite::integer(std::string_view sql, const std::vector<Parameter>& parameters) {
  Rows rows = select(sql, parameters);
  rows.next();
  const std::int64_t first = rows.integer(0);
  rows.next();  // a statement that writes commits, or fails, only at its end
  return first;
}

bool Sqlite::try_begin() {
  sqlite3_busy_timeout(connection_.get(), 0);
  const int status = sqlite3_exec(connection_.get(), "BEGIN IMMEDIATE", nullptr, nullptr, nullptr);
  sqlite3_busy_timeout(connection_.get(), kWriterWaitMs);
  return status == SQLITE_OK;
}

void Sqlite::roll_back() {
  if (sqlite3_get_autocommit(connection_.get()) == 0) script("ROLLBACK");
}

std::int64_t Sqlite::last_id() const { return sqlite3_last_insert_rowid(connection_.get()); }

}  // namespace glossa::catalog
