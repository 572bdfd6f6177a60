#pragma once

#include <span>
#include <string_view>

#include "base/error.h"
#include "sql/ast.h"

namespace glossa::sql {

// Of one statement.
inline constexpr std::size_t kMaxStatementBytes = std::size_t{16} << 20;
inline constexpr std::size_t kMaxStatementTokens = 2'000'000;
// Levels of a tree: parentheses, calls, subqueries, joins, and each change of operator along a chain.
inline constexpr int kMaxNesting = 500;

struct Statement;

struct Token {
  enum class Kind { Word, QuotedWord, String, Number, Symbol, End };

  Kind kind = Kind::End;
  std::string text;       // a Word in upper case; a QuotedWord or String without its quotes and escapes
  std::size_t begin = 0;  // bytes of the source's text
  std::size_t end = 0;
};

// A cursor over the tokens of one statement. It reads queries and expressions; later layers use it to read statements
// of their own. `source` must outlive it. A copy keeps its own position, and costs no more than a pointer.
class Parser {
 public:
  // The whole of `source` as one statement; a final semicolon is dropped.
  explicit Parser(const Source& source);
  // One parser for each statement of a script, empty ones aside. A malformed token is an Error only when its statement
  // is read.
  static std::vector<Parser> script(const Source& source);

  const Source& source() const;
  const Token& peek(std::size_t ahead = 0) const;  // End past the last
  const Token& next();
  Span span() const;  // of the next token
  bool at_end() const;

  // `words` is one or more upper-case keywords or symbols, separated by spaces: "IF NOT EXISTS", "COMMENT =", "(".
  bool at(std::string_view words) const;
  bool accept(std::string_view words);
  void expect(std::string_view words);
  void expect_end();
  // "expected <what>, found X" at the next token, with a hint; the nearest of `keywords` if X is close to one.
  Error unexpected(std::string_view what, const std::vector<std::string>& keywords = {}) const;

  std::size_t position() const;
  // The text and the place of what was read since `position`.
  std::string text_since(std::size_t position) const;
  Span span_since(std::size_t position) const;

  std::string identifier();
  std::vector<std::string> identifier_list();  // ( a, b )
  Name name();
  std::string string();
  Source string_source();  // a string whose content is to be parsed in turn
  std::int64_t integer();
  Type type();
  OrderKey order_key();
  // Stops at the first token that cannot continue it.
  ExprPtr expression();
  bool at_query() const;  // SELECT or WITH, under any parentheses
  QueryPtr query();       // also reads VALUES (...), (...)
  TableRefPtr tables();   // what follows FROM

 private:
  Parser(const Source& source, std::shared_ptr<const Statement> statement);
  // How many tokens `words` matches here: all of its words, or 0.
  std::size_t match(std::string_view words) const;

  const Source* source_;
  std::shared_ptr<const Statement> statement_;
  std::size_t position_ = 0;
};

// Each reads the whole of `source`.
ExprPtr parse_expression(const Source& source);
QueryPtr parse_query(const Source& source);
Name parse_name(const Source& source);

// Whether `text` ends outside any string or comment, with a semicolon: time for a prompt to run it.
bool ends_statement(std::string_view text);

}  // namespace glossa::sql
