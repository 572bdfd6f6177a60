// Which types turn into which, and when.

#include <algorithm>
#include <array>

#include "base/overloaded.h"
#include "base/text.h"
#include "sql/binder/typing.h"
#include "sql/syntax/grammar.h"
#include "sql/tree.h"

namespace glossa::sql {
namespace {

using Kind = Type::Kind;

constexpr std::size_t kMaxNodes = 4'000'000;
constexpr int kMaxDepth = 1000;
constexpr int kIntegerDigits = 19;
// Of a text or a variant that stands among exact numbers.
constexpr int kLooseScale = 9;

Type type_of_value(const Value& value) {
  return std::visit(Overloaded{
                        [](std::monostate) { return Type{}; },
                        [](bool) { return kBoolean; },
                        [](std::int64_t) { return kInteger; },
                        [](double) { return kFloat; },
                        [](const Decimal& exact) {
                          const std::string_view digits = exact.digits;
                          const int point = std::min(digits.find('.'), digits.size());
                          return decimal_type(point - (digits.starts_with('-') ? 1 : 0),
                                              std::max<int>(0, std::ssize(digits) - point - 1));
                        },
                        [](const std::string&) { return kText; },
                        [](Date) { return Type{Kind::Date}; },
                        [](Timestamp) { return Type{Kind::Timestamp}; },
                        [](const JsonText&) { return Type{Kind::Variant}; },
                    },
                    value);
}

bool is_loose(Type type) { return type.kind == Kind::Text || type.kind == Kind::Variant; }

// '12.5' as 12.5, or null.
ExprPtr spelt_number(const Expr& value) {
  const auto* text = std::get_if<std::string>(&value.value);
  if (text == nullptr || text->find_first_not_of("0123456789.") != std::string::npos) return nullptr;
  if (text->find_first_of("0123456789") == std::string::npos || std::ranges::count(*text, '.') > 1) return nullptr;
  const std::optional<Value> number = number_value(*text);
  return number ? typed_literal(*number, value.span) : nullptr;
}

}  // namespace

ExprPtr seal(Expr node, Type type) {
  std::size_t size = 1;
  int depth = 0;
  Expr::Bound& bound = node.bound;
  for_each_child(node, [&](const ExprPtr& child) {
    size += child->bound.size;
    depth = std::max<int>(depth, child->bound.depth);
    bound.has_column |= child->bound.has_column;
    bound.has_aggregate |= child->bound.has_aggregate;
    bound.has_window |= child->bound.has_window;
  });
  if (size > kMaxNodes || depth >= kMaxDepth) {
    throw Error(ErrorKind::Limit, "the expression is too large once its aliases are written out")
        .at(node.span)
        .hint("compute a part of it in a subquery");
  }
  bound.size = size;
  bound.depth = depth + 1;
  node.type = type;
  return share(std::move(node));
}

ExprPtr typed_literal(Value value, Span span) {
  const Type type = type_of_value(value);
  return seal({.span = span, .value = std::move(value)}, type);
}

int whole_digits(Type type) { return type.kind == Kind::Decimal ? type.precision - type.scale : kIntegerDigits; }

Type decimal_type(int whole, int scale) { return {Kind::Decimal, std::clamp(whole + scale, 1, kMaxPrecision), scale}; }

bool can_cast(Type from, Type to) {
  if (from.kind == Kind::Unknown || from.kind == to.kind || from.kind == Kind::Variant || to.kind == Kind::Variant)
    return true;
  if (to.kind == Kind::Array || to.kind == Kind::Object) return false;
  if (from.kind == Kind::Text || to.kind == Kind::Text) return true;
  if (from.has_date()) return to.has_date() || (to.kind == Kind::Time && from.kind != Kind::Date);
  if (from.is_number() && (to.kind == Kind::Timestamp || to.kind == Kind::TimestampTz)) return true;
  return (from.is_number() || from.kind == Kind::Boolean) && (to.is_number() || to.kind == Kind::Boolean);
}

ExprPtr typed_cast(const ExprPtr& value, Type to, bool or_null) {
  if (!can_cast(value->type, to)) {
    throw invalid("cannot convert " + value->type.show() + " to " + to.show(), value->span)
        .hint(value->type.kind == Kind::Text ? "use PARSE_JSON"
                                             : "go by way of VARCHAR, with a format if it needs one");
  }
  if (value->type.is_json() && !to.is_json() && to.kind != Kind::Text) return typed_cast(as_text(value), to, or_null);
  if (const auto* text = std::get_if<std::string>(&value->value)) {
    if (const auto day = Date::parse(*text); day && to.kind == Kind::Date) return typed_literal(*day, value->span);
    if (const auto moment = Timestamp::parse(*text); moment && to.kind == Kind::Timestamp) {
      return typed_literal(*moment, value->span);
    }
  }
  return seal({.kind = Expr::Kind::Cast, .or_null = or_null, .span = value->span, .args = {value}}, to);
}

std::optional<Type> common_type(Type a, Type b) {
  if (a == b || b.kind == Kind::Unknown) return a;
  if (a.kind == Kind::Unknown) return b;
  if (a.is_json() && b.is_json()) return Type{Kind::Variant};
  if (is_loose(a) && (!is_loose(b) || b.kind == Kind::Text)) std::swap(a, b);
  if (is_loose(b)) {
    if (a.is_json()) return std::nullopt;
    return a.kind == Kind::Integer || a.kind == Kind::Decimal
               ? decimal_type(kMaxPrecision, std::max(a.scale, kLooseScale))
               : a;
  }
  if (a.is_number() && b.is_number()) {
    if (a.kind == Kind::Float || b.kind == Kind::Float) return kFloat;
    return decimal_type(std::max(whole_digits(a), whole_digits(b)), std::max(a.scale, b.scale));
  }
  if (a.has_date() && b.has_date()) return Type{std::max(a.kind, b.kind)};
  if ((a.kind == Kind::Boolean && b.is_number()) || (b.kind == Kind::Boolean && a.is_number())) return kBoolean;
  return std::nullopt;
}

// Left to itself, DuckDB drops digits after the point to make room for those before it.
bool needs_cast(Type from, Type to) {
  if (from.is_number() && to.is_number()) return from.scale != to.scale && to.kind != Kind::Float;
  return from.kind != to.kind && !(from.is_json() && to.is_json());
}

Type unify(std::span<ExprPtr* const> values, bool compared) {
  if (std::ranges::any_of(values, [](const ExprPtr* value) { return (*value)->type.is_number(); })) {
    for (ExprPtr* value : values) {
      if (ExprPtr number = spelt_number(**value)) *value = std::move(number);
    }
  }
  Type common;
  for (const ExprPtr* value : values) {
    const Type type = (*value)->type;
    const std::optional<Type> wider = common_type(common, type);
    if (!wider) {
      throw invalid("a value of type " + type.show() + " cannot stand beside one of type " + common.show(),
                    (*value)->span)
          .hint("cast one of them");
    }
    common = *wider;
  }
  for (ExprPtr* value : values) {
    const Expr& given = **value;
    const bool bare_null = given.kind == Expr::Kind::Literal && is_null(given.value);
    if (bare_null || (compared && given.type.is_number() && common.is_number())) continue;
    if (needs_cast(given.type, common)) *value = typed_cast(*value, common);
  }
  return common;
}

Type unify(std::vector<ExprPtr>& values, bool compared) {
  if (std::ranges::all_of(values, [&](const ExprPtr& value) { return value->type == values[0]->type; })) {
    return values[0]->type;
  }
  std::vector<ExprPtr*> places;
  places.reserve(values.size());
  for (ExprPtr& value : values) places.push_back(&value);
  return unify(places, compared);
}

ExprPtr as_condition(const ExprPtr& value) {
  if (value->type.kind == Kind::Boolean) return value;
  if (can_cast(value->type, kBoolean)) return typed_cast(value, kBoolean);
  throw invalid("expected a condition, found a value of type " + value->type.show(), value->span)
      .hint("compare it with something");
}

ExprPtr as_text(const ExprPtr& value) { return value->type.kind == Kind::Text ? value : typed_cast(value, kText); }

ExprPtr as_numeric(const ExprPtr& value) {
  if (value->type.is_number()) return value;
  if (ExprPtr number = spelt_number(*value)) return number;
  return is_loose(value->type) || value->type.kind == Kind::Unknown ? typed_cast(value, kFloat) : nullptr;
}

}  // namespace glossa::sql
