#pragma once

#include "base/yaml.h"
#include "session/context.h"

namespace glossa::project {

// Makes the catalog hold what the files define. `context` is in Apply mode; the caller commits, or for a plan does not.
// With `prune`, what was once applied from these paths and is no longer in them is dropped.
// Gives a row for each change: create, update or drop, and the kind and name of what changed.
ResultSet apply(session::Context& context, const std::vector<std::string>& paths, bool prune);

// One YAML file, into the current schema, with no record of where it came from.
void apply_document(session::Context& context, const Yaml& document, const Source& source);

}  // namespace glossa::project
