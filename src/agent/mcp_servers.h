#pragma once

// External MCP servers: other programs whose tools an agent may call.

#include "agent/specification.h"
#include "agent/tool.h"

namespace glossa::agent {

inline constexpr std::string_view kMcpType = "mcp";

// The tools that the agent's servers list now, named SERVER_TOOL in the letters that models take. The caller needs
// USAGE on each server and on its connection. One that cannot be used is a warning or, if the agent rejects such, an
// Error.
std::vector<CallableTool> mcp_tools(session::Context& context, const Specification& specification);

// CREATE, DESCRIBE and SHOW; and SHOW TOOLS IN EXTERNAL MCP SERVER, which asks the server.
void add_external_mcp_statements(session::Registry& registry);

}  // namespace glossa::agent
