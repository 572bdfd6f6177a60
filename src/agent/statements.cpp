#include "agent/statements.h"

#include <fmt/format.h>

#include <algorithm>

#include "agent/model_orchestrator.h"
#include "base/json.h"
#include "session/definitions.h"
#include "session/printing.h"

namespace glossa::agent {
namespace {

using catalog::Kind;
using catalog::Object;
using session::Context;

const std::vector<std::string> kFileKeys = {"name", "comment", "profile"};

// An agent as it was written.
struct Written {
  std::string comment;
  Json profile;
  Json document;
  Specification specification;
  bool copy_grants = false;
  bool secure = false;  // only its owner reads its specification
};

void take_specification(const Yaml& document, const std::vector<std::string>& others, Written& written,
                        Warnings& warnings) {
  written.specification = read_specification(document, warnings, others);
  written.document = document.kind == Yaml::Kind::Null ? Json::object() : to_json(document);
  for (const std::string& key : others) written.document.erase(key);
  if (dump(written.document).size() > kMaxSpecificationBytes) {
    throw Error(ErrorKind::Limit, fmt::format("the specification is longer than {} bytes", kMaxSpecificationBytes))
        .at(document.span);
  }
}

void read_properties(sql::Parser& parser, Written& written) {
  while (true) {
    if (parser.accept("COPY GRANTS")) {
      written.copy_grants = true;
    } else if (parser.accept("SECURE =")) {
      written.secure = parser.accept("TRUE");
      if (!written.secure) parser.expect("FALSE");
    } else if (parser.accept("PROFILE =")) {
      const Span place = parser.span();
      written.profile = parse_json(parser.string());
      if (!written.profile.is_object())
        throw invalid("PROFILE is not a JSON object", place).hint(R"(write it as '{"display_name": "..."}')");
    } else if (!session::accept_comment(parser, written.comment) && !parser.accept(",")) {
      return;
    }
  }
}

Written read_statement(sql::Parser& parser, Warnings& warnings) {
  Written written;
  parser.accept("WITH");
  read_properties(parser, written);
  parser.expect("FROM SPECIFICATION");
  take_specification(parse_yaml(parser.string_source()), {}, written, warnings);
  parser.expect_end();
  return written;
}

Written read_file(const Yaml& document, Warnings& warnings) {
  Written written{.comment = document.text("comment")};
  take_specification(document, kFileKeys, written, warnings);
  document.require("name");
  if (const Yaml* profile = document.find("profile")) written.profile = to_json(*profile);
  return written;
}

// A view or warehouse may be made later, so one that is missing only warns.
void warn_of_missing(Context& context, const session::Namespace& home, const Specification& specification) {
  if (!specification.model.empty() && !analyst::Model::exists(context, specification.model)) {
    context.warnings().push_back(unavailable_model(specification.model));
  }
  for (const analyst::Tool& tool : specification.analysts) {
    try {
      if (!tool.view.parts.empty()) session::find(context.access(), home, Kind::SemanticView, tool.view);
      if (!tool.warehouse.empty()) context.find(Kind::Warehouse, {{tool.warehouse}});
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::NotFound) throw;
      context.warn("tool_not_accessible", fmt::format("The tool {} cannot be used yet: {} Hint: {}", tool.name,
                                                      error.message(), error.hint()));
    }
  }
}

std::string body_of(const Written& written) {
  return dump({{"profile", written.profile}, {"specification", written.document}, {"secure", written.secure}});
}

Written written_in(const Object& agent) {
  const Json body = Json::parse(agent.body);
  return {.comment = agent.comment,
          .profile = body.at("profile"),
          .document = body.at("specification"),
          .secure = body.at("secure").get<bool>()};
}

void put_back(Context& context, Object agent, const Written& written) {
  warn_of_missing(context, session::namespace_of(context.snapshot(), agent), written.specification);
  agent.comment = written.comment;
  agent.body = body_of(written);
  context.edit().put(std::move(agent));
}

void take_body(Json body, Written& written, Warnings& warnings) {
  if (const Json nested = body.value("spec", Json()); nested.is_object()) {
    body.erase("spec");
    body.update(nested);
  }
  for (const auto& [key, value] : body.items()) {
    if (key == "comment") {
      if (!value.is_string() && !value.is_null()) throw invalid("'comment' must be a string");
      written.comment = value.is_null() ? "" : value.get<std::string>();
    } else if (key == "profile") {
      if (!value.is_object() && !value.is_null()) throw invalid("'profile' must be an object");
      written.profile = value;
    } else if (value.is_null()) {
      written.document.erase(key);
    } else if (key != "name") {
      written.document[key] = value;
    }
  }
  take_specification(as_yaml(written.document), {}, written, warnings);
}

ResultSet store(Context& context, const session::Creation& creation, const Written& written) {
  session::Placement placement(context, creation);
  if (placement.settled()) return placement.leave();
  if (written.copy_grants) placement.copy_grants();
  warn_of_missing(context, placement.surroundings(), written.specification);
  placement.put({.comment = written.comment, .body = body_of(written)});
  return placement.created();
}

// Reads what follows CREATE [OR REPLACE] SECURE AGENT.
ResultSet create_secure(session::Creation::Mode mode, Context& context, sql::Parser& parser) {
  if (mode == session::Creation::Mode::New && parser.accept("IF NOT EXISTS"))
    mode = session::Creation::Mode::IfNotExists;
  const Name name = parser.name();
  Written written = read_statement(parser, context.warnings());
  written.secure = true;
  return store(context, {Kind::Agent, name, mode}, written);
}

ResultSet alter_agent(Context& context, sql::Parser& parser) {
  const bool optional = parser.accept("IF EXISTS");
  const Name name = parser.name();
  for (const char* words : {"COMMIT", "ADD LIVE", "DROP VERSION", "MODIFY VERSION", "SET DEFAULT_VERSION"}) {
    if (parser.at(words)) throw versions_refused().at(parser.span());
  }
  const Object* agent =
      session::lookup(context.snapshot(), Kind::Agent, session::qualify(context.caller().current, Kind::Agent, name));
  const bool skipped = optional && (agent == nullptr || !context.access().sees(*agent));
  Written written = skipped ? Written() : written_in(context.find(Kind::Agent, name, "MODIFY"));
  const bool was_secure = written.secure;
  if (parser.accept("MODIFY")) {
    parser.expect("LIVE VERSION SET SPECIFICATION");
    parser.accept("=");
    take_specification(parse_yaml(parser.string_source()), {}, written, context.warnings());
  } else {
    parser.expect("SET");
    read_properties(parser, written);
  }
  if (!skipped)
    put_back(context, context.find(Kind::Agent, name, written.secure == was_secure ? "" : "OWNERSHIP"), written);
  return session::status();
}

ResultSet describe(const Context& context, const std::vector<const Object*>& agents,
                   const std::vector<std::string>& columns) {
  ResultSet result = session::describe_objects(context, agents, columns);
  for (std::size_t row = 0; row < agents.size(); ++row) {
    const Json about = description_of(context, *agents[row]);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const Json value = about.value(columns[i], Json());
      if (columns[i] == "profile" && !value.is_null()) result.rows[row][i] = dump(value);
      if (columns[i] == "agent_spec" && !value.is_null()) result.rows[row][i] = value.get<std::string>();
      if (columns[i] == "is_secure") result.rows[row][i] = value.get<bool>();
    }
  }
  return result;
}

