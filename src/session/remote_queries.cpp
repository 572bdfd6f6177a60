#include "session/remote_queries.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "engines/remote_pool.h"
#include "sql/tree.h"

namespace glossa::session {
namespace {

using catalog::Object;

constexpr int kMaxRemoteAttempts = 4;

Mirror& known_table(Context& context, const Object& table) {
  const auto [entry, is_new] = context.remote().tables.try_emplace(table.id);
  if (is_new) entry->second = mirror_of(table);
  return entry->second;
}

// The remote tables that a query reads, and their one engine.
class Destination {
 public:
  Destination(Context& context, const std::set<std::string>& files) : context_(context) {
    std::set<std::string> connections;
    for (const std::string& file : files) {
      if (!file.starts_with('@')) {
        connections.insert("");
        continue;
      }
      tables_.push_back(&context.snapshot().at(std::stoll(file.substr(1))));
      const Object& database = database_of(context.snapshot(), *tables_.back());
      if (databases_.emplace(database.id, &database).second) connections.insert(database_source(database).connection);
    }
    if (connections.size() > 1) throw across_engines(connections);
    for (const auto& [id, database] : databases_) engine_ = engine_of(context, *database);
  }

  engines::Remote& engine() const { return *engine_; }

  std::vector<std::vector<std::string>> names() const {
    std::set<std::vector<std::string>> names;
    for (const Object* table : tables_) names.insert(known_table(context_, *table).stored.name);
    return {names.begin(), names.end()};
  }

  // Changes with whatever ends the life of a remembered result before its time.
  std::string version() const {
    const engines::RemoteServer& server = engine_->server();
    std::string text = fmt::format("{} {} {} {}", server.host, server.port, server.user, server.options);
    for (const auto& [id, database] : databases_) text += fmt::format(" {} {}", id, database->body);
    return std::to_string(std::hash<std::string>()(text));
  }

  // Takes in the tables as they are now. Returns whether a query that was bound before must be bound again.
  bool learn(const std::vector<engines::RemoteTable>& current) const {
    bool changed = false;
    for (const Object* table : tables_) {
      Mirror& known = known_table(context_, *table);
      const auto found = std::ranges::find(current, known.stored.name, &engines::RemoteTable::name);
      changed |= reconcile(known, found != current.end() ? *found : engines::RemoteTable{});
    }
    return changed;
  }

 private:
  Error across_engines(const std::set<std::string>& connections) const {
    std::vector<std::string> places;
    for (const std::string& name : connections) {
      const Object* connection = context_.snapshot().find(catalog::kAccount, catalog::Kind::Connection, name);
      const bool is_seen = connection != nullptr && context_.access().sees(*connection);
      places.push_back(name.empty() ? "the embedded engine"
                       : is_seen    ? "connection " + show_identifier(name)
                                    : "a connection");
    }
    return Error(ErrorKind::Unsupported, "a query runs whole in one engine, and this one reads " + enumerate(places))
        .hint("ask each by itself, or put the tables in one engine; Trino can join several");
  }

  // A new column waits for a refresh, so that the database's owner decides when it can be read.
  bool reconcile(Mirror& known, const engines::RemoteTable& current) const {
    Mirror kept{.stored = {.name = known.stored.name}};
    bool changed = false;
    for (std::size_t i = 0; i < known.names.size(); ++i) {
      const engines::RemoteTable::Field& old = known.stored.columns[i];
      const auto found = std::ranges::find(current.columns, old.name, &engines::RemoteTable::Field::name);
      changed |= found == current.columns.end() || *found != old;
      if (found == current.columns.end()) continue;
      context_.remote().retyped |= found->type.kind != old.type.kind;
      kept.stored.columns.push_back(*found);
      kept.names.push_back(known.names[i]);
    }
    for (const std::vector<std::string>& key : known.stored.keys) {
      if (std::ranges::contains(current.keys, key)) kept.stored.keys.push_back(key);
    }
    changed |= kept.stored.keys != known.stored.keys;
    if (changed || current.columns.size() != known.names.size()) {
      context_.warn("remote_table_changed",
                    "A table has changed in its engine since the last refresh. The query read "
                    "it as it is now, but for any new column. Run glossa refresh.");
    }
    known = std::move(kept);
    return changed;
  }

  Context& context_;
  std::vector<const Object*> tables_;
  std::map<catalog::Id, const Object*> databases_;
  std::shared_ptr<engines::Remote> engine_;
};

// A bound query of one value: the sum of the checks' counts.
sql::QueryPtr count_faults(Context& context, const std::vector<sql::QueryPtr>& checks) {
  std::vector<sql::ExprPtr> counts = {sql::literal(std::int64_t{0})};
  for (const sql::QueryPtr& check : checks) {
    counts.push_back(sql::share(sql::Expr{.kind = sql::Expr::Kind::Subquery, .query = check}));
  }
  return context.bind(sql::share(sql::Query{.items = {{sql::operation(sql::Op::Add, std::move(counts)), "FAULTS"}}}))
      .query;
}

// The query with that value as one more column.
sql::Query with_faults(Context& context, sql::QueryPtr query, const sql::Query& faults) {
  if (query->kind != sql::Query::Kind::Select) {
    const sql::Query rows{.items = {{sql::star()}}, .from = sql::derived_table(query, "T")};
    query = context.bind(sql::share(rows)).query;
  }
  sql::Query widened = *query;
  widened.items.push_back({faults.items.front().expr, fmt::format("c{}", widened.items.size())});
  widened.bound_columns.value().push_back(faults.bound_columns.value().front());
  return widened;
}

// Nothing if the data was not as the query assumed, which the request's findings then tell.
std::optional<ResultSet> attempt_remote(Context& context, const Bound& bound, const engines::Settings& settings) {
  const Destination destination(context, bound.files);
  const auto names = destination.names();
  const sql::QueryPtr faults = bound.key_checks.empty() ? nullptr : count_faults(context, bound.key_checks);
  engines::Remote::Answer answer;
  try {
    answer =
        destination.engine().run(faults ? with_faults(context, bound.query, *faults) : *bound.query, names, settings);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Failed || error.code() == engines::kUnreachable) throw;
    if (destination.learn(destination.engine().describe(names, settings))) return std::nullopt;
    throw;
  }
  if (destination.learn(answer.tables)) return std::nullopt;
  ResultSet& result = answer.result;
  if (!faults) return std::move(result);

