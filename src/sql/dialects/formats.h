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
// What a cast reads in a text: 'w' a date with any time of day, 'h' a time of day, 'z' an offset from UTC or "". Each
// is a text in ISO's spelling, and the first two are NULL for a text that is not one. Engines each take other
// spellings.
ExprPtr in_iso_spelling(char part, const ExprPtr& text);
// A definition that prints $1.
std::string number_format(const Expr& format);
// Parameters of a regular expression as the flags that start its pattern: "(?i)".
std::string regex_flags(const Expr& parameters);

struct RegexRules {
  std::string_view end_of_text;
  bool longest = false;       // of two ways to match, the engine takes the longer, and DuckDB the first
  bool replaces_all = false;  // only DuckDB leaves an empty match alone that follows another
};

// A regular expression in the few constructs that mean the same to all engines. `flags` are from regex_flags().
// Nothing if it has another.
std::optional<std::string> portable_regex(std::string_view pattern, std::string_view flags, const RegexRules& rules);

}  // namespace glossa::sql
