#include "sql/dialects/engine_writer.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"
#include "sql/binder/binder.h"
#include "sql/dialects/formats.h"
#include "sql/parser.h"
#include "sql/tree.h"

namespace glossa::sql {
namespace {

ExprPtr with_arguments_of(const Expr& call, const Expr& part) {
  if (part.kind == Expr::Kind::Column) return call.args.at(std::stoul(part.name.last().substr(1)) - 1);
  Expr node = with_children(part, [&](const ExprPtr& child) { return with_arguments_of(call, *child); });
  node.span = call.span;
  if (is_aggregate(part)) {
    node.distinct = node.distinct || call.distinct;
    node.window = call.window;
  }
  return typed(std::move(node));
}

}  // namespace

std::string standard_string(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) quoted.append(c == '\'' ? 2 : 1, c);
  return quoted + "'";
}

ExprPtr defined(std::string_view definition, const Expr& call) {
  std::string text(definition);
  for (std::size_t at = 0; (at = text.find("$U")) != std::string::npos;) {
    const auto unit = std::ranges::find(call.args, kText, [](const ExprPtr& arg) { return arg->type; });
    text.replace(at, 2, std::get<std::string>((*unit)->value));
  }
  const ExprPtr bound = with_arguments_of(call, *parse_expression(Source("definition", text)));
  const bool alike = bound->type == call.type || (bound->type.is_json() && call.type.is_json());
  return alike || call.type == Type{} ? bound
                                      : typed_cast(bound, call.type, call.or_null || call.function.starts_with("TRY_"));
}

std::int64_t whole_factor(const Expr& quotient) {
  constexpr int kMostZeros = 9;
  const Type a = quotient.args[0]->type;
  const Type b = quotient.args[1]->type;
  const int zeros = std::max(a.scale, b.scale);
  return a == kFloat || b == kFloat || zeros > kMostZeros ? 1 : std::llround(std::pow(10, zeros));
}

bool cannot_be_zero(const Expr& divisor) {
  if (divisor.kind == Expr::Kind::Literal) return as_number(divisor.value) != 0;
  return divisor.function == "NULLIFZERO" || (divisor.function == "NULLIF" && as_number(divisor.args[1]->value) == 0);
}

void EngineWriter::identifier(std::string_view name) {
  const bool ours =
      name.size() > 1 && name[0] >= 'a' && name[0] <= 'z' && std::ranges::all_of(name.substr(1), is_digit);
  ours ? put(name) : put(quote_identifier(name));
}

void EngineWriter::order_key(const OrderKey& key) {
  expression(*key.expr);
  direction(key);
}

// In Snowflake NULL is the largest value.
void EngineWriter::direction(const OrderKey& key) {
  put(key.descending ? " DESC" : "");
  put(key.nulls_first.value_or(key.descending) ? " NULLS FIRST" : " NULLS LAST");
}

void EngineWriter::values(const Query& query) {
  put("SELECT * FROM (");
  Writer::values(query);
  put(") AS v");
  std::vector<std::string> names(query.rows[0].size());
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = output_name(i);
  identifiers(names);
}

void EngineWriter::limit(const Query& query) {
  if (query.limit) put(" LIMIT " + std::to_string(*query.limit));
  if (query.offset > 0) put(" OFFSET " + std::to_string(query.offset));
}

void EngineWriter::join(const TableRef& join) {
  constexpr std::array kWords = {" JOIN ",      " LEFT JOIN ",  " RIGHT JOIN ",
                                 " FULL JOIN ", " CROSS JOIN ", " ASOF LEFT JOIN "};
  table(*join.left);
  put(kWords.at(static_cast<std::size_t>(join.join)));
  join_operand(*join.right);
  if (join.join == JoinKind::Cross) return;
  put(" ON ");
  if (join.on) expression(*join.on, join.match ? Precedence::And : Precedence::Or);
  if (join.on && join.match) put(" AND ");
  if (join.match) expression(*join.match);
  if (!join.on && !join.match) put("TRUE");
}

