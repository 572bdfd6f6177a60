#pragma once

#include <functional>
#include <mutex>
#include <optional>

#include "catalog/sqlite.h"

namespace glossa::catalog {

// Results of small queries, kept across processes under the query's engine SQL. That text names immutable data files,
// so an entry cannot go stale. The file can be deleted whenever no command runs. Thread-safe.
class Memo {
 public:
  using Texts = std::vector<std::string>;

  explicit Memo(const std::string& folder) : path_(folder + "/memo.db") {}

  Texts get(const std::string& sql, const std::function<Texts()>& compute);
  // The same for what can go stale: an entry that `is_fresh` refuses is computed anew.
  Texts get(const std::string& sql, const std::function<bool(const Texts&)>& is_fresh,
            const std::function<Texts()>& compute);
  // Erases what was read from a data file.
  void forget(const std::string& file);

 private:
  Sqlite& database();

  std::string path_;
  std::mutex mutex_;
  std::optional<Sqlite> database_;
};

}  // namespace glossa::catalog
