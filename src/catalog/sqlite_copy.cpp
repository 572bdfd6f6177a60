#include "catalog/sqlite_copy.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <memory>
#include <system_error>

#include "base/error.h"

namespace glossa::catalog {
namespace {

constexpr int kRecoveryWaitMs = 60'000;

// Failures name the source, whichever of the two files they are of.
class Connection {
 public:
  Connection(const std::string& path, int flags, const std::string& source) : source_(source) {
    sqlite3* opened = nullptr;
    const int status = sqlite3_open_v2(path.c_str(), &opened, SQLITE_OPEN_READWRITE | flags, nullptr);
    raw_.reset(opened);
    check(status);
    sqlite3_busy_timeout(opened, kRecoveryWaitMs);
  }

  sqlite3* get() const { return raw_.get(); }

  void check(int status) const {
    if (status == SQLITE_OK || status == SQLITE_DONE) return;
    // SQLite may call a full disk an I/O error.
    const int cause = (status & 0xFF) == SQLITE_IOERR ? sqlite3_system_errno(get()) : 0;
    throw Error(ErrorKind::Failed,
                fmt::format("cannot copy {}: {}", source_,
                            cause != 0 ? std::generic_category().message(cause) : sqlite3_errstr(status)));
  }

 private:
  std::unique_ptr<sqlite3, decltype(&sqlite3_close_v2)> raw_{nullptr, sqlite3_close_v2};
  const std::string& source_;
};

}  // namespace

void copy_sqlite(const std::string& source, const std::string& target) {
  const Connection from(source, 0, source);
  const Connection to(target, SQLITE_OPEN_CREATE, source);
  to.check(sqlite3_exec(to.get(), "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF", nullptr, nullptr, nullptr));
  sqlite3_backup* copy = sqlite3_backup_init(to.get(), "main", from.get(), "main");
  if (copy == nullptr) to.check(sqlite3_errcode(to.get()));
  const int status = sqlite3_backup_step(copy, -1);  // all pages, in one read transaction
  sqlite3_backup_finish(copy);
  to.check(status);

  const auto unless_ok = [](void*, int, char** cells, char**) { return std::string_view(cells[0]) == "ok" ? 0 : 1; };
  const int verdict = sqlite3_exec(to.get(), "PRAGMA quick_check(1)", unless_ok, nullptr, nullptr);
  to.check(verdict == SQLITE_ABORT ? SQLITE_CORRUPT : verdict);
}

}  // namespace glossa::catalog
