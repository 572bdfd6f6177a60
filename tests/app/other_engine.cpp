#include "app/other_engine.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <expected>
#include <ranges>
#include <set>

#include "base/json.h"
#include "base/text.h"
#include "engines/remote_pool.h"
#include "session/tables.h"
#include "sql/binder/typing.h"
#include "sql/tree.h"

namespace glossa {
namespace {

using Outcome = std::expected<ResultSet, Error>;

std::string from_environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

const std::string kEngine = from_environment("GLOSSA_TEST_ENGINE");
const sql::Dialect kDialect = kEngine == "postgres" ? sql::Dialect::Postgres
                              : kEngine == "trino"  ? sql::Dialect::Trino
                                                    : sql::Dialect::RemoteSnowflake;

engines::RemoteServer test_server() {
  const std::string address = from_environment(("GLOSSA_TEST_" + upper(kEngine)).c_str());
  engines::RemoteServer server{.connection = kEngine, .dialect = kDialect, .secure = false, .host = "127.0.0.1"};
  server.port = std::stoi(address.substr(address.rfind(':') + 1));
  server.user = "postgres";
  server.options = {{"DATABASE", "postgres"}, {"SSLMODE", "disable"}, {"MAX_CONNECTIONS", "1"}, {"CATALOG", "memory"}};
  if (kDialect == sql::Dialect::Postgres) server.password = from_environment("GLOSSA_TEST_POSTGRES_PASSWORD");
  return server;
}

// Puts its rows in place of each stored table.
class Inliner {
 public:
  explicit Inliner(session::Context& context) : context_(context) {}

  sql::QueryPtr operator()(const sql::QueryPtr& given) const {
    if (!given) return nullptr;
    sql::Query query = *given;
    const auto update = [&](auto& part) { part = (*this)(part); };
    for (sql::Cte& cte : query.with) update(cte.query);
    for (sql::SelectItem& item : query.items) update(item.expr);
    for (sql::OrderKey& key : query.order_by) update(key.expr);
    for (sql::ExprPtr* clause : {&query.where, &query.having, &query.qualify}) update(*clause);
    std::ranges::for_each(query.group_by, update);
    std::ranges::for_each(query.operands, update);
    std::ranges::for_each(query.rows | std::views::join, update);
    update(query.from);
    return sql::share(std::move(query));
  }

  sql::ExprPtr operator()(const sql::ExprPtr& given) const {
    if (!given) return nullptr;
    sql::Expr expr = sql::with_children(*given, *this);
    expr.query = (*this)(expr.query);
    return sql::share(std::move(expr));
  }

