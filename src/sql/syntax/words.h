#pragma once

// The words that mean something to the grammar: keywords, date units, names of types and operators.

#include <span>
#include <string_view>

#include "sql/ast.h"

namespace glossa::sql {

// All take upper case. A reserved word is a name only in quotes or after a dot.
bool is_reserved(std::string_view word);
// A reserved word, or one that starts a clause, and so is an alias only after AS.
bool is_keyword(std::string_view word);

struct DateUnit {
  enum class Kind { Days, Time, Part };  // a length of whole days, a shorter one, or only a part to extract

  std::string_view name;
  Kind kind;
  std::string_view spellings;  // the others, each between spaces
};

std::span<const DateUnit> date_units();
// By any spelling, in any case. Null if there is none.
const DateUnit* find_date_unit(std::string_view spelling);
// Which argument of a function is a date unit, if any is.
std::optional<std::size_t> unit_argument(std::string_view function);

// How tightly operators bind, loosest first.
enum class Precedence { Or, And, Not, Comparison, Sum, Product, Sign, Primary };

struct Operator {
  std::string_view text;
  Precedence precedence;
};

const Operator& describe(Op op);
inline Precedence tighter(Precedence level) { return static_cast<Precedence>(static_cast<int>(level) + 1); }
// =, <>, <, <=, > or >=.
inline bool is_comparison(Op op) { return op >= Op::Equal && op <= Op::GreaterEqual; }

}  // namespace glossa::sql
