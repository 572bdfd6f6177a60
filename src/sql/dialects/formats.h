#pragma once

// Snowflake's format strings in DuckDB's terms. Each takes a text literal, and throws what it cannot translate.

#include "sql/ast.h"

namespace glossa::sql {

enum class DateUse { Print, Read, ReadWallClock };

// A format of strftime, or of strptime. One for a wall clock has no offset from UTC.
std::string date_format(const Expr& format, DateUse use);
// A template, as in the function table, that prints {1}.
std::string number_format(const Expr& format);
// Parameters of a regular expression as the flags that start its pattern: "(?i)".
std::string regex_flags(const Expr& parameters);

}  // namespace glossa::sql
