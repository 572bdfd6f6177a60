// PostgreSQL: a pool of connections, each statement in a read-only transaction of its own, and the system catalogs.

#include <fmt/format.h>

#include <condition_variable>
#include <mutex>

#include "base/json.h"
#include "engines/postgres_link.h"

namespace glossa::engines {
namespace {

using Statement = PostgresLink::Statement;

// For one transaction, so that a pooler between us and the server passes nothing on to its other clients.
constexpr const char* kLocalSettings = R"(
SELECT set_config('TimeZone', $1, true), set_config('statement_timeout', $2, true), set_config('DateStyle', 'ISO', true),
  set_config('extra_float_digits', '1', true), set_config('bytea_output', 'hex', true), set_config('jit', 'off', true))";

// What tables_from_columns() takes; then the unique indexes that the column is in, with their numbers of columns; then
// the table's comment. An index does not reach into the tables that inherit from its own. OFFSET 0 keeps the
// planner to the catalogs' indexes, since this runs beside every query.
constexpr std::string_view kColumnsOfTables = R"(
SELECT n.nspname, c.relname, a.attname,
  CASE WHEN t.typtype <> 'd' THEN format_type(t.oid, a.atttypmod) ELSE (
    WITH RECURSIVE bases (id, modifier, depth) AS (
      SELECT t.typbasetype, t.typtypmod, 1 UNION ALL
      SELECT typbasetype, typtypmod, depth + 1 FROM bases JOIN pg_type ON oid = id AND typtype = 'd')
    SELECT format_type(id, modifier) FROM bases ORDER BY depth DESC LIMIT 1) END,
  a.attcollation NOT IN (0, 100),
  (SELECT json_object_agg(i.indexrelid, i.indnkeyatts) FROM pg_index i
   WHERE i.indrelid = c.oid AND i.indisunique AND i.indisvalid AND i.indpred IS NULL AND i.indexprs IS NULL
     AND (c.relkind = 'p' OR NOT c.relhassubclass) AND a.attnum = ANY ((i.indkey::int2[])[0:i.indnkeyatts - 1])),
  {}
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  CROSS JOIN LATERAL (SELECT * FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped OFFSET 0) a
  CROSS JOIN LATERAL (SELECT * FROM pg_type WHERE oid = a.atttypid OFFSET 0) t
WHERE has_column_privilege(c.oid, a.attnum, 'SELECT') AND {}
ORDER BY c.oid, a.attnum)";

constexpr std::string_view kNamedTables = "c.oid = ANY (ARRAY(SELECT to_regclass(json_array_elements_text($1))::oid))";
constexpr std::string_view kReadableTables = R"(c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition
  AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema' AND has_schema_privilege(n.oid, 'USAGE')
  AND (json_array_length($1) = 0 OR lower(n.nspname) IN (SELECT lower(json_array_elements_text($1)))))";

const Columns kListedColumns = {{"schema", {Type::Kind::Text}},      {"table", {Type::Kind::Text}},
                                {"column", {Type::Kind::Text}},      {"type", {Type::Kind::Text}},
                                {"collated", {Type::Kind::Boolean}}, {"indexes", {Type::Kind::Variant}},
                                {"comment", {Type::Kind::Text}}};

std::vector<RemoteTable> read_postgres_tables(const RemoteServer& server, const ResultSet& listed) {
  std::vector<RemoteTable> tables = tables_from_columns(server, "", listed);
  auto row = listed.rows.begin();
  for (RemoteTable& table : tables) {
    if (!is_null(row->at(6))) table.comment = to_text(row->at(6));
    std::map<std::string, std::vector<std::string>> indexes;
    for (const RemoteTable::Field& column : table.columns) {
      const Value& memberships = (row++)->at(5);
      if (is_null(memberships)) continue;
      const Json widths = Json::parse(to_text(memberships));
      for (const auto& [index, width] : widths.items()) {
        indexes[index].push_back(column.name);
        if (indexes[index].size() == width) table.keys.push_back(indexes[index]);
      }
    }
  }
  return tables;
}

