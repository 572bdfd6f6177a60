#include "sql/dialects/remote_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "base/overloaded.h"
#include "sql/binder/binder.h"
#include "sql/routine.h"
#include "sql/tree.h"

namespace glossa::sql {

using Kind = Type::Kind;

std::string_view first_name(const Expr& call) {
  const std::string_view names = call.bound.function->names;
  return names.substr(0, names.find(' '));
}

ExprPtr as_type(const ExprPtr& value, Type type) {
  return value->type == type ? value : seal({.kind = Expr::Kind::Cast, .span = value->span, .args = {value}}, type);
}

bool has_text(const std::vector<ExprPtr>& values) {
  return std::ranges::any_of(values, [](const ExprPtr& value) { return value->type == kText; });
}

namespace {

bool has_word(std::string_view words, std::string_view word) {
  return std::ranges::any_of(std::views::split(words, ' '), [&](auto one) { return std::string_view(one) == word; });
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

Kind family(Type type) { return type.is_json() ? Kind::Variant : type.kind; }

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
      .hint(fmt::format("compute it in a view in {}, then run glossa refresh", engine_.name));
}

void RemoteWriter::bare(const Expr& expr) { expr.bound.stored ? stored_column(expr) : Writer::bare(expr); }

void RemoteWriter::stored_column(const Expr& column) {
  const StoredColumn& stored = *column.bound.stored;
  const std::string_view type =
      stored.type.ends_with(')') ? std::string_view(stored.type).substr(0, stored.type.find('(')) : stored.type;
  const auto reading = std::ranges::find_if(engine_.readings, [&](const Reading& row) {
    return row.kind == family(column.type) && (row.type.empty() || (!stored.collated && type == row.type));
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
    case '=': return operand(seal({.kind = Expr::Kind::Cast, .args = {whole()}}, kFloat));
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

}  // namespace glossa::sql
