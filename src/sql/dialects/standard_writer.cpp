#include "sql/dialects/standard_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "sql/binder/binder.h"
#include "sql/dialects/lowering.h"
#include "sql/tree.h"

namespace glossa::sql {
namespace {

bool is_sorting(Op op) { return (op >= Op::Less && op <= Op::GreaterEqual) || op == Op::Between; }

}  // namespace

void StandardWriter::call(const Expr& expr) {
  if (expr.window && expr.distinct) throw lacks(expr.function + " with DISTINCT and OVER", expr.span);
  RemoteWriter::call(expr);
}

void StandardWriter::other_call(const Expr& call) {
  const std::string_view name = first_name(call);
  const std::string_view parameters = call.bound.function->parameters;
  if (name == "TO_CHAR" && parameters != "NF") return operand(printed_date(call));
  if (parameters == "tF" && (call.type.has_date() || call.type.kind == Type::Kind::Time))
    return operand(read_date(call));
  if (name == "GET_PATH") {
    const ExprPtr value = followed_path(call.args[0], *call.args[1]);
    return value ? operand(value) : throw lacks("a path that is not a constant of keys and indexes", call.span);
  }
  const std::array as_on_duckdb = {Translation{portable_functions(), call.bound.function->duckdb}};
  if (!translate(standard_functions(), call) && !translate(as_on_duckdb, call)) throw lacks(call.function, call.span);
}

void StandardWriter::other_cast(const Expr& cast) {
  if (cast.args[0]->type == Type{}) {
    const bool is_constant = cast.args[0]->kind == Expr::Kind::Literal;
    return fill(is_constant ? "CAST(NULL AS {T})" : "CAST(CAST({1} AS VARCHAR) AS {T})", cast);
  }
  if (cast.or_null && cast.args[0]->type.is_number() && cast.type.is_number() && cast.type != kFloat) {
    return operand(typed_cast(as_text(cast.args[0]), cast.type, true));
  }
  if (!convert(standard_casts(), cast)) fill("CAST({1} AS {T})", cast);
}

std::string StandardWriter::regex(const ExprPtr& pattern, const Expr& call, bool whole) const {
  const auto* text = std::get_if<std::string>(&pattern->value);
  if (text == nullptr) throw lacks("a regular expression that is not a constant", call.span);
  std::string letters(call.bound.function->parameters);
  std::erase(letters, '?');
  const std::size_t flags = letters.find('F');
  RegexRules rules = regex_rules();
  rules.longest = rules.longest && !whole;
  rules.replaces_all = letters.contains('0') && call.args.size() > 2 && call.args[2]->value != Value(std::string());
  std::optional<std::string> spelt =
      portable_regex(*text, flags < call.args.size() ? regex_flags(*call.args[flags]) : "", rules);
  if (!spelt) throw lacks("this regular expression", pattern->span);
  if (whole) spelt->insert(spelt->find("(?:"), "\\A").append(rules.end_of_text);
  return *spelt;
}

std::string StandardWriter::replacement(const ExprPtr& text, const Expr& call) const {
  if (!text) return "";
  const auto* written = std::get_if<std::string>(&text->value);
  if (written == nullptr) throw lacks("a replacement that is not a constant", call.span);
  std::string result;
  for (std::size_t at = 0; at < written->size(); ++at) {
    const bool escaped = (*written)[at] == '\\';
    const char c = (*written)[escaped ? ++at : at];
    if (escaped && c != '\\' && (c < '0' || c > '9')) {
      throw invalid("a backslash in a replacement takes a digit or another backslash", text->span);
    }
    result += replacement_of(c, escaped && c != '\\');
  }
  return result;
}

void StandardWriter::special_argument(char how, const ExprPtr& arg, const Expr& call) {
  if (how == 'r' || how == 'm') return put(engine_.string(regex(arg, call, how == 'm')));
  if (how == 's') return put(engine_.string(replacement(arg, call)));
  RemoteWriter::special_argument(how, arg, call);
}

Precedence StandardWriter::precedence(const Expr& expr) const {
  return expr.kind == Expr::Kind::Operator && expr.op == Op::Not ? Precedence::Not : Writer::precedence(expr);
}

void StandardWriter::bare(const Expr& expr) {
  // What has no type is NULL, and an engine may find no operator for it.
  const bool computed = expr.bound.function != nullptr || (expr.kind == Expr::Kind::Operator && expr.op != Op::Row);
  if (expr.type == Type{} && computed && !expr.bound.has_aggregate) return put("NULL");
  if (expr.kind != Expr::Kind::InSubquery || !is_sorting(expr.op) || !has_text(expr.args)) {
    return RemoteWriter::bare(expr);
  }
  RemoteWriter::bare(with_children(expr, [&](const ExprPtr& tested) { return collated(tested); }));
}

void StandardWriter::operation(const Expr& expr) {
  if (expr.op == Op::Not) return fill("NOT {1}", expr);
  if (expr.op == Op::Like || expr.op == Op::ILike) {
    Expr like = with_children(expr, [&](const ExprPtr& text) {
      return expr.op == Op::ILike ? typed_call("LOWER", {text}, expr.span) : text;
    });
    if (like.args.size() == 2) return fill(like_without_escape(), like);
    return fill("{1} LIKE {2} ESCAPE {3}", like);
  }
  if (is_sorting(expr.op) && has_text(expr.args)) {
    return Writer::operation(with_children(expr, [&](const ExprPtr& text) { return collated(text); }));
  }
  // A stored integer may have as few as 16 bits.
  const bool grows = expr.op == Op::Add || expr.op == Op::Subtract || expr.op == Op::Multiply;
  if (grows && expr.type == kInteger) return fill(fmt::format("{{1d}} {} {{2}}", describe(expr.op).text), expr);
  if (expr.op == Op::Negate && expr.type == kInteger && expr.bound.has_column) return fill("-{1d}", expr);
  Writer::operation(expr);
}

void StandardWriter::interval(const Expr& expr) {
  static const std::map<std::string_view, std::string_view> kLengths = {
      {"QUARTER", "'3' MONTH"}, {"WEEK", "'7' DAY"}, {"MILLISECOND", "'0.001' SECOND"}};
  if (expr.function == "MICROSECOND") throw lacks("a frame of microseconds", expr.span);
  const auto found = kLengths.find(expr.function);
  enclosed("{1} * INTERVAL " + (found == kLengths.end() ? "'1' " + expr.function : std::string(found->second)), expr);
}

// A variant that holds a number sorts as one.
void StandardWriter::order_key(const OrderKey& key) {
  const Type type = key.expr->type;
  if (type == Type{}) return EngineWriter::order_key({as_type(key.expr, kBoolean)});
  if (!type.is_json()) {
    return EngineWriter::order_key({type == kText ? collated(key.expr) : key.expr, key.descending, key.nulls_first});
  }
  order_key({typed_operation(Op::IsNull, {key.expr}, {}), key.nulls_first.value_or(key.descending)});
  for (const ExprPtr& part : {typed_cast(as_text(key.expr), kFloat, true), as_text(key.expr)}) {
    put(", ");
    order_key({part, key.descending});
  }
}

void StandardWriter::group_key(const Expr& key) {
  const bool bare_null = key.type == Type{} && key.kind != Expr::Kind::Column && !is_grouping_set(key);
  bare_null ? put("CAST(NULL AS BOOLEAN)") : expression(key);
}

void StandardWriter::query(const Query& query) {
  if (!query.operands.empty()) return Writer::query(with_typed_operands(query, false));
  const std::optional<Query> lowered = query.kind == Query::Kind::Select ? staged(query) : std::nullopt;
  lowered ? this->query(*lowered) : Writer::query(query);
}

// The parts of a recursion have to agree on their types to the last digit.
void StandardWriter::common_table(const Cte& cte) {
  RemoteWriter::common_table(
      cte.recursive ? Cte{.name = cte.name, .query = share(with_typed_operands(*cte.query, true))} : cte);
}

// With PATH followed, and no argument left out.
Expr StandardWriter::flattening(Expr call) const {
  const auto given = [&](std::size_t position) {
    const ExprPtr& arg = call.args[position];
    return arg->kind != Expr::Kind::Cast || arg->args[0]->type != Type{};
  };
  if (given(3) && call.args[3]->value != Value(false)) throw lacks("FLATTEN with RECURSIVE", call.span);
  if (!given(1)) call.args[1] = typed_literal(std::string());
  if (!given(2)) call.args[2] = typed_literal(false);
  call.args[4] = given(4) ? typed_call("UPPER", {call.args[4]}, call.span) : typed_literal("BOTH");
  call.args[0] = typed_call("GET_PATH", {call.args[0], call.args[1]}, call.span);
  return call;
}

// The template of a table function stands in FROM as it is.
void StandardWriter::table(const TableRef& table) {
  if (table.kind != TableRef::Kind::Function) return Writer::table(table);
  const Expr& given = *table.arguments[0].expr;
  const Expr call = first_name(given) == "FLATTEN" ? flattening(given) : given;
  fill(std::ranges::find(engine_.functions, first_name(call), &Translation::names)->sql, call);
  alias(table.alias);
  identifiers(table.column_aliases);
}

void StandardWriter::join(const TableRef& join) {
  EngineWriter::join(join.join == JoinKind::AsofLeft ? without_asof(join) : join);
}

}  // namespace glossa::sql
