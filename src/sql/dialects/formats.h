#pragma once

// Snowflake's format strings in an engine's terms. Each takes a text literal, and throws what it cannot translate.

#include "sql/ast.h"

namespace glossa::sql {

enum class DateUse { Print, Read, ReadWallClock };

// For DuckDB: a format of strftime, or of strptime. One for a wall clock has no offset from UTC.
std::string date_format(const Expr& format, DateUse use);
// TO_CHAR(date, format) as simpler functions, for the engines whose own formats are more lenient or follow a locale.
ExprPtr printed_date(Expr call);
// The same for TO_DATE(text, format) and its kin.
ExprPtr read_date(const Expr& call);
// A definition that prints $1.
std::string number_format(const Expr& format);
// Parameters of a regular expression as the flags that start its pattern: "(?i)".
std::string regex_flags(const Expr& parameters);

struct RegexRules {
  std::string_view end_of_text;
  bool longest = false;  // of two ways to match, the engine takes the longer, and DuckDB the first
};

// A regular expression in the few constructs that mean the same to all engines. `flags` are from regex_flags().
// Nothing if it has another.
std::optional<std::string> portable_regex(std::string_view pattern, std::string_view flags, const RegexRules& rules);

}  // namespace glossa::sql
