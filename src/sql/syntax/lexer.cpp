#include "sql/syntax/lexer.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.h"

namespace glossa::sql {
namespace {

constexpr auto kNowhere = std::string_view::npos;
constexpr std::array<std::string_view, 9> kPairs = {"::", "||", "<=", ">=", "<>", "!=", "=>", ":=", "->"};
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

bool starts_word(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$'; }
bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

void append_utf8(std::string& text, unsigned code) {
  if (code >= 0x10000) text += static_cast<char>(0xF0 | code >> 18);
  if (code >= 0x800) text += static_cast<char>(code >= 0x10000 ? 0x80 | (code >> 12 & 0x3F) : 0xE0 | code >> 12);
  if (code >= 0x80) text += static_cast<char>(code >= 0x800 ? 0x80 | (code >> 6 & 0x3F) : 0xC0 | code >> 6);
  text += static_cast<char>(code >= 0x80 ? 0x80 | (code & 0x3F) : code);
}

class Lexer {
 public:
  Lexer(const Source& source, std::size_t& offset) : source_(source), text_(source.text()), at_(offset) {}

  Statement run() && {
    std::vector<Token>& tokens = statement_.tokens;
    tokens.reserve(std::min<std::size_t>((text_.size() - at_) / 4 + 2, 128));
    skip_blanks();
    const std::size_t start = at_;
    for (; at_ < text_.size() && text_[at_] != ';'; skip_blanks()) {
      Token token{.begin = at_};
      token.kind = read(token.text);
      token.end = at_;
      if (tokens.size() == kMaxStatementTokens || at_ - start > kMaxStatementBytes) too_long(start);
      if (!statement_.fault) tokens.push_back(std::move(token));
    }
    if (const auto bad = first_invalid_utf8(text_.substr(start, at_ - start))) {
      fail("the text is not valid UTF-8", start + *bad, 1, "save the file as UTF-8");
    }
    const std::size_t end = tokens.empty() ? at_ : tokens.back().end;
    tokens.push_back({.begin = end, .end = end});
    statement_.terminated = at_ < text_.size();
    if (statement_.terminated) ++at_;
    return std::move(statement_);
  }

 private:
  char peek(std::size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }
  bool at(std::string_view text) const { return text_.substr(at_).starts_with(text); }

  void fail(std::string_view message, std::size_t begin, std::size_t size, std::string_view hint) {
    if (statement_.fault) return;
    statement_.fault = invalid("syntax error: " + std::string(message), source_.span(begin, begin + size))
                           .hint(std::string(hint))
                           .code("001003");
  }

  void too_long(std::size_t start) {
    if (statement_.fault) return;
    statement_.fault = Error(ErrorKind::Limit, "the statement is too long")
                           .at(source_.span(start, start + 1))
                           .hint("a statement may have 16 MiB and 2,000,000 tokens; load bulk data from a file");
  }

  // The text between a two-character opener here and `closer`.
  std::string_view enclosed(std::string_view closer, std::string_view what) {
    const std::size_t begin = at_ + 2;
    const std::size_t end = text_.find(closer, begin);
    if (end == kNowhere) fail("unterminated " + std::string(what), at_, 2, "close it with " + std::string(closer));
    at_ = end == kNowhere ? text_.size() : end + 2;
    return text_.substr(begin, end - begin);
  }

  void skip_blanks() {
    while (at_ < text_.size() && !starts_word(peek())) {
      if (is_space(peek())) {
        ++at_;
      } else if (at(kNoBreakSpace)) {
        at_ += kNoBreakSpace.size();
      } else if (at("--") || at("//")) {
        at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
      } else if (at("/*")) {
        enclosed("*/", "comment");
      } else {
        return;
      }
    }
  }

  Token::Kind read(std::string& text) {
    const std::size_t begin = at_;
    const char first = peek();
    if (first == '$' && peek(1) == '$') {
      text = enclosed("$$", "string");
      return Token::Kind::String;
    }
    if (starts_word(first)) {
      while (starts_word(peek()) || is_digit(peek())) ++at_;
      text = upper(text_.substr(begin, at_ - begin));
      return Token::Kind::Word;
    }
    if (first == '\'' || first == '"') {
      quoted(first, text);
      return first == '"' ? Token::Kind::QuotedWord : Token::Kind::String;
    }
    const bool is_number = is_digit(first) || (first == '.' && is_digit(peek(1)));
    if (is_number) {
      number();
    } else {
      symbol();
    }
    text = text_.substr(begin, at_ - begin);
    return is_number ? Token::Kind::Number : Token::Kind::Symbol;
  }

  void number() {
    const auto digits = [&] {
      while (is_digit(peek())) ++at_;
    };
    digits();
    if (peek() == '.') ++at_;
    digits();
    const std::size_t sign = peek(1) == '+' || peek(1) == '-' ? 1 : 0;
    if ((peek() == 'e' || peek() == 'E') && is_digit(peek(1 + sign))) at_ += 1 + sign;
    digits();
  }

  void symbol() {
    const std::size_t begin = at_;
    const auto byte = static_cast<unsigned char>(peek());
    at_ += std::ranges::contains(kPairs, text_.substr(at_, 2)) ? 2 : 1;
    if (byte > ' ' && byte < 0x7F) return;
    while ((static_cast<unsigned char>(peek()) & 0xC0) == 0x80) ++at_;
    fail("unexpected character", begin, at_ - begin,
         "text goes in straight single quotes, and a name with such characters in straight double quotes");
  }

  void quoted(char quote, std::string& text) {
    const std::size_t begin = at_++;
    while (at_ < text_.size()) {
      const char c = text_[at_++];
      if (c == '\\' && quote == '\'' && at_ < text_.size()) {
        escape(text);
      } else if (c != quote || peek() == quote) {
        text += c;
        if (c == quote) ++at_;
      } else {
        if (quote == '"' && (text.empty() || text.contains('\0'))) {
          fail("a name cannot be empty or hold a NUL", begin, at_ - begin, "text goes in single quotes");
        }
        return;
      }
    }
    fail(quote == '"' ? "unterminated name" : "unterminated string", begin, 1,
         std::string("close it with ") + quote + "; a quote inside is written twice");
  }

  // Takes the `count` digits that start `skip` bytes on, if they are there.
  std::optional<unsigned> digits(std::size_t skip, std::size_t count, int base) {
    if (at_ + skip + count > text_.size()) return std::nullopt;
    unsigned code = 0;
    const char* begin = &text_[at_ + skip];
    if (std::from_chars(begin, begin + count, code, base).ptr != begin + count) return std::nullopt;
    at_ += skip + count;
    return code;
  }

  // What follows a backslash. Before any other character, the backslash is dropped.
  void escape(std::string& text) {
    const std::size_t begin = at_ - 1;
    auto code = peek() == 'u' ? digits(1, 4, 16) : peek() == 'x' ? digits(1, 2, 16) : digits(0, 3, 8);
    if (!code) {
      const std::size_t known = std::string_view("bfnrt0").find(peek());
      text += known == kNowhere ? peek() : "\b\f\n\r\t"[known];
      ++at_;
      return;
    }
    if (*code >> 10 == 0x36 && at("\\u")) {
      const unsigned low = digits(2, 4, 16).value_or(0);
      if (low >> 10 == 0x37) code = 0x10000 + ((*code & 0x3FF) << 10 | (low & 0x3FF));
    }
    if (*code >> 11 == 0x1B) fail("half of a surrogate pair", begin, at_ - begin, "write the character itself");
    append_utf8(text, *code);
  }

  const Source& source_;
  std::string_view text_;
  std::size_t& at_;
  Statement statement_;
};

}  // namespace

Statement read_statement(const Source& source, std::size_t& offset) { return Lexer(source, offset).run(); }

}  // namespace glossa::sql
