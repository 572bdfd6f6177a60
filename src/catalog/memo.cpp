#include "catalog/memo.h"

#include <filesystem>

#include "base/json.h"

namespace glossa::catalog {
namespace {

constexpr std::int64_t kMaxEntries = 10'000;

}  // namespace

Sqlite& Memo::database() {
  if (!database_) {
    database_.emplace(path_,
                      Sqlite::Format{{"CREATE TABLE memo (id INTEGER PRIMARY KEY, sql TEXT UNIQUE, texts TEXT)"}});
  }
  return *database_;
}

Memo::Texts Memo::get(const std::string& sql, const std::function<Texts()>& compute) {
  return get(sql, [](const Texts&) { return true; }, compute);
}

Memo::Texts Memo::get(const std::string& sql, const std::function<bool(const Texts&)>& is_fresh,
                      const std::function<Texts()>& compute) {
  {
    const std::scoped_lock guard(mutex_);
    auto row = database().select("SELECT texts FROM memo WHERE sql = ?", {sql});
    if (row.next()) {
      Texts kept = Json::parse(row.text(0));
      if (is_fresh(kept)) return kept;
    }
  }
  Texts texts = compute();
  const std::scoped_lock guard(mutex_);
  const auto id = database().integer("REPLACE INTO memo (sql, texts) VALUES (?, ?) RETURNING id", {sql, dump(texts)});
  database().execute("DELETE FROM memo WHERE id <= ?", {id - kMaxEntries});
  return texts;
}

void Memo::forget(const std::string& file) {
  const std::scoped_lock guard(mutex_);
  if (std::filesystem::exists(path_)) database().execute("DELETE FROM memo WHERE instr(sql, ?) > 0", {file});
}

}  // namespace glossa::catalog
