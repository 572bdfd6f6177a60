#include "graph/tokens.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/text.h"

namespace glossa::graph {
namespace {

constexpr auto kNowhere = std::string_view::npos;
constexpr std::string_view kDigits = "0123456789_";

bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }
bool in_word(char c) { return !is_ascii(c) || std::isalnum(c) != 0 || c == '_'; }

// Neo4j replaces these escapes before it looks for strings and comments.
void refuse_escaped_delimiters(std::string_view cypher) {
  for (std::size_t at = 0; (at = cypher.find("\\u", at)) != kNowhere;) {
    at = std::min(cypher.find_first_not_of('u', at + 1), cypher.size());
    const std::string_view digits = cypher.substr(at, 4);
    unsigned code = 0;
    const auto [end, fault] = std::from_chars(digits.begin(), digits.end(), code, 16);
    const bool delimits = fault == std::errc{} && end == digits.end() && code < 0x80 &&
                          std::string_view("'\"`\\/*\r\n").contains(static_cast<char>(code));
    // Java would read a sign, or a digit of another script, as part of the number.
    const bool irregular = std::ranges::any_of(digits, [](char c) { return !is_ascii(c) || c == '+' || c == '-'; });
    if (delimits || irregular) throw invalid("write the character itself in place of its \\u escape");
  }
}

class Lexer {
 public:
  explicit Lexer(std::string_view cypher) : text_(cypher) {}

  std::vector<Token> run() {
    std::vector<Token> tokens;
    for (skip_blanks(); at_ < text_.size(); skip_blanks()) {
      const std::size_t begin = at_;
      const Token::Kind kind = read();
      tokens.push_back({kind, text_.substr(begin, at_ - begin)});
    }
    return tokens;
  }

 private:
  char peek(std::size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }
  bool at(std::string_view text) const { return text_.substr(at_).starts_with(text); }
  void skip(std::string_view characters) { at_ = std::min(text_.find_first_not_of(characters, at_), text_.size()); }

  void skip_blanks() {
    while (true) {
      skip(" \t\n\v\f\r");
      if (at("//")) {
        at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
      } else if (at("/*")) {
        const std::size_t end = text_.find("*/", at_ + 2);
        if (end == kNowhere) throw invalid("a comment is not closed");
        at_ = end + 2;
      } else {
        return;
      }
    }
  }

  Token::Kind read() {
    const char first = peek();
    if (first == '\'' || first == '"') return string(first);
    if (first == '`') return quoted_word();
    if (is_digit(first)) return number();
    if (in_word(first)) return word();
    if (first == '\\') throw invalid("an escape may stand only in a string; write the character itself");
    if (std::isgraph(first) == 0) throw invalid("a control character may stand only in a string");
    at_ += at("..") ? 2 : 1;
    return Token::Kind::Symbol;
  }

  Token::Kind string(char quote) {
    for (++at_; at_ < text_.size(); at_ += peek() == '\\' ? 2 : 1) {
      if (peek() != quote) continue;
      ++at_;
      return Token::Kind::String;
    }
    throw invalid("a string is not closed");
  }

  Token::Kind quoted_word() {
    while (peek() == '`') {
      const std::size_t end = text_.find_first_of("`\\", at_ + 1);
      if (end == kNowhere) throw invalid("a name in backticks is not closed");
      if (text_[end] == '\\') throw invalid("a name may not hold a backslash; write the character itself");
      at_ = end + 1;
    }
    return Token::Kind::QuotedWord;
  }

  Token::Kind number() {
    if (at("0x") || at("0o")) {
      at_ += 2;
      skip("0123456789abcdefABCDEF_");
    }
    skip(kDigits);
    if (peek() == '.' && peek(1) != '.') ++at_;
    skip(kDigits);
    const std::size_t sign = peek(1) == '+' || peek(1) == '-' ? 1 : 0;
    if ((peek() == 'e' || peek() == 'E') && is_digit(peek(1 + sign))) at_ += 1 + sign;
    skip(kDigits);
    if (in_word(peek()) || peek() == '$') throw invalid("a number runs into a word; put a space between them");
    return Token::Kind::Number;
  }

  Token::Kind word() {
    while (in_word(peek())) {
      const std::size_t begin = at_++;
      if (is_ascii(text_[begin])) continue;
      while ((static_cast<unsigned char>(peek()) & 0xC0) == 0x80) ++at_;
      const std::string_view character = text_.substr(begin, at_ - begin);
      if (words(character).empty()) {
        throw invalid(fmt::format("the character '{}' may stand only in a string or in backticks", character));
      }
    }
    if (peek() == '$') throw invalid("a word runs into $; put a space between them");
    return Token::Kind::Word;
  }

  std::string_view text_;
  std::size_t at_ = 0;
};

}  // namespace

bool Token::is(std::string_view spelling) const {
  return (kind == Kind::Word || kind == Kind::Symbol) && equals_ignoring_case(text, spelling);
}

std::vector<Token> tokenise(std::string_view cypher) {
  if (cypher.size() > kMaxCypherBytes) throw invalid(fmt::format("the query is longer than {} bytes", kMaxCypherBytes));
  if (first_invalid_utf8(cypher)) throw invalid("the query is not UTF-8 text");
  refuse_escaped_delimiters(cypher);
  return Lexer(cypher).run();
}

}  // namespace glossa::graph
