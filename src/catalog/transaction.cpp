#include "base/text.h"
#include "catalog/catalog.h"

namespace glossa::catalog {

Transaction::Transaction(Sqlite database, std::shared_ptr<const Snapshot> before, Catalog& catalog)
    : database_(std::move(database)),
      before_(std::move(before)),
      changed_(std::make_shared<Snapshot>(*before_)),
      catalog_(&catalog) {}

const Object& Transaction::put(Object object) {
  if (object.id == 0) {
    object.id = database_.integer("SELECT seq + 1 FROM sqlite_sequence WHERE name = 'objects'");
    object.created = Timestamp::now();
  }
  if (object.body.empty()) object.body = "{}";
  if (!origin_.empty()) object.origin = origin_;
  touched_objects_.insert(object.id);
  if (const Object* old = changed_->find(object.id); old != nullptr && *old == object) return *old;

  dirty_ = true;
  database_.execute("REPLACE INTO objects VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    {object.id, info(object.kind).keyword, object.parent, object.name, object.owner, object.comment,
                     object.body, object.file, object.origin, object.created.micros, object.subject});
  return changed_->put(std::move(object));
}

void Transaction::remove(Id id) {
  for (const Object* child : changed_->children(id)) remove(child->id);
  for (const Object* dependent : changed_->dependents(id)) remove(dependent->id);
  const Object& object = changed_->at(id);
  if (!is_reviewed(object.kind)) {
    for (const Grant* grant : changed_->grants()) {
      if (grant->object == id || grant->grantee == id) revoke(*grant);
    }
  }
  dirty_ = true;
  database_.execute("DELETE FROM objects WHERE id = ?", {id});
  changed_->unname(object);
  changed_->objects_.erase(id);
}

void Transaction::put(Grant grant) {
  const Grant* old = changed_->find_grant(grant.grantee, grant.object, grant.privilege);
  grant.created = old != nullptr ? old->created : Timestamp::now();
  if (!origin_.empty()) grant.origin = origin_;
  touched_grants_.emplace(grant.grantee, grant.object, grant.privilege);
  if (old != nullptr && *old == grant) return;

  dirty_ = true;
  database_.execute("REPLACE INTO grants VALUES (?, ?, ?, ?, ?, ?, ?)",
                    {grant.grantee, grant.object, grant.privilege, std::int64_t{grant.grant_option}, grant.grantor,
                     grant.origin, grant.created.micros});
  changed_->put(std::move(grant));
}

void Transaction::revoke(const Grant& grant) {
  dirty_ = true;
  database_.execute("DELETE FROM grants WHERE grantee = ? AND object = ? AND privilege = ?",
                    {grant.grantee, grant.object, grant.privilege});
  changed_->grants_.erase({grant.grantee, grant.object, grant.privilege});
}

void Transaction::record(const Event& event) {
  dirty_ = true;
  database_.execute(
      "INSERT INTO history VALUES (?, ?, ?, ?, ?, ?)",
      {before_->version() + 1, event.object, fold(event.name), event.role, event.body, Timestamp::now().micros});
}

bool Transaction::touched(const Grant& grant) const {
  return touched_grants_.contains({grant.grantee, grant.object, grant.privilege});
}

std::map<std::string, std::string> Transaction::applied() {
  std::map<std::string, std::string> notes;
  for (auto row = database_.select("SELECT key, state FROM applied"); row.next();) notes[row.text(0)] = row.text(1);
  return notes;
}

void Transaction::note_applied(const std::string& key, const std::string& state) {
  if (state.empty()) return database_.execute("DELETE FROM applied WHERE key = ?", {key});
  database_.execute("REPLACE INTO applied VALUES (?, ?)", {key, state});
}

void Transaction::commit() {
  if (dirty_) database_.execute("UPDATE home SET version = ?", {++changed_->version_});
  database_.execute("COMMIT");
  catalog_->remember(changed_);
}

}  // namespace glossa::catalog
