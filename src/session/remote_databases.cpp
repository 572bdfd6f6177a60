#include "session/remote_databases.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/json.h"
#include "base/text.h"
#include "session/connections.h"
#include "session/grants.h"
#include "session/remote_queries.h"

namespace glossa::session {
namespace {

using catalog::Kind;
using catalog::Object;

constexpr int kMaxListingSeconds = 600;  // other writers wait meanwhile

std::string source_body(const DatabaseSource& source) {
  return dump({{"connection", source.connection},
               {"catalog", source.catalog},
               {"schemas", source.schemas},
               {"refreshes", source.refreshes}});
}

// The names here of a database's schemas, a schema's tables or a table's columns, by their names in the engine.
using LocalNames = std::map<std::string, std::string>;

// A name that needs no quotes in the engine needs none here, unless a sibling has that spelling. What is `known` keeps
// its name, or a new sibling would take over its grants and policies.
LocalNames local_names(const std::set<std::string>& siblings, LocalNames known, sql::Dialect dialect) {
  std::erase_if(known, [&](const auto& entry) { return !siblings.contains(entry.first); });
  auto taken = known | std::views::values | std::ranges::to<std::set>();
  for (const std::string& name : siblings) {
    if (known.contains(name)) continue;
    const bool folds = dialect != sql::Dialect::RemoteSnowflake && name == lower(name) && is_plain_identifier(name);
    const std::string wanted = folds && !siblings.contains(upper(name)) ? upper(name) : name;
    std::string local = wanted;
    for (int number = 2; !taken.insert(local).second; ++number) local = fmt::format("{}_{}", wanted, number);
    known[name] = local;
  }
  return known;
}

const std::string& schema_name(const engines::RemoteTable& table) { return table.name.at(table.name.size() - 2); }

// Makes a database's schemas and tables those of its engine. Tables keep their grants and policies.
class Refresh {
 public:
  Refresh(Context& context, const Object& database)
      : context_(context), database_(database), engine_(engine_of(context, database)) {}

  ResultSet run() {
    const std::vector<engines::RemoteTable> tables = list();
    std::set<std::string> schemas;
    std::map<std::string, std::set<std::string>> siblings;
    for (const engines::RemoteTable& table : tables) {
      schemas.insert(schema_name(table));
      siblings[schema_name(table)].insert(table.name.back());
    }
    LocalNames schema_names;
    std::map<std::string, LocalNames> table_names;
    for (const Object* table : mirrored()) {
      const engines::RemoteTable stored = mirror_of(*table).stored;
      schema_names[schema_name(stored)] = snapshot().at(table->parent).name;
      table_names[schema_name(stored)][stored.name.back()] = table->name;
    }
    schema_names = local_names(schemas, std::move(schema_names), dialect());
    for (const auto& [schema, names] : siblings) {
      table_names[schema] = local_names(names, std::move(table_names[schema]), dialect());
    }
    for (const engines::RemoteTable& table : tables) {
      const std::string& schema = schema_name(table);
      place_table(place_schema(schema_names[schema]), table_names[schema][table.name.back()], table);
    }
    for (const Object* table : mirrored()) {
      if (!found_.contains(table->id)) retire(*table);
    }
    context_.remote() = {};
    return std::move(changes_);
  }

 private:
  const catalog::Snapshot& snapshot() const { return context_.snapshot(); }
  sql::Dialect dialect() const { return engine_->server().dialect; }

  std::vector<const Object*> mirrored() const {
    std::vector<const Object*> tables;
    for (const Object* schema : snapshot().children(database_.id)) {
      for (const Object* object : snapshot().children(schema->id)) {
        if (is_remote(*object)) tables.push_back(object);
      }
    }
    return tables;
  }

