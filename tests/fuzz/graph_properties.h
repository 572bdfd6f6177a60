#pragma once

// What must hold for any bytes from a Neo4j server, and any Cypher from a model. A breach is a std::logic_error.

#include <string>

namespace glossa::fuzz {

// What decodes can be written as JSON, and encodes to bytes that decode to the same.
void check_packstream(const std::string& bytes);
// Neither the tokens nor the guard's verdict depend on the spaces and comments between tokens, and nothing that
// passes can hide a LOAD CSV that follows it.
void check_cypher(const std::string& text);

}  // namespace glossa::fuzz
