#include "turns/log.h"

#include <fmt/format.h>

#include "base/json.h"
#include "turns/retention.h"
#include "turns/store.h"

namespace glossa::turns {
namespace {

using catalog::Sqlite;

Thread read_thread(const Sqlite::Rows& row) {
  return {row.integer(0), row.text(1), row.text(2), {row.integer(3)}, {row.integer(4)}};
}

void count_turn(Meters& meters, const Turn& turn, const Entry& entry) {
  using enum Meters::Family;
  // Anyone can make up the name of what does not exist.
  const std::string agent = entry.origin.target != 0 ? entry.origin.target_name : "";
  meters.add(Turns, {agent, entry.origin.surface, std::string(show(entry.outcome))});
  meters.add(TurnSeconds, {agent}, static_cast<double>(*entry.latency) / 1e6);
  for (const Usage& call : turn.usage) {
    meters.add(Tokens, {call.model, "input"}, static_cast<double>(call.input_tokens));
    meters.add(Tokens, {call.model, "output"}, static_cast<double>(call.output_tokens));
    meters.add(Cost, {call.model}, static_cast<double>(call.cost) / 1e12);
  }
}

// The owner's turn that the feedback is about.
std::int64_t rated_turn(Writer& writer, const Feedback& feedback) {
  Sqlite::Rows& row =
      feedback.turn != 0
          ? writer.select("SELECT t.id FROM turns t JOIN origins o ON o.id = t.origin WHERE t.id = ? AND owner = ?",
                          {feedback.turn, feedback.owner})
          : writer.select(
                "SELECT t.id FROM turns t CROSS JOIN origins o ON o.id = t.origin WHERE key_hash = ?1 AND "
                "key_hash != 0 AND key = ?2 AND owner = ?3 AND iif(?4 = 0, surface = 'analyst', target = ?4)",
                {key_hash(0, feedback.request_id), feedback.request_id, feedback.owner, feedback.target});
  if (row.next()) return row.integer(0);
  if (feedback.turn != 0) throw Error(ErrorKind::Denied, "only whoever asked a question can rate its answer");
  throw Error(ErrorKind::NotFound, "The request does not exist or not authorized.")
      .hint("give the X-Snowflake-Request-ID of a response that this user got");
}

std::optional<Figures> stored_figures(Writer& writer, std::int64_t turn) {
  Sqlite::Rows& row = writer.select("SELECT figures FROM turns WHERE id = ?", {turn});
  return row.next() ? std::optional(Figures::from(row.bytes(0))) : std::nullopt;
}

// Deletes the turns whose ids a query gives, with all that hangs on them. Returns how many there were.
std::int64_t erase_turns(Writer& writer, std::string_view query, const Writer::Parameters& parameters) {
  std::vector<std::int64_t> ids;
  for (Sqlite::Rows& row = writer.select(query, parameters); row.next();) ids.push_back(row.integer(0));
  if (ids.empty()) return 0;
  writer.execute("UPDATE purged SET turn = max(turn, (SELECT max(id) FROM turns))");
  // A thread goes with its last turn, since its name may quote a question.
  constexpr const char* kThread =
      "DELETE FROM threads WHERE id = (SELECT thread FROM exchanges WHERE turn = ?1) "
      "AND NOT EXISTS (SELECT * FROM exchanges WHERE thread = threads.id AND turn != ?1)";
  for (const std::int64_t id : ids) {
    for (const char* erase : {kThread, "DELETE FROM turns WHERE id = ?", "DELETE FROM details WHERE turn = ?",
                              "DELETE FROM feedback WHERE turn = ?", "DELETE FROM exchanges WHERE turn = ?"}) {
      writer.execute(erase, {id});
    }
  }
  return std::ssize(ids);
}

constexpr std::string_view kExpiredTurns = "SELECT id FROM turns WHERE asked_at < ? LIMIT ?";

}  // namespace

Log::Log(const std::string& folder) : store_(std::make_shared<Store>(folder)) {}

void Log::record(Turn& turn, const Provenance& provenance) {
  const Entry entry = summarize(turn, provenance);
  store_->write([&](Writer& writer) { turn.id = writer.put(entry); });
  count_turn(store_->meters, turn, entry);
}

void Log::begin(Turn& turn, const Provenance& provenance, const Exchange& exchange) {
  store_->write([&](Writer& writer) {
    turn.id = writer.put({.key = provenance.request_id,
                          .origin = provenance.origin,
                          .asked = provenance.asked,
                          .updated = provenance.asked,
                          .running = true,
                          .question = turn.question,
                          .conversation = std::to_string(turn.thread),
                          .position = provenance.position});
    writer.execute("INSERT INTO exchanges SELECT ?, id, ?, ?, 0, TRUE, ?, '', '', ?, '' FROM threads WHERE id = ?",
                   {turn.id, exchange.parent, turn.now.micros, exchange.grounds, exchange.user_message, turn.thread});
  });
}

void Log::end(const Turn& turn, const Provenance& provenance, const Exchange& exchange) {
  Entry entry = summarize(turn, provenance);
  const bool aside = entry.outcome != Outcome::Answer && entry.outcome != Outcome::Clarify;
  store_->write([&](Writer& writer) {
    entry.rating = static_cast<Rating>(stored_figures(writer, turn.id).value_or(Figures()).rating);
    writer.put(entry);
    writer.execute(
        "UPDATE exchanges SET replied_at = ?, aside = ?, grounds = ?, client_calls = ?, reply = ?, reply_message = ? "
        "WHERE turn = ?",
        {entry.updated.micros, std::int64_t{aside}, exchange.grounds, exchange.client_calls, turn.reply.text,
         exchange.reply_message, turn.id});
    writer.execute("UPDATE threads SET updated_at = ? WHERE id = ?", {entry.updated.micros, turn.thread});
  });
  count_turn(store_->meters, turn, entry);
}

std::vector<Answered> Log::answered(catalog::Id owner, catalog::Id role, std::size_t limit) {
  std::vector<Answered> found;
  std::set<std::string> questions;
  std::size_t seen = 0;
  scan(*this, {.owner = owner, .roles = {role}}, {.filter = {.outcomes = {Outcome::Answer}}, .in_full = true},
       [&](const Entry& entry) {
         if (entry.follows_up) return true;
         if (questions.insert(entry.question).second) found.push_back({entry.question, entry.sql, entry.clearance});
         return ++seen < limit;
       });
  return found;
}

void Log::add(const Feedback& feedback) {
  const std::int64_t now = Timestamp::now().micros;
  store_->write([&](Writer& writer) {
    const std::int64_t turn = feedback.turn != 0 || !feedback.request_id.empty() ? rated_turn(writer, feedback) : 0;
    Scrubber clean;
    writer.execute("INSERT INTO feedback VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                   {now, feedback.owner, feedback.role, feedback.user, feedback.target, turn, feedback.thread,
                    std::int64_t{feedback.positive}, clean(feedback.message), clean(dump(feedback.categories))});
    std::optional<Figures> figures = stored_figures(writer, turn);
    if (!figures) return;
    figures->rating = static_cast<std::uint8_t>(feedback.positive ? Rating::Up : Rating::Down);
    writer.execute("UPDATE turns SET figures = CAST(? AS BLOB), updated_at = ? WHERE id = ?",
                   {figures->bytes(), now, turn});
  });
  store_->meters.add(Meters::Family::Feedback, {feedback.positive ? "up" : "down"});
}

