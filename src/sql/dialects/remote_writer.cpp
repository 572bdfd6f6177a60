#include "sql/dialects/remote_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <ranges>

#include "base/overloaded.h"
#include "sql/binder/binder.h"
#include "sql/dialects/lowering.h"
#include "sql/routine.h"
#include "sql/tree.h"

namespace glossa::sql {
namespace {

using Kind = Type::Kind;

bool has_word(std::string_view words, std::string_view word) {
  return std::ranges::any_of(std::views::split(words, ' '), [&](auto one) { return std::string_view(one) == word; });
}

std::string_view first_name(const Expr& call) {
  const std::string_view names = call.bound.function->names;
  return names.substr(0, names.find(' '));
}

bool is_meant(const Translation& row, const Expr& call) {
  if (!has_word(row.names, first_name(call))) return false;
  const bool has_unit = call.bound.function->parameters.find_first_of("UKW") != std::string_view::npos;
  return row.when.empty() || has_word(row.when, call.bound.function->parameters) ||
         std::ranges::any_of(call.args, [&](const ExprPtr& arg) {
           const auto* unit = has_unit ? std::get_if<std::string>(&arg->value) : nullptr;
           return has_word(row.when, unit != nullptr ? *unit : arg->type.show());
         });
}

// The clause of a call that a template has no place for, or "".
std::string_view lost_clause(std::string_view sql, const Expr& call) {
  const bool sorted = !call.within_group.empty();
  if (sql.starts_with('=')) return "";
  if (call.window && (sorted || !(sql.contains("{A}") || sql.contains("{W}") || sql.contains("{E}")))) {
    return sorted ? "WITHIN GROUP and OVER" : "OVER";
  }
  if (call.distinct && !sql.contains("{D}")) return "DISTINCT";
  return call.ignore_nulls && !sql.contains("{I}") ? "IGNORE NULLS" : "";
}

ExprPtr as_type(const ExprPtr& value, Type type) {
  return value->type == type ? value : seal({.kind = Expr::Kind::Cast, .span = value->span, .args = {value}}, type);
}

Kind family(Type type) { return type.is_json() ? Kind::Variant : type.kind; }

bool is_sorting(Op op) { return (op >= Op::Less && op <= Op::GreaterEqual) || op == Op::Between; }

bool has_text(const std::vector<ExprPtr>& values) {
  return std::ranges::any_of(values, [](const ExprPtr& value) { return value->type == kText; });
}

std::string moment_text(Timestamp moment) {
  std::string text = moment.iso();
  std::ranges::replace(text, 'T', ' ');
  return standard_string(text);
}

std::string float_text(double real) {
  if (std::isnan(real)) return "'NaN'";
  return standard_string(std::isfinite(real) ? to_text(real) : real < 0 ? "-Infinity" : "Infinity");
}

}  // namespace

std::string Engine::type_name(Type type) const {
  if (type.kind == Kind::Decimal) return fmt::format("DECIMAL({},{})", type.precision, type.scale);
  return std::string(types[static_cast<std::size_t>(type.kind)]);
}

Error RemoteWriter::lacks(const std::string& feature, Span span) const {
  return Error(ErrorKind::Unsupported, fmt::format("{} is not supported on {}", feature, engine_.name))
      .at(span)
      .hint(fmt::format("compute it in a view in {}, or on a copy made with CREATE TABLE ... AS", engine_.name));
}

void RemoteWriter::bare(const Expr& expr) { expr.bound.stored ? stored_column(expr) : Writer::bare(expr); }

void RemoteWriter::stored_column(const Expr& column) {
  const StoredColumn& stored = *column.bound.stored;
  const auto reading = std::ranges::find_if(engine_.readings, [&](const Reading& row) {
    return row.kind == family(column.type) &&
           (row.type.empty() || (!stored.collated && stored.type.starts_with(row.type)));
  });
  if (reading == engine_.readings.end() || reading->sql == "{1}") return name(column.name);
  Expr plain = column;
  plain.bound.stored = nullptr;
  enclosed(reading->sql, {.type = column.type, .args = {share(std::move(plain))}});
}

void RemoteWriter::literal(const Expr& expr) {
  const auto typed_text = [&](const std::string& text, Kind kind) {
    put("CAST(" + text + " AS " + type_name({kind}) + ")");
  };
  std::visit(Overloaded{
                 [&](double real) { typed_text(float_text(real), Kind::Float); },
                 [&](const std::string& text) { put(engine_.string(text)); },
                 [&](const Decimal& exact) { put(exact.digits + (exact.digits.contains('.') ? "" : ".")); },
                 [&](Date date) { typed_text(standard_string(date.iso()), Kind::Date); },
                 [&](Timestamp moment) { typed_text(moment_text(moment), Kind::Timestamp); },
                 [&](const JsonText& json) { expression(*typed_call("PARSE_JSON", {typed_literal(json.text)}, {})); },
                 [&](const auto&) { put(to_text(expr.value)); },
             },
             expr.value);
}

void RemoteWriter::template_or_definition(std::string_view sql, const Expr& expr) {
  if (sql.starts_with('=')) return operand(defined(sql.substr(1), expr));
  enclosed(sql, expr);
}

bool RemoteWriter::convert(std::span<const RemoteCast> rows, const Expr& cast) {
  const auto fits = [](Kind kind, Type type) {
    return kind == type.kind || kind == family(type) || (kind == Kind::Decimal && type == kInteger);
  };
  const Type from = cast.args[0]->type;
  const auto found = std::ranges::find_if(
      rows, [&](const RemoteCast& row) { return fits(row.from, from) && fits(row.to, cast.type); });
  if (found == rows.end()) return false;
  if (found->sql.empty()) throw lacks(fmt::format("a cast of {} to {}", from.show(), cast.type.show()), cast.span);
  template_or_definition(found->sql, cast);
  return true;
}

void RemoteWriter::cast(const Expr& expr) {
  if (!convert(engine_.casts, expr)) other_cast(expr);
}

bool RemoteWriter::translate(std::span<const Translation> rows, const Expr& call) {
  const auto found = std::ranges::find_if(rows, [&](const Translation& row) { return is_meant(row, call); });
  if (found == rows.end()) return false;
  if (found->sql.empty()) throw lacks((found->when.empty() ? "" : "this form of ") + call.function, call.span);
  if (const std::string_view clause = lost_clause(found->sql, call); !clause.empty()) {
    throw lacks(fmt::format("{} with {}", call.function, clause), call.span);
  }
  template_or_definition(found->sql, call);
  return true;
}

void RemoteWriter::call(const Expr& expr) {
  const Function* function = expr.bound.function;
  if (function == nullptr) return fill(expr.function + " ({*})", expr);  // ROLLUP, CUBE or GROUPING SETS
  if (function->allows(kCallback)) throw lacks("a function that Glossa computes, such as EMBED_TEXT,", expr.span);
  if (function->names.empty()) return enclosed(function->duckdb, expr);
  if (first_name(expr) == "DATEDIFF" && expr.args[1]->type != expr.args[2]->type) {
    std::vector<ExprPtr> args = expr.args;
    unify(std::array{&args[1], &args[2]});
    return call(*typed_call("DATEDIFF", std::move(args), expr.span));
  }
  if (!translate(engine_.functions, expr)) other_call(expr);
}

void RemoteWriter::special_argument(char how, const ExprPtr& arg, const Expr& call) {
  const auto whole = [&] {
    const std::int64_t factor = whole_factor(call);
    return factor == 1 ? arg : typed_operation(Op::Multiply, {arg, typed_literal(factor)}, call.span);
  };
  const bool is_text = arg->type == kText || (arg->type == Type{} && has_text(call.args));
  // clang-format off
  switch (how) {
    case 'f': return operand(as_type(arg, kFloat));
    case '=': return operand(as_type(whole(), kFloat));
    case 'd': return operand(as_type(arg, decimal_type(kMaxPrecision, arg->type.scale)));
    case 't': return operand(arg->type.kind == Kind::TimestampTz ? arg : as_type(arg, {Kind::Timestamp}));
    case 'v': return operand(as_type(arg, {Kind::Variant}));
    case 'c': return operand(is_text ? collated(arg) : arg);
    default: return order_by({{arg, how == '>'}});
  }
  // clang-format on
}

void RemoteWriter::common_table(const Cte& cte) {
  Cte named = cte;
  named.column_aliases.clear();
  for (std::size_t i = 0; i < cte.query->bound_columns->size(); ++i) named.column_aliases.push_back(output_name(i));
  Writer::common_table(named);
}

void StandardWriter::call(const Expr& expr) {
  if (expr.window && expr.distinct) throw lacks(expr.function + " with DISTINCT and OVER", expr.span);
  RemoteWriter::call(expr);
}

void StandardWriter::other_call(const Expr& call) {
  const std::string_view name = first_name(call);
  const std::string_view parameters = call.bound.function->parameters;
  if (name == "TO_CHAR" && parameters != "NF") return operand(printed_date(call));
  if (parameters == "tF" && (call.type.has_date() || call.type.kind == Kind::Time)) return operand(read_date(call));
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
  Writer::bare(with_children(expr, [&](const ExprPtr& tested) { return collated(tested); }));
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
  for (const ExprPtr& part : {typed_cast(key.expr, kFloat, true), as_text(key.expr)}) {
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
  fill(std::ranges::find_if(engine_.functions, [&](const Translation& row) { return is_meant(row, call); })->sql, call);
  alias(table.alias);
  identifiers(table.column_aliases);
}

void StandardWriter::join(const TableRef& join) {
  EngineWriter::join(join.join == JoinKind::AsofLeft ? without_asof(join) : join);
}

}  // namespace glossa::sql
