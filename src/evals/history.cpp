#include "evals/history.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "agent/grounds.h"
#include "base/json.h"
#include "turns/retention.h"

namespace glossa::evals {
namespace {

using catalog::Kind;
using catalog::Object;
using catalog::Sqlite;

// A run that has stored nothing for this long, in microseconds, was killed.
constexpr std::int64_t kLongestSilence = std::int64_t{20} * 60 * 1'000'000;

// Times are microseconds since 1970, and 0 for none. An unknown cost is -1. Verdicts and outcomes are the numbers of
// their enumerators.
constexpr const char* kTables = R"(
CREATE TABLE runs (
  id INTEGER PRIMARY KEY AUTOINCREMENT, origin INTEGER NOT NULL, suite TEXT NOT NULL, suite_id INTEGER NOT NULL,
  target TEXT NOT NULL, owner INTEGER NOT NULL, role INTEGER NOT NULL, user TEXT NOT NULL, role_name TEXT NOT NULL,
  started_at INTEGER NOT NULL, ended_at INTEGER NOT NULL, alive_at INTEGER NOT NULL, cases INTEGER NOT NULL,
  previous INTEGER NOT NULL);
CREATE INDEX runs_by_suite ON runs (suite);
CREATE TABLE results (
  run INTEGER NOT NULL, key TEXT NOT NULL, id TEXT NOT NULL, kind TEXT NOT NULL, question TEXT NOT NULL,
  verdict INTEGER NOT NULL, expects INTEGER NOT NULL, outcome INTEGER NOT NULL, caveat INTEGER NOT NULL,
  previous INTEGER NOT NULL, milliseconds INTEGER NOT NULL, turn INTEGER NOT NULL, cost INTEGER NOT NULL,
  grounds TEXT NOT NULL, reason TEXT NOT NULL, expected TEXT NOT NULL, actual TEXT NOT NULL);
CREATE INDEX results_by_run ON results (run);
CREATE TRIGGER results_go_with_run AFTER DELETE ON runs BEGIN DELETE FROM results WHERE run = old.id; END;
CREATE TRIGGER results_show_life AFTER INSERT ON results BEGIN
  UPDATE runs SET alive_at = unixepoch() * 1000000 WHERE id = new.run; END;
CREATE TABLE resolutions (
  turn INTEGER PRIMARY KEY, asked_at INTEGER NOT NULL, complaints INTEGER NOT NULL, by TEXT NOT NULL,
  at INTEGER NOT NULL, note TEXT NOT NULL);
)";

std::string path_in(const std::string& home) { return home + "/evals.db"; }

// What it keeps expires as turns do.
Sqlite open_evals(const session::Context& context) {
  Sqlite database(path_in(context.services().folder), {{kTables}});
  const std::int64_t expiry = turns::expiry(context.account().turn_retention_days).micros;
  for (const char* expired : {"FROM runs WHERE started_at < ?", "FROM resolutions WHERE asked_at < ?"}) {
    if (database.integer(fmt::format("SELECT EXISTS (SELECT 1 {})", expired), {expiry}) == 0) continue;
    database.execute(fmt::format("DELETE {}", expired), {expiry});
  }
  return database;
}

std::string packed_target(const Target& target) {
  return dump(Json::array({info(target.kind).keyword, target.name.parts, target.connection.value_or(Name{}).parts}));
}

Target unpacked_target(const std::string& text) {
  const Json packed = Json::parse(text);
  const auto kinds = catalog::kinds();
  Target target{std::ranges::find(kinds, packed[0].get<std::string_view>(), &catalog::KindInfo::keyword)->kind,
                {packed[1].get<std::vector<std::string>>()}};
  if (!packed[2].empty()) target.connection = Name{packed[2].get<std::vector<std::string>>()};
  return target;
}

Run run_in(const Sqlite::Rows& row) {
  return {.id = row.integer(0),
          .origin = static_cast<Suite::Origin>(row.integer(1)),
          .suite = row.text(2),
          .suite_id = row.integer(3),
          .target = unpacked_target(row.text(4)),
          .owner = row.integer(5),
          .role = row.integer(6),
          .user = row.text(7),
          .role_name = row.text(8),
          .started = {row.integer(9)},
          .ended = row.integer(10) != 0 ? std::optional(Timestamp{row.integer(10)}) : std::nullopt,
          .running = row.integer(11) > Timestamp::now().micros - kLongestSilence,
          .cases = row.integer(12),
          .previous = row.integer(13)};
}

Result result_in(const Sqlite::Rows& row) {
  return {.key = row.text(0),
          .id = row.text(1),
          .kind = row.text(2),
          .question = row.text(3),
          .score = {static_cast<Verdict>(row.integer(4)), static_cast<turns::Outcome>(row.integer(5)),
                    static_cast<turns::Outcome>(row.integer(6)), row.integer(7) != 0},
          .previous = row.integer(8) >= 0 ? std::optional(static_cast<Verdict>(row.integer(8))) : std::nullopt,
          .milliseconds = row.integer(9),
          .turn = row.integer(10),
          .cost = row.integer(11) >= 0 ? std::optional(row.integer(11)) : std::nullopt};
}

std::int64_t number_of(auto enumerator) { return static_cast<std::int64_t>(enumerator); }

}  // namespace

History::History(session::Context& context)
    : context_(context), owner_(agent::owner_of(context)), database_(open_evals(context)) {}

