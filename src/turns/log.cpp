#include "turns/log.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/json.h"

namespace glossa::turns {
namespace {

// A thread's id is that of its first turn, whose own `thread` is NULL.
const catalog::Sqlite::Format kFormat = {{R"(
CREATE TABLE turns (
  id INTEGER PRIMARY KEY AUTOINCREMENT, thread INTEGER, role INTEGER NOT NULL, target INTEGER NOT NULL,
  asked_at INTEGER NOT NULL, now INTEGER NOT NULL, question TEXT NOT NULL, outcome TEXT NOT NULL,
  follows_up INTEGER NOT NULL, sql TEXT NOT NULL, details TEXT NOT NULL);
CREATE INDEX turns_by_thread ON turns (coalesce(thread, id), id);
)"}};

std::string details(const Turn& turn) {
  Json json = {{"interpretation", turn.interpretation}};
  for (const ToolCall& call : turn.tools) json["tools"].push_back({{"name", call.name}, {"input", call.input}});
  for (const ontology::Node& node : turn.definitions) json["definitions"].push_back(node.qualified());
  for (const Warning& warning : turn.warnings) json["warnings"].push_back(warning.code);
  return dump(json);
}

}  // namespace

catalog::Sqlite& Log::database() {
  if (!database_) database_.emplace(path_, kFormat);
  return *database_;
}

std::vector<Question> Log::context(std::int64_t thread, Parties parties) {
  const std::scoped_lock guard(mutex_);
  auto row = database().select(
      "SELECT question, now, follows_up, outcome IN ('answer', 'clarify') FROM turns "
      "WHERE coalesce(thread, id) = ? AND role = ? AND target = ? ORDER BY id DESC",
      {thread, parties.role, parties.target});
  if (!row.next()) {
    throw Error(ErrorKind::NotFound, fmt::format("Thread {} does not exist or not authorized.", thread))
        .hint("continue a thread with the role, and the agent or view, that started it");
  }
  std::vector<Question> questions;
  for (bool more = true; more; more = row.next()) {
    if (row.integer(3) == 0) continue;
    questions.push_back({row.text(0), Timestamp{row.integer(1)}});
    if (row.integer(2) == 0) break;
  }
  std::ranges::reverse(questions);
  return questions;
}

std::vector<Answered> Log::answered(catalog::Id role, std::size_t limit) {
  const std::scoped_lock guard(mutex_);
  auto row = database().select(
      "SELECT question, sql, max(id) FROM (SELECT * FROM turns WHERE role = ? AND outcome = 'answer' AND NOT "
      "follows_up "
      "ORDER BY id DESC LIMIT ?) GROUP BY question ORDER BY 3 DESC",
      {role, static_cast<std::int64_t>(limit)});
  std::vector<Answered> found;
  while (row.next()) found.push_back({row.text(0), row.text(1)});
  return found;
}

void Log::record(Turn& turn, Parties parties) {
  const std::scoped_lock guard(mutex_);
  turn.id = database().integer(
      "INSERT INTO turns VALUES (NULL, nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
      {turn.thread, parties.role, parties.target, Timestamp::now().micros, turn.now.micros, turn.question,
       show(turn.reply.outcome), std::int64_t{turn.reply.follows_up}, turn.table.sql, details(turn)});
  if (turn.thread == 0) turn.thread = turn.id;
}

}  // namespace glossa::turns
