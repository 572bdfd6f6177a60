#pragma once

#include <functional>
#include <mutex>
#include <set>

#include "base/file.h"
#include "catalog/snapshot.h"
#include "catalog/sqlite.h"

namespace glossa::catalog {

class Catalog;

// A snapshot, and a promise that no process deletes the data files it names while this lives.
struct Lease {
  std::shared_ptr<const Snapshot> snapshot;
  File lock;
};

// A change to the catalog. It holds the home's write lock; without commit() it leaves nothing behind.
class Transaction {
 public:
  // With this transaction's changes.
  const Snapshot& snapshot() const { return *changed_; }
  const Snapshot& before() const { return *before_; }

  // Adds the object if its id is 0, else replaces it.
  const Object& put(Object object);
  // With all that it holds, their dependents, and every grant on or to them.
  void remove(Id id);
  void put(Grant grant);
  void revoke(const Grant& grant);
  // Dated now.
  void record(const Event& event);

  // From now on, whatever is put is marked as applied from this file.
  void set_origin(std::string file) { origin_ = std::move(file); }
  // Counts the object as put, as it is.
  void keep(Id id) { touched_objects_.insert(id); }
  // Whether it was put in this transaction, changed or not.
  bool touched(const Object& object) const { return touched_objects_.contains(object.id); }
  bool touched(const Grant& grant) const;

  // What applies have noted of their work, by keys of their choosing. It is in no snapshot.
  std::map<std::string, std::string> applied();
  // "" removes the note.
  void note_applied(const std::string& key, const std::string& state);

  // Durable once it returns.
  void commit();

 private:
  friend class Catalog;
  Transaction(Sqlite database, std::shared_ptr<const Snapshot> before, Catalog& catalog);

  Sqlite database_;
  std::shared_ptr<const Snapshot> before_;
  std::shared_ptr<Snapshot> changed_;
  Catalog* catalog_;
  bool dirty_ = false;
  std::string origin_;
  std::set<Id> touched_objects_;
  std::set<Snapshot::GrantKey> touched_grants_;
};

// The objects, roles and grants of a home. Any number of threads and processes may share one home.
class Catalog {
 public:
  // The folder must exist. A new catalog has the built-in roles and the default warehouse.
  explicit Catalog(const std::string& folder);

  // The latest version. Never waits for a writer.
  Lease read();
  // Waits for the writer before it.
  Transaction write();
  // Calls `sweep` with the latest snapshot if no writer is at work and no lease is on an older one, and keeps writers
  // out meanwhile: data files that this snapshot does not name can then be deleted.
  void when_settled(const std::function<void(const Snapshot&)>& sweep);

  // What was recorded of an object up to a version, oldest first.
  std::vector<Event> history(Id object, std::int64_t version);
  // The objects that have an event under this name, whatever its case and accents.
  std::vector<Id> once_named(std::string_view name);
  // The objects that have an event after one version, up to another.
  std::vector<Id> changed_between(std::int64_t after, std::int64_t until);

 private:
  friend class Transaction;
  std::vector<Id> select_ids(std::string_view sql, const std::vector<Sqlite::Parameter>& parameters);
  // The version that the connection's open transaction sees.
  std::shared_ptr<const Snapshot> load(Sqlite& database);
  void remember(std::shared_ptr<const Snapshot> snapshot);

  std::string path_;
  std::string lock_path_;
  std::mutex reader_mutex_;
  Sqlite reader_;
  std::mutex latest_mutex_;
  std::shared_ptr<const Snapshot> latest_;
};

}  // namespace glossa::catalog
