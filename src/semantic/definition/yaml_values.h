#pragma once

// The scalars and short lists of a view's YAML.

#include "semantic/definition.h"

namespace glossa::semantic {

// The identifier that a scalar stands for. A blank one is an Error.
Reference reference(const Yaml& node);
// A list of identifiers, or just one.
std::vector<Reference> references(const Yaml& node);
// From the keys `database`, `schema` and `last`. Leading parts may be left out; a missing schema is that of `nearby`.
Name qualified_name(const Yaml& node, std::string_view last, const Name& nearby = {});
// Without blank ones.
std::vector<std::string> synonyms(const Yaml& owner);
// A variable's default as SQL. Text and dates need no quotes in YAML, but a literal or a call is taken as written.
std::string default_as_sql(const std::string& text, Type type);
std::int64_t whole_number(const Yaml& node);

}  // namespace glossa::semantic
