#pragma once

#include "sql/parser.h"

namespace glossa::sql {

// The tokens up to a semicolon. The last is always End.
struct Statement {
  std::vector<Token> tokens;
  std::optional<Error> fault;  // the first malformed token, or a limit that was passed
  bool terminated = false;     // by a semicolon
};

// The statement that starts at byte `offset`, which moves past it.
Statement read_statement(const Source& source, std::size_t& offset);

}  // namespace glossa::sql