  sql::TableRefPtr operator()(const sql::TableRefPtr& given) const {
    if (!given) return nullptr;
    sql::TableRef table = *given;
    for (sql::TableRefPtr* side : {&table.left, &table.right}) *side = (*this)(*side);
    for (sql::SelectItem& argument : table.arguments) argument.expr = (*this)(argument.expr);
    table.on = (*this)(table.on);
    table.query = (*this)(table.query);
    if (table.kind != sql::TableRef::Kind::Stored) return sql::share(std::move(table));
    const auto tables = context_.snapshot().all(catalog::Kind::Table);
    const auto stored = std::ranges::find(tables, table.name.parts[0], &catalog::Object::file);
    if (stored == tables.end()) throw invalid("not a table of the catalog");
    const engines::TableFile file = session::table_file(**stored);
    const ResultSet rows = context_.run(session::select_all(file));
    if (kEngine == "trino" && rows.rows.size() > 10'000) throw invalid("too long for the text of a query");
    table.kind = sql::TableRef::Kind::Subquery;
    table.query = bound_rows({file.columns, rows.rows});
    for (const Column& column : file.columns) table.column_aliases.push_back(column.name);
    return sql::share(std::move(table));
  }

 private:
  session::Context& context_;
};

template <class Run>
Outcome attempt(const Run& run) {
  try {
    return run();
  } catch (const Error& error) {
    return std::unexpected(error);
  }
}

// Engines differ in how they space JSON, order its keys and spell its numbers.
std::string comparable(const Outcome& outcome, bool ordered) {
  if (!outcome) return "error";
  std::vector<std::string> lines;
  for (Row row : outcome->rows) {
    for (Value& cell : row) {
      if (const auto* json = std::get_if<JsonText>(&cell)) cell = nlohmann::json::parse(json->text).dump();
      if (cell == Value(0.0)) cell = 0.0;
    }
    lines.push_back(show_rows({.rows = {row}}));
  }
  if (!ordered) std::ranges::sort(lines);
  return lines | std::views::join | std::ranges::to<std::string>();
}

// Whether a row of the manual's table names both the engine and what it refused.
bool is_documented(const Error& refusal) {
  static const std::string kManual = read_source("docs/functions.md").text();
  std::string feature = refusal.message().substr(0, refusal.message().find(" is not supported"));
  for (const std::string_view opening : {"this form of ", " with ", "this ", ": "}) {
    if (const std::size_t at = feature.find(opening); at != std::string::npos) feature.erase(0, at + opening.size());
  }
  return std::ranges::any_of(std::views::split(kManual, '\n'), [&](auto characters) {
    std::string line = lower(std::string_view(characters));
    std::erase(line, '`');
    return line.starts_with("| ") && line.substr(0, line.find(" | ")).contains(kEngine) &&
           line.contains(lower(feature));
  });
}

void compare(session::Context& context, session::Bound bound) {
  static std::set<std::string> compared;
  const std::string& zone = context.account().time_zone;
  if (!compared.insert(zone + sql::render(*bound.query, sql::Dialect::DuckDb)).second) return;

  const Outcome here = attempt([&] { return context.run(bound); });
  const Outcome there = attempt([&] { return run_on_other_engine(*bound.query, zone); });
  if (there || !here || !there.error().message().contains(" is not supported")) {
    const bool ordered = !bound.query->order_by.empty();
    EXPECT_EQ(comparable(there, ordered), comparable(here, ordered))
        << (!here ? here.error().message() : "") << (!there ? there.error().message() : "");
  } else if (bound.query->items.size() < 2 || bound.query->distinct) {
    fmt::println("Refused: {}", there.error().message());
    EXPECT_TRUE(is_documented(there.error())) << there.error().message();
  } else {
    // One refusal must not hide the other values.
    for (const auto [item, column] : std::views::zip(bound.query->items, bound.query->bound_columns.value())) {
      sql::Query narrow = *bound.query;
      narrow.items = {{item.expr, "c0"}};
      narrow.bound_columns = {column};
      compare(context, {sql::share(std::move(narrow))});
    }
  }
}

}  // namespace

bool has_other_engine() { return !kEngine.empty(); }

sql::QueryPtr bound_rows(const ResultSet& table) {
  sql::Query values{.kind = sql::Query::Kind::Values, .bound_columns = table.columns};
  if (table.rows.empty()) values.limit = 0;
  for (const Row& row : table.rows.empty() ? std::vector<Row>(1, Row(table.columns.size())) : table.rows) {
    std::vector<sql::ExprPtr>& cells = values.rows.emplace_back();
    for (const auto [cell, column] : std::views::zip(row, table.columns)) {
      const sql::ExprPtr value = sql::typed_literal(cell);
      const bool is_typed = value->type == column.type && !column.type.is_number();
      cells.push_back(is_typed ? value : sql::typed_cast(value, column.type));
    }
  }
  return sql::share(std::move(values));
}

ResultSet run_on_other_engine(const sql::Query& query, const std::string& time_zone) {
  if (kDialect == sql::Dialect::RemoteSnowflake) {
    static TestHome account;
    const std::string zone = sql::quote_string(time_zone, sql::Dialect::Snowflake);
    return account.sql("ALTER SESSION SET TIMEZONE = " + zone + "; " + sql::render(query, kDialect)).result;
  }
  static const std::shared_ptr<engines::Remote> kRemote = engines::RemotePool().open(test_server());
  return kRemote->run(query, {}, {.seconds = 120, .time_zone = time_zone}).result;
}

void expect_same_on_other_engine(TestHome& test, const std::string& script) {
  // These act as they are bound, or give another value each time.
  const auto is_called = [&](const char* name) { return upper(script).contains(name); };
  if (!has_other_engine() ||
      std::ranges::any_of(std::array{"SYSTEM$", "SNOWFLAKE.", "RANDOM(", "UUID_STRING("}, is_called))
    return;
  SCOPED_TRACE(kEngine + ": " + script);
  const Source source("<sql>", script);
  std::optional<session::Context> context;
  session::Bound bound;
  const Outcome is_query = attempt([&] {
    bound = context.emplace(test.home.services(), test.caller(), session::Context::Mode::Read)
                .bind(sql::parse_query(source));
    bound.query = Inliner(*context)(bound.query);
    sql::render(*bound.query, sql::Dialect::DuckDb);  // which finds the formats that no engine takes
    return ResultSet{};
  });
  if (is_query) compare(context.value(), std::move(bound));
}

}  // namespace glossa
