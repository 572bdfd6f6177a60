// Finds the row of the function table that a call means.

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "base/text.h"
#include "sql/binder/typing.h"
#include "sql/syntax/words.h"
#include "sql/tree.h"

namespace glossa::sql {
namespace {

using Gives = Function::Gives;
using Kind = Type::Kind;

// In the order of Gives.
constexpr std::array kFixedResults = {Kind::Boolean,     Kind::Integer, Kind::Float,  Kind::Text,
                                      Kind::Binary,      Kind::Date,    Kind::Time,   Kind::Timestamp,
                                      Kind::TimestampTz, Kind::Variant, Kind::Object, Kind::Array};
static_assert(kFixedResults.size() == static_cast<std::size_t>(Gives::First));

// A letter for each of `count` arguments, or nothing if the function does not take that many.
std::optional<std::string> letters_for(std::string_view parameters, std::size_t count) {
  const std::size_t open = std::min(parameters.find('('), parameters.size());
  std::string letters(parameters.substr(0, open));
  const std::size_t least = std::min(letters.find('?'), letters.size());
  std::erase(letters, '?');
  if (open < parameters.size()) {
    while (letters.size() < count) letters += parameters.substr(open + 1, parameters.size() - open - 2);
    if (letters.size() != count) return std::nullopt;
  }
  if (count < least || count > letters.size()) return std::nullopt;
  return letters.substr(0, count);
}

const DateUnit* unit_of(const Expr& arg) {
  const auto* text = std::get_if<std::string>(&arg.value);
  return text != nullptr ? find_date_unit(*text) : nullptr;
}

bool fits_unit(char letter, const DateUnit* unit) {
  if (unit == nullptr || unit->kind == DateUnit::Kind::Part || unit->name == "NANOSECOND") return false;
  return letter == 'U' || (letter == 'K' ? unit->kind == DateUnit::Kind::Days : unit->name == "WEEK");
}

bool fits(char letter, const Expr& arg) {
  if ((letter == '*') != (arg.kind == Expr::Kind::Star)) return false;
  const Type type = arg.type;
  const bool loose = type.kind == Kind::Unknown || type.kind == Kind::Text || type.kind == Kind::Variant;
  const auto* constant = std::get_if<std::int64_t>(&arg.value);
  // clang-format off
  switch (letter) {
    case 'b': return loose || type.is_number() || type.kind == Kind::Boolean;
    case 'i': case 'n': return loose || type.is_number();
    case 'd': return loose || type.has_date() || type.kind == Kind::Time;
    case 'I': return type.kind == Kind::Integer;
    case 'E': return type.kind == Kind::Integer || type.kind == Kind::Decimal;
    case 'N': return type.is_number();
    case 'T': return type.kind == Kind::Text;
    case 'Y': return type.kind == Kind::Binary;
    case 'D': return type.kind == Kind::Date;
    case 'H': return type.kind == Kind::Time;
    case 'M': return type.has_date();
    case 'V': return type.is_json();
    case 'C': return constant != nullptr;
    case '0': case '1': return constant != nullptr && *constant == letter - '0';
    case 'F': return std::holds_alternative<std::string>(arg.value);
    case 'U': case 'K': case 'W': return fits_unit(letter, unit_of(arg));
    default: return true;
  }
  // clang-format on
}

ExprPtr converted(char letter, const ExprPtr& arg) {
  // clang-format off
  switch (letter) {
    case 'b': return as_condition(arg);
    // A sum of integers is wider than DuckDB's functions take.
    case 'i': return std::holds_alternative<std::int64_t>(arg->value) ? arg : typed_cast(arg, kInteger);
    case 'n': return as_numeric(arg);
    case 't': return as_text(arg);
    case 'd': return arg->type.has_date() || arg->type.kind == Kind::Time ? arg : typed_cast(arg, {Kind::Timestamp});
    case 'v': return arg->type.is_json() ? arg : typed_cast(arg, {Kind::Variant});
    case 'U': case 'K': case 'W': return typed_literal(std::string(unit_of(*arg)->name), arg->span);
    default: return arg;
  }
  // clang-format on
}

Type sized_type(const Expr& call) {
  std::vector<std::int64_t> sizes;
  for (const ExprPtr& arg : std::span(call.args).subspan(1)) {
    if (const auto* size = std::get_if<std::int64_t>(&arg->value)) sizes.push_back(*size);
  }
  if (sizes.empty()) return kInteger;
  sizes.push_back(0);
  if (sizes[0] < 1 || sizes[0] > kMaxPrecision || sizes[1] < 0 || sizes[1] > sizes[0]) {
    throw invalid("invalid precision or scale", call.span).hint("the precision is from 1 to 38, and the scale no more");
  }
  return {Kind::Decimal, static_cast<int>(sizes[0]), static_cast<int>(sizes[1])};
}

// `call` has its arguments converted from those `written`, and their common type.
Type result_type(Gives gives, const Expr& call, const std::vector<ExprPtr>& written) {
  if (gives < Gives::First) return {kFixedResults.at(static_cast<std::size_t>(gives))};
  if (gives == Gives::Common) return call.within_group.empty() ? call.type : call.within_group[0].expr->type;
  if (gives == Gives::Sized) return sized_type(call);
  const std::size_t source = gives == Gives::Last ? written.size() - 1 : 0;
  const Type type = written[source]->type.kind == Kind::Unknown ? Type{} : call.args[source]->type;
  if (type.kind != Kind::Decimal || gives == Gives::First || gives == Gives::Last) return type;
  if (gives == Gives::Total) return decimal_type(kMaxPrecision, type.scale);
  const std::int64_t scale = call.args.size() > 1 ? std::get<std::int64_t>(call.args[1]->value) : 0;
  return decimal_type(whole_digits(type) + 1, std::clamp<std::int64_t>(scale, 0, type.scale));
}

Error misfit(const Expr& call, std::span<const Function* const> forms) {
  const bool counted = std::ranges::any_of(
      forms, [&](const Function* form) { return letters_for(form->parameters, call.args.size()).has_value(); });
  const std::string usage =
      call.function == "/" ? "divide numbers" : "write " + enumerate(signatures(call.function), "or");
  if (!counted) {
    return invalid(fmt::format("{} does not take {} argument{}", call.function, call.args.size(),
                               call.args.size() == 1 ? "" : "s"),
                   call.span)
        .code("000938")
        .hint(usage);
  }
  if (const auto unit = unit_argument(call.function); unit && !fits_unit('U', unit_of(*call.args[*unit]))) {
    return invalid("invalid date or time unit for " + call.function, call.args[*unit]->span)
        .hint("use year, quarter, month, week, day, hour, minute, second, millisecond or microsecond");
  }
  const auto types = call.args | std::views::transform([](const ExprPtr& arg) {
                       return arg->kind == Expr::Kind::Star ? "*" : arg->type.show();
                     });
  return invalid(fmt::format("invalid argument types for function '{}': ({})", call.function, fmt::join(types, ", ")),
                 call.span)
      .code("001044")
      .hint(usage);
}

void check_clauses(const Function& function, const Expr& call) {
  const auto refuse = [&](bool faulty, const char* what, const char* hint = "leave that out") {
    if (faulty) throw invalid(call.function + " " + what, call.span).hint(hint);
  };
  const bool aggregates = function.allows("{A}");
  const bool ranks = function.allows("{W}") || function.allows("{E}");
  refuse(call.distinct && !function.allows("{D}"), "does not take DISTINCT");
  refuse(call.ignore_nulls && !function.allows("{I}"), "does not take IGNORE NULLS");
  refuse(!call.within_group.empty() && !function.allows("{O}") && !function.allows("{K}"),
         "does not take WITHIN GROUP");
  refuse(call.within_group.size() != 1 && function.allows("{K}"), "needs one value to sort by",
         "add WITHIN GROUP (ORDER BY value)");
  refuse(call.window && !aggregates && !ranks, "is not a window function");
  refuse(!call.window && ranks, "needs an OVER clause", "add OVER (ORDER BY ...)");
  if (!aggregates && !ranks) return;
  for_each_child(call, [&](const ExprPtr& child) {
    if (child->bound.has_window || (child->bound.has_aggregate && !call.window)) {
      throw invalid(std::string(child->bound.has_window ? "a window function" : "an aggregate") +
                        " cannot be nested inside " + call.function,
                    child->span)
          .hint("compute the inner one in a subquery");
    }
  });
}

ExprPtr date_part(const Expr& call) {
  const DateUnit* unit = call.args.size() == 2 ? unit_of(*call.args[0]) : nullptr;
  if (unit != nullptr && !find_function(unit->name).empty()) {
    return typed_call(std::string(unit->name), {call.args[1]}, call.span);
  }
  throw invalid("DATE_PART takes a part of a date or time, and a value", call.span).hint("as in DATE_PART(year, day)");
}

// DECODE(x, a, 1, b, 2, 0), in which NULL matches NULL.
ExprPtr decode(const Expr& call) {
  if (call.args.size() < 3) throw invalid("DECODE takes a value, then matches and results", call.span);
  Expr choice{.kind = Expr::Kind::Case, .span = call.span, .args = {call.args.begin() + 1, call.args.end()}};
  for (std::size_t i = 0; i + 1 < choice.args.size(); i += 2) {
    choice.args[i] = typed_operation(Op::NotDistinctFrom, {call.args[0], choice.args[i]}, call.span);
  }
  return typed(std::move(choice));
}

}  // namespace

bool fit_arguments(const Function& function, Expr& call) {
  const std::optional<std::string> letters = letters_for(function.parameters, call.args.size());
  if (!letters) return false;
  for (const auto [letter, arg] : std::views::zip(*letters, call.args)) {
    if (!fits(letter, *arg)) return false;
  }
  std::vector<ExprPtr*> alike;
  for (auto [letter, arg] : std::views::zip(*letters, call.args)) {
    if (letter == 's') alike.push_back(&arg);
    arg = converted(letter, arg);
  }
  call.type = unify(alike);
  call.bound.function = &function;
  return true;
}

Error unknown_function(const Expr& call) {
  const std::string hint = did_you_mean(call.function, function_names());
  return Error(ErrorKind::Unsupported, "unknown function " + call.function)
      .at(call.span)
      .code("002140")
      .hint(hint.empty() ? "SHOW FUNCTIONS lists those there are" : hint);
}

ExprPtr typed_call(Expr call) {
  if (call.function == "DATE_PART") return date_part(call);
  if (call.function == "DECODE") return decode(call);
  // So that whatever has no type is NULL.
  if (call.function == "ZEROIFNULL" && call.args.size() == 1 && call.args[0]->type == Type{}) {
    return typed_call("COALESCE", {call.args[0], typed_literal(std::int64_t{0})}, call.span);
  }
  const auto forms = find_function(call.function);
  if (forms.empty()) throw unknown_function(call);
  const std::vector<ExprPtr> written = call.args;
  if (std::ranges::none_of(forms, [&](const Function* form) { return fit_arguments(*form, call); })) {
    throw misfit(call, forms);
  }
  const Function& function = *call.bound.function;
  check_clauses(function, call);
  const Type type = result_type(function.gives, call, written);
  if (function.duckdb == kCast) return typed_cast(call.args[0], type, call.function.starts_with("TRY_"));
  call.bound.has_window = call.window != nullptr;
  call.bound.has_aggregate = !call.window && function.allows("{A}");
  return seal(std::move(call), type);
}

ExprPtr typed_call(std::string function, std::vector<ExprPtr> args, Span span) {
  return typed_call({.kind = Expr::Kind::Call, .span = span, .function = std::move(function), .args = std::move(args)});
}

}  // namespace glossa::sql
