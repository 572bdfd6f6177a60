#pragma once

// WITH EXTENSION (CA = '...'): a sparse copy of the view's YAML, as JSON, holding what DDL cannot say.

#include "semantic/definition.h"

namespace glossa::semantic {

// Merges the JSON in `definition.view.extension`, which stands at `span` of `source`, into the definition.
void merge_extension(const Source& source, Span span, Definition& definition);

// The extension that the view's DDL needs, or "".
std::string print_extension(const View& view);

}  // namespace glossa::semantic
