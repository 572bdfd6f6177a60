#include "session/tables.h"

#include <fmt/format.h>

#include "base/json.h"
#include "base/text.h"
#include "session/clearance.h"
#include "session/definitions.h"
#include "session/policies.h"
#include "session/printing.h"
#include "session/remote_databases.h"
#include "session/scope.h"
#include "session/sign_in.h"
#include "sql/render.h"
#include "sql/tree.h"

namespace glossa::session {
namespace {

using catalog::Kind;
using catalog::Object;

sql::QueryPtr select_from(sql::TableRefPtr table) {
  return sql::share(sql::Query{.items = {{sql::star(), ""}}, .from = std::move(table)});
}

sql::QueryPtr renamed(sql::QueryPtr query, std::vector<std::string> names) {
  if (names.empty()) return query;
  return select_from(sql::share(sql::TableRef{.kind = sql::TableRef::Kind::Subquery,
                                              .alias = "V",
                                              .column_aliases = std::move(names),
                                              .query = std::move(query)}));
}

void require_distinct(const Columns& columns, Span place) {
  std::set<std::string> seen;
  for (const Column& column : columns) {
    if (seen.insert(upper(column.name)).second) continue;
    throw invalid(fmt::format("duplicate column name {}", show_identifier(column.name)), place)
        .hint("the columns of a table or view need names that differ in more than case");
  }
}

// As on Snowflake, keys are accepted and not enforced.
bool skip_key(sql::Parser& parser) {
  if (parser.accept("CONSTRAINT")) parser.identifier();
  if (parser.accept("REFERENCES")) {
    parser.name();
  } else if (!parser.accept("PRIMARY KEY") && !parser.accept("UNIQUE") && !parser.accept("FOREIGN KEY")) {
    return false;
  }
  if (parser.at("(")) parser.identifier_list();
  return true;
}

struct WrittenColumns {
  Columns columns;
  std::vector<std::string> required;  // NOT NULL
  Json defaults = Json::object();     // by column, as written
  std::vector<Attachment> policies;
};

WrittenColumns read_columns(Context& context, sql::Parser& parser) {
  WrittenColumns written;
  parser.expect("(");
  do {
    if (!skip_key(parser)) {
      std::string name = parser.identifier();
      const bool untyped = parser.at(",") || parser.at(")") || parser.at("WITH") || parser.at("MASKING POLICY");
      written.columns.push_back({std::move(name), untyped ? Type{} : parser.type()});
    }
    for (std::string comment; !parser.at(",") && !parser.at(")");) {
      if (!written.columns.empty() && accept_masking_policy(parser, written.columns.back().name, written.policies)) {
        continue;
      }
      if (!written.columns.empty() && parser.accept("NOT NULL")) {
        written.required.push_back(written.columns.back().name);
      } else if (!written.columns.empty() && parser.accept("DEFAULT")) {
        const std::size_t start = parser.position();
        context.bind(sql::share(sql::Query{.items = {{sql::cast(parser.expression(), written.columns.back().type)}}}));
        written.defaults[written.columns.back().name] = parser.text_since(start);
      } else if (parser.at("AUTOINCREMENT") || parser.at("IDENTITY") || parser.at("COLLATE")) {
        throw unsupported(parser.peek().text + " on a column", parser.span()).hint("give the value in each INSERT");
      } else if (!parser.accept("NULL") && !skip_key(parser) && !accept_comment(parser, comment)) {
        throw parser.unexpected("',' or ')'");
      }
    }
  } while (parser.accept(","));
  parser.expect(")");
  return written;
}

void read_properties(sql::Parser& parser, Creation& creation, Object& content, std::vector<Attachment>& policies) {
  do {
    creation.copy_grants |= parser.accept("COPY GRANTS");
  } while (accept_comment(parser, content.comment) || accept_row_policy(parser, policies));
}

// Before anything is made: an apply tries a statement again once another file has defined what it lacked.
void require_policies(const Context& context, const std::vector<Attachment>& attachments) {
  for (const Attachment& one : attachments) find_policy(context, one.kind, one.policy);
}

// A clone has every row, and the same policies. Its owner could change what those go by, and so uncover the rest.
Bound cloned_rows(Context& context, const Object& model, const Name& name) {
  if (!is_restricted(context, model)) return context.bind(select_all(name));
  if (!context.access().owns(model) || is_remote(model)) {
    throw Error(ErrorKind::Denied, name.show() + " has a policy, so only its owner can clone it")
        .at(name.span)
        .code("003001")
        .hint("CREATE TABLE ... AS SELECT copies what you may see of it");
  }
  return select_all(table_file(model));
}

// The written columns, with the query's names and types where they give none.
Columns settle_columns(Columns written, const Bound& rows, Span place) {
  const Columns selected = rows.query ? *rows.query->bound_columns : Columns{};
  if (written.empty()) written = selected;
  if (written.empty() || (rows.query && written.size() != selected.size())) {
    throw invalid(fmt::format("the table has {} columns, and its query gives {}", written.size(), selected.size()),
                  place)
        .hint("list each column with its type, as in (id INT, name VARCHAR)");
  }
  for (std::size_t i = 0; i < written.size(); ++i) {
    if (written[i].type.kind != Type::Kind::Unknown) continue;
    if (!rows.query)
      throw invalid(show_identifier(written[i].name) + " has no type", place).hint("add one, such as VARCHAR");
    written[i].type = selected[i].type.kind != Type::Kind::Unknown ? selected[i].type : Type{Type::Kind::Text};
  }
  require_distinct(written, place);
  return written;
}

void set_or_erase(Json& body, const char* key, const Json& value) {
  if (value.empty()) body.erase(key);
  if (!value.empty()) body[key] = value;
}

// Stands for "this query made this version of the data". A bound query names the versions that it reads.
std::string filling_mark(const Bound& rows, const std::string& file) {
  return digest(file + " " + sql::render(*rows.query, sql::Dialect::DuckDb));
}

// Whether the query gives the rows that the table has, each as often, so that filling it anew would change nothing.
bool has_just_these_rows(Context& context, const Object& table, const Bound& rows) {
  // Comparing would tell whether a guess at the hidden rows is right.
  if (is_restricted(context, table)) return was_loaded(table, filling_mark(rows, table.file));
  const engines::TableFile stored = table_file(table);
  const engines::TableFile fresh = context.write_table(stored.columns, rows);
  if (fresh.rows != stored.rows) return false;
  const auto tally = [](const engines::TableFile& data) {
    return sql::share(sql::Query{.items = {{sql::star()}, {sql::call("COUNT", {sql::star()}), "TIMES"}},
                                 .from = sql::derived_table(select_all(data).query, "T"),
                                 .group_by_all = true});
  };
  const sql::Query others{.kind = sql::Query::Kind::Except, .operands = {tally(fresh), tally(stored)}, .limit = 1};
  return context.run({context.bind(sql::share(others)).query, {fresh.file, stored.file}}).rows.empty();
}

ResultSet create_table(Context& context, sql::Parser& parser, Creation creation) {
  Object content;
  WrittenColumns written = parser.at("(") ? read_columns(context, parser) : WrittenColumns{};
  sql::QueryPtr query;
  Bound rows;
  std::vector<Object> inherited;
  if (const bool clones = parser.accept("CLONE"); clones || parser.accept("LIKE")) {
    const Name model = parser.name();
    const Object& table = context.find(Kind::Table, model, "SELECT");
    const Json body = Json::parse(table.body);
    written = {table_file(table).columns, body.value("required", Json::array()),
               body.value("defaults", Json::object())};
    if (clones) rows = cloned_rows(context, table, model);
    if (clones) inherited = reference_objects(context.snapshot(), table);
  }
  if (parser.accept("CLUSTER BY")) parser.expression();  // only a hint
  read_properties(parser, creation, content, written.policies);
  if (!rows.query && parser.accept("AS")) query = parser.query();
  parser.expect_end();

  Placement placement(context, creation);
  if (placement.settled()) return placement.leave();
  require_policies(context, written.policies);
  if (query) rows = context.bind(query);
  const Columns columns = settle_columns(written.columns, rows, creation.name.span);

  // Altering or applying never empties a table. Only OR REPLACE with a query fills it anew.
  const bool altering = context.mode() == Context::Mode::Apply || creation.mode == Creation::Mode::Alter;
  std::optional<engines::TableFile> data;
  if (const Object* old = placement.existing(); old != nullptr && altering) {
    const bool refills = rows.query && creation.mode == Creation::Mode::Replace;
    const engines::TableFile stored = table_file(*old);
    if (stored.columns == columns && (!refills || has_just_these_rows(context, *old, rows))) {
      data = stored;
      content.body = old->body;
    } else if (stored.rows > 0 && !refills) {
      throw invalid(placement.name().show() + " holds rows under other columns", creation.name.span)
          .hint("to lose them, run CREATE OR REPLACE TABLE with glossa sql");
    }
  }
  const bool fills = !data;
  if (fills) {
    warn_of_policies(context, rows);
    data = context.write_table(columns, rows);
  }
  Json body = Json::parse(content.body.empty() ? "{}" : content.body);
  set_or_erase(body, "required", written.required);
  set_or_erase(body, "defaults", written.defaults);
  content.body = dump(body);
  const Object& table = placement.put(std::move(content));
  copy_references(context, inherited, table);
  attach(context, table, written.policies);
  publish_rows(context, table, *data);
  if (fills && altering && rows.query) {
    note_loaded(context, context.snapshot().at(table.id), filling_mark(rows, data->file), true);
  }
  return placement.created();
}

ResultSet create_view(Context& context, sql::Parser& parser, Creation creation) {
  Object content;
  std::vector<std::string> names;
  std::vector<Attachment> policies;
  while (parser.accept(names.empty() ? "(" : ",")) {
    names.push_back(parser.identifier());
    std::string unkept;
    accept_comment(parser, unkept);
    if (accept_masking_policy(parser, names.back(), policies)) accept_comment(parser, unkept);
  }
  if (!names.empty()) parser.expect(")");
  read_properties(parser, creation, content, policies);
  parser.expect("AS");
  const std::size_t start = parser.position();
  const sql::QueryPtr query = renamed(parser.query(), names);
  content.body = dump({{"sql", parser.text_since(start)}, {"columns", names}});
  parser.expect_end();

  Placement placement(context, creation);
  if (placement.settled()) return placement.leave();
  require_policies(context, policies);
  Scope inside(context, placement.owner(), placement.surroundings());
  const Columns columns = *inside.bind(query).query->bound_columns;
  require_distinct(columns, creation.name.span);
  const bool replaces = placement.existing() != nullptr;
  const Object& view = placement.put(std::move(content));
  attach(context, view, policies);
  require_fit(context, view, columns);
  if (replaces) inside.bind(query);  // it may now refer to itself
  return placement.created();
}

ResultSet describe_relation(Context& context, sql::Parser& parser) {
  ResultSet result = text_columns({"name", "type", "kind"});
  const Bound bound = context.bind(select_all(parser.name()));
  for (const Column& column : *bound.query->bound_columns) {
    result.rows.push_back({column.name, column.type.show(), "COLUMN"});
  }
  return result;
}

// A remote table comes with its database.
std::string print_table(const catalog::Snapshot& snapshot, const Object& table) {
  if (is_remote(table)) {
    if (table.comment.empty()) return "";
    return fmt::format("COMMENT ON TABLE {} IS {}", spell(snapshot.name_of(table)), spell_text(table.comment));
  }
  const Json body = Json::parse(table.body);
  const auto required = body.value("required", std::set<std::string>());
  const auto defaults = body.value("defaults", std::map<std::string, std::string>());
  std::string columns;
  for (const Column& column : table_file(table).columns) {
    columns += (columns.empty() ? "\n  " : ",\n  ") + spell(column);
    if (defaults.contains(column.name)) columns += " DEFAULT " + defaults.at(column.name);
    if (required.contains(column.name)) columns += " NOT NULL";
  }
  return fmt::format("{} ({}\n){}", create_clause(snapshot, table), columns, comment_clause(table));
}

std::string print_view(const catalog::Snapshot& snapshot, const Object& view) {
  const Json body = Json::parse(view.body);
  const std::vector<std::string> names = body.at("columns");
  return fmt::format("{}{}{} AS\n{}", create_clause(snapshot, view), names.empty() ? "" : " " + spell_list(names),
                     comment_clause(view), body.at("sql").get<std::string>());
}

}  // namespace

engines::TableFile table_file(const Object& table) {
  const Json body = Json::parse(table.body);
  engines::TableFile data{.file = table.file, .rows = body.at("rows")};
  for (const Json& column : body.at("columns")) {
    const Source type("type", column.at("type"));
    data.columns.push_back({column.at("name"), sql::Parser(type).type()});
  }
  return data;
}

void publish_rows(Context& context, Object table, const engines::TableFile& data) {
  require_embedded(context.snapshot(), table);
  require_fit(context, table, data.columns);
  Json body = Json::parse(table.body);
  for (const std::string column : body.value("required", Json::array())) {
    Bound nulls = select_all(data);
    nulls.query = context
                      .bind(sql::share(sql::Query{.items = {{sql::literal(true), "FOUND"}},
                                                  .from = sql::derived_table(nulls.query, "T"),
                                                  .where = sql::operation(sql::Op::IsNull, {sql::column(column)}),
                                                  .limit = 1}))
                      .query;
    if (!context.run(nulls).rows.empty())
      throw invalid(fmt::format("NULL in column {}, which is NOT NULL", show_identifier(column)));
  }
  body["rows"] = data.rows;
  body["columns"] = Json::array();
  for (const Column& column : data.columns) {
    body["columns"].push_back({{"name", column.name}, {"type", sql::render(column.type, sql::Dialect::Snowflake)}});
  }
  if (data.rows == 0) body.erase("loaded");
  table.body = dump(body);
  table.file = data.file;
  context.edit().put(std::move(table));
}

void note_loaded(Context& context, Object table, const std::string& fingerprint, bool forget_others) {
  Json body = Json::parse(table.body);
  if (forget_others) body.erase("loaded");
  body["loaded"][fingerprint] = true;
  table.body = dump(body);
  context.edit().put(std::move(table));
}

bool was_loaded(const Object& table, const std::string& fingerprint) {
  return Json::parse(table.body).value("loaded", Json::object()).contains(fingerprint);
}

sql::ExprPtr default_value(const Object& table, const std::string& column) {
  return sql::parse_expression(
      {column, Json::parse(table.body).value("defaults", Json::object()).value(column, "NULL")});
}

sql::QueryPtr view_query(const Object& view) {
  const Json body = Json::parse(view.body);
  return renamed(sql::parse_query({view.name, body.at("sql")}), body.at("columns"));
}

sql::QueryPtr constant_rows(const ResultSet& result) {
  sql::Query values{.kind = sql::Query::Kind::Values};
  for (const Row& row : result.rows.empty() ? std::vector<Row>(1, Row(result.columns.size())) : result.rows) {
    std::vector<sql::ExprPtr>& cells = values.rows.emplace_back();
    for (const Value& cell : row) {
      const bool is_json = std::holds_alternative<JsonText>(cell);
      cells.push_back(sql::literal(is_json ? to_text(cell) : cell));
    }
  }
  sql::TableRef table = *sql::derived_table(sql::share(std::move(values)), "T");
  sql::Query query;
  for (const Column& column : result.columns) {
    table.column_aliases.push_back(column.name);
    const sql::ExprPtr cell = sql::column(column.name);
    const sql::ExprPtr read =
        column.type.is_json() ? sql::call("PARSE_JSON", {sql::cast(cell, {Type::Kind::Text})}) : cell;
    query.items.push_back({sql::cast(read, column.type), column.name});
  }
  query.from = sql::share(std::move(table));
  if (result.rows.empty()) query.limit = 0;
  return sql::share(std::move(query));
}

sql::QueryPtr select_all(const Name& name) {
  return select_from(sql::share(sql::TableRef{.span = name.span, .name = name}));
}

Bound select_all(const engines::TableFile& data) {
  struct OneTable final : sql::Resolver {
    const sql::Circumstances& circumstances() const override { return none; }
    sql::Relation relation(const Name&) override { return table; }
    sql::QueryPtr semantic_view(const sql::SemanticClause&) override { return nullptr; }
    std::optional<Value> session_function(const sql::Expr&) override { return std::nullopt; }

    sql::Circumstances none;
    sql::Relation table;
  } resolver;
  resolver.table = {.stored = engines::Embedded::stored_name(data.file), .columns = data.columns};
  return {sql::bind(select_all(Name{{"T"}}), resolver), {data.file}};
}

std::int64_t append_rows(Context& context, const Object& table, const Bound& added) {
  const engines::TableFile old = table_file(table);
  Bound all = context.bind(
      sql::share(sql::Query{.kind = sql::Query::Kind::UnionAll, .operands = {select_all(old).query, added.query}}));
  all.files = added.files;
  all.files.insert(old.file);
  const engines::TableFile data = context.write_table(old.columns, all);
  publish_rows(context, table, data);
  return data.rows - old.rows;
}

void add_tables(Registry& registry) {
  registry.creators[Kind::Table] = create_table;
  registry.creators[Kind::View] = create_view;
  registry.printers[Kind::Table] = print_table;
  registry.printers[Kind::View] = print_view;
  registry.add_describe("TABLE", describe_relation);
  registry.add_describe("VIEW", describe_relation);
}

}  // namespace glossa::session