void EngineWriter::enclosed(std::string_view pattern, const Expr& expr) {
  put("(");
  fill(pattern, expr);
  put(")");
}

void EngineWriter::fill(std::string_view pattern, const Expr& expr) {
  for (std::size_t open = pattern.find('{'); open != std::string_view::npos; open = pattern.find('{')) {
    const bool doubled = pattern[open + 1] == '{';
    const std::size_t close = doubled ? open + 1 : pattern.find('}', open);
    put(pattern.substr(0, doubled ? close : open));
    if (!doubled) mark(pattern.substr(open + 1, close - open - 1), expr);
    pattern.remove_prefix(close + 1);
  }
  put(pattern);
}

void EngineWriter::mark(std::string_view mark, const Expr& expr) {
  if (mark[0] >= '1' && mark[0] <= '9') return argument(mark[0] - '1', mark.substr(1), expr);
  const auto unread = [&] {
    return failure(standard_string(expr.type.show()) + " || ' value ''' || {1} || ''' is not recognized'");
  };
  // clang-format off
  switch (mark[0]) {
    case '*': return separated(expr.args, mark.size() > 1 ? mark.substr(1) : ", ", [&](const ExprPtr& arg) { operand(arg); });
    case 'P': return pairs(expr);
    case 'T': return put(type_name(expr.type));
    case 'C': return put(expr.or_null ? "TRY_CAST" : "CAST");
    case 'X': return fill(expr.or_null ? "NULL" : unread(), expr);
    case 'S': return put(whole_factor(expr) > 1 ? " * " + factor(whole_factor(expr)) : "");
    case 'D': return put(expr.distinct ? "DISTINCT " : "");
    case 'I': return put(expr.ignore_nulls ? " IGNORE NULLS" : "");
    case 'K': return operand(expr.within_group[0].expr);
    // A percentile counts from the other end when its key descends.
    case 'R': return put(expr.within_group[0].descending ? " * -1" : "");
    case 'O': return expr.within_group.empty() ? void() : (put(" "), order_by(expr.within_group));
    default: return window(expr, mark[0] == 'E');
  }
  // clang-format on
}

void EngineWriter::argument(std::size_t position, std::string_view how, const Expr& expr) {
  const ExprPtr arg = position < expr.args.size() ? expr.args[position] : nullptr;
  const auto checked = [&] {
    return "CASE WHEN {2} = 0 AND {1} IS NOT NULL THEN " + failure("'Division by zero'") + " ELSE {2} END";
  };
  // clang-format off
  switch (how.empty() ? '|' : how[0]) {
    case '|': return arg ? operand(arg) : put(how.substr(1));
    case '*': return expressions(std::span(expr.args).subspan(position));
    case '!': return put(std::get<std::string>(arg->value));
    case '#': return expression(*defined(number_format(*arg), expr));
    case 'w': case 'h': case 'z': return operand(in_iso_spelling(how[0], arg));
    case '&': return put(arg && std::get<std::string>(arg->value).contains('e') ? "1" : "0");
    case '/': return fill(cannot_be_zero(*arg) ? "{2}" : checked(), expr);
    default: return special_argument(how[0], arg, expr);
  }
  // clang-format on
}

void EngineWriter::pairs(const Expr& expr) {
  for (std::size_t i = 0; i < expr.args.size(); i += 2) {
    put(i == 0 ? "(" : ", (");
    expressions(std::span(expr.args).subspan(i, 2));
    put(")");
  }
}

void EngineWriter::window(const Expr& expr, bool whole_partition) {
  if (!expr.window) return;
  Window window = *expr.window;
  if (whole_partition && !window.frame && !window.order.empty()) {
    window.frame = {.start = {FrameBound::Kind::UnboundedPreceding}, .end = {FrameBound::Kind::UnboundedFollowing}};
  }
  over(window);
}

}  // namespace glossa::sql
