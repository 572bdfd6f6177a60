#pragma once

#include "base/json.h"
#include "session/context.h"

namespace glossa::app {
class Home;
}

namespace glossa::server::mcp {

struct Tool {
  struct Result {
    Json content;  // an object, or a text
    bool failed = false;
  };

  std::string name;
  std::string title;
  std::string description;
  Json input_schema;
  // The arguments are an object with every required key, and each of a plain type has that type. What it throws is a
  // failed result.
  std::function<Result(const session::Caller&, const Json& arguments)> call;
  Json annotations = {{"readOnlyHint", true}};
  bool checks_arguments = false;  // itself, so that it gets them as they were sent
};

// Of a tool that asks an agent, whose own tools may reach other systems and change them.
inline Json open_world() { return {{"openWorldHint", true}}; }

// What one endpoint offers.
struct Toolbox {
  std::string instructions;
  std::vector<Tool> tools;
};

// Glossa's own six tools. They are the same for everyone; each acts with its caller's rights.
Toolbox own_tools(app::Home& home);
// Those that CREATE MCP SERVER declared. Throws unless the caller has USAGE on it.
Toolbox declared_tools(app::Home& home, const session::Caller& caller, const Name& server);

// An object of these properties and no other.
Json object_schema(Json properties, const std::vector<std::string>& required = {});
Json property(const char* type, std::string description);

// One query, SHOW or DESCRIBE. `warehouse` is "" for the caller's, and `timeout` 0 for the warehouse's.
Tool sql_tool(app::Home& home, const std::string& warehouse = "", int timeout = 0);

}  // namespace glossa::server::mcp
