// Names, calls and subqueries inside expressions.

#include <algorithm>
#include <map>

#include "base/text.h"
#include "sql/binder/binder.h"
#include "sql/routine.h"
#include "sql/tree.h"

namespace glossa::sql {
namespace {

using Kind = Expr::Kind;

Error ambiguous(const Name& name, Span span) {
  return invalid("ambiguous column name '" + name.show() + "'", span)
      .code("002028")
      .hint("put its table's name before it, or give the columns different names");
}

ExprPtr find_alias(const Scope& scope, const Name& name, Span span) {
  ExprPtr found;
  if (name.parts.size() > 1) return found;
  for (const SelectItem& item : scope.aliases) {
    if (item.alias != name.last()) continue;
    if (found && !same(*found, *item.expr)) throw ambiguous(name, span);
    found = item.expr;
  }
  return found;
}

// $1 is the first column.
const Field* find_numbered(const Scope& scope, const Name& name) {
  if (!name.last().starts_with('$')) return nullptr;
  std::size_t number = 0;
  for (const Field& field : scope.fields) {
    if (qualifies(name, name.parts.size() - 1, field) && name.last() == "$" + std::to_string(++number)) return &field;
  }
  return nullptr;
}

ExprPtr resolve(const Expr& column, const Scope& scope, const Place& place) {
  const Name& name = column.name;
  ExprPtr preferred = place.aliases_first ? find_alias(scope, name, column.span) : nullptr;
  if (preferred && place.groups == nullptr) return preferred;
  for (const Scope* level = &scope; level != nullptr; level = level->outer) {
    const Field* field = find_field(level->fields, name, column.span);
    if (field == nullptr) field = find_numbered(*level, name);
    if (field == nullptr) {
      if (ExprPtr alias = level == &scope ? find_alias(scope, name, column.span) : nullptr) return alias;
      continue;
    }
    if (field->input->from_function && field->position == 0) {
      throw unsupported("the column SEQ", column.span).hint("number the input's rows with ROW_NUMBER() first");
    }
    const ExprPtr read = read_field(*field, column.span);
    const auto is_read = [&](const ExprPtr& group) { return same(*group, *read); };
    return preferred && std::ranges::none_of(*place.groups, is_read) ? preferred : read;
  }
  throw invalid_identifier(name, scope, column.span);
}

ExprPtr text_in(const std::map<std::string, std::string>& texts, const std::string& key, Span span) {
  return texts.contains(key) ? typed_literal(texts.at(key), span) : typed_cast(typed_literal({}, span), kText);
}

// SYS_CONTEXT and GETVARIABLE.
ExprPtr session_value(const Expr& call, const Circumstances& given) {
  const std::string key = to_text(call.args.back()->value);
  if (call.args.size() == 1) return text_in(given.variables, key, call.span);
  const std::string space = to_text(call.args[0]->value);
  if (upper(space) == "SNOWFLAKE$SESSION_ATTRIBUTES") return text_in(given.attributes, key, call.span);
  if (upper(space) == "SNOWFLAKE$CURRENT" && upper(key) == "IS_AGENT_ACTIVATED") {
    return typed_literal(std::string(given.through_agent ? "TRUE" : "FALSE"), call.span);
  }
  if (!upper(space).starts_with("SNOWFLAKE$")) return text_in(given.variables, space + "." + key, call.span);
  throw unsupported("SYS_CONTEXT of " + space, call.args[0]->span).hint("it reads SNOWFLAKE$SESSION_ATTRIBUTES");
}

ExprPtr circumstance(const Expr& call, const Circumstances& given) {
  if (call.function == "SYS_CONTEXT" || call.function == "GETVARIABLE") return session_value(call, given);
  if (call.function == "IS_ROLE_IN_SESSION") {
    std::vector<ExprPtr> operands = {call.args[0], typed_literal(given.role)};
    for (const std::string& role : given.roles) operands.push_back(typed_literal(role));
    return typed_operation(Op::In, std::move(operands), call.span);
  }
  if (call.type.kind == Type::Kind::Date) return typed_literal(given.now.date(), call.span);
  if (call.type.kind == Type::Kind::Text) {
    static const std::map<std::string, std::string Circumstances::*> kTexts = {
        {"CURRENT_ROLE", &Circumstances::role},
        {"CURRENT_USER", &Circumstances::user},
        {"CURRENT_DATABASE", &Circumstances::database},
        {"CURRENT_SCHEMA", &Circumstances::schema},
        {"CURRENT_WAREHOUSE", &Circumstances::warehouse}};
    const std::string& text = given.*kTexts.at(call.function);
    return text.empty() ? typed_cast(typed_literal({}, call.span), kText) : typed_literal(text, call.span);
  }
  const ExprPtr now = typed_literal(given.now, call.span);
  if (call.function == "SYSDATE") return typed_call("CONVERT_TIMEZONE", {typed_literal("UTC"), now}, call.span);
  return call.type.kind == Type::Kind::Time ? typed_cast(now, call.type) : now;
}

}  // namespace

ExprPtr read_field(const Field& field, Span span) {
  if (field.merged) return field.merged;
  const Input& input = *field.input;
  Expr read{.kind = Kind::Column, .span = span, .bound = {.has_column = true}};
  read.name.parts.reserve(2);
  read.name.parts.push_back(input.engine_name);
  read.name.parts.push_back(input.stored_names.empty() ? output_name(field.position)
                                                       : input.stored_names[field.position]);
  if (input.remote) read.bound.stored = {input.remote, &input.remote->at(field.position)};
  return seal(std::move(read), field.column().type);
}

bool qualifies(const Name& name, std::size_t parts, const Field& field) {
  if (parts == 0) return !field.qualified;
  const std::vector<std::string>& own = field.input->name.parts;
  const std::size_t shared = std::min(parts, own.size());
  return !field.merged && shared > 0 && std::equal(own.end() - shared, own.end(), name.parts.begin() + parts - shared);
}

const Field* find_field(const std::vector<Field>& fields, const Name& name, Span span) {
  const Field* found = nullptr;
  const std::string& wanted = name.last();
  for (const Field& field : fields) {
    if (field.column().name != wanted || !qualifies(name, name.parts.size() - 1, field)) continue;
    if (found != nullptr) throw ambiguous(name, span);
    found = &field;
  }
  return found;
}

Error invalid_identifier(const Name& name, const Scope& scope, Span span) {
  std::vector<std::string> names;
  std::string hint;
  for (const Field& field : scope.fields) {
    Name full{{field.column().name}};
    if (name.parts.size() > 1 && !field.input->name.parts.empty()) {
      full.parts.insert(full.parts.begin(), field.input->name.last());
    }
    names.push_back(full.show());
    if (equals_ignoring_case(full.last(), name.last())) hint = "did you mean " + names.back() + "?";
  }
  for (const SelectItem& item : scope.aliases) names.push_back(show_identifier(item.alias));
  if (hint.empty()) hint = did_you_mean(name.show(), names);
  if (hint.empty()) hint = "no table in FROM has such a column; text goes in single quotes";
  return invalid("invalid identifier '" + name.show() + "'", span).code("000904").hint(hint);
}

void check_width(std::size_t columns, Span span) {
  if (columns <= kMaxColumns) return;
  throw Error(ErrorKind::Limit, "the query has more than " + std::to_string(kMaxColumns) + " columns")
      .at(span)
      .hint("select only those that are needed");
}

ExprPtr Binder::value(const ExprPtr& expr, const Scope& scope, const Place& place) {
  ExprPtr bound = expression(expr, scope, place);
  const auto misplaced = [&](const char* what, const char* hint) {
    return invalid(std::string(what) + " cannot be used in " + place.clause, expr->span).hint(hint);
  };
  if (bound->bound.has_window && !place.windows) throw misplaced("a window function", "test it in QUALIFY");
  if (bound->bound.has_aggregate && !place.aggregates) throw misplaced("an aggregate", "test it in HAVING");
  if (bound->kind == Kind::Interval) throw misplaced("an interval by itself", "add it to a date");
  if (bound->kind == Kind::Operator && bound->op == Op::Row) throw misplaced("a list", "take away the parentheses");
  return bound;
}

ExprPtr Binder::condition(const ExprPtr& expr, const Scope& scope, const Place& place) {
  return expr ? as_condition(value(expr, scope, place)) : nullptr;
}

ExprPtr Binder::expression(const ExprPtr& expr, const Scope& scope, const Place& place) {
  if (expr->bound.size > 0) return expr;
  if (expr->query) return subquery(*expr, scope, place);
  switch (expr->kind) {
    case Kind::Column:
      if (ExprPtr given = argument(*expr)) return given;
      return resolve(*expr, scope, place);
    case Kind::Call:
      return call(*expr, scope, place);
    case Kind::Star:
      throw invalid("* cannot be used here", expr->span).hint("name a column");
    case Kind::Slot:
      throw Error(ErrorKind::Failed, "an expression was left unresolved").at(expr->span);
    default:
      return typed(with_children(*expr, [&](const ExprPtr& child) { return expression(child, scope, place); }));
  }
}

ExprPtr Binder::call(const Expr& call, const Scope& scope, const Place& place) {
  if (call.function == kNamedArgument) {
    throw invalid("this function takes no named arguments", call.span).hint("pass them by position");
  }
  if (find_function(call.function).empty()) {
    if (const auto routine = around_.resolver->routine(routine_name(call)))
      return routine_call(*routine, call, scope, place);
  }
  if (!around_.arguments.empty() && is_aggregate(call)) check_aggregated_arguments(call);
  const bool starred = call.args.size() == 1 && call.args[0]->kind == Kind::Star;
  if (starred && call.function.starts_with("OBJECT_CONSTRUCT")) {
    std::vector<ExprPtr> pairs;
    for (const SelectItem& item : expand_star(*call.args[0], scope)) {
      pairs.append_range(std::array{typed_literal(item.alias), item.expr});
    }
    return typed_call(call.function, std::move(pairs), call.span);
  }
  for (const Field& field : scope.fields) {
    if (!call.function.starts_with("SEQ") || find_function(call.function).empty()) break;
    if (field.input->from_function && field.qualified && field.position == 0) return read_field(field, call.span);
  }
  if (call.window && call.window->excluding) {
    throw invalid("PARTITION BY EXCLUDING belongs in the definition of a metric", call.span).hint("list the columns");
  }
  Place inner = place;
  inner.aliases_first = place.aliases_first && !is_aggregate(call);
  Expr node = with_children(call, [&](const ExprPtr& child) {
    const bool all_rows = starred && child == call.args[0] && child->name.parts.empty();
    return all_rows ? seal(*child, {}) : expression(child, scope, inner);
  });
  const bool constant = std::ranges::none_of(node.args, [](const ExprPtr& arg) { return arg->bound.has_column; });
  if (find_function(call.function).empty()) {
    if (const auto result = constant ? around_.resolver->session_function(node) : std::nullopt) {
      return typed_literal(*result, call.span);
    }
    if (call.function.starts_with("SYSTEM$") || call.function.starts_with("SNOWFLAKE.")) {
      throw invalid("the arguments of " + call.function + " cannot name a column", call.span).hint("pass constants");
    }
    if (call.function == "AGG") {
      throw invalid("AGG needs a semantic view, alone, in FROM", call.span).hint("use SUM, AVG or the like");
    }
  }
  const ExprPtr bound = typed_call(std::move(node));
  const Function* function = bound->bound.function;
  const bool given = function != nullptr && function->duckdb == kCircumstance;
  return given ? circumstance(*bound, around_.resolver->circumstances()) : bound;
}

ExprPtr Binder::subquery(const Expr& expr, const Scope& scope, const Place& place) {
  Expr node = with_children(expr, [&](const ExprPtr& child) { return expression(child, scope, place); });
  node.query = query(expr.query, &scope);
  if (expr.kind == Kind::Exists) return seal(std::move(node), kBoolean);

  Columns columns = *node.query->bound_columns;
  const bool row = !node.args.empty() && node.args[0]->kind == Kind::Operator && node.args[0]->op == Op::Row;
  std::vector<ExprPtr> tested = row ? node.args[0]->args : node.args;
  if (const std::size_t wanted = row ? tested.size() : 1; columns.size() != wanted) {
    throw invalid("the subquery gives " + std::to_string(columns.size()) + " columns, not " + std::to_string(wanted),
                  expr.span)
        .hint("select only what is compared");
  }
  if (expr.kind == Kind::Subquery) return seal(std::move(node), columns[0].type);
  for (std::size_t i = 0; i < tested.size(); ++i) {
    std::vector pair{tested[i], seal({.kind = Kind::Column, .span = expr.span}, columns[i].type)};
    unify(pair, true);
    tested[i] = pair[0];
    columns[i].type = pair[1]->type;
  }
  node.args = {row ? typed_operation(Op::Row, std::move(tested), expr.span) : tested[0]};
  node.query = with_types(node.query, columns);
  return seal(std::move(node), kBoolean);
}

}  // namespace glossa::sql
