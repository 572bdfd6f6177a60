#pragma once

// What must hold for any input. Refusing it with an Error is always right; anything else that is thrown is a fault.

#include <string>

namespace glossa::fuzz {

// A query prints as text that parses to the same tree, and what binds can be rendered for DuckDB.
void check_query(const std::string& text);
// A view, in YAML or DDL, prints in both forms as text that loads again, and each of its members can be planned.
void check_view(const std::string& text);

}  // namespace glossa::fuzz
