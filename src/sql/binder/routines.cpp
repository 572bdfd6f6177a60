// Calls of stored and computed functions.

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/text.h"
#include "sql/binder/binder.h"
#include "sql/render.h"
#include "sql/routine.h"
#include "sql/tree.h"

namespace glossa::sql {
namespace {

// The parameter is the statement's own, which the engine fills in. See DuckDb::run().
constexpr Function kCallBack{"", "", Function::Gives::Variant,
                             "CAST(glossa_compute($1, {1}, json_array({2*})) AS JSON)"};
// The first argument. The others tell which columns a subquery in it reads, as GROUP BY must know.
constexpr Function kDependsOn{"", "", Function::Gives::First, "{1}"};

bool has_subquery(const Expr& expr) {
  return contains(expr, [](const Expr& part) { return part.query != nullptr; });
}

bool is_constant(const Expr& bound) { return !bound.bound.has_column && !has_subquery(bound); }

ExprPtr converted(const ExprPtr& value, Type type) { return value->type == type ? value : typed_cast(value, type); }

ExprPtr internal_call(const Function& function, std::vector<ExprPtr> args, Type type, Span span) {
  return seal({.kind = Expr::Kind::Call, .span = span, .args = std::move(args), .bound = {.function = &function}},
              type);
}

Error misuse(const Routine& routine, const std::string& fault, Span span) {
  return invalid(routine.name + " " + fault, span).hint("it takes " + show_parameters(routine));
}

// One for each parameter, of its type; null where the default applies.
std::vector<ExprPtr> in_order(const Routine& routine, const std::vector<SelectItem>& given, Span span) {
  const std::vector<Routine::Parameter>& parameters = routine.parameters;
  std::vector<ExprPtr> values(parameters.size());
  bool named = false;
  for (const auto [position, argument] : std::views::enumerate(given)) {
    const Span place = argument.expr->span;
    if (named && argument.alias.empty()) throw misuse(routine, "takes no unnamed argument after a named one", place);
    named = !argument.alias.empty();
    const auto slot =
        named ? std::ranges::find(parameters, argument.alias, &Routine::Parameter::name) - parameters.begin()
              : position;
    if (slot >= std::ssize(parameters)) {
      throw misuse(routine, named ? "has no parameter " + show_identifier(argument.alias) : "has too many arguments",
                   span);
    }
    if (values[slot]) throw misuse(routine, "has two arguments for " + show_identifier(argument.alias), span);
    values[slot] = converted(argument.expr, parameters[slot].type);
  }
  for (const auto [value, parameter] : std::views::zip(values, parameters)) {
    if (!value && !parameter.otherwise) {
      throw misuse(routine, "needs an argument for " + show_identifier(parameter.name), span).code("000938");
    }
  }
  return values;
}

ExprPtr called_back(const Routine& routine, std::vector<ExprPtr> values, Span span) {
  for (ExprPtr& value : values) value = value ? value : typed_literal({});
  values.insert(values.begin(), typed_literal(routine.callback(values)));
  return internal_call(kCallBack, std::move(values), routine.result, span);
}

bool is_one_expression(const Query& query) {
  return query.kind == Query::Kind::Select && query.items.size() == 1 && query.with.empty() && !query.from &&
         !query.where && query.group_by.empty() && !query.having && !query.qualify && !query.limit && query.offset == 0;
}

}  // namespace

std::string show_parameters(const Routine& routine) {
  std::vector<std::string> parameters;
  for (const Routine::Parameter& parameter : routine.parameters) {
    const std::string text = show_identifier(parameter.name) + " " + parameter.type.show();
    parameters.push_back(parameter.otherwise ? "[" + text + "]" : text);
  }
  return fmt::format("({})", fmt::join(parameters, ", "));
}

Name routine_name(const Expr& call) {
  return {call.name.parts.empty() ? std::vector{call.function} : call.name.parts, call.span};
}

bool calls_back(const Query& bound) { return render(bound, Dialect::DuckDb).contains(kCallback); }

// The body is bound by this binder, so that its tables get other names than those which the arguments read.
void Binder::enter(const Routine& routine, const std::vector<ExprPtr>& values, const std::function<void()>& work) {
  // An argument is written out wherever the body uses it, and these would give another value in each place.
  const auto is_random = [](const Expr& part) {
    const Function* function = part.bound.function;
    return function != nullptr && (function->names == "RANDOM" || function->names == "UUID_STRING");
  };
  for (const ExprPtr& given : values) {
    if (!given || !contains(*given, is_random)) continue;
    throw unsupported("passing a random value to a SQL function", given->span).hint("compute it in a subquery");
  }
  routine.inside([&](Resolver& owner) {
    Surroundings callers = std::exchange(around_, {&owner});
    std::vector<CommonTable> hidden = std::exchange(common_tables_, {});
    std::vector<SelectItem> arguments;
    for (const auto [given, parameter] : std::views::zip(values, routine.parameters)) {
      const ExprPtr argument = given ? given : converted(value(parameter.otherwise, {}, {"DEFAULT"}), parameter.type);
      arguments.push_back({argument, parameter.name});
    }
    around_.arguments = std::move(arguments);
    work();
    common_tables_ = std::move(hidden);
    around_ = std::move(callers);
  });
}

ExprPtr Binder::written_out(const Routine& routine, const std::vector<ExprPtr>& values, const Place& place) {
  ExprPtr body = is_one_expression(*routine.body)
                     ? routine.body->items[0].expr
                     : share(Expr{.kind = Expr::Kind::Subquery, .span = routine.body->span, .query = routine.body});
  enter(routine, values, [&] { body = converted(value(body, {}, place), routine.result); });
  return body;
}

ExprPtr Binder::routine_call(const Routine& routine, const Expr& call, const Scope& scope, const Place& place) {
  if (!routine.columns.empty()) {
    throw invalid(routine.name + " is a table function", call.span)
        .hint("write FROM TABLE(" + call.function + "(...))");
  }
  if (call.distinct || call.window || call.ignore_nulls || !call.within_group.empty()) {
    throw invalid(routine.name + " is no aggregate or window function", call.span).hint("pass only its arguments");
  }
  Place anywhere = place;
  anywhere.aggregates = anywhere.windows = true;
  std::vector<SelectItem> given;
  Expr bound_call{.kind = Expr::Kind::Call, .function = routine.name};
  for (const ExprPtr& argument : call.args) {
    const bool named = argument->function == kNamedArgument;
    given.push_back({value(named ? argument->args[1] : argument, scope, anywhere),
                     named ? std::get<std::string>(argument->args[0]->value) : ""});
    bound_call.args.append_range(std::array{typed_literal(given.back().alias), given.back().expr});
  }
  const std::vector<ExprPtr> values = in_order(routine, given, call.span);
  if (!routine.body) return called_back(routine, values, call.span);

  // The same call gives the same tree, as GROUP BY needs.
  const ExprPtr key = seal(std::move(bound_call), {});
  for (const auto& [earlier, result] : around_.written_out) {
    if (same(*earlier, *key)) return result;
  }
  const Place inside{"a function's body", key->bound.has_aggregate, key->bound.has_window};
  const bool over_rows = inside.aggregates || inside.windows;
  if (over_rows && has_subquery(*written_out(routine, std::vector(values.size(), typed_literal({})), inside))) {
    throw unsupported("passing an aggregate or window function to a function that holds a query", call.span)
        .hint("compute the argument of " + routine.name + " in a subquery");
  }
  ExprPtr body = written_out(routine, values, inside);
  if (!has_subquery(*body)) return body;
  std::vector<ExprPtr> parts = {body};
  for (const SelectItem& argument : given) parts.push_back(argument.expr);
  body = internal_call(kDependsOn, std::move(parts), routine.result, call.span);
  around_.written_out.emplace_back(key, body);
  return body;
}

TableRefPtr Binder::routine_table(const Routine& routine, const TableRef& table, Scope& scope, const Scope* lateral) {
  if (routine.columns.empty()) {
    throw invalid(routine.name + " is not a table function", table.span).hint("call it in the select list");
  }
  std::vector<SelectItem> given = table.arguments;
  for (SelectItem& argument : given) argument.expr = value(argument.expr, {lateral}, {"a table function"});
  if (routine.rows) return derived(table, query(routine.rows(in_order(routine, given, table.span)), nullptr), scope);
  QueryPtr rows;
  enter(routine, in_order(routine, given, table.span), [&] {
    const Scope arguments;  // they may be an outer query's columns, so no CTE here is closed
    rows = query(routine.body, &arguments);
    if (const std::size_t width = rows->bound_columns->size(); width != routine.columns.size()) {
      throw invalid(fmt::format("the query gives {} columns, and RETURNS TABLE has {}", width, routine.columns.size()),
                    routine.body->span)
          .hint("select one value for each column");
    }
    rows = with_types(rows, routine.columns, true);
  });
  TableRef written = table;
  written.lateral = true;
  return derived(written, rows, scope);
}

ExprPtr Binder::argument(const Expr& column) const {
  if (column.kind != Expr::Kind::Column || column.name.parts.size() != 1) return nullptr;
  const auto found = std::ranges::find(around_.arguments, column.name.last(), &SelectItem::alias);
  if (found == around_.arguments.end()) return nullptr;
  if (around_.only_constants && !is_constant(*found->expr)) {
    throw unsupported("an argument that varies by row, inside SEMANTIC_VIEW(...),", column.span)
        .hint("pass a constant");
  }
  return found->expr;
}

// An engine would take such an aggregate to be one of the calling query.
void Binder::check_aggregated_arguments(const Expr& aggregate) const {
  const auto varies = [&](const Expr& part) { return argument(part) && !is_constant(*argument(part)); };
  const auto is_own = [&](const Expr& part) { return part.kind == Expr::Kind::Column && !argument(part); };
  if (!contains(aggregate, varies) || contains(aggregate, is_own)) return;
  throw unsupported("an aggregate of a function's arguments alone", aggregate.span).hint("multiply by COUNT(*)");
}

}  // namespace glossa::sql
