#pragma once

// The files of a project.

#include <string>
#include <vector>

#include "base/yaml.h"

namespace glossa::project {

// The named files, and the .sql, .yaml and .yml files under the named folders, hidden ones aside, each folder by path.
std::vector<std::string> find_files(const std::vector<std::string>& paths);

bool is_script(const std::string& path);

// In the order that they are applied.
enum class YamlKind { SemanticView, Ontology, Agent };

// By its top-level keys. An Error if it is none of them.
YamlKind kind_of(const Yaml& document);

}  // namespace glossa::project
