#pragma once

// The statements and functions that a session knows. Each folder adds its own when a home is opened.

#include <functional>
#include <map>

#include "catalog/object.h"
#include "sql/parser.h"

namespace glossa::catalog {
class Snapshot;
}

namespace glossa::session {

class Context;
struct ComputedFunction;
struct LocalView;

// What stands between CREATE and the body of a definition.
struct Creation {
  enum class Mode { New, IfNotExists, Replace, Alter };

  catalog::Kind kind = catalog::Kind::Table;
  Name name;
  Mode mode = Mode::New;
  bool copy_grants = false;
};

struct Statement {
  enum class Effect {
    Reads,
    Defines,  // changes the catalog in a way that can be repeated, so `apply` takes it
    Changes,
  };

  std::string words;  // how it starts; they are read before `run` is called
  Effect effect = Effect::Reads;
  std::function<ResultSet(Context&, sql::Parser&)> run;
};

// A function of constants that is run before the query around it, such as SYSTEM$... or GET_DDL.
struct Function {
  std::size_t least_arguments = 0;
  std::size_t most_arguments = 0;
  bool writes = false;
  // `call` has the places of the arguments.
  std::function<Value(Context&, const std::vector<Value>& arguments, const sql::Expr& call)> run;
};

struct Registry {
  std::vector<Statement> statements;
  // Each reads the rest of its CREATE statement.
  std::map<catalog::Kind, std::function<ResultSet(Context&, sql::Parser&, Creation)>> creators;
  // Each gives the statements that define such an object as it is now: by its full name, with its comment, without a
  // secret, and with no semicolon after the last. `glossa export` writes them, and `glossa apply` compares them.
  std::map<catalog::Kind, std::function<std::string(const catalog::Snapshot&, const catalog::Object&)>> printers;
  std::map<std::string, Function> functions;
  std::map<std::string, std::shared_ptr<const ComputedFunction>> computed;
  // The views of each database's INFORMATION_SCHEMA. They hold only what the caller sees.
  std::map<std::string, std::function<ResultSet(Context&, const catalog::Object& database)>> information_schema;
  // The views of SNOWFLAKE.LOCAL.
  std::map<std::string, std::shared_ptr<const LocalView>> local_views;

  // Under both DESCRIBE and DESC.
  void add_describe(std::string_view what, const std::function<ResultSet(Context&, sql::Parser&)>& run);
};

// Everything that this folder implements.
Registry built_in_statements();

void add_definitions(Registry& registry);
void add_account_objects(Registry& registry);
void add_account_settings(Registry& registry);
void add_grants(Registry& registry);
void add_listings(Registry& registry);
void add_stored_functions(Registry& registry);
void add_computed_functions(Registry& registry);
void add_tables(Registry& registry);
void add_remote_databases(Registry& registry);
void add_table_listings(Registry& registry);
void add_row_changes(Registry& registry);
void add_semantic_views(Registry& registry);
void add_semantic_listings(Registry& registry);
void add_ontology_functions(Registry& registry);

// One row with one column, `status`.
ResultSet status(std::string text = "Statement executed successfully.");
// No rows yet, and text columns of these names.
ResultSet text_columns(const std::vector<std::string>& names);
// NULL for "".
Value text_or_null(const std::string& text);

}  // namespace glossa::session
