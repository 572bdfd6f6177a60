#pragma once

#include "sql/ast.h"

namespace glossa::sql {

enum class Dialect {
  Snowflake,   // what users read and write: laid out on several lines, and parsed back to the same tree
  DuckDb,      // needs a bound tree; gives Snowflake's results
  DuckDbWide,  // the same, but slower: it computes in 38 digits where DuckDb overflows at 18

  // These too need a bound tree and give Snowflake's results, in a session whose time zone is the caller's.
  // What an engine lacks, or would compute differently, is an Unsupported error that names it.
  Postgres,
  Trino,
  RemoteSnowflake,
};

std::string render(const Query& query, Dialect dialect);
std::string render(const Expr& expr, Dialect dialect);
// A column's type in CREATE TABLE. In the Snowflake dialect, Parser::type() reads it back as the same Type.
std::string render(Type type, Dialect dialect);
// A text literal.
std::string quote_string(std::string_view text, Dialect dialect);

}  // namespace glossa::sql