std::string print_agent(const catalog::Snapshot& snapshot, const Object& agent) {
  const Written written = written_in(agent);
  std::string text = session::create_clause(snapshot, agent) + session::comment_clause(agent);
  if (written.secure) text += "\n  SECURE = TRUE";
  if (!written.profile.is_null()) text += "\n  PROFILE = " + session::spell_text(dump(written.profile));
  return text + session::specification_clause(dump(written.document));
}

}  // namespace

void add_statements(session::Registry& registry) {
  using Effect = session::Statement::Effect;
  registry.printers[Kind::Agent] = print_agent;
  registry.creators[Kind::Agent] = [](Context& context, sql::Parser& parser, const session::Creation& creation) {
    return store(context, creation, read_statement(parser, context.warnings()));
  };
  using enum session::Creation::Mode;
  registry.statements.push_back({"CREATE SECURE AGENT", Effect::Defines, std::bind_front(create_secure, New)});
  registry.statements.push_back(
      {"CREATE OR REPLACE SECURE AGENT", Effect::Defines, std::bind_front(create_secure, Replace)});
  registry.statements.push_back({"ALTER AGENT", Effect::Defines, alter_agent});
  registry.statements.push_back(
      {"SHOW VERSIONS IN AGENT", Effect::Reads, [](Context&, sql::Parser&) -> ResultSet { throw versions_refused(); }});
  registry.add_describe("AGENT", [](Context& context, sql::Parser& parser) {
    return describe(
        context, {&context.find(Kind::Agent, parser.name())},
        {"name", "database_name", "schema_name", "owner", "comment", "profile", "agent_spec", "created_on"});
  });
  registry.statements.push_back({"SHOW AGENTS", Effect::Reads, [](Context& context, sql::Parser& parser) {
                                   return describe(context, session::read_listing(context, parser, Kind::Agent),
                                                   {"created_on", "name", "database_name", "schema_name", "owner",
                                                    "comment", "profile", "is_secure"});
                                 }});
}