Thread Log::create_thread(catalog::Id owner, const std::string& origin) {
  const Timestamp now = Timestamp::now();
  Thread thread{0, "", origin, now, now};
  store_->write([&](Writer& writer) {
    writer.execute("INSERT INTO threads VALUES (NULL, '', ?1, ?2, ?2, ?3)", {origin, now.micros, owner});
    thread.id = writer.database().last_id();
  });
  return thread;
}

Thread Log::thread(catalog::Id owner, std::int64_t id) {
  return store_->use([&](Writer& writer) {
    auto row = writer.database().select("SELECT * FROM threads WHERE id = ? AND owner = ?", {id, owner});
    if (row.next()) return read_thread(row);
    throw Error(ErrorKind::NotFound, fmt::format("Thread {} does not exist or not authorized.", id))
        .hint("a thread belongs to the user who started it; on the command line, to the role");
  });
}

std::vector<Thread> Log::threads(catalog::Id owner, const std::string& origin, std::int64_t before,
                                 std::int64_t limit) {
  return store_->use([&](Writer& writer) {
    auto row = writer.database().select(
        "SELECT * FROM threads WHERE owner = ? AND ? IN ('', origin) AND id < ? ORDER BY id DESC LIMIT ?",
        {owner, origin, before, limit});
    std::vector<Thread> found;
    while (row.next()) found.push_back(read_thread(row));
    return found;
  });
}

