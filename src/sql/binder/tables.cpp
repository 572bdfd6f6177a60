// What follows FROM.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "base/text.h"
#include "sql/binder/binder.h"
#include "sql/syntax/words.h"
#include "sql/tree.h"

namespace glossa::sql {
namespace {

using Kind = TableRef::Kind;

std::vector<std::string> shared_names(const Scope& left, const Scope& right) {
  std::vector<std::string> names;
  for (const Field& field : left.fields) {
    const Name name{{field.column().name}};
    if (!field.qualified && find_field(right.fields, name, {}) != nullptr) names.push_back(name.last());
  }
  return names;
}

// USING: the condition, with each pair of columns replaced by one that comes before all others.
ExprPtr merge_columns(const TableRef& join, Scope& left, Scope& right) {
  std::vector<Field> merged;
  std::vector<ExprPtr> tests;
  for (const std::string& column : join.natural ? shared_names(left, right) : join.using_columns) {
    std::vector<ExprPtr> pair;
    for (Scope* side : {&right, &left}) {
      const Field* found = find_field(side->fields, {{column}}, join.span);
      if (found == nullptr) throw invalid_identifier({{column}}, *side, join.span);
      pair.insert(pair.begin(), read_field(*found, join.span));
      if (side == &left) merged.push_back(*found);
      side->fields[found - side->fields.data()].qualified = true;
    }
    merged.back().merged = join.join == JoinKind::Full ? typed_call("COALESCE", pair, join.span)
                                                       : pair[join.join == JoinKind::Right ? 1 : 0];
    tests.push_back(typed_operation(Op::Equal, std::move(pair), join.span));
  }
  left.fields.insert_range(left.fields.begin(), merged);
  if (tests.size() > 1) return typed_operation(Op::And, std::move(tests), join.span);
  return tests.empty() ? nullptr : tests[0];
}

// Whether only a Resolver could know the function.
bool is_routine_call(const Expr& expr) {
  constexpr std::array kSpecial = {"AGG", "DATE_PART", "DECODE"};
  return expr.kind == Expr::Kind::Call && find_function(expr.function).empty() && !is_grouping_set(expr) &&
         !std::ranges::contains(kSpecial, expr.function);
}

const TableFunction& find_table_function(const Name& name) {
  std::vector<std::string> names;
  for (const TableFunction& known : table_functions()) {
    if (known.function.names == name.show()) return known;
    names.emplace_back(known.function.names);
  }
  throw unsupported("the table function " + name.show(), name.span).hint("there are " + enumerate(names));
}

}  // namespace

Binder::CommonTable* Binder::find_common_table(const Name& name) {
  if (name.parts.size() > 1) return nullptr;
  const auto found = std::ranges::find_last(common_tables_, name.last(), &CommonTable::name);
  return found.empty() ? nullptr : &found.front();
}

// Adds the table's columns to `scope`. A lateral table also sees `lateral`, which leads to scope.outer.
TableRefPtr Binder::table(const TableRef& table, Scope& scope, const Scope* lateral) {
  switch (table.kind) {
    case Kind::Join:
      return join(table, scope, lateral);
    case Kind::Function:
      return table_function(table, scope, lateral);
    case Kind::Subquery:
      return derived(table, query(table.query, table.lateral ? lateral : scope.outer), scope);
    case Kind::Semantic:
      return derived(table, semantic_view(*table.semantic), scope);
    case Kind::Pivot: {
      const QueryPtr source = query(share(select_everything(table.left)), scope.outer);
      return derived(table, query(share(pivoted(*table.pivot, source)), scope.outer), scope);
    }
    default:
      break;
  }
  CommonTable* common = find_common_table(table.name);
  if (common == nullptr) return relation(table, around_.resolver->relation(table.name), scope);
  if (common->refused) {
    throw invalid(table.name.show() + " cannot be read inside SEMANTIC_VIEW(...)", table.span)
        .hint("define it in the outermost WITH, before it is used");
  }

  return add_input(table, {.name = {{common->bound.name}}}, {.columns = common->columns}, scope);
}

TableRefPtr Binder::relation(const TableRef& table, Relation relation, Scope& scope) {
  if (relation.semantic_view) {
    throw invalid("a semantic view cannot be joined by its name", table.span)
        .hint("join SEMANTIC_VIEW(" + table.name.show() + " METRICS ... DIMENSIONS ...)");
  }
  if (relation.view) return derived(table, std::move(relation.view), scope);
  Input input{.columns = std::move(relation.columns)};
  input.stored_names.reserve(input.columns.size());
  for (const Column& column : input.columns) input.stored_names.push_back(column.name);
  if (!relation.stored_columns.empty()) {
    for (auto [name, column] : std::views::zip(input.stored_names, relation.stored_columns)) name = column.name;
    input.remote = share(std::move(relation.stored_columns));
  }
  return add_input(table, {.kind = Kind::Stored, .name = std::move(relation.stored)}, std::move(input), scope);
}

TableRefPtr Binder::derived(const TableRef& table, QueryPtr bound, Scope& scope) {
  Input input{.columns = *bound->bound_columns};
  return add_input(table, {.kind = Kind::Subquery, .query = std::move(bound), .lateral = table.lateral},
                   std::move(input), scope);
}

TableRefPtr Binder::add_input(const TableRef& written, TableRef bound, Input input, Scope& scope) {
  if (written.column_aliases.size() > input.columns.size()) {
    throw invalid(fmt::format("{} names for {} columns", written.column_aliases.size(), input.columns.size()),
                  written.span)
        .hint("give one name for each column");
  }
  for (auto [column, name] : std::views::zip(input.columns, written.column_aliases)) column.name = name;
  input.name = written.alias.empty() ? written.name : Name{{written.alias}};
  bound.alias = input.engine_name = "t" + std::to_string(inputs_.size() + 1);
  const Input& kept = inputs_.emplace_back(std::move(input));
  for (std::size_t i = 0; i < kept.columns.size(); ++i) scope.fields.push_back({&kept, i});
  return share(std::move(bound));
}

// `scope` has no fields yet: a table is either all of FROM or one side of a join.
TableRefPtr Binder::join(const TableRef& join, Scope& scope, const Scope* lateral) {
  TableRef bound{.kind = Kind::Join, .span = join.span, .join = join.join, .left = table(*join.left, scope, lateral)};
  Scope right{scope.outer};
  bound.right = table(*join.right, right, &scope);
  bound.on = merge_columns(join, scope, right);
  scope.fields.append_range(right.fields);
  check_width(scope.fields.size(), join.span);
  if (join.on) bound.on = condition(join.on, scope, {"ON"});
  bound.match = condition(join.match, scope, {"MATCH_CONDITION"});
  if (bound.match && (bound.match->op < Op::Less || bound.match->op > Op::GreaterEqual)) {
    throw invalid("MATCH_CONDITION takes one comparison", join.match->span).hint("use <, <=, > or >=");
  }
  return share(std::move(bound));
}

TableRefPtr Binder::table_function(const TableRef& table, Scope& scope, const Scope* lateral) {
  const auto is_named = [&](const TableFunction& built_in) { return built_in.function.names == table.name.show(); };
  if (std::ranges::none_of(table_functions(), is_named)) {
    if (const auto routine = around_.resolver->routine(table.name))
      return routine_table(*routine, table, scope, lateral);
  }
  const TableFunction& known = find_table_function(table.name);
  const std::vector<std::string>& names = known.parameter_names;
  Expr call{.kind = Expr::Kind::Call, .span = table.span, .args = std::vector(names.size(), typed_literal({}))};
  const Scope inside{lateral};
  for (const auto [position, argument] : std::views::enumerate(table.arguments)) {
    const auto slot = argument.alias.empty() ? position : std::ranges::find(names, argument.alias) - names.begin();
    if (slot >= std::ssize(names)) {
      throw invalid(table.name.show() + " has no such parameter", argument.expr->span)
          .hint("it takes " + enumerate(names));
    }
    call.args[slot] = value(argument.expr, inside, {"a table function"});
  }
  if (table.arguments.empty() || !fit_arguments(known.function, call)) {
    throw invalid("invalid arguments for " + table.name.show(), table.span).hint("it takes " + enumerate(names));
  }
  TableRef bound{.kind = Kind::Function, .arguments = {{seal(std::move(call), {})}}};
  for (std::size_t i = 0; i < known.columns.size(); ++i) bound.column_aliases.push_back(output_name(i));
  TableRefPtr added = add_input(table, std::move(bound), {.columns = known.columns, .from_function = true}, scope);
  // A generator's one column is read through SEQ4() and its kin.
  scope.fields.back().qualified = known.columns.size() == 1;
  return added;
}

// The view's owner binds the rest of a clause, so each subquery is bound here, with the CTEs that it may read, and so
// is each call of a stored or computed function.
ExprPtr Binder::with_closed_subqueries(const ExprPtr& expr) {
  const auto close = [&](const ExprPtr& child) { return with_closed_subqueries(child); };
  if (is_routine_call(*expr)) {
    if (!around_.resolver->routine(routine_name(*expr))) throw unknown_function(*expr);
    if (contains(*expr, [&](const Expr& part) { return part.kind == Expr::Kind::Column && !argument(part); })) {
      throw unsupported("calling " + expr->function + " on the members of a semantic view", expr->span)
          .hint("call it on the columns of SEMANTIC_VIEW(...), in the query around that");
    }
    return close(
        share(Expr{.kind = Expr::Kind::Subquery, .span = expr->span, .query = share(Query{.items = {{expr, "?"}}})}));
  }
  if (!expr->query) return map_children(expr, close);
  Expr node = with_children(*expr, close);
  const std::vector<CommonTable> outside = common_tables_;
  for (CommonTable& common : common_tables_) common.refused = !common.closed;
  Query whole = select(select_everything(derived_table(expr->query, "")), nullptr);
  for (const CommonTable& common : common_tables_) {
    if (common.closed) whole.with.push_back(common.bound);
  }
  common_tables_ = outside;
  node.query = share(std::move(whole));
  return share(std::move(node));
}

QueryPtr Binder::semantic_view(const SemanticClause& clause) {
  SemanticClause closed = clause;
  const bool only_constants = std::exchange(around_.only_constants, true);
  const auto with_arguments = [&](const ExprPtr& expr) {
    return rewrite(with_closed_subqueries(expr), [&](const ExprPtr& part) { return argument(*part); });
  };
  for (SemanticClause::Item& item : closed.items) {
    const ExprPtr written = std::exchange(item.expr, with_closed_subqueries(item.expr));
    if (item.expr != written) item.alias = name_of({written, item.alias});
  }
  for (SelectItem& variable : closed.variables) variable.expr = with_arguments(variable.expr);
  if (closed.where) closed.where = with_arguments(closed.where);
  around_.only_constants = only_constants;
  return around_.resolver->semantic_view(closed);
}

}  // namespace glossa::sql