  // With no row to carry the count, it takes a statement of its own: inflated rows may have failed a condition.
  const Value count = result.rows.empty() ? destination.engine().run(*faults, {}, settings).result.rows.at(0).at(0)
                                          : result.rows[0].back();
  if (count != Value(std::int64_t{0})) {
    context.remote().keys_doubted = true;
    return std::nullopt;
  }
  result.columns.pop_back();
  for (Row& row : result.rows) row.pop_back();
  return std::move(result);
}

std::string remote_text(const Destination& destination, const Bound& bound, const std::string& time_zone) {
  const engines::RemoteServer& server = destination.engine().server();
  return fmt::format("{:?} {} {}", server.connection, time_zone, sql::render(*bound.query, server.dialect));
}

}  // namespace

std::string remote_mark(const Object& table) { return fmt::format("@{}", table.id); }

bool reads_remote(const Bound& bound) {
  return std::ranges::any_of(bound.files, [](const std::string& file) { return file.starts_with('@'); });
}

sql::Relation remote_relation(Context& context, const Object& table) {
  const Mirror& known = known_table(context, table);
  if (known.names.empty()) {
    throw invalid(fmt::format("table {} is no longer in its engine, or the connection's login may not read it",
                              context.snapshot().name_of(table).show()))
        .hint("if it is gone for good, run glossa refresh");
  }
  sql::Relation relation{.stored = {known.stored.name}};
  for (std::size_t i = 0; i < known.names.size(); ++i) {
    const engines::RemoteTable::Field& column = known.stored.columns[i];
    relation.columns.push_back({known.names[i], column.type});
    relation.stored_columns.push_back({column.name, column.native_type, column.collated});
  }
  return relation;
}

bool engine_enforces(Context& context, const Object& table, const std::vector<std::string>& columns) {
  RemoteFindings& findings = context.remote();
  const Mirror& known = known_table(context, table);
  if (known.stored.keys.empty()) return false;
  if (findings.keys_doubted && findings.confirmed.insert(table.id).second) {
    const Destination destination(context, {remote_mark(table)});
    destination.learn(destination.engine().describe(destination.names(), context.limits()));
  }
  std::set<std::string> sources;
  for (std::size_t i = 0; i < known.names.size(); ++i) {
    if (std::ranges::contains(columns, known.names[i])) sources.insert(known.stored.columns[i].name);
  }
  return std::ranges::any_of(known.stored.keys, [&](const std::vector<std::string>& key) {
    return std::ranges::all_of(key, [&](const std::string& column) { return sources.contains(column); });
  });
}

ResultSet run_remote(Context& context, const Bound& bound, const engines::Settings& settings) {
  Bound current = bound;
  for (int attempts = 1;; ++attempts) {
    {
      const engines::Queue::Place place(context.services().remotes->queue(), settings);
      if (std::optional<ResultSet> result = attempt_remote(context, current, settings)) return std::move(*result);
    }
    if (!bound.again || attempts == kMaxRemoteAttempts) {
      throw Error(ErrorKind::Failed, "the tables that this reads have changed in their engine, so it was stopped")
          .hint("run glossa refresh, and try again");
    }
    context.remote().results.clear();
    current = bound.again();
  }
}

const ResultSet& read_now(Context& context, const Bound& bound) {
  const std::string text = remote_text(Destination(context, bound.files), bound, context.account().time_zone);
  auto& results = context.remote().results;
  if (const auto known = results.find(text); known != results.end()) return known->second;
  return results[text] = context.run(bound);
}

std::vector<std::string> remember_remote(Context& context, const Bound& bound, const engines::Settings& settings,
                                         const std::function<std::vector<std::string>()>& compute) {
  const Destination destination(context, bound.files);
  const std::string version = destination.version();
  const std::int64_t lifetime = 1'000'000 * std::stoll(destination.engine().server().option("VALUE_LIFETIME_SECONDS"));
  const Timestamp now = Timestamp::now();
  // An entry ends with the version that it was read under, and the time that it goes stale.
  std::vector<std::string> texts = context.services().memo.get(
      remote_text(destination, bound, settings.time_zone),
      [&](const std::vector<std::string>& kept) {
        return kept.at(kept.size() - 2) == version && std::stoll(kept.back()) > now.micros;
      },
      [&] {
        std::vector<std::string> found = compute();
        found.insert(found.end(), {version, std::to_string(now.micros + lifetime)});
        return found;
      });
  const Timestamp stale{std::stoll(texts.back())};
  context.remote().expiry = std::min(context.remote().expiry.value_or(stale), stale);
  texts.resize(texts.size() - 2);
  return texts;
}

std::int64_t scan_budget(Context& context, const Bound& bound) {
  return std::stoll(Destination(context, bound.files).engine().server().option("VALUE_SCAN_ROWS"));
}

}  // namespace glossa::session