// Objects are looked up by name, since one that is replaced is another object, and runs are there to compare the two.
bool History::sees(const Run& run) const {
  const catalog::Access& access = context_.access();
  const auto seen = [&](Kind kind, const Name& name) {
    const Object* object = session::lookup(context_.snapshot(), kind, name);
    return object != nullptr && access.sees(*object) ? object : nullptr;
  };
  const Target& target = run.target;
  if (!access.inherits(run.role)) return false;
  if ((target.connection ? seen(Kind::Connection, *target.connection) : seen(target.kind, target.name)) == nullptr) {
    return false;
  }
  if (run.origin != Suite::Origin::Stored) return run.owner == owner_;
  const Object* suite = seen(Kind::EvalSuite, sql::parse_name({"suite", run.suite}));
  return suite != nullptr && (run.owner == owner_ || (suite->id == run.suite_id && access.has(*suite, "MONITOR")));
}

std::vector<Run> History::select(std::string_view condition, const std::vector<Sqlite::Parameter>& parameters,
                                 std::size_t limit) {
  std::vector<Run> runs;
  auto row = database_.select(fmt::format("SELECT * FROM runs WHERE {} ORDER BY id DESC", condition), parameters);
  while (runs.size() < limit && row.next()) {
    Run run = run_in(row);
    if (!sees(run)) continue;
    auto result = database_.select(
        "SELECT key, id, kind, question, verdict, expects, outcome, caveat, previous, milliseconds, turn, cost "
        "FROM results WHERE run = ? ORDER BY rowid",
        {run.id});
    while (result.next()) run.results.push_back(result_in(result));
    runs.push_back(std::move(run));
  }
  return runs;
}

std::vector<Run> History::list(const Filter& filter, std::size_t limit) {
  const std::string suite = filter.suite != nullptr ? context_.snapshot().name_of(*filter.suite).show() : "";
  const std::string target = filter.target.named() ? packed_target(filter.target) : "";
  return select("?1 IN ('', suite) AND ?2 IN ('', target) AND (?3 = 0 OR id < ?3)", {suite, target, filter.before},
                limit);
}

std::optional<Run> History::last_like(const Run& run) {
  std::vector<Run> found = select("suite = ? AND origin = ? AND target = ? AND role = ? AND ended_at != 0",
                                  {run.suite, number_of(run.origin), packed_target(run.target), run.role}, 1);
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

Run History::find(std::int64_t id) {
  std::vector<Run> found = select("id = ?", {id}, 1);
  if (found.empty()) {
    throw Error(ErrorKind::NotFound, fmt::format("Eval run {} does not exist or not authorized.", id))
        .hint("SHOW EVAL RUNS lists those that this role sees");
  }
  disclose(found.front());
  return std::move(found.front());
}

void History::disclose(Run& run) {
  const bool own = run.owner == owner_ && run.role == context_.access().role();
  std::map<std::string, bool> checked;
  const auto holds = [&](const Json& grounds) {
    const auto [known, is_new] = checked.emplace(grounds.get<std::string>(), false);
    if (is_new) known->second = agent::still_hold(context_, known->first);
    return known->second;
  };
  auto row =
      database_.select("SELECT grounds, reason, expected, actual FROM results WHERE run = ? ORDER BY rowid", {run.id});
  for (Result& result : run.results) {
    if (!row.next()) break;
    if (own && std::ranges::all_of(Json::parse(row.text(0)), holds)) {
      result.score.reason = row.text(1);
      result.expected = row.text(2);
      result.actual = row.text(3);
    } else if (!result.right()) {
      result.score.reason = own ? "withheld: it rests on something that this role can no longer read"
                                : "withheld: only whoever made the run sees its results, in the same role";
    }
  }
}

void History::begin(Run& run) {
  run.id = database_.integer("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?9, 0, ?9, ?, ?) RETURNING id",
                             {number_of(run.origin), run.suite, run.suite_id, packed_target(run.target), run.owner,
                              run.role, run.user, run.role_name, run.started.micros, run.cases, run.previous});
}

void History::add(const Run& run, const Result& result) {
  const Score& score = result.score;
  database_.execute("INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    {run.id, result.key, result.id, result.kind, result.question, number_of(score.verdict),
                     number_of(score.expected), number_of(score.outcome), number_of(score.has_caveat),
                     result.previous ? number_of(*result.previous) : -1, result.milliseconds, result.turn,
                     result.cost.value_or(-1), dump(result.grounds), score.reason, result.expected, result.actual});
}

void History::end(const Run& run) {
  if (run.results.empty()) return database_.execute("DELETE FROM runs WHERE id = ?", {run.id});
  database_.execute("UPDATE runs SET ended_at = ?, alive_at = 0 WHERE id = ?",
                    {run.ended.value_or(Timestamp()).micros, run.id});
  database_.execute(
      "DELETE FROM runs WHERE id IN (SELECT id FROM runs WHERE suite = ? AND target = ? AND owner = ? AND role = ? "
      "ORDER BY id DESC LIMIT -1 OFFSET ?)",
      {run.suite, packed_target(run.target), run.owner, run.role, number_of(kKeptRuns)});
}

std::map<std::int64_t, Resolution> resolutions(const session::Context& context) {
  std::map<std::int64_t, Resolution> all;
  Sqlite database = open_evals(context);
  for (auto row = database.select("SELECT * FROM resolutions"); row.next();) {
    all.emplace(row.integer(0),
                Resolution{{row.integer(1)}, row.integer(2), row.text(3), {row.integer(4)}, row.text(5)});
  }
  return all;
}

void put_resolution(const session::Context& context, std::int64_t turn, const Resolution& resolution) {
  Sqlite database = open_evals(context);
  database.execute(
      "INSERT OR REPLACE INTO resolutions VALUES (?, ?, ?, ?, ?, ?)",
      {turn, resolution.asked.micros, resolution.complaints, resolution.by, resolution.at.micros, resolution.note});
}

void require_known_format(const std::string& home) {
  if (std::filesystem::exists(path_in(home))) const Sqlite opens(path_in(home), {{kTables}});
}

}  // namespace glossa::evals
