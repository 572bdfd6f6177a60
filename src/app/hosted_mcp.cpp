#include "app/hosted_mcp.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/json.h"
#include "base/number.h"
#include "base/text.h"
#include "session/definitions.h"
#include "session/printing.h"

namespace glossa::app {
namespace {

using catalog::Kind;
using catalog::Object;
using session::Context;

constexpr std::size_t kMaxTools = 50;
constexpr std::size_t kMaxNameBytes = 128;

struct TypeInfo {
  std::string word;
  HostedTool::Type type;
  std::optional<Kind> names;  // by its identifier
};

const TypeInfo& type_of(const Yaml& type) {
  using enum HostedTool::Type;
  static const std::vector<TypeInfo> kTypes = {{"CORTEX_AGENT_RUN", Agent, Kind::Agent},
                                               {"CORTEX_ANALYST_MESSAGE", Analyst, Kind::SemanticView},
                                               {"SYSTEM_EXECUTE_SQL", Sql},
                                               {"GENERIC", Function, Kind::Function}};
  std::vector<std::string> words;
  for (const TypeInfo& known : kTypes) {
    if (known.word == upper(type.text())) return known;
    words.push_back(known.word);
  }
  throw unsupported("the tool type " + type.text(), type.span).hint("the types are " + enumerate(words));
}

void read_config(const Yaml& config, agent::ToolSpec& spec) {
  config.allow_only({"type", "read_only", "query_timeout", "warehouse", "input_schema"});
  if (const Yaml* read_only = config.find("read_only"); read_only != nullptr && !read_only->flag()) {
    throw unsupported("read_only: false", read_only->span).hint("change things through the SQL API");
  }
  if (const Yaml* type = config.find("type"); type != nullptr && lower(type->text()) != "function") {
    throw unsupported("a tool of type " + type->text(), type->span).hint("use a SQL function");
  }
  if (const Yaml* timeout = config.find("query_timeout")) {
    spec.timeout = parse_number<int>(timeout->text()).value_or(0);
    if (spec.timeout <= 0) throw invalid("query_timeout is a whole number of seconds", timeout->span);
  }
  if (!config.text("warehouse").empty()) spec.warehouse = identifier_from_label(config.text("warehouse"));
  if (const Yaml* schema = config.find("input_schema")) {
    if (schema->text("type") != "object") throw invalid("input_schema must have type: object", schema->span);
    spec.input_schema = dump(to_json(*schema));
  }
}

HostedTool read_tool(const Yaml& item, const session::Namespace& home) {
  item.allow_only({"name", "type", "identifier", "title", "description", "config", "annotations"});
  const TypeInfo& type = type_of(item.require("type"));
  HostedTool tool{.type = type.type, .title = item.text("title")};
  tool.spec = {.type = std::string(agent::kGenericType),
               .name = item.require("name").text(),
               .description = item.text("description")};
  const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.'; };
  if (tool.spec.name.empty() || tool.spec.name.size() > kMaxNameBytes ||
      !std::ranges::all_of(tool.spec.name, allowed)) {
    throw invalid(fmt::format("a tool's name is 1 to {} letters, digits, _, - and .", kMaxNameBytes),
                  item.require("name").span);
  }
  if (type.names) {
    const Yaml& identifier = item.require("identifier");
    const Source source("identifier", identifier.text());
    tool.object = session::qualify(home, *type.names, {within(source, [&] { return sql::parse_name(source); }).parts});
  }
  if (tool.type == HostedTool::Type::Function) tool.spec.function = tool.object;
  if (const Yaml* config = item.find("config")) read_config(*config, tool.spec);
  if (const Yaml* hints = item.find("annotations")) {
    hints->allow_only({"readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"});
    for (const Yaml& hint : hints->entries()) tool.annotations[hint.key] = hint.flag();
  }
  return tool;
}

std::vector<HostedTool> read_tools(const Yaml& document, const session::Namespace& home) {
  document.allow_only({"version", "tools"});
  std::vector<HostedTool> tools;
  std::set<std::string> names;
  for (const Yaml& item : document.require("tools").items()) {
    if (tools.size() == kMaxTools)
      throw Error(ErrorKind::Limit, fmt::format("an MCP server has at most {} tools", kMaxTools)).at(item.span);
    tools.push_back(read_tool(item, home));
    if (!names.insert(tools.back().spec.name).second)
      throw invalid("another tool has this name", item.require("name").span);
  }
  return tools;
}

ResultSet create(Context& context, sql::Parser& parser, const session::Creation& creation) {
  Object content;
  session::accept_comment(parser, content.comment);
  parser.expect("FROM SPECIFICATION");
  const Source text = parser.string_source();
  const Yaml document = parse_yaml(text);
  content.body = dump(to_json(document));
  if (content.body.size() > agent::kMaxSpecificationBytes) {
    throw Error(ErrorKind::Limit,
                fmt::format("the specification is longer than {} bytes", agent::kMaxSpecificationBytes));
  }
  session::Placement placement(context, creation);
  if (placement.settled()) return placement.leave();
  read_tools(document, placement.surroundings());
  placement.put(std::move(content));
  return placement.created();
}

ResultSet describe(Context& context, sql::Parser& parser) {
  const Object& server = context.find(Kind::HostedMcpServer, parser.name());
  ResultSet result = session::describe_objects(
      context, {&server}, {"name", "database_name", "schema_name", "owner", "comment", "server_spec", "created_on"});
  result.rows[0][5] = server.body;
  return result;
}

ResultSet show(Context& context, sql::Parser& parser) {
  return session::describe_objects(context, session::read_listing(context, parser, Kind::HostedMcpServer),
                                   {"created_on", "name", "database_name", "schema_name", "owner", "comment"});
}

}  // namespace

std::vector<HostedTool> hosted_tools(const Context& context, const Name& server) {
  const Object& object = context.find(Kind::HostedMcpServer, server, "USAGE");
  return read_tools(parse_yaml({object.name, object.body}), session::namespace_of(context.snapshot(), object));
}

void add_hosted_mcp_statements(session::Registry& registry) {
  registry.creators[Kind::HostedMcpServer] = create;
  registry.printers[Kind::HostedMcpServer] = session::print_specified;
  registry.add_describe("MCP SERVER", describe);
  registry.statements.push_back({"SHOW MCP SERVERS", session::Statement::Effect::Reads, show});
}

}  // namespace glossa::app
