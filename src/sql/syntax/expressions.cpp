// Operators.

#include <algorithm>
#include <array>

#include "sql/syntax/grammar.h"
#include "sql/tree.h"

namespace glossa::sql {
namespace {

using Kind = Expr::Kind;

constexpr std::array kInfix = {Op::Or,        Op::And,     Op::Equal,        Op::NotEqual, Op::Less,
                               Op::LessEqual, Op::Greater, Op::GreaterEqual, Op::Add,      Op::Subtract,
                               Op::Multiply,  Op::Divide,  Op::Modulo,       Op::Concat};

Op opposite(Op comparison) {
  constexpr std::array kOpposites = {Op::NotEqual, Op::Equal, Op::GreaterEqual, Op::Greater, Op::LessEqual, Op::Less};
  return kOpposites.at(static_cast<int>(comparison) - static_cast<int>(Op::Equal));
}

// The negative of a number that is not negative already.
std::optional<Value> negated(const Expr& expr) {
  if (expr.kind != Kind::Literal || as_number(expr.value).value_or(-1) < 0) return std::nullopt;
  if (as_number(expr.value) == 0) return expr.value;
  if (const auto* integer = std::get_if<std::int64_t>(&expr.value)) return -*integer;
  if (const auto* real = std::get_if<double>(&expr.value)) return -*real;
  return Decimal{"-" + std::get<Decimal>(expr.value).digits};
}

}  // namespace

Grammar::Level::Level(Grammar& grammar) : grammar_(grammar), deepest_before_(grammar.deepest_) {
  grammar_.deepest_ = grammar_.depth_++;
  grammar_.deepen();
}

Grammar::Level::~Level() {
  --grammar_.depth_;
  grammar_.deepest_ = std::max(grammar_.deepest_, deepest_before_);
}

void Grammar::deepen() {
  if (++deepest_ <= kMaxNesting) return;
  throw Error(ErrorKind::Limit, "the statement is nested too deeply")
      .at(in_.span())
      .hint("the limit is " + std::to_string(kMaxNesting) + " levels; move some of them into a WITH clause");
}

void Grammar::repeat(std::size_t size) {
  copied_ += size;
  if (copied_ <= kMaxStatementTokens) return;
  throw Error(ErrorKind::Limit, "the statement is too long once its CASE and LIKE operands are written out")
      .at(in_.span())
      .hint("compute the operand in a subquery");
}

ExprPtr Grammar::finish(Expr expr, std::size_t start) const {
  expr.span = in_.span_since(start);
  return share(std::move(expr));
}

ExprPtr Grammar::apply(Op op, std::vector<ExprPtr> args, std::size_t start) const {
  return finish({.kind = Kind::Operator, .op = op, .args = std::move(args)}, start);
}

std::optional<Op> Grammar::peek_operator() const {
  const Token& token = in_.peek();
  if (token.kind == Token::Kind::Word) {
    if (token.text == "AND") return Op::And;
    return token.text == "OR" ? std::optional(Op::Or) : std::nullopt;
  }
  if (token.kind != Token::Kind::Symbol || token.text == "," || token.text == ")") return std::nullopt;
  if (token.text == "!=") return Op::NotEqual;
  const auto* found = std::ranges::find(kInfix, token.text, [](Op op) { return describe(op).text; });
  return found == kInfix.end() ? std::nullopt : std::optional(*found);
}

ExprPtr Grammar::expression(Precedence loosest) {
  const Level level(*this);
  const Mark start = mark();
  ExprPtr left = prefixed();
  for (;; deepen()) {
    if (const std::optional<Op> op = peek_operator()) {
      if (describe(*op).precedence < loosest) return left;
      left = chain(*op, std::move(left), start.position);
    } else if (ExprPtr test = loosest <= Precedence::Comparison ? predicate(left, start) : nullptr) {
      left = std::move(test);
    } else {
      return left;
    }
  }
}

ExprPtr Grammar::chain(Op op, ExprPtr left, std::size_t start) {
  const bool logical = op == Op::And || op == Op::Or;
  const bool flat = logical || op == Op::Add || op == Op::Concat;
  std::vector<ExprPtr> args;
  args.reserve(2);
  const auto add = [&](ExprPtr operand, bool merge) {
    if (merge && operand->kind == Kind::Operator && operand->op == op) {
      args.insert(args.end(), operand->args.begin(), operand->args.end());
    } else {
      args.push_back(std::move(operand));
    }
  };
  add(std::move(left), flat);
  do {
    in_.next();
    if (is_comparison(op) && (in_.at("ANY") || in_.at("SOME") || in_.at("ALL"))) return quantified(op, args[0], start);
    add(expression(tighter(describe(op).precedence)), logical);
  } while (flat && peek_operator() == op);
  return apply(op, std::move(args), start);
}

// `x > ALL (q)` is `NOT x <= ANY (q)`, and `= ANY` is IN.
ExprPtr Grammar::quantified(Op op, const ExprPtr& left, std::size_t start) {
  const bool all = in_.next().text == "ALL";
  Expr any{.kind = Kind::InSubquery, .args = {left}, .query = parenthesized_query()};
  if (all) op = opposite(op);
  if (op != Op::Equal) any.op = op;
  const ExprPtr test = finish(std::move(any), start);
  return all ? apply(Op::Not, {test}, start) : test;
}

// Null if none follows.
ExprPtr Grammar::predicate(const ExprPtr& left, Mark start) {
  if (in_.peek().kind != Token::Kind::Word) return nullptr;
  if (in_.accept("IS")) return is_predicate(left, start.position);
  if (in_.at("COLLATE")) throw unsupported("COLLATE", in_.span()).hint("compare LOWER(...) or use ILIKE");
  const bool negative = in_.at("NOT") && in_.peek(1).kind == Token::Kind::Word;
  const std::string_view word = in_.peek(negative ? 1 : 0).text;
  const bool regex = word == "RLIKE" || word == "REGEXP";
  if (word != "IN" && word != "BETWEEN" && word != "LIKE" && word != "ILIKE" && !regex) return nullptr;
  if (negative) in_.next();
  in_.next();

  ExprPtr test;
  if (regex) {
    test = finish({.kind = Kind::Call, .function = "REGEXP_LIKE", .args = {left, expression(Precedence::Sum)}},
                  start.position);
  } else if (word == "BETWEEN") {
    const ExprPtr low = expression(Precedence::Sum);
    in_.expect("AND");
    test = apply(Op::Between, {left, low, expression(Precedence::Sum)}, start.position);
  } else if (word == "IN") {
    in_.expect("(");
    std::vector<ExprPtr> args = at_query_start() ? std::vector{subquery(nullptr, in_.position())} : expressions();
    if (args.size() == 1 && args[0]->kind == Kind::Subquery) {
      const QueryPtr query = subquery(args[0]->query, start.position)->query;
      in_.expect(")");
      test = finish({.kind = Kind::InSubquery, .args = {left}, .query = query}, start.position);
    } else {
      in_.expect(")");
      args.insert(args.begin(), left);
      test = apply(Op::In, std::move(args), start.position);
    }
  } else {
    test = like_predicate(word == "LIKE" ? Op::Like : Op::ILike, left, start);
  }
  return negative ? apply(Op::Not, {test}, start.position) : test;
}

ExprPtr Grammar::is_predicate(const ExprPtr& left, std::size_t start) {
  const bool negative = in_.accept("NOT");
  if (in_.accept("NULL")) {
    const ExprPtr test = apply(Op::IsNull, {left}, start);
    return negative ? apply(Op::Not, {test}, start) : test;
  }
  if (in_.at("TRUE") || in_.at("FALSE")) {
    return apply(negative ? Op::DistinctFrom : Op::NotDistinctFrom, {left, operand()}, start);
  }
  if (!in_.accept("DISTINCT FROM")) throw in_.unexpected("NULL or DISTINCT FROM", {"NULL", "NOT", "DISTINCT"});
  return apply(negative ? Op::NotDistinctFrom : Op::DistinctFrom, {left, expression(Precedence::Sum)}, start);
}

// LIKE ANY and LIKE ALL become OR and AND.
ExprPtr Grammar::like_predicate(Op op, const ExprPtr& left, Mark start) {
  const std::size_t size = size_since(start);
  const bool all = in_.accept("ALL (");
  const bool listed = all || in_.accept("ANY (");
  std::vector<ExprPtr> tests = listed ? expressions() : std::vector{expression(Precedence::Sum)};
  if (listed) in_.expect(")");
  const ExprPtr escape = in_.accept("ESCAPE") ? literal(in_.string()) : nullptr;
  repeat(size * (tests.size() - 1));
  for (ExprPtr& test : tests) {
    test = apply(op, escape ? std::vector{left, test, escape} : std::vector{left, test}, start.position);
  }
  return tests.size() == 1 ? tests[0] : apply(all ? Op::And : Op::Or, std::move(tests), start.position);
}

ExprPtr Grammar::prefixed() {
  const std::size_t start = in_.position();
  if (in_.accept("NOT")) return apply(Op::Not, {expression(Precedence::Not)}, start);
  if (in_.accept("+")) return expression(Precedence::Sign);
  if (in_.accept("-")) {
    const ExprPtr value = expression(Precedence::Sign);
    if (auto negative = negated(*value)) return finish({.value = std::move(*negative)}, start);
    return apply(Op::Negate, {value}, start);
  }
  ExprPtr left = operand();
  bool in_path = false;
  while (ExprPtr longer = suffix(left, in_path, start)) {
    left = std::move(longer);
    deepen();
  }
  return left;
}

// A cast or one step of a path, or null.
ExprPtr Grammar::suffix(const ExprPtr& left, bool& in_path, std::size_t start) {
  if (in_.peek().kind != Token::Kind::Symbol) return nullptr;
  if (in_.accept("::")) {
    in_path = false;
    return finish({.kind = Kind::Cast, .type = in_.type(), .args = {left}}, start);
  }
  ExprPtr key;
  if (in_.accept("[")) {
    key = expression();
    in_.expect("]");
  } else if (in_.accept(":") || (in_path && in_.accept("."))) {
    const Token::Kind kind = in_.peek().kind;
    if (kind != Token::Kind::Word && kind != Token::Kind::QuotedWord) throw in_.unexpected("a key");
    const std::size_t word = in_.position();
    const Token& token = in_.next();
    key = finish({.value = kind == Token::Kind::Word ? in_.text_since(word) : token.text}, word);
  } else {
    return nullptr;
  }
  in_path = true;
  return finish({.kind = Kind::Call, .function = "GET", .args = {left, key}}, start);
}

std::vector<ExprPtr> Grammar::expressions() {
  std::vector<ExprPtr> list;
  do list.push_back(expression());
  while (in_.accept(","));
  return list;
}

OrderKey Grammar::order_key() {
  OrderKey key{expression()};
  key.descending = !in_.accept("ASC") && in_.accept("DESC");
  if (in_.accept("NULLS")) {
    key.nulls_first = in_.accept("FIRST");
    if (!*key.nulls_first && !in_.accept("LAST")) throw in_.unexpected("FIRST or LAST", {"FIRST", "LAST"});
  }
  return key;
}

std::vector<OrderKey> Grammar::order_keys() {
  std::vector<OrderKey> keys;
  do keys.push_back(order_key());
  while (in_.accept(","));
  return keys;
}

}  // namespace glossa::sql
