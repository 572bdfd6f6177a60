#pragma once

#include <nlohmann/json_fwd.hpp>

#include "agent/request.h"
#include "analyst/source.h"
#include "base/yaml.h"

namespace glossa::agent {

inline constexpr std::size_t kMaxSpecificationBytes = 100'000;
inline constexpr std::size_t kMaxToolNameBytes = 64;

inline constexpr std::string_view kAnalystType = "cortex_analyst_text_to_sql";
inline constexpr std::string_view kSearchType = "snowscope_search";
inline constexpr std::string_view kSenseType = "cortex_sense";
inline constexpr std::string_view kGenericType = "generic";
inline constexpr std::string_view kChartType = "data_to_chart";

// A tool as it was declared.
struct ToolSpec {
  std::string type;
  std::string name;
  std::string description;
  std::string input_schema;  // a JSON Schema of an object; "" if there is none

  // Of a generic tool: what runs it. With no function, the client does.
  std::optional<Name> function;
  std::string warehouse;  // "" for the caller's
  int timeout = 0;        // seconds; 0 for the warehouse's

  bool client_side() const { return type == kGenericType && !function; }
};

struct Instructions {
  std::string system;
  std::string orchestration;
  std::string response;
  std::vector<std::string> sample_questions;
};

// 0 for no limit but Glossa's own. When the seconds are over, the caller is cancelled; tokens are the orchestrator's
// to count.
struct Budget {
  int seconds = 0;
  std::int64_t tokens = 0;
};

struct Specification {
  std::string model;  // "" for `auto`
  Instructions instructions;
  Budget budget;
  bool rejects_inaccessible_tools = false;  // in place of running without them
  std::vector<ToolSpec> tools;              // all of them, in order
  std::vector<Name> mcp_servers;

  // The resources of the tools that Glossa itself provides.
  std::string ontology_tool;  // its name; "" if the agent does not search the ontology
  std::vector<analyst::Tool> analysts;
  std::string sense_tool;  // "" if it has no context
  Name sense;

  // Null if there is none of that name.
  const ToolSpec* tool(std::string_view name) const;
};

// Checks the whole document. A misspelt key or value, which Snowflake would store and ignore, is an Error with the
// nearest right spelling. Keys in `others` are the caller's to read.
Specification read_specification(const Yaml& document, Warnings& warnings, std::vector<std::string> others = {});

// For a specification that comes as JSON. Its errors have no places.
Yaml as_yaml(const nlohmann::ordered_json& json);

// Completes the names of views, functions and the like from `home`.
void qualify(Specification& specification, const session::Namespace& home);

// Leaves only the tools that the choice allows. Terms are looked up before any data all the same.
void narrow(Specification& specification, const ToolChoice& choice);

// An agent with these Analyst tools and nothing else.
Specification analysts_only(std::vector<analyst::Tool> analysts);

}  // namespace glossa::agent
