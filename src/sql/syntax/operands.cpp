// Literals, names, and the expressions that start with a bracket or a keyword.

#include <algorithm>
#include <array>

#include "base/number.h"
#include "base/text.h"
#include "sql/syntax/grammar.h"
#include "sql/tree.h"

namespace glossa::sql {
namespace {

using Kind = Expr::Kind;

constexpr int kMaxDigits = 38;
constexpr auto kBareFunctions = std::to_array<std::string_view>(
    {"CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "CURRENT_USER", "LOCALTIME", "LOCALTIMESTAMP"});
// Reserved, yet functions too.
constexpr auto kReservedFunctions = std::to_array<std::string_view>({"INSERT", "LIKE", "ILIKE", "RLIKE", "REGEXP"});

std::optional<Value> exact_value(std::string_view text) {
  if (const auto integer = parse_number<std::int64_t>(text)) return *integer;
  const std::size_t mark = text.find_first_of("eE");
  std::string digits(text.substr(0, mark));
  std::int64_t scale = 0;
  if (const std::size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    scale = static_cast<std::int64_t>(digits.size() - point);
  }
  if (mark != std::string_view::npos) {
    const auto exponent = parse_number<int>(text.substr(mark + (text[mark + 1] == '+' ? 2 : 1)));
    if (!exponent) return std::nullopt;
    scale -= *exponent;
  }
  if (std::abs(scale) >= kMaxDigits) return std::nullopt;
  for (; scale < 0; ++scale) digits += '0';
  digits.erase(0, digits.find_first_not_of('0'));
  if (std::ssize(digits) <= scale) digits.insert(0, scale + 1 - digits.size(), '0');
  if (digits.size() > kMaxDigits) return std::nullopt;
  if (scale > 0) digits.insert(digits.size() - scale, ".");
  if (const auto integer = parse_number<std::int64_t>(digits)) return *integer;
  return Decimal{digits};
}

Error bad_interval(Span span) {
  return invalid("syntax error: invalid interval", span).hint("write it as INTERVAL '3 days'").code("001003");
}

}  // namespace

std::optional<Value> number_value(std::string_view digits) {
  if (auto exact = exact_value(digits)) return exact;
  const auto real = parse_number<double>(digits);
  if (!real) return std::nullopt;
  return exact_value(to_text(*real)).value_or(*real);
}

ExprPtr Grammar::operand() {
  const std::size_t start = in_.position();
  switch (in_.peek().kind) {
    case Token::Kind::String:
      return finish({.value = in_.next().text}, start);
    case Token::Kind::Number:
      if (auto value = number_value(in_.next().text)) return finish({.value = std::move(*value)}, start);
      throw invalid("the number is out of range", in_.span_since(start)).hint("a FLOAT reaches about 1e308");
    case Token::Kind::Word:
      if (ExprPtr special = word_operand()) return special;
      break;
    case Token::Kind::QuotedWord:
      break;
    default:
      if (in_.at("(")) return parenthesized();
      if (in_.at("[") || in_.at("{")) return collection();
      throw in_.unexpected("an expression");
  }
  Name name = in_.name();
  if (in_.accept(". *")) return finish({.kind = Kind::Star, .name = std::move(name)}, start);
  if (in_.at("(")) {
    ExprPtr call = function_call(name.show(), start);
    if (name.parts.size() == 1 && name.show() == name.last()) return call;
    Expr stored = *call;
    stored.name = std::move(name);
    return share(std::move(stored));
  }
  return finish({.kind = Kind::Column, .name = std::move(name)}, start);
}

// Null if the word is a name.
ExprPtr Grammar::word_operand() {
  const std::size_t start = in_.position();
  const std::string& word = in_.peek().text;
  const Token::Kind second = in_.peek(1).kind;
  if (word == "INTERVAL" && (second == Token::Kind::String || second == Token::Kind::Number)) return interval();
  if (second == Token::Kind::String && (word == "DATE" || word == "TIME" || word.starts_with("TIMESTAMP"))) {
    return typed_literal();
  }
  if (word == "X" && second == Token::Kind::String && in_.peek(1).begin == in_.peek().end) {
    in_.next();
    return finish({.kind = Kind::Cast, .type = {Type::Kind::Binary}, .args = {operand()}}, start);
  }
  if (!is_reserved(word)) return nullptr;
  if (in_.accept("NULL")) return finish({}, start);
  if (in_.accept("TRUE") || in_.accept("FALSE")) return finish({.value = word == "TRUE"}, start);
  if (word == "CASE") return case_expression();
  if (word == "CAST" || word == "TRY_CAST") return cast_expression();
  if (in_.accept("EXISTS")) return finish({.kind = Kind::Exists, .query = parenthesized_query()}, start);
  const bool bare = std::ranges::contains(kBareFunctions, word);
  const bool called = second == Token::Kind::Symbol && in_.peek(1).text == "(";
  if (!bare && !(called && std::ranges::contains(kReservedFunctions, word))) {
    throw in_.unexpected("a name or an expression");
  }
  in_.next();
  return called ? function_call(word, start) : finish({.kind = Kind::Call, .function = word}, start);
}

ExprPtr Grammar::subquery(QueryPtr first, std::size_t start) {
  if (!first) {
    first = query();
  } else if (at_query_tail()) {
    first = share(query_from(*first, start));
  }
  return finish({.kind = Kind::Subquery, .query = std::move(first)}, start);
}

ExprPtr Grammar::parenthesized() {
  const std::size_t start = in_.position();
  in_.expect("(");
  std::vector<ExprPtr> items = at_query_start() ? std::vector{subquery(nullptr, start)} : expressions();
  if (items.size() == 1 && items[0]->kind == Kind::Subquery) items[0] = subquery(items[0]->query, start);
  in_.expect(")");
  return items.size() == 1 ? items[0] : apply(Op::Row, std::move(items), start);
}

// [1, 2] or {'a': 1}.
ExprPtr Grammar::collection() {
  const std::size_t start = in_.position();
  const bool object = in_.next().text == "{";
  const std::string_view closer = object ? "}" : "]";
  Expr call{.kind = Kind::Call, .function = object ? "OBJECT_CONSTRUCT" : "ARRAY_CONSTRUCT"};
  while (!in_.accept(closer)) {
    if (!call.args.empty()) in_.expect(",");
    if (object) {
      call.args.push_back(literal(in_.string()));
      in_.expect(":");
    }
    call.args.push_back(expression());
  }
  return finish(std::move(call), start);
}

// CASE x WHEN y becomes CASE WHEN x = y.
ExprPtr Grammar::case_expression() {
  const std::size_t start = in_.position();
  in_.expect("CASE");
  const Mark before = mark();
  const ExprPtr subject = in_.at("WHEN") ? nullptr : expression();
  const std::size_t size = size_since(before);
  Expr choice{.kind = Kind::Case};
  do {
    in_.expect("WHEN");
    const std::size_t when = in_.position();
    const ExprPtr test = expression();
    repeat(size);
    choice.args.push_back(subject ? apply(Op::Equal, {subject, test}, when) : test);
    in_.expect("THEN");
    choice.args.push_back(expression());
  } while (in_.at("WHEN"));
  if (in_.accept("ELSE")) choice.args.push_back(expression());
  if (!in_.accept("END")) throw in_.unexpected("WHEN, ELSE or END", {"WHEN", "ELSE", "END"});
  return finish(std::move(choice), start);
}

ExprPtr Grammar::cast_expression() {
  const std::size_t start = in_.position();
  Expr cast{.kind = Kind::Cast, .or_null = in_.next().text == "TRY_CAST"};
  in_.expect("(");
  cast.args.push_back(expression());
  in_.expect("AS");
  cast.type = in_.type();
  in_.expect(")");
  return finish(std::move(cast), start);
}

ExprPtr Grammar::typed_literal() {
  const std::size_t start = in_.position();
  const Type type = in_.type();
  const ExprPtr text = operand();
  const auto& written = std::get<std::string>(text->value);
  if (type.kind == Type::Kind::Date) {
    if (const auto date = Date::parse(written)) return finish({.value = *date}, start);
  } else if (type.kind == Type::Kind::Timestamp) {
    if (const auto moment = Timestamp::parse(written)) return finish({.value = *moment}, start);
  }
  return finish({.kind = Kind::Cast, .type = type, .args = {text}}, start);
}

// INTERVAL '3 days', INTERVAL '3' DAY or INTERVAL 3 DAY. INTERVAL '1 year, 2 days' is a sum of intervals.
ExprPtr Grammar::interval() {
  const std::size_t start = in_.position();
  in_.expect("INTERVAL");
  const std::string& text = in_.next().text;
  std::vector<ExprPtr> terms;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find(',', begin), text.size());
    std::string_view term = trim(std::string_view(text).substr(begin, end - begin));
    if (term.starts_with('+')) term.remove_prefix(1);
    const std::size_t split = std::min(term.find_first_not_of("-0123456789"), term.size());
    std::string_view spelling = trim(term.substr(split));
    if (spelling.empty()) {
      const bool follows = in_.peek().kind == Token::Kind::Word && find_date_unit(in_.peek().text) != nullptr;
      spelling = follows ? std::string_view(in_.next().text) : "SECOND";
    }
    const auto count = parse_number<std::int64_t>(term.substr(0, split));
    const DateUnit* unit = find_date_unit(spelling);
    if (!count || unit == nullptr || unit->kind == DateUnit::Kind::Part) throw bad_interval(in_.span_since(start));
    terms.push_back(
        finish({.kind = Kind::Interval, .function = std::string(unit->name), .args = {literal(*count)}}, start));
    begin = end + 1;
  }
  return terms.size() == 1 ? terms[0] : apply(Op::Add, std::move(terms), start);
}

}  // namespace glossa::sql
