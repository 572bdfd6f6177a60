#include "session/registry.h"

#include "session/connections.h"
#include "session/parameters.h"
#include "session/policies.h"
#include "session/stages.h"
#include "session/users.h"

namespace glossa::session {

void Registry::add_describe(std::string_view what, const std::function<ResultSet(Context&, sql::Parser&)>& run) {
  for (const std::string verb : {"DESCRIBE ", "DESC "}) {
    statements.push_back({verb + std::string(what), Statement::Effect::Reads, run});
  }
}

Registry built_in_statements() {
  Registry registry;
  add_definitions(registry);
  add_account_objects(registry);
  add_account_settings(registry);
  add_connections(registry);
  add_users(registry);
  add_session_statements(registry);
  add_grants(registry);
  add_listings(registry);
  add_stored_functions(registry);
  add_computed_functions(registry);
  add_stages(registry);
  add_tables(registry);
  add_remote_databases(registry);
  add_table_listings(registry);
  add_row_changes(registry);
  add_policies(registry);
  add_semantic_views(registry);
  add_semantic_listings(registry);
  add_ontology_functions(registry);
  return registry;
}

ResultSet status(std::string text) {
  ResultSet result = text_columns({"status"});
  result.rows.push_back({std::move(text)});
  return result;
}

ResultSet text_columns(const std::vector<std::string>& names) {
  ResultSet result;
  for (const std::string& name : names) result.columns.push_back({name, {Type::Kind::Text}});
  return result;
}

Value text_or_null(const std::string& text) { return text.empty() ? Value() : Value(text); }

}  // namespace glossa::session
