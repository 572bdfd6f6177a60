#include "agent/statements.h"

#include <fmt/format.h>

#include "base/json.h"
#include "session/definitions.h"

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
  for (const analyst::Tool& tool : specification.analysts) {
    try {
      session::find(context.access(), home, Kind::SemanticView, tool.view);
      if (!tool.warehouse.empty()) context.find(Kind::Warehouse, {{tool.warehouse}});
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::NotFound) throw;
      context.warn("tool_not_accessible", fmt::format("The tool {} cannot be used yet: {} Hint: {}", tool.name,
                                                      error.message(), error.hint()));
    }
  }
}

std::string body_of(const Written& written) {
  return dump({{"profile", written.profile}, {"specification", written.document}});
}

ResultSet store(Context& context, const session::Creation& creation, const Written& written) {
  session::Placement placement(context, creation);
  if (placement.settled()) return placement.leave();
  if (written.copy_grants) placement.copy_grants();
  warn_of_missing(context, placement.surroundings(), written.specification);
  placement.put({.comment = written.comment, .body = body_of(written)});
  return placement.created();
}

ResultSet alter_agent(Context& context, sql::Parser& parser) {
  Object agent = context.find(Kind::Agent, parser.name(), "MODIFY");
  const Json body = Json::parse(agent.body);
  Written written{agent.comment, body.at("profile"), body.at("specification")};
  if (parser.accept("MODIFY")) {
    parser.expect("LIVE VERSION SET SPECIFICATION");
    parser.accept("=");
    take_specification(parse_yaml(parser.string_source()), {}, written, context.warnings());
    warn_of_missing(context, session::namespace_of(context.snapshot(), agent), written.specification);
  } else {
    parser.expect("SET");
    read_properties(parser, written);
  }
  agent.comment = written.comment;
  agent.body = body_of(written);
  context.edit().put(std::move(agent));
  return session::status();
}

ResultSet describe(const Context& context, const std::vector<const Object*>& agents,
                   const std::vector<std::string>& columns) {
  ResultSet result = session::describe_objects(context, agents, columns);
  for (std::size_t row = 0; row < agents.size(); ++row) {
    const Json body = Json::parse(agents[row]->body);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (columns[i] == "profile" && !body.at("profile").is_null()) result.rows[row][i] = dump(body.at("profile"));
      if (columns[i] == "agent_spec") result.rows[row][i] = dump(body.at("specification"));
      if (columns[i] == "is_secure") result.rows[row][i] = false;
    }
  }
  return result;
}

}  // namespace

void add_statements(session::Registry& registry) {
  using Effect = session::Statement::Effect;
  registry.creators[Kind::Agent] = [](Context& context, sql::Parser& parser, const session::Creation& creation) {
    return store(context, creation, read_statement(parser, context.warnings()));
  };
  registry.statements.push_back({"ALTER AGENT", Effect::Defines, alter_agent});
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
      read_specification(parse_yaml({agent.name, dump(Json::parse(agent.body).at("specification"))}), told_at_creation);
  qualify(specification, session::namespace_of(snapshot, agent));
  return specification;
}

}  // namespace glossa::agent
