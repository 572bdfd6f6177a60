#pragma once

#include "base/yaml.h"

namespace glossa {

// Block-style YAML that parse_yaml() reads back as the same scalars. A `quoted` scalar is text to any other reader too.
std::string write_yaml(const Yaml& node);

}  // namespace glossa
