// Databases, schemas, warehouses and roles, and the USE statements that choose among them.

#include <algorithm>

#include "base/json.h"
#include "session/definitions.h"
#include "session/printing.h"
#include "session/remote_databases.h"
#include "session/sign_in.h"
#include "session/users.h"

namespace glossa::session {
namespace {

using catalog::Kind;
using catalog::Object;

constexpr std::int64_t kMaxTimeoutSeconds = 604'800;
constexpr std::int64_t kMaxConcurrency = 1'000;

const std::vector<std::string> kWarehouseSettings = {"STATEMENT_TIMEOUT_IN_SECONDS",
                                                     "STATEMENT_QUEUED_TIMEOUT_IN_SECONDS",
                                                     "MAX_CONCURRENCY_LEVEL",
                                                     "WAREHOUSE_SIZE",
                                                     "WAREHOUSE_TYPE",
                                                     "AUTO_SUSPEND",
                                                     "AUTO_RESUME",
                                                     "INITIALLY_SUSPENDED",
                                                     "MIN_CLUSTER_COUNT",
                                                     "MAX_CLUSTER_COUNT",
                                                     "SCALING_POLICY",
                                                     "RESOURCE_CONSTRAINT",
                                                     "GENERATION",
                                                     "ENABLE_QUERY_ACCELERATION",
                                                     "QUERY_ACCELERATION_MAX_SCALE_FACTOR",
                                                     "COMMENT"};

void read_warehouse_settings(sql::Parser& parser, Object& warehouse) {
  Json settings = warehouse.body.empty() ? Json::object() : Json::parse(warehouse.body);
  while (!parser.at_end()) {
    if (parser.accept(",") || accept_comment(parser, warehouse.comment)) continue;
    if (!std::ranges::contains(kWarehouseSettings, parser.peek().text)) {
      throw parser.unexpected("a warehouse setting", kWarehouseSettings);
    }
    const std::string setting = parser.next().text;
    parser.expect("=");
    if (setting.ends_with("TIMEOUT_IN_SECONDS")) {
      settings[setting] = std::clamp<std::int64_t>(parser.integer(), 0, kMaxTimeoutSeconds);
    } else if (setting == "MAX_CONCURRENCY_LEVEL") {
      settings[setting] = std::clamp<std::int64_t>(parser.integer(), 1, kMaxConcurrency);
    } else if (parser.at_end() || parser.peek().kind == sql::Token::Kind::Symbol) {
      throw parser.unexpected("a value");
    } else {
      settings[setting] = parser.next().text;
    }
  }
  warehouse.body = dump(settings);
}

// Makes a database, schema or warehouse current.
void use(Context& context, const Object& object) {
  Caller caller = context.caller();
  if (object.kind == Kind::Warehouse) caller.warehouse = object.name;
  if (object.kind == Kind::Schema) caller.current = {context.snapshot().at(object.parent).name, object.name};
  if (object.kind == Kind::Database) caller.current = {object.name, "PUBLIC"};
  context.become(std::move(caller));
}

ResultSet create_object(Context& context, sql::Parser& parser, const Creation& creation) {
  Object content;
  if (creation.kind == Kind::Warehouse) {
    parser.accept("WITH");
    read_warehouse_settings(parser, content);
  }
  if (parser.at("CLONE")) throw unsupported("CLONE of anything but a table", parser.span());
  const bool is_database = creation.kind == Kind::Database;
  const DatabaseSource source = is_database ? read_database_source(parser) : DatabaseSource{};
  accept_comment(parser, content.comment);
  parser.expect_end();

  Placement placement(context, creation);
  if (placement.settled()) {
    if (context.access().sees(*placement.existing())) use(context, *placement.existing());
    return placement.leave();
  }
  const Object& object =
      is_database ? put_database(context, placement, std::move(content), source) : placement.put(std::move(content));
  use(context, object);
  return placement.created();
}

ResultSet alter_warehouse(Context& context, sql::Parser& parser) {
  Object warehouse = context.find(Kind::Warehouse, parser.name(), "MODIFY");
  parser.expect("SET");
  read_warehouse_settings(parser, warehouse);
  context.edit().put(std::move(warehouse));
  return status();
}

ResultSet use_role(Context& context, sql::Parser& parser) {
  const Name name = parser.name();
  Caller caller = context.caller();
  require_role(context.snapshot(), caller, name);
  caller.role = name.last();
  context.become(std::move(caller));
  return status();
}

ResultSet use_secondary_roles(Context& context, sql::Parser& parser) {
  if (parser.accept("NONE")) return status();
  parser.expect("ALL");
  warn_of_secondary_roles(context);
  return status();
}

ResultSet use_object(Context& context, sql::Parser& parser) {
  std::optional<Kind> kind;
  for (const Kind candidate : {Kind::Database, Kind::Schema, Kind::Warehouse}) {
    if (!kind && parser.accept(info(candidate).keyword)) kind = candidate;
  }
  const Name name = parser.name();
  use(context, context.find(kind.value_or(name.parts.size() == 1 ? Kind::Database : Kind::Schema), name, "USAGE"));
  return status();
}

std::string print_account_object(const catalog::Snapshot& snapshot, const Object& object) {
  std::string text = create_clause(snapshot, object);
  if (object.kind == Kind::Database) text += show_database_source(object);
  const Json settings = Json::parse(object.body);
  for (const std::string& name : kWarehouseSettings) {
    if (object.kind != Kind::Warehouse || !settings.contains(name)) continue;
    const Json& value = settings.at(name);
    text += "\n  " + name + " = " + (value.is_string() ? spell_text(value.get<std::string>()) : dump(value));
  }
  return text + comment_clause(object);
}

}  // namespace

void add_account_objects(Registry& registry) {
  for (const Kind kind : {Kind::Database, Kind::Schema, Kind::Warehouse, Kind::Role}) {
    registry.creators[kind] = create_object;
    registry.printers[kind] = print_account_object;
  }
  registry.statements.push_back({"ALTER WAREHOUSE", Statement::Effect::Defines, alter_warehouse});
  registry.statements.push_back({"USE ROLE", Statement::Effect::Reads, use_role});
  registry.statements.push_back({"USE SECONDARY ROLES", Statement::Effect::Reads, use_secondary_roles});
  registry.statements.push_back({"USE", Statement::Effect::Reads, use_object});
}

}  // namespace glossa::session
