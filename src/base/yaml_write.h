#pragma once

#include "base/json.h"

namespace glossa {

// Block-style YAML that parse_yaml() reads back as the same scalars. A `quoted` scalar is text to any other reader too.
std::string write_yaml(const Yaml& node);
// The same for JSON, leaving out the entries of objects that are null or empty.
std::string write_as_yaml(const Json& json);

}  // namespace glossa
