// INSERT, UPDATE, DELETE and TRUNCATE. Each writes the table's next version from a query over the last.

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "session/tables.h"
#include "sql/tree.h"

namespace glossa::session {
namespace {

using catalog::Kind;
using catalog::Object;

ResultSet counted(std::string column, std::int64_t rows) {
  return {{{std::move(column), {Type::Kind::Integer}}}, {{rows}}};
}

std::size_t read_column(sql::Parser& parser, const Columns& columns) {
  const Span place = parser.span();
  const std::string name = parser.identifier();
  const auto found = std::ranges::find(columns, name, &Column::name);
  if (found != columns.end()) return found - columns.begin();
  std::vector<std::string> names;
  for (const Column& column : columns) names.push_back(show_identifier(column.name));
  throw invalid(fmt::format("invalid identifier '{}'", name), place).code("000904").hint(did_you_mean(name, names));
}

// Each value is cast by itself, so that a column may mix 1 and '2'.
sql::QueryPtr read_values(sql::Parser& parser, const Columns& columns, const std::vector<std::size_t>& targets) {
  sql::Query values{.kind = sql::Query::Kind::Values};
  do {
    const std::size_t start = parser.position();
    std::vector<sql::ExprPtr>& row = values.rows.emplace_back();
    parser.expect("(");
    do {
      row.push_back(parser.expression());
    } while (parser.accept(","));
    parser.expect(")");
    if (row.size() != targets.size()) {
      throw invalid(fmt::format("{} values for {} columns", row.size(), targets.size()), parser.span_since(start))
          .hint("give one value for each column");
    }
    for (std::size_t i = 0; i < row.size(); ++i) row[i] = sql::cast(row[i], columns[targets[i]].type);
  } while (parser.accept(","));
  return sql::share(std::move(values));
}

ResultSet insert(Context& context, sql::Parser& parser) {
  const Object& table = context.find(Kind::Table, parser.name(), "INSERT");
  const Columns columns = table_file(table).columns;
  std::vector<std::size_t> targets;
  if (!parser.at_query() && parser.accept("(")) {
    do {
      targets.push_back(read_column(parser, columns));
    } while (parser.accept(","));
    parser.expect(")");
  } else {
    for (std::size_t i = 0; i < columns.size(); ++i) targets.push_back(i);
  }
  const Span place = parser.span();
  const sql::QueryPtr written = parser.accept("VALUES") ? read_values(parser, columns, targets) : parser.query();
  parser.expect_end();

  Bound added = context.bind(written);
  if (const std::size_t given = added.query->bound_columns->size(); given != targets.size()) {
    throw invalid(fmt::format("{} values for {} columns", given, targets.size()), place)
        .hint("give one value for each column");
  }
  sql::TableRef source{.kind = sql::TableRef::Kind::Subquery, .alias = "ADDED", .query = added.query};
  for (const std::size_t target : targets) source.column_aliases.push_back(columns[target].name);
  sql::Query full;
  for (const Column& column : columns) {
    const bool given = std::ranges::contains(source.column_aliases, column.name);
    full.items.push_back({sql::cast(given ? sql::column(column.name) : sql::literal({}), column.type), column.name});
  }
  full.from = sql::share(std::move(source));
  added.query = context.bind(sql::share(std::move(full))).query;
  return counted("number of rows inserted", append_rows(context, table, added));
}

sql::ExprPtr read_condition(sql::Parser& parser) {
  const sql::ExprPtr condition = parser.accept("WHERE") ? parser.expression() : sql::literal(true);
  parser.expect_end();
  return sql::call("COALESCE", {condition, sql::literal(false)});
}

ResultSet update(Context& context, sql::Parser& parser) {
  const Name name = parser.name();
  const Object& table = context.find(Kind::Table, name, "UPDATE");
  const Columns columns = table_file(table).columns;
  std::vector<sql::ExprPtr> assigned(columns.size());
  parser.expect("SET");
  do {
    const std::size_t column = read_column(parser, columns);
    parser.expect("=");
    assigned[column] = sql::cast(parser.expression(), columns[column].type);
  } while (parser.accept(","));
  const sql::ExprPtr condition = read_condition(parser);

  sql::Query next{.from = sql::named_table(name)};
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const sql::ExprPtr old = sql::column(columns[i].name);
    next.items.push_back({assigned[i] ? sql::call("IFF", {condition, assigned[i], old}) : old, ""});
  }
  const sql::Query matching{
      .items = {{sql::call("COUNT", {sql::literal(true)}), ""}}, .from = next.from, .where = condition};
  const Value updated = context.run(context.bind(sql::share(matching))).rows.at(0).at(0);
  publish_rows(context, table, context.write_table(columns, context.bind(sql::share(std::move(next)))));
  return counted("number of rows updated", std::get<std::int64_t>(updated));
}

ResultSet delete_rows(Context& context, sql::Parser& parser) {
  const Name name = parser.name();
  const Object& table = context.find(Kind::Table, name, "DELETE");
  const engines::TableFile old = table_file(table);
  sql::Query kept = *select_all(name);
  kept.where = sql::operation(sql::Op::Not, {read_condition(parser)});
  const engines::TableFile data = context.write_table(old.columns, context.bind(sql::share(std::move(kept))));
  publish_rows(context, table, data);
  return counted("number of rows deleted", old.rows - data.rows);
}

ResultSet truncate(Context& context, sql::Parser& parser) {
  parser.accept("TABLE");
  const Object& table = context.find(Kind::Table, parser.name(), "TRUNCATE");
  publish_rows(context, table, context.write_table(table_file(table).columns, {}));
  return status();
}

}  // namespace

void add_row_changes(Registry& registry) {
  registry.statements.push_back({"INSERT INTO", Statement::Effect::Changes, insert});
  registry.statements.push_back({"UPDATE", Statement::Effect::Changes, update});
  registry.statements.push_back({"DELETE FROM", Statement::Effect::Changes, delete_rows});
  registry.statements.push_back({"TRUNCATE", Statement::Effect::Changes, truncate});
}

}  // namespace glossa::session
