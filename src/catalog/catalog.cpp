#include "catalog/catalog.h"

#include <fcntl.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace glossa::catalog {
namespace {

const Sqlite::Format kFormat = {.migrations = {R"(
CREATE TABLE home (version INTEGER NOT NULL);
CREATE TABLE objects (
  id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, parent INTEGER NOT NULL, name TEXT NOT NULL,
  owner INTEGER NOT NULL DEFAULT 0, comment TEXT NOT NULL DEFAULT '', body TEXT NOT NULL DEFAULT '{}',
  file TEXT NOT NULL DEFAULT '', origin TEXT NOT NULL DEFAULT '',
  created INTEGER NOT NULL DEFAULT (unixepoch() * 1000000));
CREATE TABLE grants (
  grantee INTEGER NOT NULL, object INTEGER NOT NULL, privilege TEXT NOT NULL, grant_option INTEGER NOT NULL DEFAULT 0,
  grantor INTEGER NOT NULL DEFAULT 0, origin TEXT NOT NULL DEFAULT '',
  created INTEGER NOT NULL DEFAULT (unixepoch() * 1000000),
  PRIMARY KEY (grantee, object, privilege)) WITHOUT ROWID;

INSERT INTO home VALUES (1);
INSERT INTO objects (id, kind, parent, name, owner) VALUES
  (1, 'ACCOUNT', 0, 'GLOSSA', 2), (2, 'ROLE', 1, 'ACCOUNTADMIN', 0), (3, 'ROLE', 1, 'PUBLIC', 0),
  (4, 'ROLE', 1, 'SYSADMIN', 0), (5, 'ROLE', 1, 'SECURITYADMIN', 0), (6, 'ROLE', 1, 'USERADMIN', 0),
  (7, 'DATABASE ROLE', 1, 'CORTEX_USER', 0), (8, 'DATABASE ROLE', 1, 'CORTEX_AGENT_USER', 0),
  (9, 'DATABASE ROLE', 1, 'CORTEX_ANALYST_USER', 0), (10, 'WAREHOUSE', 1, 'DEFAULT_WH', 4);
INSERT INTO grants (grantee, object, privilege) VALUES
  (2, 4, 'USAGE'), (2, 5, 'USAGE'), (5, 6, 'USAGE'), (2, 7, 'USAGE'), (3, 7, 'USAGE'), (3, 10, 'USAGE'),
  (4, 1, 'CREATE DATABASE'), (4, 1, 'CREATE WAREHOUSE'), (5, 1, 'MANAGE GRANTS'), (6, 1, 'CREATE ROLE'),
  (6, 1, 'CREATE USER');
)",
                                               R"(
ALTER TABLE objects ADD COLUMN subject INTEGER NOT NULL DEFAULT 0;
CREATE TABLE history (
  version INTEGER NOT NULL, object INTEGER NOT NULL, folded_name TEXT NOT NULL, role TEXT NOT NULL, body TEXT NOT NULL,
  at INTEGER NOT NULL);
CREATE INDEX history_by_version ON history (version);
CREATE INDEX history_by_object ON history (object);
CREATE INDEX history_by_name ON history (folded_name);
)",
                                               R"(
INSERT INTO objects (kind, parent, name) VALUES
  ('APPLICATION ROLE', 1, 'CORTEX_ANALYST_REQUESTS_ADMIN'), ('APPLICATION ROLE', 1, 'CORTEX_ANALYST_REQUESTS_VIEWER');
INSERT INTO grants (grantee, object, privilege) SELECT 2, id, 'USAGE' FROM objects WHERE kind = 'APPLICATION ROLE';
)",
                                               "CREATE TABLE applied (key TEXT PRIMARY KEY, state TEXT NOT NULL)"},
                                .durable = true};

// A lease is a shared lock on the byte of the lock file whose offset is the snapshot's version. The kernel lifts it
// when the process dies.
struct flock byte_range(int type, std::int64_t start, std::int64_t length) {
  return {.l_type = static_cast<short>(type), .l_whence = SEEK_SET, .l_start = start, .l_len = length};
}

void set_lock(const File& file, int type, std::int64_t byte) {
  struct flock range = byte_range(type, byte, 1);
  file.check(::fcntl(file.descriptor(), F_OFD_SETLK, &range), "lock");
}

bool leased_before(const File& file, std::int64_t version) {
  struct flock range = byte_range(F_WRLCK, 0, version);
  file.check(::fcntl(file.descriptor(), F_OFD_GETLK, &range), "lock");
  return range.l_type != F_UNLCK;
}

