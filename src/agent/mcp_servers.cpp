#include "agent/mcp_servers.h"

#include <fmt/format.h>

#include <algorithm>

#include "agent/mcp_client.h"
#include "base/text.h"
#include "session/definitions.h"
#include "session/printing.h"

namespace glossa::agent {
namespace {

using catalog::Kind;
using catalog::Object;
using session::Context;

constexpr std::size_t kMaxDescriptionBytes = 4000;

// A secret goes only where its connection says: to that URL, or below it.
std::string url_within(const session::Connection& connection, const std::string& url) {
  if (url.empty() || url == connection.uri) return connection.uri;
  const std::string folder = connection.uri + (connection.uri.ends_with('/') ? "" : "/");
  if (!url.starts_with(folder) || url.contains("..") || url.find_first_of("%\\", folder.size()) != std::string::npos) {
    throw invalid(fmt::format("the URL is not under the URI of connection {}", connection.name))
        .hint("leave URL out to use that URI");
  }
  return url;
}

std::shared_ptr<McpClient> open(const Context& context, const Name& server) {
  const Json body = Json::parse(context.find(Kind::McpServer, server, "USAGE").body);
  session::Connection connection =
      open_connection(context.services(), context.access(), {{body.at("connection")}}, {"MCP"});
  std::string url = url_within(connection, body.at("url"));
  return std::make_shared<McpClient>(std::move(connection), std::move(url), context.caller().cancelled);
}

std::string fresh_name(std::string name, std::set<std::string>& taken) {
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-'; }, '_');
  std::string fresh = name.substr(0, kMaxToolNameBytes);
  for (int copy = 2; !taken.insert(fresh).second; ++copy) {
    const std::string suffix = fmt::format("_{}", copy);
    fresh = name.substr(0, kMaxToolNameBytes - suffix.size()) + suffix;
  }
  return fresh;
}

std::vector<CallableTool> tools_of(const Context& context, const Name& server, std::set<std::string>& taken) {
  const std::shared_ptr<McpClient> client = open(context, server);
  std::vector<CallableTool> tools;
  for (Json& tool : client->list_tools()) {
    std::string description =
        tool["description"].is_string() ? tool["description"].get<std::string>().substr(0, kMaxDescriptionBytes) : "";
    description.resize(first_invalid_utf8(description).value_or(description.size()));
    const auto call = [client, tool](const std::string& text) {
      const Json arguments = parse_json(text);
      return arguments.is_object() ? client->call(tool, arguments)
                                   : ToolResult{"The arguments must be a JSON object.", true};
    };
    tools.push_back({fresh_name(lower(server.last()) + "_" + tool["name"].get<std::string>(), taken),
                     std::string(kMcpType), std::move(description), dump(tool["inputSchema"]), call});
  }
  return tools;
}

ResultSet create(Context& context, sql::Parser& parser, const session::Creation& creation) {
  Json body = {{"display_name", ""}, {"url", ""}, {"connection", ""}};
  Object content;
  parser.accept("WITH");
  while (!parser.at_end()) {
    if (parser.accept("DISPLAY_NAME =")) {
      body["display_name"] = parser.string();
    } else if (parser.accept("URL =")) {
      body["url"] = parser.string();
    } else if (parser.accept("CONNECTION =") || parser.accept("API_INTEGRATION =")) {
      body["connection"] = parser.identifier();
    } else if (!session::accept_comment(parser, content.comment)) {
      throw parser.unexpected("CONNECTION, URL, DISPLAY_NAME or COMMENT",
                              {"CONNECTION", "URL", "DISPLAY_NAME", "COMMENT"});
    }
  }
  if (body["connection"].get<std::string>().empty())
    throw invalid("an external MCP server needs CONNECTION = name")
        .hint("make one with CREATE CONNECTION ... TYPE = MCP");
  session::Placement placement(context, creation);
  if (placement.settled()) return placement.leave();
  url_within(session::find_connection(context.access(), {{body["connection"]}}, {"MCP"}), body["url"]);
  content.body = dump(body);
  placement.put(std::move(content));
  return placement.created();
}

ResultSet describe(const Context& context, const std::vector<const Object*>& servers) {
  ResultSet result = session::describe_objects(
      context, servers,
      {"display_name", "url", "connection", "name", "database_name", "schema_name", "owner", "comment", "created_on"});
  for (std::size_t row = 0; row < servers.size(); ++row) {
    const Json body = Json::parse(servers[row]->body);
    result.rows[row][0] = session::text_or_null(body.at("display_name"));
    const Object* connection = session::lookup(context.snapshot(), Kind::Connection, {{body.at("connection")}});
    if (connection == nullptr || !context.access().sees(*connection)) continue;
    result.rows[row][1] = session::text_or_null(body.at("url"));
    result.rows[row][2] = connection->name;
  }
  return result;
}

ResultSet show_tools(Context& context, sql::Parser& parser) {
  const Name server = parser.name();
  parser.expect_end();
  ResultSet result = session::text_columns({"name", "description", "input_schema"});
  std::set<std::string> taken;
  for (const CallableTool& tool : tools_of(context, server, taken))
    result.rows.push_back({tool.name, tool.description, tool.input_schema});
  return result;
}

ResultSet refuse_integration(Context&, sql::Parser&) {
  throw unsupported("CREATE API INTEGRATION")
      .hint("use CREATE SECRET and CREATE CONNECTION ... TYPE = MCP, as docs/mcp.md shows");
}

std::string print_server(const catalog::Snapshot& snapshot, const Object& server) {
  const Json body = Json::parse(server.body);
  std::string text =
      session::create_clause(snapshot, server) + "\n  CONNECTION = " + session::spell(Name{{body.at("connection")}});
  for (const char* key : {"url", "display_name"}) {
    const std::string value = body.at(key);
    if (!value.empty()) text += fmt::format("\n  {} = {}", upper(key), session::spell_text(value));
  }
  return text + session::comment_clause(server);
}

}  // namespace

std::vector<CallableTool> mcp_tools(Context& context, const Specification& specification) {
  std::set<std::string> taken;
  for (const ToolSpec& tool : specification.tools) taken.insert(tool.name);
  std::vector<CallableTool> tools;
  for (const Name& server : specification.mcp_servers) {
    try {
      tools.append_range(tools_of(context, server, taken));
    } catch (const Error& error) {
      if (specification.rejects_inaccessible_tools || context.caller().cancelled.stop_requested()) throw;
      context.warn("tool_not_accessible",
                   fmt::format("The MCP server {} cannot be used: {}", server.show(), error.message()));
    }
  }
  return tools;
}

void add_external_mcp_statements(session::Registry& registry) {
  registry.printers[Kind::McpServer] = print_server;
  using Effect = session::Statement::Effect;
  registry.creators[Kind::McpServer] = create;
  registry.add_describe("EXTERNAL MCP SERVER", [](Context& context, sql::Parser& parser) {
    return describe(context, {&context.find(Kind::McpServer, parser.name())});
  });
  registry.statements.push_back({"SHOW EXTERNAL MCP SERVERS", Effect::Reads, [](Context& context, sql::Parser& parser) {
                                   return describe(context, session::read_listing(context, parser, Kind::McpServer));
                                 }});
  registry.statements.push_back({"SHOW TOOLS IN EXTERNAL MCP SERVER", Effect::Reads, show_tools});
  for (const char* words : {"CREATE API INTEGRATION", "CREATE OR REPLACE API INTEGRATION"}) {
    registry.statements.push_back({words, Effect::Defines, refuse_integration});
  }
}

}  // namespace glossa::agent
