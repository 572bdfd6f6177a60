// INSERT, UPDATE, DELETE and TRUNCATE. Each writes the table's next version from a query over the last.

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "session/clearance.h"
#include "session/protection.h"
#include "session/tables.h"
#include "sql/exposure.h"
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

Error named_twice(const Column& column, Span place) {
  return invalid("column " + show_identifier(column.name) + " is named twice", place).hint("name it once");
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
  const bool overwrite = parser.accept("OVERWRITE");
  parser.expect("INTO");
  const Name name = parser.name();
  const Object& table = context.find(Kind::Table, name, "INSERT");
  // DELETE reaches only the rows that the caller sees.
  if (overwrite) require(context.access(), table, "DELETE", name.span);
  if (overwrite && !known_rows(context, table)) require(context.access(), table, "TRUNCATE", name.span);
  const Columns columns = table_file(table).columns;
  std::vector<std::size_t> targets;
  if (!parser.at_query() && parser.accept("(")) {
    do {
      const Span place = parser.span();
      const std::size_t column = read_column(parser, columns);
      if (std::ranges::contains(targets, column)) throw named_twice(columns[column], place);
      targets.push_back(column);
    } while (parser.accept(","));
    parser.expect(")");
  } else {
    for (std::size_t i = 0; i < columns.size(); ++i) targets.push_back(i);
  }
  const Span place = parser.span();
  const sql::QueryPtr written = parser.accept("VALUES") ? read_values(parser, columns, targets) : parser.query();
  parser.expect_end();

  Bound added = context.bind(written);
  warn_of_policies(context, added);
  if (const std::size_t given = added.query->bound_columns->size(); given != targets.size()) {
    throw invalid(fmt::format("{} values for {} columns", given, targets.size()), place)
        .hint("give one value for each column");
  }
  sql::TableRef source{.kind = sql::TableRef::Kind::Subquery, .alias = "ADDED", .query = added.query};
  for (const std::size_t target : targets) source.column_aliases.push_back(columns[target].name);
  sql::Query full;
  for (const Column& column : columns) {
    const bool given = std::ranges::contains(source.column_aliases, column.name);
    full.items.push_back(
        {sql::cast(given ? sql::column(column.name) : default_value(table, column.name), column.type), column.name});
  }
  full.from = sql::share(std::move(source));
  added.query = context.bind(sql::share(std::move(full))).query;
  if (!overwrite) return counted("number of rows inserted", append_rows(context, table, added));
  const engines::TableFile data = context.write_table(columns, added);
  publish_rows(context, table, data);
  return counted("number of rows inserted", data.rows);
}

// The table that UPDATE or DELETE changes, and which of its rows.
class Target {
 public:
  Target(Context& context, sql::Parser& parser, std::string_view privilege) : context_(context) {
    sql::TableRef table{.name = parser.name()};
    table.span = table.name.span;
    object_ = &context.find(Kind::Table, table.name, privilege);
    const bool clause_follows = parser.at_end() || parser.at("SET") || parser.at("USING") || parser.at("WHERE");
    if (parser.accept("AS") || !clause_follows) table.alias = parser.identifier();
    table_ = source_ = sql::share(std::move(table));
    guarded_ = Protection::changeable(context, *object_);
    if (!guarded_) return;
    sql::TableRef visible =
        *sql::derived_table(guarded_->visible.query, table_->alias.empty() ? object_->name : table_->alias);
    const Columns columns = table_file(*object_).columns;
    for (const Column& column : columns) visible.column_aliases.push_back(column.name);
    for (const Column& column : columns) visible.column_aliases.push_back(stored(column)->name.last());
    source_ = sql::share(std::move(visible));
  }

  // The column without its mask. What the user wrote cannot name it, since that is first bound against the table.
  sql::ExprPtr stored(const Column& column) const { return sql::column(guarded_ ? "\n" + column.name : column.name); }

  const Object& object() const { return *object_; }

  // Reads the other tables, if `keyword` brings any, and WHERE. `values` are what the statement computes from them.
  void read_rows(sql::Parser& parser, std::string_view keyword, std::vector<sql::SelectItem> values) {
    if (parser.accept(keyword)) others_ = parser.tables();
    where_ = parser.accept("WHERE") ? parser.expression() : sql::literal(true);
    parser.expect_end();
    // The subqueries below would let a name that both sides have pass, and an aggregate too.
    values.push_back({sql::literal(true)});
    sql::Query joined{.from = others_ ? sql::join(sql::JoinKind::Cross, table_, others_, nullptr) : table_};
    for (const sql::SelectItem& value : values) {
      joined.where = sql::all_of({joined.where, sql::operation(sql::Op::IsNull, {value.expr})});
    }
    joined.where = sql::all_of({joined.where, where_});
    joined.items = {values.back()};
    warn_of_policies(context_, context_.bind(sql::share(std::move(joined))));
    if (guarded_) refuse_stored_columns(std::move(values));
  }

  // Never NULL.
  sql::ExprPtr is_changed() const {
    if (!others_) return sql::call("IFF", {where_, sql::literal(true), sql::literal(false)});
    return sql::share(sql::Expr{.kind = sql::Expr::Kind::Exists, .query = over_matches(sql::literal(true))});
  }

