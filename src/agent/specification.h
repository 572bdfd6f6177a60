#pragma once

#include "analyst/source.h"
#include "base/yaml.h"

namespace glossa::agent {

inline constexpr std::size_t kMaxSpecificationBytes = 100'000;

// What the built-in orchestrator takes from an agent's specification.
struct Specification {
  std::string ontology_tool;  // its name; "" if the agent does not search the ontology
  std::vector<analyst::Tool> analysts;
  std::string sense_tool;  // "" if it has no context
  Name sense;
};

// Checks the whole document. A misspelt key or value, which Snowflake would store and ignore, is an Error with the
// nearest right spelling. Keys in `others` are the caller's to read.
Specification read_specification(const Yaml& document, Warnings& warnings, std::vector<std::string> others = {});

}  // namespace glossa::agent
