#include "session/semantic_views.h"

#include "base/json.h"
#include "session/definitions.h"
#include "session/scope.h"

namespace glossa::session {
namespace {

using catalog::Kind;
using catalog::Object;

// A table without its schema is looked for beside the view, then in the current schema.
Name locate(const Context& context, const Namespace& home, const Name& base) {
  Name beside = qualify(home, Kind::Table, base);
  const Object* found = lookup(context.snapshot(), Kind::Table, beside);
  if ((found != nullptr && context.access().sees(*found)) || context.caller().current.schema.empty()) return beside;
  return qualify(context.caller().current, Kind::Table, base);
}

// `language` is "yaml" or "ddl".
ResultSet store(Context& context, const Creation& creation, semantic::Definition definition, std::string_view language,
                const std::string& text) {
  Placement placement(context, creation);
  if (placement.settled()) return placement.leave();
  Json bases = Json::array();
  for (semantic::Table& table : definition.view.tables) {
    if (!table.definition) table.base = locate(context, placement.surroundings(), table.base);
    bases.push_back(table.base.parts);
  }

  Scope owner(context, placement.owner(), placement.surroundings());
  const semantic::View view = semantic::resolve(
      definition, [&](const semantic::Table& table) { return owner.columns_of(table); }, context.warnings());
  for (const semantic::KeyRef& key : semantic::declared_keys(view)) owner.repeats(view, key);
  placement.put(
      {.comment = view.description, .body = dump({{"language", language}, {"text", text}, {"bases", bases}})});
  return placement.created();
}

ResultSet create_semantic_view(Context& context, sql::Parser& parser, Creation creation) {
  const std::size_t start = parser.position();
  semantic::Definition definition = semantic::read_ddl(parser, creation.name);
  const std::string text = parser.text_since(start);
  creation.copy_grants = parser.accept("COPY GRANTS");
  parser.expect_end();
  return store(context, creation, std::move(definition), "ddl", text);
}

ResultSet show_semantic_views(Context& context, sql::Parser& parser) {
  return describe_objects(context, read_listing(context, parser, Kind::SemanticView),
                          {"created_on", "name", "database_name", "schema_name", "comment", "owner"});
}

}  // namespace

semantic::Definition stored_definition(const catalog::Snapshot& snapshot, const Object& view) {
  const Json body = Json::parse(view.body);
  const Source source(view.name, body.at("text"));
  semantic::Definition definition;
  if (body.at("language") == "yaml") {
    definition = semantic::read_yaml(parse_yaml(source), source);
  } else {
    sql::Parser parser(source);
    definition = semantic::read_ddl(parser, snapshot.name_of(view));
  }
  definition.view.name = snapshot.name_of(view);
  definition.view.description = view.comment;
  for (std::size_t i = 0; i < definition.view.tables.size(); ++i) {
    definition.view.tables[i].base.parts = body.at("bases").at(i);
  }
  return definition;
}

void apply_semantic_yaml(Context& context, const Yaml& document, const Source& source) {
  semantic::Definition definition = semantic::read_yaml(document, source);
  Name name = definition.view.name;
  for (const semantic::Table& table : definition.view.tables) {
    if (context.caller().current.schema.empty() && name.parts.size() == 1 && table.base.parts.size() == 3) {
      name = {{table.base.parts[0], table.base.parts[1], name.last()}, table.base.span};
    }
  }
  store(context, {Kind::SemanticView, name, Creation::Mode::Alter}, std::move(definition), "yaml", source.text());
}

void add_semantic_views(Registry& registry) {
  registry.creators[Kind::SemanticView] = create_semantic_view;
  registry.statements.push_back({"SHOW SEMANTIC VIEWS", Statement::Effect::Reads, show_semantic_views});
}

}  // namespace glossa::session