  std::vector<engines::RemoteTable> list() {
    const DatabaseSource source = database_source(database_);
    if (dialect() == sql::Dialect::Postgres && !source.catalog.empty()) {
      throw invalid("a PostgreSQL connection reaches one database").hint("name it in the connection's URI");
    }
    std::string place = source.catalog;
    if (place.empty()) place = engine_->server().option(dialect() == sql::Dialect::Trino ? "CATALOG" : "DATABASE");
    engines::Settings limits = context_.limits();
    limits.seconds = std::min(limits.seconds, kMaxListingSeconds);
    std::vector<engines::RemoteTable> tables =
        engine_->list(place.empty() ? database_.name : place, source.schemas, limits);
    if (tables.size() > kMaxRemoteTables) {
      throw Error(ErrorKind::Limit, fmt::format("the database has more than {} tables", kMaxRemoteTables))
          .hint("choose some with SCHEMAS = ('name', ...)");
    }
    const auto warn_of_none = [&](const std::string& where) {
      context_.warn("no_remote_tables", fmt::format("The connection's login can read no table in {}.", where));
    };
    for (const std::string& schema : source.schemas) {
      const auto is_in = [&](const auto& table) { return equals_ignoring_case(schema_name(table), schema); };
      if (std::ranges::none_of(tables, is_in)) warn_of_none("schema " + schema);
    }
    if (tables.empty() && source.schemas.empty()) warn_of_none("database " + show_identifier(database_.name));
    return tables;
  }

  const Object& add(Object object) {
    object.owner = database_.owner;
    const Object& added = context_.edit().put(std::move(object));
    apply_future_grants(context_.edit(), added);
    return added;
  }

  const Object& place_schema(const std::string& name) {
    const Object* known = snapshot().find(database_.id, Kind::Schema, name);
    if (known == nullptr) return add({.kind = Kind::Schema, .parent = database_.id, .name = name});
    context_.edit().keep(known->id);
    return *known;
  }

  Json table_body(const engines::RemoteTable& table, Json body) const {
    std::set<std::string> siblings;
    for (const engines::RemoteTable::Field& column : table.columns) siblings.insert(column.name);
    LocalNames names;
    for (const Json& column : body["columns"]) names[column.at("source")] = column.at("name");
    names = local_names(siblings, std::move(names), dialect());
    Json columns = Json::array();
    for (const engines::RemoteTable::Field& column : table.columns) {
      columns.push_back({{"name", names[column.name]},
                         {"type", sql::render(column.type, sql::Dialect::Snowflake)},
                         {"source", column.name},
                         {"native", column.native_type},
                         {"collated", column.collated}});
    }
    body.erase("gone");
    body.update({{"rows", 0}, {"source", table.name}, {"keys", table.keys}, {"columns", std::move(columns)}});
    return body;
  }

  void place_table(const Object& schema, const std::string& name, const engines::RemoteTable& table) {
    const Object* known = snapshot().find(schema.id, Kind::Table, name);
    if (known != nullptr && !is_remote(*known)) {
      return context_.warn("remote_table_hidden",
                           fmt::format("The engine's table {} was left out: a {} has its name.",
                                       snapshot().name_of(*known).show(), lower(info(known->kind).noun)));
    }
    Object object = known != nullptr ? *known : Object{.kind = Kind::Table, .parent = schema.id, .name = name};
    object.body = dump(table_body(table, known != nullptr ? Json::parse(known->body) : Json::object()));
    if (!table.comment.empty()) object.comment = table.comment;
    if (known != nullptr && known->body != object.body) note(*known, "changed");
    const Object& placed = known != nullptr ? context_.edit().put(std::move(object)) : add(std::move(object));
    if (known == nullptr) note(placed, "added");
    found_.insert(placed.id);
  }

  // A table that is being rebuilt must not come back without its policies.
  void retire(Object table) {
    if (snapshot().children(table.id).empty()) {
      note(table, "removed");
      return context_.edit().remove(table.id);
    }
    note(table, "gone; kept for its policies");
    Json body = Json::parse(table.body);
    body["gone"] = true;
    table.body = dump(body);
    context_.edit().put(std::move(table));
  }

  void note(const Object& table, std::string change) {
    changes_.rows.push_back({snapshot().name_of(table).show(), std::move(change)});
  }

