#pragma once

#include <string_view>
#include <vector>

namespace glossa::graph {

inline constexpr std::size_t kMaxCypherBytes = 65'536;

struct Token {
  enum class Kind { Word, QuotedWord, String, Number, Symbol, End };

  Kind kind = Kind::End;
  std::string_view text;  // as written, within the query

  // Whether it is this symbol, or this keyword in any case.
  bool is(std::string_view spelling) const;
  bool is_name() const { return kind == Kind::Word || kind == Kind::QuotedWord; }
  // Without its backticks.
  std::string_view name() const { return kind == Kind::QuotedWord ? text.substr(1, text.size() - 2) : text; }
};

// Cypher without its white space and comments. A symbol is one character, or "..".
// Throws an Error at whatever a server might split in another way: a Unicode escape that could end a string or a
// comment, or stand in a name; a number that runs into a word; a space or a dash that is not ASCII.
std::vector<Token> tokenise(std::string_view cypher);

}  // namespace glossa::graph