Kind kind_named(const std::string& keyword) {
  const auto found = std::ranges::find(kinds(), keyword, &KindInfo::keyword);
  if (found == kinds().end()) throw Error(ErrorKind::Failed, "the catalog holds an object of unknown kind " + keyword);
  return found->kind;
}

// Ends the connection's transaction, which has written nothing. A failure of the disk may have ended it already.
struct Ending {
  Sqlite& database;
  ~Ending() { database.roll_back(); }
};

}  // namespace

Catalog::Catalog(const std::string& folder)
    : path_(folder + "/catalog.db"), lock_path_(folder + "/leases"), reader_(path_, kFormat) {}

Lease Catalog::read() {
  Lease lease{.lock = File(lock_path_, O_RDWR | O_CREAT)};
  set_lock(lease.lock, F_RDLCK, 0);  // older than every version, until ours is known
  {
    const std::scoped_lock guard(reader_mutex_);
    reader_.execute("BEGIN");
    const Ending ending{reader_};
    lease.snapshot = load(reader_);
  }
  set_lock(lease.lock, F_RDLCK, lease.snapshot->version());
  set_lock(lease.lock, F_UNLCK, 0);
  return lease;
}

Transaction Catalog::write() {
  Sqlite database(path_, kFormat);
  database.execute("BEGIN IMMEDIATE");
  auto before = load(database);
  return {std::move(database), std::move(before), *this};
}

void Catalog::when_settled(const std::function<void(const Snapshot&)>& sweep) {
  Sqlite database(path_, kFormat);
  if (!database.try_begin()) return;
  const auto latest = load(database);
  if (!leased_before(File(lock_path_, O_RDWR | O_CREAT), latest->version())) sweep(*latest);
}

std::vector<Event> Catalog::history(Id object, std::int64_t version) {
  const std::scoped_lock guard(reader_mutex_);
  auto row =
      reader_.select("SELECT folded_name, role, body, at FROM history WHERE object = ? AND version <= ? ORDER BY rowid",
                     {object, version});
  std::vector<Event> events;
  while (row.next()) events.push_back({object, row.text(0), row.text(1), row.text(2), Timestamp{row.integer(3)}});
  return events;
}

std::vector<Id> Catalog::once_named(std::string_view name) {
  return select_ids("SELECT DISTINCT object FROM history WHERE folded_name = ? ORDER BY object", {fold(name)});
}

std::vector<Id> Catalog::changed_between(std::int64_t after, std::int64_t until) {
  return select_ids(
      "SELECT DISTINCT object FROM history INDEXED BY history_by_version WHERE version > ? AND version <= ?",
      {after, until});
}

std::vector<Id> Catalog::select_ids(std::string_view sql, const std::vector<Sqlite::Parameter>& parameters) {
  const std::scoped_lock guard(reader_mutex_);
  std::vector<Id> ids;
  for (auto row = reader_.select(sql, parameters); row.next();) ids.push_back(row.integer(0));
  return ids;
}

std::shared_ptr<const Snapshot> Catalog::load(Sqlite& database) {
  const std::int64_t version = database.integer("SELECT version FROM home");
  if (const std::scoped_lock guard(latest_mutex_); latest_ && latest_->version() == version) return latest_;

  auto snapshot = std::make_shared<Snapshot>();
  snapshot->version_ = version;
  auto row = database.select(
      "SELECT id, kind, parent, name, owner, comment, body, file, origin, created, subject FROM objects");
  while (row.next()) {
    snapshot->put(Object{row.integer(0), kind_named(row.text(1)), row.integer(2), row.text(3), row.integer(4),
                         row.text(5), row.text(6), row.text(7), row.text(8), Timestamp{row.integer(9)},
                         row.integer(10)});
  }
  row = database.select("SELECT grantee, object, privilege, grant_option, grantor, origin, created FROM grants");
  while (row.next()) {
    snapshot->put(Grant{row.integer(0), row.integer(1), row.text(2), row.integer(3) != 0, row.integer(4), row.text(5),
                        Timestamp{row.integer(6)}});
  }
  remember(snapshot);
  return snapshot;
}

void Catalog::remember(std::shared_ptr<const Snapshot> snapshot) {
  const std::scoped_lock guard(latest_mutex_);
  latest_ = std::move(snapshot);
}

}  // namespace glossa::catalog