  Context& context_;
  const Object& database_;
  std::shared_ptr<engines::Remote> engine_;
  std::set<catalog::Id> found_;
  ResultSet changes_ = text_columns({"table", "change"});
};

ResultSet alter_database(Context& context, sql::Parser& parser) {
  const Name name = parser.name();
  parser.expect("REFRESH");
  parser.expect_end();
  Object database = context.find(Kind::Database, name, "OWNERSHIP");
  DatabaseSource source = database_source(database);
  if (source.connection.empty()) {
    throw invalid(name.show() + " was not created from a connection, so it has nothing to refresh", name.span);
  }
  ++source.refreshes;  // which ends the life of the values that were read
  database.body = source_body(source);
  return Refresh(context, context.edit().put(std::move(database))).run();
}

}  // namespace

DatabaseSource database_source(const Object& database) {
  if (!database.body.contains("connection")) return {};
  const Json body = Json::parse(database.body);
  return {body.at("connection"), body.at("catalog"), body.at("schemas"), body.at("refreshes")};
}

DatabaseSource read_database_source(sql::Parser& parser) {
  if (!parser.accept("FROM")) return {};
  parser.expect("CONNECTION");
  DatabaseSource source{.connection = parser.identifier()};
  while (true) {
    if (parser.accept("CATALOG") || parser.accept("DATABASE")) {
      parser.expect("=");
      source.catalog = parser.string();
    } else if (parser.accept("SCHEMAS")) {
      parser.expect("= (");
      do {
        source.schemas.push_back(parser.string());
      } while (parser.accept(","));
      parser.expect(")");
    } else {
      return source;
    }
  }
}

std::string show_database_source(const Object& database) {
  const DatabaseSource source = database_source(database);
  if (source.connection.empty()) return "";
  const auto quoted = [](const std::string& text) { return sql::quote_string(text, sql::Dialect::Snowflake); };
  std::vector<std::string> schemas(source.schemas.size());
  std::ranges::transform(source.schemas, schemas.begin(), quoted);
  std::string clause = " FROM CONNECTION " + show_identifier(source.connection);
  if (!source.catalog.empty()) clause += " CATALOG = " + quoted(source.catalog);
  if (!schemas.empty()) clause += fmt::format(" SCHEMAS = ({})", fmt::join(schemas, ", "));
  return clause;
}

const Object& put_database(Context& context, Placement& placement, Object content, DatabaseSource source) {
  if (placement.in_place()) {
    const DatabaseSource before = database_source(*placement.existing());
    if (before.connection.empty() != source.connection.empty()) {
      throw invalid(placement.name().show() + " cannot move between the embedded engine and a connection")
          .hint("drop the database first, or choose another name");
    }
    source.refreshes = before.refreshes;
  }
  if (source.connection.empty()) return placement.put(std::move(content));
  // Before anything is made: an apply tries again once another file has given the secret its value.
  open_connection(context.services(), context.access(), {{source.connection}}, kEngineTypes);
  content.body = source_body(source);
  const Object& database = placement.put(std::move(content));
  Refresh(context, database).run();
  return database;
}

Mirror mirror_of(const Object& table) {
  const Json body = Json::parse(table.body);
  Mirror mirror{.stored = {.name = body.at("source"), .keys = body.at("keys")}};
  for (const Json& column : body.at("columns")) {
    const Source type("type", column.at("type"));
    mirror.stored.columns.push_back(
        {column.at("source"), column.at("native"), sql::Parser(type).type(), column.at("collated")});
    mirror.names.push_back(column.at("name"));
  }
  return mirror;
}

bool is_gone(const Object& table) { return Json::parse(table.body).contains("gone"); }

const Object& database_of(const catalog::Snapshot& snapshot, const Object& table) {
  return snapshot.at(snapshot.at(table.parent).parent);
}

void require_embedded(const catalog::Snapshot& snapshot, const Object& table, Span place) {
  const Object& database = database_of(snapshot, table);
  if (database_source(database).connection.empty()) return;
  throw Error(ErrorKind::Unsupported, fmt::format("the tables of database {} are in another engine, and are read-only",
                                                  show_identifier(database.name)))
      .at(place)
      .hint("make the change there, then run glossa refresh");
}

void add_remote_databases(Registry& registry) {
  registry.statements.push_back({"ALTER DATABASE", Statement::Effect::Changes, alter_database});
}

}  // namespace glossa::session
