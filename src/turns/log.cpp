#include "turns/log.h"

#include <fmt/format.h>

#include <mutex>

#include "base/json.h"
#include "catalog/sqlite.h"

namespace glossa::turns {
namespace {

using catalog::Sqlite;

// Times are microseconds since 1970. An id or a time of 0 stands for none.
const Sqlite::Format kFormat = {{R"(
CREATE TABLE turns (
  id INTEGER PRIMARY KEY AUTOINCREMENT, thread INTEGER NOT NULL, parent INTEGER NOT NULL, owner INTEGER NOT NULL,
  user TEXT NOT NULL, role INTEGER NOT NULL, target INTEGER NOT NULL, surface TEXT NOT NULL, request_id TEXT NOT NULL,
  asked_at INTEGER NOT NULL, ended_at INTEGER NOT NULL, now INTEGER NOT NULL, question TEXT NOT NULL,
  outcome TEXT NOT NULL, follows_up INTEGER NOT NULL, sql TEXT NOT NULL, details TEXT NOT NULL);
CREATE INDEX turns_by_request ON turns (request_id) WHERE request_id != '';
CREATE TABLE feedback (
  id INTEGER PRIMARY KEY, given_at INTEGER NOT NULL, owner INTEGER NOT NULL, target INTEGER NOT NULL,
  turn INTEGER NOT NULL, thread INTEGER NOT NULL, positive INTEGER NOT NULL, message TEXT NOT NULL,
  categories TEXT NOT NULL);
CREATE TABLE threads (
  id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, origin TEXT NOT NULL, created_at INTEGER NOT NULL,
  updated_at INTEGER NOT NULL, owner INTEGER NOT NULL);
CREATE INDEX threads_by_owner ON threads (owner);
CREATE TABLE exchanges (
  turn INTEGER PRIMARY KEY, thread INTEGER NOT NULL, grounds TEXT NOT NULL, client_calls TEXT NOT NULL,
  reply TEXT NOT NULL, user_message TEXT NOT NULL, reply_message TEXT NOT NULL);
CREATE INDEX exchanges_by_thread ON exchanges (thread);
)"}};

std::string details(const Turn& turn) {
  Json json = {{"interpretation", turn.interpretation}};
  for (const ToolCall& call : turn.tools) {
    json["tools"].push_back({{"type", call.type}, {"name", call.name}, {"input", call.input}});
  }
  for (const ontology::Node& node : turn.definitions) json["definitions"].push_back(node.qualified());
  for (const Warning& warning : turn.warnings) json["warnings"].push_back(warning.code);
  for (const Usage& call : turn.usage) {
    json["usage"].push_back({{"model", call.model},
                             {"input", call.input_tokens},
                             {"cached", call.cached_tokens},
                             {"output", call.output_tokens}});
  }
  if (turn.table.view) json["view"] = turn.table.view->name.show();
  if (turn.table.verified != nullptr) json["verified_query"] = turn.table.verified->name;
  if (turn.table.model_written || turn.reply.model_written) json["model_written"] = true;
  return dump(json);
}

template <class Work>
void atomically(Sqlite& database, const Work& work) {
  database.execute("BEGIN IMMEDIATE");
  try {
    work();
    database.execute("COMMIT");
  } catch (...) {
    database.execute("ROLLBACK");
    throw;
  }
}

Thread read_thread(const Sqlite::Rows& row) {
  return {row.integer(0), row.text(1), row.text(2), {row.integer(3)}, {row.integer(4)}};
}

}  // namespace

class Store {
 public:
  explicit Store(std::string path) : path_(std::move(path)) {}

  Sqlite& database() {
    if (!database_) database_.emplace(path_, kFormat);
    return *database_;
  }
  void insert(Turn& turn, const Provenance& provenance, std::int64_t parent, std::int64_t ended);

  std::mutex mutex;

