// SHOW.

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "session/computed_functions.h"
#include "session/definitions.h"
#include "session/stored_functions.h"
#include "session/users.h"
#include "sql/functions.h"

namespace glossa::session {
namespace {

using catalog::Kind;
using catalog::Object;

std::string role_name(const Context& context, catalog::Id id) {
  const Object* role = context.snapshot().find(id);
  return role != nullptr ? role->name : "";
}

void add_grant_row(const Context& context, const catalog::Grant& grant, ResultSet& result) {
  const Object& object = context.snapshot().at(grant.object);
  std::string kind(object.kind == Kind::Agent ? "CORTEX_AGENT" : info(object.kind).keyword);
  std::ranges::replace(kind, ' ', '_');
  result.rows.push_back({grant.created, grant.privilege, kind, context.snapshot().name_of(object).show(),
                         std::string(info(context.snapshot().at(grant.grantee).kind).keyword),
                         role_name(context, grant.grantee), grant.grant_option, role_name(context, grant.grantor)});
}

ResultSet show_application_roles(Context& context, sql::Parser& parser) {
  parser.accept("IN APPLICATION SNOWFLAKE");
  return describe_objects(context, context.snapshot().all(Kind::ApplicationRole), {"created_on", "name", "comment"});
}

ResultSet show_grants(Context& context, sql::Parser& parser) {
  catalog::Id grantee = 0;
  catalog::Id on = 0;
  if (parser.accept("TO ROLE")) {
    grantee = context.find(Kind::Role, parser.name()).id;
  } else if (parser.at_end() || parser.accept("TO USER")) {
    grantee = find_user(context, parser.at_end() ? Name{{context.circumstances().user}} : parser.name())->id;
  } else if (parser.accept("OF ROLE")) {
    on = context.find(Kind::Role, parser.name()).id;
  } else if (parser.accept("OF APPLICATION ROLE")) {
    on = context.find(Kind::ApplicationRole, parser.name()).id;
  } else if (parser.accept("ON ACCOUNT")) {
    on = catalog::kAccount;
  } else if (const auto kind = parser.accept("ON") ? accept_kind(parser) : std::nullopt) {
    on = context.find(*kind, read_object_name(context, parser, *kind)).id;
  } else {
    throw parser.unexpected("TO ROLE, TO USER, OF ROLE, or ON and an object");
  }

  ResultSet result = text_columns(
      {"created_on", "privilege", "granted_on", "name", "granted_to", "grantee_name", "grant_option", "granted_by"});
  const auto add = [&](const catalog::Grant& grant) {
    const Object& object = context.snapshot().at(grant.object);
    const Object& holder = context.snapshot().at(grant.grantee);
    if (holder.kind == Kind::User && !knows_user(context, holder)) return;
    if ((grant.grantee == grantee || grant.object == on) && !catalog::is_reviewed(object.kind) &&
        (context.access().sees(object) || context.access().manages_grants())) {
      add_grant_row(context, grant, result);
    }
  };
  for (const auto& [id, object] : context.snapshot().objects()) {
    if (object.owner != 0) add({object.owner, id, "OWNERSHIP", true, object.owner, "", object.created});
  }
  for (const catalog::Grant* grant : context.snapshot().grants()) add(*grant);
  return result;
}

ResultSet show_functions(Context& context, sql::Parser& parser) {
  const std::string pattern = parser.accept("LIKE") ? parser.string() : "%";
  ResultSet result = text_columns({"name", "arguments"});
  for (const std::string& name : sql::function_names()) {
    if (!like(name, pattern)) continue;
    for (const std::string& form : sql::signatures(name)) result.rows.push_back({name, form});
  }
  for (const auto& [name, function] : context.services().registry.computed) {
    if (like(name, pattern))
      result.rows.push_back({name, name + show_parameters(*computed_routine(context, context.access(), name))});
  }
  return result;
}

}  // namespace

bool like(std::string_view text, std::string_view pattern) {
  const std::string subject = lower(text);
  std::vector<bool> matched(subject.size() + 1);  // whether the pattern so far matches that many bytes
  matched[0] = true;
  for (const char symbol : lower(pattern)) {
    if (symbol == '%') {
      std::fill(std::ranges::find(matched, true), matched.end(), true);
      continue;
    }
    for (std::size_t i = subject.size(); i > 0; --i)
      matched[i] = matched[i - 1] && (symbol == '_' || symbol == subject[i - 1]);
    matched[0] = false;
  }
  return matched.back();
}

const Object* read_container(const Context& context, sql::Parser& parser, Kind kind) {
  const Namespace& current = context.caller().current;
  const Name database{{current.database}};
  const Name schema{{current.database, current.schema}};
  if (!parser.accept("IN")) {
    if (info(kind).parent == Kind::Account) return nullptr;
    const Object* here = info(kind).parent == Kind::Schema ? lookup(context.snapshot(), Kind::Schema, schema) : nullptr;
    return here != nullptr && context.access().sees(*here) ? here
                                                           : lookup(context.snapshot(), Kind::Database, database);
  }
  if (parser.accept("ACCOUNT")) return nullptr;
  const bool in_database = parser.accept("DATABASE") || (!parser.accept("SCHEMA") && kind == Kind::Schema);
  const bool named = !parser.at_end() && !parser.at("STARTS WITH") && !parser.at("LIMIT");
  return &context.find(in_database ? Kind::Database : Kind::Schema, named         ? parser.name()
                                                                    : in_database ? database
                                                                                  : schema);
}

Narrowing::Narrowing(sql::Parser& parser) : pattern_(parser.accept("LIKE") ? parser.string() : "%") {}

void Narrowing::read_rest(sql::Parser& parser) {
  if (parser.accept("STARTS WITH")) prefix_ = parser.string();
  if (!parser.accept("LIMIT")) return;
  limit_ = std::max<std::int64_t>(parser.integer(), 0);
  if (parser.accept("FROM")) after_ = parser.string();
}

bool Narrowing::admits(const std::string& name) const {
  return like(name, pattern_) && name.starts_with(prefix_) && name > after_;
}

std::vector<const Object*> visible_in(const Context& context, const Object* container, Kind kind) {
  const catalog::Snapshot& snapshot = context.snapshot();
  std::vector<const Object*> objects = snapshot.all(kind);
  std::erase_if(objects, [&](const Object* object) {
    const bool inside =
        container == nullptr || object->parent == container->id || snapshot.at(object->parent).parent == container->id;
    return !inside || !context.access().sees(*object);
  });
  std::ranges::sort(objects, {}, [&](const Object* object) { return snapshot.name_of(*object).parts; });
  return objects;
}

std::vector<const Object*> read_listing(Context& context, sql::Parser& parser, Kind kind) {
  Narrowing narrowing(parser);
  std::vector<const Object*> objects = visible_in(context, read_container(context, parser, kind), kind);
  narrowing.read_rest(parser);
  std::erase_if(objects, [&](const Object* object) { return !narrowing.admits(object->name); });
  objects.resize(narrowing.shown(objects.size()));
  return objects;
}

ResultSet describe_objects(const Context& context, const std::vector<const Object*>& objects,
                           const std::vector<std::string>& columns) {
  ResultSet result = text_columns(columns);
  for (const Object* object : objects) {
    const Name name = context.snapshot().name_of(*object);
    const std::map<std::string, Value> known = {{"created_on", object->created},
                                                {"name", object->name},
                                                {"database_name", name.parts.front()},
                                                {"schema_name", name.parts[name.parts.size() / 2]},
                                                {"owner", text_or_null(role_name(context, object->owner))},
                                                {"owner_role_type", "ROLE"},
                                                {"comment", text_or_null(object->comment)}};
    Row& row = result.rows.emplace_back();
    for (const std::string& column : columns) row.push_back(known.contains(column) ? known.at(column) : Value());
  }
  return result;
}

void add_listings(Registry& registry) {
  for (const Kind kind : {Kind::Database, Kind::Schema, Kind::Warehouse, Kind::Role, Kind::Table, Kind::View}) {
    std::vector<std::string> columns = {"created_on", "name"};
    if (info(kind).parent != Kind::Account) columns.emplace_back("database_name");
    if (info(kind).parent == Kind::Schema) columns.emplace_back("schema_name");
    columns.insert(columns.end(), {"owner", "comment"});
    registry.statements.push_back({"SHOW " + std::string(info(kind).keyword) + "S", Statement::Effect::Reads,
                                   [=](Context& context, sql::Parser& parser) {
                                     return describe_objects(context, read_listing(context, parser, kind), columns);
                                   }});
  }
  registry.statements.push_back({"SHOW APPLICATION ROLES", Statement::Effect::Reads, show_application_roles});
  registry.statements.push_back({"SHOW GRANTS", Statement::Effect::Reads, show_grants});
  registry.statements.push_back({"SHOW FUNCTIONS", Statement::Effect::Reads, show_functions});
}

}  // namespace glossa::session
