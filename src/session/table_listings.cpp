// INFORMATION_SCHEMA's SCHEMATA, TABLES and COLUMNS, from the catalog: no engine is asked.

#include "base/text.h"
#include "session/definitions.h"
#include "session/tables.h"

namespace glossa::session {
namespace {

using catalog::Kind;
using catalog::Object;

std::vector<const Object*> tables_and_views(const Context& context, const Object& database) {
  std::vector<const Object*> objects = visible_in(context, &database, Kind::Table);
  objects.append_range(visible_in(context, &database, Kind::View));
  return objects;
}

// Text columns, but for those of `types`.
Columns listing_columns(const std::vector<std::string>& names, const std::map<std::string, Type::Kind>& types) {
  Columns columns = text_columns(names).columns;
  for (Column& column : columns) {
    if (types.contains(column.name)) column.type = {types.at(column.name)};
  }
  return columns;
}

ResultSet list_schemata(Context& context, const Object& database) {
  return {listing_columns({"CATALOG_NAME", "SCHEMA_NAME", "SCHEMA_OWNER", "CREATED", "COMMENT"},
                          {{"CREATED", Type::Kind::Timestamp}}),
          describe_objects(context, visible_in(context, &database, Kind::Schema),
                           {"database_name", "name", "owner", "created_on", "comment"})
              .rows};
}

ResultSet list_tables(Context& context, const Object& database) {
  const std::vector<const Object*> objects = tables_and_views(context, database);
  ResultSet result = describe_objects(context, objects,
                                      {"database_name", "schema_name", "name", "owner", "", "created_on", "comment"});
  result.columns = listing_columns(
      {"TABLE_CATALOG", "TABLE_SCHEMA", "TABLE_NAME", "TABLE_OWNER", "TABLE_TYPE", "CREATED", "COMMENT"},
      {{"CREATED", Type::Kind::Timestamp}});
  for (std::size_t i = 0; i < objects.size(); ++i) {
    result.rows[i][4] = objects[i]->kind == Kind::View ? "VIEW" : "BASE TABLE";
  }
  return result;
}

// None for a view that the caller cannot use.
Columns listed_columns(Context& context, const Object& object) {
  if (object.kind == Kind::Table) return table_file(object).columns;
  try {
    return context.bind(select_all(context.snapshot().name_of(object))).query->bound_columns.value();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Limit) throw;
    return {};
  }
}

ResultSet list_columns(Context& context, const Object& database) {
  using Type::Kind::Decimal, Type::Kind::Integer, Type::Kind::Text, Type::Kind::Unknown;
  ResultSet result{
      listing_columns({"TABLE_CATALOG", "TABLE_SCHEMA", "TABLE_NAME", "COLUMN_NAME", "ORDINAL_POSITION", "DATA_TYPE",
                       "NUMERIC_PRECISION", "NUMERIC_SCALE", "COLLATION_NAME"},
                      {{"ORDINAL_POSITION", Integer}, {"NUMERIC_PRECISION", Integer}, {"NUMERIC_SCALE", Integer}})};
  for (const Object* object : tables_and_views(context, database)) {
    const Name table = context.snapshot().name_of(*object);
    std::int64_t position = 0;
    for (const auto& [name, type] : listed_columns(context, *object)) {
      const bool is_exact = type.kind == Integer || type.kind == Decimal;
      const std::string shown = type.kind == Text || type.kind == Unknown ? "TEXT" : type.show();
      result.rows.push_back({table.parts[0], table.parts[1], table.parts[2], name, ++position,
                             shown.substr(0, shown.find('(')),
                             is_exact ? Value(std::int64_t{type.kind == Integer ? 38 : type.precision}) : Value(),
                             is_exact ? Value(std::int64_t{type.scale}) : Value(), Value()});
    }
  }
  return result;
}

}  // namespace

void add_table_listings(Registry& registry) {
  registry.information_schema["SCHEMATA"] = list_schemata;
  registry.information_schema["TABLES"] = list_tables;
  registry.information_schema["COLUMNS"] = list_columns;
}

}  // namespace glossa::session
