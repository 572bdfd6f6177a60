#include "sql/parser.h"

#include <algorithm>

#include "base/number.h"
#include "base/text.h"
#include "sql/syntax/grammar.h"
#include "sql/syntax/lexer.h"

namespace glossa::sql {
namespace {

constexpr std::size_t kShownBytes = 40;

bool is_empty(const Statement& statement) { return statement.tokens.size() == 1 && !statement.fault; }

std::string show(const Token& token, const Source& source) {
  if (token.kind == Token::Kind::End) return "the end of the statement";
  if (token.end - token.begin > kShownBytes) return token.kind == Token::Kind::String ? "a string" : "a long word";
  const std::string typed = printable(source.text().substr(token.begin, token.end - token.begin));
  return token.kind == Token::Kind::String ? "the string " + typed : "'" + typed + "'";
}

template <class Read>
auto read_whole(const Source& source, Read read) {
  Parser parser(source);
  auto result = (parser.*read)();
  parser.expect_end();
  return result;
}

}  // namespace

Parser::Parser(const Source& source, std::shared_ptr<const Statement> statement)
    : source_(&source), statement_(std::move(statement)) {}

Parser::Parser(const Source& source) : source_(&source) {
  std::size_t offset = 0;
  Statement statement = read_statement(source, offset);
  while (!statement.fault && offset < source.text().size()) {
    const Statement extra = read_statement(source, offset);
    if (is_empty(extra)) continue;
    statement.fault = extra.fault.value_or(invalid("syntax error: expected one statement, found a second",
                                                   source.span(extra.tokens[0].begin, extra.tokens[0].end))
                                               .hint("remove what follows the semicolon")
                                               .code("001003"));
  }
  statement_ = std::make_shared<const Statement>(std::move(statement));
}

std::vector<Parser> Parser::script(const Source& source) {
  std::vector<Parser> parsers;
  for (std::size_t offset = 0; offset < source.text().size();) {
    Statement statement = read_statement(source, offset);
    if (is_empty(statement)) continue;
    statement.tokens.shrink_to_fit();
    parsers.push_back(Parser(source, std::make_shared<const Statement>(std::move(statement))));
  }
  return parsers;
}

const Source& Parser::source() const { return *source_; }

const Token& Parser::peek(std::size_t ahead) const {
  const std::vector<Token>& tokens = statement_->tokens;
  if (position_ + ahead < tokens.size() - 1) return tokens[position_ + ahead];
  if (statement_->fault) throw Error(*statement_->fault);
  return tokens.back();
}

const Token& Parser::next() {
  const Token& token = peek();
  if (token.kind != Token::Kind::End) ++position_;
  return token;
}

Span Parser::span() const { return source_->span(peek().begin, peek().end); }

bool Parser::at_end() const { return peek().kind == Token::Kind::End; }

std::size_t Parser::match(std::string_view words) const {
  for (std::size_t count = 0;; ++count) {
    const Token& token = peek(count);
    if (token.kind != Token::Kind::Word && token.kind != Token::Kind::Symbol) return 0;
    if (words.empty() || token.text.front() != words.front() || !words.starts_with(token.text)) return 0;
    if (words.size() == token.text.size()) return count + 1;
    if (words[token.text.size()] != ' ') return 0;
    words.remove_prefix(token.text.size() + 1);
  }
}

bool Parser::at(std::string_view words) const { return match(words) > 0; }

bool Parser::accept(std::string_view words) {
  const std::size_t count = match(words);
  position_ += count;
  return count > 0;
}

void Parser::expect(std::string_view words) {
  while (!accept(words)) {
    const std::string word(words.substr(0, words.find(' ')));
    if (!is_plain_identifier(word) && !at(word)) throw unexpected("'" + word + "'");
    if (!accept(word)) throw unexpected(word, {word});
    words.remove_prefix(word.size() + 1);
  }
}

void Parser::expect_end() {
  if (at_end()) return;
  throw unexpected("the end of the statement",
                   {"FROM", "WHERE", "GROUP", "HAVING", "QUALIFY", "ORDER", "LIMIT", "JOIN", "UNION"});
}

Error Parser::unexpected(std::string_view what, const std::vector<std::string>& keywords) const {
  const Token& token = peek();
  std::string hint;
  // A misspelt keyword is often taken for an alias, so that the fault shows one token later.
  for (std::size_t back = 0; back <= std::min<std::size_t>(position_, 1) && hint.empty(); ++back) {
    const Token& word = statement_->tokens[position_ - back];
    if (word.kind != Token::Kind::Word || is_keyword(word.text) || std::ranges::contains(keywords, word.text)) continue;
    if (word.text.size() > 2) hint = did_you_mean(word.text, keywords);
  }
  if (hint.empty() && token.kind == Token::Kind::Word && is_reserved(token.text) && what.contains("name")) {
    hint = token.text + " is a reserved word; as a name it needs double quotes: " + quote_identifier(token.text);
  }
  if (hint.empty() && at_end()) hint = "the statement stops too soon; add " + std::string(what);
  if (hint.empty()) hint = "look for a missing or extra comma, quote or parenthesis here or just before";
  return invalid("syntax error: expected " + std::string(what) + ", found " + show(token, *source_), span())
      .hint(hint)
      .code("001003");
}

std::size_t Parser::position() const { return position_; }

std::string Parser::text_since(std::size_t position) const {
  if (position >= position_) return "";
  const std::size_t begin = statement_->tokens[position].begin;
  return source_->text().substr(begin, statement_->tokens[position_ - 1].end - begin);
}

Span Parser::span_since(std::size_t position) const {
  if (position >= position_) return span();
  return source_->span(statement_->tokens[position].begin, statement_->tokens[position_ - 1].end);
}

std::string Parser::identifier() {
  const Token& token = peek();
  if (token.kind == Token::Kind::QuotedWord) return next().text;
  const bool after_dot = position_ > 0 && statement_->tokens[position_ - 1].text == ".";
  if (token.kind != Token::Kind::Word || (!after_dot && is_reserved(token.text))) throw unexpected("a name");
  return next().text;
}

std::vector<std::string> Parser::identifier_list() {
  std::vector<std::string> names;
  expect("(");
  do names.push_back(identifier());
  while (accept(","));
  expect(")");
  return names;
}

Name Parser::name() {
  const std::size_t start = position_;
  Name name;
  if (at("IDENTIFIER (") && peek(2).kind == Token::Kind::String) {
    expect("IDENTIFIER (");
    const Source text = string_source();
    Parser inner(text);
    do name.parts.push_back(inner.identifier());
    while (inner.accept("."));
    inner.expect_end();
    expect(")");
  } else {
    name.parts.reserve(2);
    name.parts.push_back(identifier());
    if (accept(". .")) name.parts.insert(name.parts.end(), {"PUBLIC", identifier()});
    while (!at(". *") && accept(".")) name.parts.push_back(identifier());
  }
  name.span = span_since(start);
  return name;
}

std::string Parser::string() {
  if (peek().kind != Token::Kind::String) throw unexpected("a string in single quotes");
  return next().text;
}

Source Parser::string_source() {
  const Span origin = span();
  return source_->fragment(string(), origin);
}

std::int64_t Parser::integer() {
  const auto value = parse_number<std::int64_t>(peek().text);
  if (peek().kind != Token::Kind::Number || !value) throw unexpected("a whole number");
  next();
  return *value;
}

OrderKey Parser::order_key() { return Grammar(*this).order_key(); }
ExprPtr Parser::expression() { return Grammar(*this).expression(); }
QueryPtr Parser::query() { return Grammar(*this).query(); }
TableRefPtr Parser::tables() { return Grammar(*this).tables(); }

bool Parser::at_query() const {
  Parser ahead = *this;
  while (ahead.at("(")) ahead.next();
  return ahead.at("SELECT") || ahead.at("WITH");
}

ExprPtr parse_expression(const Source& source) { return read_whole(source, &Parser::expression); }
QueryPtr parse_query(const Source& source) { return read_whole(source, &Parser::query); }
Name parse_name(const Source& source) { return read_whole(source, &Parser::name); }

bool ends_statement(std::string_view text) {
  const Source source("", std::string(text));
  bool ended = false;
  for (std::size_t offset = 0; offset < source.text().size();) {
    const Statement statement = read_statement(source, offset);
    ended = statement.terminated || (ended && is_empty(statement));
  }
  return ended;
}

}  // namespace glossa::sql