void Log::rename_thread(std::int64_t id, const std::string& name) {
  store_->write([&](Writer& writer) {
    writer.execute("UPDATE threads SET name = ?, updated_at = ? WHERE id = ?", {name, Timestamp::now().micros, id});
  });
}

void Log::delete_thread(std::int64_t id) {
  store_->write([&](Writer& writer) {
    writer.execute("DELETE FROM exchanges WHERE thread = ?", {id});
    writer.execute("DELETE FROM threads WHERE id = ?", {id});
  });
}

std::optional<Exchange> Log::exchange(std::int64_t thread, std::int64_t up_to, bool with_messages) {
  return store_->use([&](Writer& writer) -> std::optional<Exchange> {
    auto row = writer.database().select(
        fmt::format("SELECT turn, parent, key, question, now, reply, aside, asked_at, replied_at, follows_up, grounds, "
                    "client_calls, {} FROM exchanges JOIN turns ON id = turn WHERE thread = ? AND turn <= ? "
                    "ORDER BY turn DESC LIMIT 1",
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
  });
}

std::int64_t position_after(const Log& log, std::int64_t turn) {
  return log.store().use([&](Writer& writer) {
    return writer.database().integer("SELECT coalesce((SELECT position FROM turns WHERE id = ?), 0) + 1", {turn});
  });
}

Timestamp expiry(int retention_days) {
  constexpr std::int64_t kDay = 86'400'000'000;
  return {retention_days > 0 ? Timestamp::now().micros - (retention_days * kDay) : 0};
}

void expire_some(const Log& log, Timestamp before) {
  constexpr std::int64_t kAtOnce = 50;
  log.store().use([&](Writer& writer) {
    Sqlite::Rows& oldest = writer.select(kExpiredTurns, {before.micros, std::int64_t{1}});
    const bool any = oldest.next();
    oldest.reset();
    if (any) writer.atomically([&] { erase_turns(writer, kExpiredTurns, {before.micros, kAtOnce}); });
  });
}

std::int64_t purge(const Log& log, Timestamp before, const std::function<bool(catalog::Id)>& exists) {
  constexpr std::int64_t kAtOnce = 5000;
  Writer writer = log.store().new_writer();
  std::int64_t total = 0;
  const auto erase_all = [&](std::string_view query, std::int64_t parameter) {
    for (std::int64_t erased = kAtOnce; erased == kAtOnce; total += erased) {
      writer.atomically([&] { erased = erase_turns(writer, query, {parameter, kAtOnce}); });
    }
  };
  erase_all(kExpiredTurns, before.micros);

  std::vector<catalog::Id> synced;
  for (auto row = writer.database().select("SELECT DISTINCT target FROM syncs"); row.next();) {
    synced.push_back(row.integer(0));
  }
  for (const catalog::Id agent : synced) {
    if (exists(agent)) continue;
    erase_all("SELECT id FROM turns WHERE origin IN (SELECT id FROM origins WHERE target = ?) LIMIT ?", agent);
    writer.atomically([&] { writer.execute("DELETE FROM syncs WHERE target = ?", {agent}); });
  }
  writer.atomically([&] {
    writer.execute("DELETE FROM feedback WHERE turn = 0 AND given_at < ?", {before.micros});
    writer.execute("DELETE FROM threads WHERE updated_at < ? AND id NOT IN (SELECT thread FROM exchanges)",
                   {before.micros});
    if (total > 0) writer.execute("DELETE FROM origins WHERE id NOT IN (SELECT DISTINCT origin FROM turns)");
  });
  return total;
}

}  // namespace glossa::turns
