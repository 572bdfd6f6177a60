#pragma once

// Objects as the statements that define them. See Registry::printers.

#include "session/context.h"

namespace glossa::session {

// As the parser reads them back, whatever they hold.
std::string spell(const Name& name);
std::string spell(const Column& column);  // with its type
std::string spell_list(const std::vector<std::string>& identifiers);
std::string spell_text(std::string_view text);
// The same, but as it is between $$ where it can be.
std::string spell_document(std::string_view text);

// FROM SPECIFICATION, on a line of its own, and that JSON as YAML.
std::string specification_clause(const std::string& json);

// CREATE, the kind and the full name.
std::string create_clause(const catalog::Snapshot& snapshot, const catalog::Object& object);
// " COMMENT = '...'", or "".
std::string comment_clause(const catalog::Object& object);

// The printer of a kind whose body is its specification.
std::string print_specified(const catalog::Snapshot& snapshot, const catalog::Object& object);

}  // namespace glossa::session
