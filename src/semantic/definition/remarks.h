#pragma once

#include "semantic/view.h"

namespace glossa::semantic {

// Checks what a view carries beside its tables and members: synonyms, tags, verified queries and settings.
void check_remarks(const View& view, Warnings& warnings);

}  // namespace glossa::semantic
