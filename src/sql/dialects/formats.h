#pragma once

// Snowflake's format strings in DuckDB's terms. Each takes a text literal, and throws what it cannot translate.

#include "sql/ast.h"

namespace glossa::sql {

// A format of strftime, or of strptime.
std::string date_format(const Expr& format, bool reading);
// A template, as in the function table, that prints {1}.
std::string number_format(const Expr& format);
// Parameters of a regular expression as the flags that start its pattern: "(?i)".
std::string regex_flags(const Expr& parameters);

}  // namespace glossa::sql