  // It fails for a row whose matches disagree.
  sql::ExprPtr for_row(const sql::ExprPtr& value) const {
    return others_ ? sql::share(sql::Expr{.kind = sql::Expr::Kind::Subquery, .query = over_matches(value)}) : value;
  }

  Bound select(std::vector<sql::SelectItem> items, sql::ExprPtr where) const {
    Bound rows =
        context_.bind(sql::share(sql::Query{.items = std::move(items), .from = source_, .where = std::move(where)}));
    if (guarded_) rows.files.insert_range(guarded_->visible.files);
    return rows;
  }

  // Makes these the table's rows, beside those that are hidden from the caller. Gives how many it then has.
  std::int64_t publish(std::vector<sql::SelectItem> items, sql::ExprPtr where) const {
    Bound rows = select(std::move(items), std::move(where));
    if (guarded_ && guarded_->hidden.query) {
      const sql::Query all{.kind = sql::Query::Kind::UnionAll, .operands = {guarded_->hidden.query, rows.query}};
      rows.query = context_.bind(sql::share(all)).query;
    }
    const engines::TableFile data = context_.write_table(table_file(*object_).columns, rows);
    publish_rows(context_, *object_, data);
    return data.rows;
  }

 private:
  // No name reaches the columns without their masks, but * and $n would.
  void refuse_stored_columns(std::vector<sql::SelectItem> values) const {
    for (sql::SelectItem& value : values) value = {for_row(value.expr), "?"};
    bool is_safe = false;
    sql::trace_uses(*select(std::move(values), is_changed()).query, [&](const sql::Query& query, auto uses) {
      if (&query != guarded_->visible.query.get()) return;
      is_safe = std::ranges::all_of(uses.last(uses.size() / 2), [](sql::Use use) { return use == sql::Use::None; });
    });
    if (!is_safe) throw unsupported("* or $n in a change to a table with a policy").hint("name the columns");
  }

  sql::QueryPtr over_matches(sql::ExprPtr value) const {
    return sql::share(
        sql::Query{.distinct = true, .items = {{std::move(value), "?"}}, .from = others_, .where = where_});
  }

  Context& context_;
  const Object* object_;
  sql::TableRefPtr table_;
  std::optional<ChangeableRows> guarded_;
  sql::TableRefPtr source_;  // the rows that the statement may change
  sql::TableRefPtr others_;
  sql::ExprPtr where_;
};

ResultSet update(Context& context, sql::Parser& parser) {
  Target target(context, parser, "UPDATE");
  const Columns columns = table_file(target.object()).columns;
  std::vector<sql::ExprPtr> assigned(columns.size());
  std::vector<sql::SelectItem> values;
  parser.expect("SET");
  do {
    if (parser.peek(1).text == ".") {
      parser.identifier();
      parser.expect(".");
    }
    const Span place = parser.span();
    const std::size_t column = read_column(parser, columns);
    if (assigned[column]) throw named_twice(columns[column], place);
    parser.expect("=");
    assigned[column] = sql::cast(parser.expression(), columns[column].type);
    values.push_back({assigned[column]});
  } while (parser.accept(","));
  target.read_rows(parser, "FROM", std::move(values));

  const sql::ExprPtr changed = target.is_changed();
  std::vector<sql::SelectItem> next;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const sql::ExprPtr old = target.stored(columns[i]);
    next.push_back({assigned[i] ? sql::call("IFF", {changed, target.for_row(assigned[i]), old}) : old, "?"});
  }
  const Value updated = context.run(target.select({{sql::call("COUNT", {sql::star()})}}, changed)).rows.at(0).at(0);
  target.publish(std::move(next), nullptr);
  return counted("number of rows updated", std::get<std::int64_t>(updated));
}

ResultSet delete_rows(Context& context, sql::Parser& parser) {
  Target target(context, parser, "DELETE");
  target.read_rows(parser, "USING", {});
  const engines::TableFile old = table_file(target.object());
  std::vector<sql::SelectItem> kept;
  kept.reserve(old.columns.size());
  for (const Column& column : old.columns) kept.push_back({target.stored(column), "?"});
  const std::int64_t left = target.publish(std::move(kept), sql::operation(sql::Op::Not, {target.is_changed()}));
  return counted("number of rows deleted", old.rows - left);
}

ResultSet truncate(Context& context, sql::Parser& parser) {
  parser.accept("TABLE");
  const Object& table = context.find(Kind::Table, parser.name(), "TRUNCATE");
  publish_rows(context, table, context.write_table(table_file(table).columns, {}));
  return status();
}

}  // namespace

void add_row_changes(Registry& registry) {
  registry.statements.push_back({"INSERT", Statement::Effect::Changes, insert});
  registry.statements.push_back({"UPDATE", Statement::Effect::Changes, update});
  registry.statements.push_back({"DELETE FROM", Statement::Effect::Changes, delete_rows});
  registry.statements.push_back({"TRUNCATE", Statement::Effect::Changes, truncate});
}

}  // namespace glossa::session
