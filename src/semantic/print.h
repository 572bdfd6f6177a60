#pragma once

// A resolved view in, text out. Either form reads back as the same view.

#include "semantic/view.h"

namespace glossa::semantic {

// CREATE OR REPLACE SEMANTIC VIEW `name` ...; what only YAML can say goes into WITH EXTENSION.
std::string print_ddl(const View& view, const Name& name);
// In the current spellings. The view is named by the last part of its name.
std::string print_yaml(const View& view);

}  // namespace glossa::semantic
