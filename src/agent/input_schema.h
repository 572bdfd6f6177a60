#pragma once

#include "base/json.h"

namespace glossa::agent {

// `arguments` with the schema's defaults filled in, and without the optional ones that are null. Throws an Error that
// names the first place where they break the schema, or an argument that it does not declare.
//
// Checked at any depth: type, enum, const, properties, required, additionalProperties, items, anyOf, oneOf, allOf, and
// the bounds of numbers and of the lengths of strings and arrays.
Json checked_arguments(const Json& schema, Json arguments);

}  // namespace glossa::agent
