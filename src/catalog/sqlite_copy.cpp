#include "catalog/sqlite_copy.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <memory>

#include "base/error.h"

namespace glossa::catalog {
namespace {

constexpr int kRecoveryWaitMs = 60'000;

using Connection = std::unique_ptr<sqlite3, decltype(&sqlite3_close_v2)>;

void check(int status, const std::string& source) {
  if (status == SQLITE_OK || status == SQLITE_DONE) return;
  throw Error(ErrorKind::Failed, fmt::format("cannot copy {}: {}", source, sqlite3_errstr(status)));
}

Connection open(const std::string& path, int flags, const std::string& source) {
  sqlite3* raw = nullptr;
  const int status = sqlite3_open_v2(path.c_str(), &raw, flags, nullptr);
  Connection connection(raw, sqlite3_close_v2);
  check(status, source);
  sqlite3_busy_timeout(raw, kRecoveryWaitMs);
  return connection;
}

}  // namespace

void copy_sqlite(const std::string& source, const std::string& target) {
  const Connection from = open(source, SQLITE_OPEN_READWRITE, source);
  const Connection to = open(target, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, source);
  check(sqlite3_exec(to.get(), "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF", nullptr, nullptr, nullptr),
        source);
  sqlite3_backup* copy = sqlite3_backup_init(to.get(), "main", from.get(), "main");
  if (copy == nullptr) check(sqlite3_errcode(to.get()), source);
  const int status = sqlite3_backup_step(copy, -1);  // all pages, in one read transaction
  sqlite3_backup_finish(copy);
  check(status, source);

  const auto unless_ok = [](void*, int, char** cells, char**) { return std::string_view(cells[0]) == "ok" ? 0 : 1; };
  const int verdict = sqlite3_exec(to.get(), "PRAGMA quick_check(1)", unless_ok, nullptr, nullptr);
  check(verdict == SQLITE_ABORT ? SQLITE_CORRUPT : verdict, source);
}

}  // namespace glossa::catalog
