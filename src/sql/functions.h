#pragma once

// The functions that a query may call.

#include <span>
#include <string_view>

#include "sql/ast.h"

namespace glossa::sql {

// One form of a function. Of the rows with one name, a call takes the first whose parameters fit.
struct Function {
  // The last few take their type from the arguments.
  enum class Gives {
    Boolean,
    Integer,
    Float,
    Text,
    Binary,
    Date,
    Time,
    Timestamp,
    TimestampTz,
    Variant,
    Object,
    Array,
    First,
    Last,
    Common,   // that of the `s` parameters
    Total,    // the first's, with all 38 digits
    Rounded,  // the first's, with the scale that the second gives, or 0
    Sized,    // a number with the precision and scale of the `C` parameters
  };

  std::string_view names;  // separated by spaces

  // A letter for each parameter. Those after `?` are optional, and those in parentheses repeat.
  //   Converted if need be:  a anything   s the type common to every s   b boolean   i integer   n number   t text
  //                          d date, time or timestamp   v variant
  //   Of just this type:     I integer   E exact number   N number   T text   Y binary   D date   H time
  //                          M date or timestamp   V variant, object or array   * a star
  //   A constant:            C integer   0 and 1 themselves   F text   U date unit   K day or longer unit   W week
  std::string_view parameters;
  Gives gives;

  // The call in DuckDB's SQL, or kCast, or kCircumstance.
  //   {1} an argument   {2|x} x if it is left out   {*} all   {2*} from the second on   {* || } all, joined so
  //   {P} all, as rows of two   {T} the result's type   {2/} a divisor   {1!} a date unit, bare
  //   {R} ` * -1` if the key of WITHIN GROUP descends   {{ a brace
  //   {1w} {1h} {1z} the date and time, the time and the offset that a text spells
  //   {S} the factor, as ` * 100`, that makes exact arguments whole, so that their quotient is rounded only once
  //   {2%} a date format to print   {2^} one to read   {2@} argument 1 and that, without the offset from UTC
  //   {2#} argument 1 in that number format
  //   {3~} regex parameters as a prefix of the pattern   {3&} the group that they extract
  // These also say what a call may have:
  //   {D} DISTINCT   {O} WITHIN GROUP, as ORDER BY   {K} its one key, which is required   {I} IGNORE NULLS
  //   {A} OVER, on an aggregate   {W} OVER, which is required   {E} the same, and the default frame is the partition
  std::string_view duckdb;

  bool allows(std::string_view mark) const { return duckdb.contains(mark); }
};

// A cast of the first argument to the result's type; a TRY_CAST if the name starts with TRY_.
inline constexpr std::string_view kCast = "cast";
// The binder replaces the call by its value.
inline constexpr std::string_view kCircumstance = "circumstance";

// A function in FROM. Its template is a SELECT, and an argument that is left out is NULL.
struct TableFunction {
  Function function;
  std::vector<std::string> parameter_names;
  Columns columns;
};

std::span<const Function> all_functions();
std::span<const TableFunction> table_functions();

// The forms of a function, in order; none if there is no such function.
std::span<const Function* const> find_function(std::string_view name);
std::vector<std::string> function_names();
// The ways to call a function, for people: "LPAD(text, integer [, text])".
std::vector<std::string> signatures(std::string_view name);

// A call of an aggregate function, without OVER.
bool is_aggregate(const Expr& expr);

}  // namespace glossa::sql