Statement describe_into(ResultSet& rows, const TableNames& tables, const Settings& settings) {
  Json names = Json::array();
  for (const auto& name : tables) names.push_back(quote_identifier(name.at(0)) + "." + quote_identifier(name.at(1)));
  return {.text = fmt::format(kColumnsOfTables, "NULL", kNamedTables),
          .parameters = {dump(names)},
          .name = "glossa_describe",
          .wanted = &kListedColumns,
          .take = gather_into(rows, settings)};
}

std::vector<Statement> in_transaction(std::vector<Statement> statements, const Settings& settings) {
  // The server's own limit is the later, for when this process cannot tell it to stop.
  const Statement set_up{.text = kLocalSettings,
                         .parameters = {settings.time_zone, fmt::format("{}s", settings.seconds + 1)},
                         .name = "glossa_settings"};
  statements.insert(statements.begin(), {{.text = "BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY"}, set_up});
  statements.push_back({.text = "ROLLBACK"});
  return statements;
}

class Postgres final : public Remote {
 public:
  explicit Postgres(RemoteServer server)
      : Remote(std::move(server)), unused_(std::stoi(this->server().option("MAX_CONNECTIONS"))) {}

  void stream(const std::string& query, const Settings& settings, const Batches& take) override {
    require_query(query);
    transact({{.text = query, .take = take}}, settings);
  }

  // The query's locks last until its tables are described, so that nothing changes them in between.
  Answer run(const sql::Query& query, const TableNames& tables, const Settings& settings) override {
    Answer answer;
    ResultSet described;
    const auto statements = [&](const sql::PostgresServer& abilities) -> std::vector<Statement> {
      return {{.text = sql::render(query, abilities),
               .wanted = &query.bound_columns.value(),
               .take = gather_into(answer.result, settings)},
              describe_into(described, tables, settings)};
    };
    transact_with(statements, settings);
    answer.tables = read_postgres_tables(server(), described);
    return answer;
  }

  std::vector<RemoteTable> list(const std::string& /*database*/, const std::vector<std::string>& schemas,
                                const Settings& settings) override {
    ResultSet listed;
    transact({{.text = fmt::format(kColumnsOfTables, "obj_description(c.oid, 'pg_class')", kReadableTables),
               .parameters = {dump(schemas)},
               .wanted = &kListedColumns,
               .take = gather_into(listed, settings)}},
             settings);
    return read_postgres_tables(server(), listed);
  }

  std::vector<RemoteTable> describe(const TableNames& tables, const Settings& settings) override {
    ResultSet described;
    transact({describe_into(described, tables, settings)}, settings);
    return read_postgres_tables(server(), described);
  }

 private:
  using Link = std::unique_ptr<PostgresLink>;

  void transact(const std::vector<Statement>& statements, const Settings& settings) {
    transact_with([&](const sql::PostgresServer&) { return statements; }, settings);
  }

  // One round trip. A connection that did not reach the end is closed, so none is used again in an unknown state.
  void transact_with(const std::function<std::vector<Statement>(const sql::PostgresServer&)>& write,
                     const Settings& settings) {
    const Allowance time(settings);
    Link link = borrow(time);
    try {
      if (!link) link = std::make_unique<PostgresLink>(server(), time);
      if (!link->exchange(in_transaction(write(link->abilities()), settings), time)) link.reset();
    } catch (...) {
      link.reset();
      give_back(nullptr);
      throw;
    }
    give_back(std::move(link));
  }

  // Waits for the right to one connection. Null if it has yet to be opened.
  Link borrow(const Allowance& time) {
    std::unique_lock lock(mutex_);
    while (!returned_.wait_until(lock, time.settings().cancelled, time.deadline(), [&] { return unused_ > 0; })) {
      time.check();
    }
    --unused_;
    while (!idle_.empty()) {
      Link link = std::move(idle_.back());
      idle_.pop_back();
      if (!link->is_lost()) return link;
    }
    return nullptr;
  }

  void give_back(Link link) {
    const std::scoped_lock guard(mutex_);
    if (link) idle_.push_back(std::move(link));
    ++unused_;
    returned_.notify_one();
  }

  std::mutex mutex_;
  std::condition_variable_any returned_;
  int unused_;
  std::vector<Link> idle_;
};

}  // namespace

std::shared_ptr<Remote> make_postgres(RemoteServer server) { return std::make_shared<Postgres>(std::move(server)); }

}  // namespace glossa::engines
