#pragma once

// Apache Ossie's YAML (once OSI), version 0.1.1. What it cannot say travels in the SNOWFLAKE custom extensions, as JSON
// under the keys of a view's own YAML.

#include "base/yaml.h"
#include "semantic/view.h"

namespace glossa::semantic {

// The same model as a view's own YAML.
std::string yaml_from_ossie(const Yaml& document);
std::string print_ossie(const View& view);

}  // namespace glossa::semantic