Error versions_refused() {
  return unsupported("a version of an agent").hint("an agent has one specification; keep its history in files");
}

ResultSet create(Context& context, const session::Creation& creation, const Json& body) {
  Written written{.document = Json::object()};
  take_body(body, written, context.warnings());
  return store(context, creation, written);
}

void update(Context& context, const Name& name, const Json& body) {
  const Object& agent = context.find(Kind::Agent, name, "MODIFY");
  Written written = written_in(agent);
  // Its errors would tell of the keys that are kept.
  if (written.secure) session::require(context.access(), agent, "OWNERSHIP");
  if (const Json label = body.value("name", Json());
      label.is_string() && identifier_from_label(label.get<std::string>()) != agent.name) {
    throw unsupported("renaming an agent").hint("leave out 'name'");
  }
  take_body(body, written, context.warnings());
  put_back(context, agent, written);
}

Json description_of(const Context& context, const Object& agent) {
  const Written written = written_in(agent);
  const session::Namespace home = session::namespace_of(context.snapshot(), agent);
  std::string created = agent.created.iso() + "Z";
  std::ranges::replace(created, ' ', 'T');
  return {{"name", agent.name},
          {"database_name", home.database},
          {"schema_name", home.schema},
          {"owner", context.snapshot().at(agent.owner).name},
          {"created_on", created},
          {"comment", agent.comment},
          {"profile", written.profile},
          {"is_secure", written.secure},
          {"agent_spec", written.secure && !context.access().owns(agent) ? Json() : Json(dump(written.document))}};
}

void check_file(const Yaml& document, Warnings& warnings) { read_file(document, warnings); }
void check_statement(sql::Parser& parser, Warnings& warnings) { read_statement(parser, warnings); }

void apply_file(Context& context, const Yaml& document) {
  const Written written = read_file(document, context.warnings());
  const Yaml& label = document.require("name");
  Name name{{identifier_from_label(label.text())}, label.span};
  if (label.text().contains('.')) name.parts = sql::parse_name({"name", label.text()}).parts;
  for (const analyst::Tool& tool : written.specification.analysts) {
    if (context.caller().current.schema.empty() && name.parts.size() == 1 && tool.view.parts.size() == 3) {
      name.parts = {tool.view.parts[0], tool.view.parts[1], name.last()};
    }
  }
  store(context, {Kind::Agent, name, session::Creation::Mode::Alter}, written);
}

Specification stored_specification(const catalog::Snapshot& snapshot, const Object& agent) {
  Warnings told_at_creation;
  Specification specification =
      read_specification(as_yaml(Json::parse(agent.body).at("specification")), told_at_creation);
  qualify(specification, session::namespace_of(snapshot, agent));
  return specification;
}

}  // namespace glossa::agent