 private:
  std::string path_;
  std::optional<Sqlite> database_;
};

Log::Log(const std::string& folder) : store_(std::make_shared<Store>(folder + "/turns.db")) {}

void Store::insert(Turn& turn, const Provenance& provenance, std::int64_t parent, std::int64_t ended) {
  const Origin& origin = provenance.origin;
  turn.id = database().integer(
      "INSERT INTO turns VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
      {turn.thread, parent, origin.owner, origin.user, origin.role, origin.target, origin.surface,
       provenance.request_id, provenance.asked.micros, ended, turn.now.micros, turn.question, show(turn.reply.outcome),
       std::int64_t{turn.reply.follows_up}, turn.table.sql, details(turn)});
}

void Log::record(Turn& turn, const Provenance& provenance) {
  const std::scoped_lock guard(store_->mutex);
  store_->insert(turn, provenance, 0, Timestamp::now().micros);
}

void Log::begin(Turn& turn, const Provenance& provenance, const Exchange& exchange) {
  const std::scoped_lock guard(store_->mutex);
  atomically(store_->database(), [&] {
    store_->insert(turn, provenance, exchange.parent, 0);
    store_->database().execute("INSERT INTO exchanges SELECT ?, id, ?, '', '', ?, '' FROM threads WHERE id = ?",
                               {turn.id, exchange.grounds, exchange.user_message, turn.thread});
  });
}

void Log::end(const Turn& turn, const Provenance&, const Exchange& exchange) {
  const std::int64_t now = Timestamp::now().micros;
  const std::scoped_lock guard(store_->mutex);
  atomically(store_->database(), [&] {
    store_->database().execute(
        "UPDATE turns SET ended_at = ?, outcome = ?, follows_up = ?, sql = ?, details = ? WHERE id = ?",
        {now, show(turn.reply.outcome), std::int64_t{turn.reply.follows_up}, turn.table.sql, details(turn), turn.id});
    store_->database().execute(
        "UPDATE exchanges SET grounds = ?, client_calls = ?, reply = ?, reply_message = ? WHERE turn = ?",
        {exchange.grounds, exchange.client_calls, turn.reply.text, exchange.reply_message, turn.id});
    store_->database().execute("UPDATE threads SET updated_at = ? WHERE id = ?", {now, turn.thread});
  });
}

std::vector<Answered> Log::answered(catalog::Id owner, catalog::Id role, std::size_t limit) {
  const std::scoped_lock guard(store_->mutex);
  auto row = store_->database().select(
      "SELECT question, sql, max(id) FROM (SELECT * FROM turns WHERE owner = ? AND role = ? AND outcome = 'answer' "
      "AND NOT follows_up ORDER BY id DESC LIMIT ?) GROUP BY question ORDER BY 3 DESC",
      {owner, role, static_cast<std::int64_t>(limit)});
  std::vector<Answered> found;
  while (row.next()) found.push_back({row.text(0), row.text(1)});
  return found;
}

void Log::add(const Feedback& feedback) {
  const std::scoped_lock guard(store_->mutex);
  std::int64_t turn = 0;
  if (!feedback.request_id.empty()) {
    turn = store_->database().integer(
        "SELECT coalesce(max(id), 0) FROM turns WHERE request_id = ?1 AND request_id != '' AND owner = ?2 AND "
        "iif(?3 = 0, surface = 'analyst', target = ?3)",
        {feedback.request_id, feedback.owner, feedback.target});
    if (turn == 0) {
      throw Error(ErrorKind::NotFound, "The request does not exist or not authorized.")
          .hint("give the X-Snowflake-Request-ID of a response that this user got");
    }
  }
  store_->database().execute("INSERT INTO feedback VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
                             {Timestamp::now().micros, feedback.owner, feedback.target, turn, feedback.thread,
                              std::int64_t{feedback.positive}, feedback.message, dump(feedback.categories)});
}

Thread Log::create_thread(catalog::Id owner, const std::string& origin) {
  const Timestamp now = Timestamp::now();
  const std::scoped_lock guard(store_->mutex);
  const std::int64_t id = store_->database().integer(
      "INSERT INTO threads VALUES (NULL, '', ?1, ?2, ?2, ?3) RETURNING id", {origin, now.micros, owner});
  return {id, "", origin, now, now};
}

Thread Log::thread(catalog::Id owner, std::int64_t id) {
  const std::scoped_lock guard(store_->mutex);
  auto row = store_->database().select("SELECT * FROM threads WHERE id = ? AND owner = ?", {id, owner});
  if (row.next()) return read_thread(row);
  throw Error(ErrorKind::NotFound, fmt::format("Thread {} does not exist or not authorized.", id))
      .hint("a thread belongs to the user who started it; on the command line, to the role");
}

std::vector<Thread> Log::threads(catalog::Id owner, const std::string& origin, std::int64_t before,
                                 std::int64_t limit) {
  const std::scoped_lock guard(store_->mutex);
  auto row = store_->database().select(
      "SELECT * FROM threads WHERE owner = ? AND ? IN ('', origin) AND id < ? ORDER BY id DESC LIMIT ?",
      {owner, origin, before, limit});
  std::vector<Thread> found;
  while (row.next()) found.push_back(read_thread(row));
  return found;
}

void Log::rename_thread(std::int64_t id, const std::string& name) {
  const std::scoped_lock guard(store_->mutex);
  store_->database().execute("UPDATE threads SET name = ?, updated_at = ? WHERE id = ?",
                             {name, Timestamp::now().micros, id});
}

void Log::delete_thread(std::int64_t id) {
  const std::scoped_lock guard(store_->mutex);
  atomically(store_->database(), [&] {
    store_->database().execute("DELETE FROM exchanges WHERE thread = ?", {id});
    store_->database().execute("DELETE FROM threads WHERE id = ?", {id});
  });
}

std::optional<Exchange> Log::exchange(std::int64_t thread, std::int64_t up_to, bool with_messages) {
  const std::scoped_lock guard(store_->mutex);
  auto row = store_->database().select(
      fmt::format("SELECT turn, parent, request_id, question, now, reply, outcome NOT IN ('answer', 'clarify'), "
                  "asked_at, ended_at, follows_up, grounds, client_calls, {} FROM exchanges e JOIN turns ON id = turn "
                  "WHERE e.thread = ? AND turn <= ? ORDER BY turn DESC LIMIT 1",
                  with_messages ? "user_message, reply_message" : "'', ''"),
      {thread, up_to});
  if (!row.next()) return std::nullopt;
  return Exchange{.turn = row.integer(0),
                  .parent = row.integer(1),
                  .request_id = row.text(2),
                  .question = {row.text(3), {row.integer(4)}, row.text(5), row.integer(6) != 0},
                  .asked = {row.integer(7)},
                  .replied = row.integer(8) != 0 ? std::optional(Timestamp{row.integer(8)}) : std::nullopt,
                  .follows_up = row.integer(9) != 0,
                  .grounds = row.text(10),
                  .client_calls = row.text(11),
                  .user_message = row.text(12),
                  .reply_message = row.text(13)};
}

}  // namespace glossa::turns
