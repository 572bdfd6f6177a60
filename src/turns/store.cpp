#include "turns/store.h"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/file.h>
#include <xxhash.h>

#include <algorithm>
#include <cstring>

#include "base/text.h"

namespace glossa::turns {
namespace {

using catalog::Sqlite;

static_assert(std::has_unique_object_representations_v<Figures>);

// Times are microseconds since 1970. An id or a time of 0 stands for none.
// A turn's id is never given twice: `purged` has the highest that was deleted, which costs a turn no write.
const Sqlite::Format kLogFormat = {{R"(
CREATE TABLE origins (
  id INTEGER PRIMARY KEY AUTOINCREMENT, target INTEGER, owner INTEGER, role INTEGER, respondent INTEGER,
  target_name TEXT, user_id TEXT, user TEXT, email TEXT, role_name TEXT, surface TEXT, model TEXT, view TEXT,
  UNIQUE (target, owner, role, respondent, target_name, user_id, user, email, role_name, surface, model, view));
CREATE TABLE turns (
  id INTEGER PRIMARY KEY, asked_at INTEGER, origin INTEGER, figures BLOB, key_hash INTEGER, key TEXT, digest INTEGER,
  updated_at INTEGER, question TEXT, conversation TEXT, position INTEGER, follows_up INTEGER, missing TEXT,
  verified_query TEXT, domains TEXT, clearance TEXT);
CREATE INDEX turns_by_time ON turns (asked_at, id, origin, figures);
CREATE INDEX turns_by_key ON turns (key_hash) WHERE key_hash != 0;
CREATE TABLE details (
  turn INTEGER PRIMARY KEY, now INTEGER, sql TEXT, answer TEXT, interpretation TEXT, error_type TEXT,
  error_message TEXT, session TEXT, analysis TEXT, definitions TEXT, statements TEXT, reasoning TEXT, messages TEXT,
  tool_calls TEXT, extra TEXT);
CREATE TABLE purged (turn INTEGER);
INSERT INTO purged VALUES (0);
CREATE TABLE feedback (
  id INTEGER PRIMARY KEY AUTOINCREMENT, given_at INTEGER, owner INTEGER, role INTEGER, user TEXT, target INTEGER,
  turn INTEGER, thread INTEGER, positive INTEGER, message TEXT, categories TEXT);
CREATE INDEX feedback_by_turn ON feedback (turn);
CREATE TABLE threads (
  id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT, origin TEXT, created_at INTEGER, updated_at INTEGER, owner INTEGER);
CREATE INDEX threads_by_owner ON threads (owner);
CREATE TABLE exchanges (
  turn INTEGER PRIMARY KEY, thread INTEGER, parent INTEGER, now INTEGER, replied_at INTEGER, aside INTEGER,
  grounds TEXT, client_calls TEXT, reply TEXT, user_message TEXT, reply_message TEXT);
CREATE INDEX exchanges_by_thread ON exchanges (thread);
CREATE TABLE syncs (
  id INTEGER PRIMARY KEY AUTOINCREMENT, target INTEGER, source TEXT, started_at INTEGER, ended_at INTEGER DEFAULT 0,
  read INTEGER DEFAULT 0, added INTEGER DEFAULT 0, updated INTEGER DEFAULT 0, unchanged INTEGER DEFAULT 0,
  skips TEXT DEFAULT '[]', uncovered TEXT DEFAULT '[]', error TEXT DEFAULT '', place INTEGER, digest INTEGER);
CREATE INDEX syncs_by_target ON syncs (target);
)"}};

}  // namespace

std::string_view Scrubber::operator()(std::string_view text) {
  if (first_invalid_utf8(text)) text = copies_.emplace_front(printable(text));
  if (!text.contains(kTokenStart)) return text;
  std::string& copy = copies_.emplace_front(text);
  for (std::size_t at = 0; (at = copy.find(kTokenStart, at)) != std::string::npos;) {
    at += kTokenStart.size();
    const auto start = copy.begin() + static_cast<std::ptrdiff_t>(at);
    const auto in_token = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '*'; };
    copy.replace(start, std::find_if_not(start, copy.end(), in_token), "***");
  }
  return copy;
}

Figures Figures::of(const Entry& entry) {
  const auto tokens = [](const std::optional<std::int64_t>& count) {
    return static_cast<std::int32_t>(std::min<std::int64_t>(count.value_or(-1), INT32_MAX));
  };
  return {.latency = entry.latency.value_or(-1),
          .cost = entry.cost,
          .input_tokens = tokens(entry.input_tokens),
          .output_tokens = tokens(entry.output_tokens),
          .outcome = entry.running ? kRunning : static_cast<std::int16_t>(entry.outcome),
          .rating = static_cast<std::uint8_t>(entry.rating),
          .unpriced = entry.unpriced,
          .conversation = short_hash(entry.conversation),
          .sql = short_hash(entry.sql)};
}

Figures Figures::from(std::string_view bytes) {
  if (bytes.size() != sizeof(Figures)) throw Error(ErrorKind::Failed, "turns.db is damaged");
  Figures figures;
  std::memcpy(&figures, bytes.data(), sizeof(Figures));
  return figures;
}

std::uint16_t short_hash(std::string_view text) {
  return static_cast<std::uint16_t>(XXH3_64bits(text.data(), text.size()));
}

// Keys come in no order, so a sync rewrites most of their index with each batch. Four bytes each keep it small.
std::int64_t key_hash(catalog::Id agent, std::string_view key) {
  return key.empty() ? 0 : static_cast<std::int32_t>(XXH3_64bits_withSeed(key.data(), key.size(), agent)) | 1;
}

Origin read_origin(const Sqlite::Rows& row) {
  return {.owner = row.integer(2),
          .role = row.integer(3),
          .target = row.integer(1),
          .respondent = static_cast<Origin::Respondent>(row.integer(4)),
          .target_name = row.text(5),
          .user_id = row.text(6),
          .user = row.text(7),
          .email = row.text(8),
          .role_name = row.text(9),
          .surface = row.text(10),
          .model = row.text(11),
          .view = row.text(12)};
}

void Writer::atomically(const std::function<void()>& work) {
  struct Unlock {
    const File& file;
    ~Unlock() { ::flock(file.descriptor(), LOCK_UN); }
  };
  const auto settle = [&] {
    origins_.clear();
    for (auto& [sql, statement] : statements_) statement.reset();
  };
  lock_.check(::flock(lock_.descriptor(), LOCK_EX), "lock");
  const Unlock unlock{lock_};
  execute("BEGIN IMMEDIATE");
  try {
    work();
    settle();
    execute("COMMIT");
  } catch (...) {
    settle();
    database_.roll_back();
    throw;
  }
}

Sqlite::Rows& Writer::select(std::string_view sql, const Parameters& parameters) {
  auto found = statements_.find(sql);
  if (found == statements_.end()) found = statements_.emplace(sql, database_.select(sql)).first;
  found->second.reset(parameters);
  return found->second;
}

std::int64_t Writer::intern(const Origin& origin) {
  if (const auto known = origins_.find(origin); known != origins_.end()) return known->second;
  Scrubber clean;
  const Parameters parts = {origin.target,
                            origin.owner,
                            origin.role,
                            static_cast<std::int64_t>(origin.respondent),
                            clean(origin.target_name),
                            clean(origin.user_id),
                            clean(origin.user),
                            clean(origin.email),
                            clean(origin.role_name),
                            clean(origin.surface),
                            clean(origin.model),
                            clean(origin.view)};
  Sqlite::Rows& row = select(
      "SELECT id FROM origins WHERE (target, owner, role, respondent, target_name, user_id, user, email, role_name, "
      "surface, model, view) = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      parts);
  if (row.next()) return origins_[origin] = row.integer(0);
  execute("INSERT INTO origins VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", parts);
  return origins_[origin] = database_.last_id();
}

std::int64_t Writer::put(const Entry& entry, std::int64_t digest) {
  std::int64_t id = entry.id;
  if (id == 0) {
    Sqlite::Rows& last = select("SELECT max(turn, coalesce((SELECT max(id) FROM turns), 0)) FROM purged");
    last.next();
    id = last.integer(0) + 1;
    last.reset();
  }
  const bool external = entry.origin.respondent == Origin::Respondent::External;
  const Figures figures = Figures::of(entry);
  const std::string missing = fmt::to_string(fmt::join(entry.missing, "\x1F"));
  const std::string domains = fmt::to_string(fmt::join(entry.domains, "\x1F"));
  Scrubber clean;
  execute("INSERT OR REPLACE INTO turns VALUES (?, ?, ?, CAST(? AS BLOB), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
          {id, entry.asked.micros, intern(entry.origin), figures.bytes(),
           key_hash(external ? entry.origin.target : 0, entry.key), entry.key, digest, entry.updated.micros,
           clean(entry.question), clean(entry.conversation), entry.position, std::int64_t{entry.follows_up},
           clean(missing), entry.verified_query, domains, entry.clearance});
  if (entry.running && !external) return id;
  execute("INSERT OR REPLACE INTO details VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
          {id, entry.now.micros, clean(entry.sql), clean(entry.answer), clean(entry.interpretation),
           clean(entry.error_type), clean(entry.error_message), clean(entry.session), clean(entry.analysis),
           entry.definitions, clean(entry.statements), clean(entry.reasoning), clean(entry.messages),
           clean(entry.tool_calls), clean(entry.extra)});
  return id;
}

Sqlite Store::connect() const { return {folder_ + "/turns.db", kLogFormat}; }

File Store::open_lock() const { return {folder_ + "/turns.lock", O_RDWR | O_CREAT}; }

Writer Store::new_writer() const {
  Sqlite database = connect();
  database.execute("PRAGMA wal_autocheckpoint = 8000");  // each one waits for the disk twice
  database.execute("PRAGMA secure_delete = ON");
  return {std::move(database), open_lock()};
}

void Store::write(const std::function<void(Writer&)>& work) {
  use([&](Writer& writer) { writer.atomically([&] { work(writer); }); });
}

}  // namespace glossa::turns
