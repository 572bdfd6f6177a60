#pragma once

// How turns lie in turns.db.

#include <forward_list>
#include <mutex>
#include <unordered_map>

#include "base/file.h"
#include "catalog/sqlite.h"
#include "turns/entries.h"
#include "turns/meters.h"

namespace glossa::turns {

// What lists filter on and reports add up. The index by time holds it as one value, since SQLite takes longer to decode
// a row of columns than a report takes to count it.
struct Figures {
  static constexpr std::int16_t kRunning = -1;

  std::int64_t latency = -1;  // -1 stands for "not recorded", here and in the tokens
  std::int64_t cost = 0;
  std::int32_t input_tokens = -1;
  std::int32_t output_tokens = -1;
  std::int16_t outcome = kRunning;
  std::uint8_t rating = 0;
  bool unpriced = false;
  // Short hashes, which spare a filter the reading of nearly every row that it would not let through.
  std::uint16_t conversation = 0;
  std::uint16_t sql = 0;

  static Figures of(const Entry& entry);
  static Figures from(std::string_view bytes);
  std::string_view bytes() const { return {reinterpret_cast<const char*>(this), sizeof(Figures)}; }
};

// A figure, unless it is -1.
inline std::optional<std::int64_t> if_recorded(std::int64_t figure) {
  return figure >= 0 ? std::optional(figure) : std::nullopt;
}

// Makes texts fit to keep: well-formed, and without tokens. What it gives lasts as long as it and the text do.
class Scrubber {
 public:
  std::string_view operator()(std::string_view text);

 private:
  std::forward_list<std::string> copies_;
};

std::uint16_t short_hash(std::string_view text);
// Under which a request's id is indexed, with `agent` 0, or an external agent's turn_id. 0 for no key.
std::int64_t key_hash(catalog::Id agent, std::string_view key);

// A row of the table `origins`, whose first column is its id.
Origin read_origin(const catalog::Sqlite::Rows& row);

// A connection that writes. For one thread at a time.
class Writer {
 public:
  using Parameters = std::vector<catalog::Sqlite::Parameter>;

  Writer(catalog::Sqlite database, File lock) : database_(std::move(database)), lock_(std::move(lock)) {}

  catalog::Sqlite& database() { return database_; }
  // One transaction. Writers queue in the kernel: SQLite's own waiting polls, so a sync would starve the others.
  void atomically(const std::function<void()>& work);

  // These are for `work`. A statement is prepared once, so `sql` must be a constant.
  catalog::Sqlite::Rows& select(std::string_view sql, const Parameters& parameters = {});
  void execute(std::string_view sql, const Parameters& parameters = {}) { select(sql, parameters).next(); }
  // Adds the entry if its id is 0, else replaces it. Returns the id. Glossa's tokens are blanked wherever they stand.
  std::int64_t put(const Entry& entry, std::int64_t digest = 0);

 private:
  std::int64_t intern(const Origin& origin);

  catalog::Sqlite database_;
  File lock_;
  std::unordered_map<std::string_view, catalog::Sqlite::Rows> statements_;
  std::map<Origin, std::int64_t> origins_;  // of this transaction
};

// Thread-safe.
class Store {
 public:
  explicit Store(std::string folder) : folder_(std::move(folder)) {}

  // A connection of one's own, so that a long read or a sync holds up no turn.
  catalog::Sqlite connect() const;
  File open_lock() const;
  Writer new_writer() const;

  // With the connection that this process's turns share.
  template <class Work>
  auto use(const Work& work) {
    const std::scoped_lock guard(mutex_);
    if (!writer_) writer_.emplace(new_writer());
    return work(*writer_);
  }
  void write(const std::function<void(Writer&)>& work);

  Meters meters;

 private:
  std::string folder_;
  std::mutex mutex_;
  std::optional<Writer> writer_;
};

// What the log keeps of a turn that has ended.
Entry summarize(const Turn& turn, const Provenance& provenance);

}  // namespace glossa::turns
