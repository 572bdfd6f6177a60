#pragma once

// CREATE MCP SERVER, as in Snowflake: a named choice of tools, served at a URL of its own.

#include "agent/specification.h"

namespace glossa::app {

struct HostedTool {
  enum class Type { Agent, Analyst, Sql, Function };

  Type type = Type::Agent;
  std::string title;
  Name object;           // in full; with no parts for Sql
  agent::ToolSpec spec;  // its name, description, input schema, warehouse and timeout
  std::map<std::string, bool> annotations;
};

// Throws unless the caller has USAGE on the server. That gives no right to what its tools use.
std::vector<HostedTool> hosted_tools(const session::Context& context, const Name& server);

// CREATE, DESCRIBE and SHOW.
void add_hosted_mcp_statements(session::Registry& registry);

}  // namespace glossa::app
