#include "semantic/definition/scope.h"

#include <fmt/format.h>

#include "base/text.h"
#include "semantic/definition/spellings.h"
#include "sql/functions.h"
#include "sql/tree.h"

namespace glossa::semantic {
namespace {

using Kind = Member::Kind;

Error invalid_identifier(const Name& name, Span span) {
  return invalid(fmt::format("invalid identifier '{}'", name.show()), span).code("000904");
}

// Whether `expr` is the name of something on `table`.
bool names_own(const sql::Expr& expr, const Table& table) {
  const std::vector<std::string>& parts = expr.name.parts;
  return expr.kind == sql::Expr::Kind::Column && (parts.size() == 1 || (parts.size() == 2 && parts[0] == table.name));
}

}  // namespace

std::string describe(const View& view, const Member& member) {
  const std::string table = member.table == kNone ? "" : show_identifier(view.tables[member.table].name) + ".";
  const bool derived = member.kind == Kind::Metric && member.table == kNone;
  return fmt::format("{}{} {}{}", derived ? "derived " : "", name_of(member.kind), table, show_identifier(member.name));
}

TableId table_named(const View& view, const Reference& name) {
  if (const TableId table = view.find_table(name.name); table != kNone) return table;
  std::vector<std::string> names;
  std::string by_alias;
  for (const Table& table : view.tables) {
    names.push_back(show_identifier(table.name));
    if (!table.base.parts.empty() && table.base.last() == name.name) {
      by_alias = fmt::format("that table is called {} in this view", names.back());
    }
  }
  constexpr std::size_t kFewEnoughToList = 12;
  throw invalid(fmt::format("the view has no table {}", show_identifier(name.name)), name.span)
      .code("000904")
      .hint(names.size() <= kFewEnoughToList ? "its tables are " + enumerate(names) : "add it to the view's tables")
      .hint(did_you_mean(name.name, names))
      .hint(by_alias);
}

Scope::Scope(const View& view) : view_(view), columns_(view.tables.size()) {
  for (std::size_t table = 0; table < view.tables.size(); ++table) {
    for (const Column& column : view.tables[table].columns) columns_[table].emplace(column.name, column.type);
  }
  for (const Member& member : view.members) written_.push_back(member.expr);
}

sql::ExprPtr Scope::resolve(const sql::ExprPtr& expr, const Member& owner) const {
  return resolve(expr, owner, owner.kind != Kind::Metric);
}

sql::ExprPtr Scope::resolve(const sql::ExprPtr& expr, const Member& owner, bool in_aggregate) const {
  if (expr->kind != sql::Expr::Kind::Column) {
    const bool inside = in_aggregate || sql::is_aggregate(*expr);
    return sql::map_children(expr, [&](const sql::ExprPtr& child) { return resolve(child, owner, inside); });
  }
  const std::vector<std::string>& parts = expr->name.parts;
  if (owner.kind == Kind::Variable) {
    throw invalid(fmt::format("the default of {} must be a constant", describe(view_, owner)), expr->span)
        .hint("put text in single quotes");
  }
  if (parts.size() > 2) {
    throw invalid_identifier(expr->name, expr->span)
        .hint("write name or table.name, with the table's name in this view");
  }
  if (parts.size() == 2) return on_table(table_named(view_, {parts[0], expr->span}), *expr, owner, in_aggregate);

  const MemberId variable = view_.find_member(kNone, parts[0]);
  if (variable != kNone && view_.members[variable].kind == Kind::Variable) return sql::slot(variable, expr->span);
  if (owner.table == kNone) return on_any_table(*expr, owner);
  // Outside its aggregates a metric has no use for a column, so the name may be that of another table's metric.
  if (!in_aggregate && visible(owner.table, parts[0]) == kNone && !surely_has(owner.table, parts[0])) {
    const std::vector<MemberId> others = view_.find_members(parts[0]);
    if (others.size() == 1 && view_.members[others[0]].kind == Kind::Metric) return sql::slot(others[0], expr->span);
  }
  return on_table(owner.table, *expr, owner, in_aggregate);
}

sql::ExprPtr Scope::on_table(TableId table, const sql::Expr& name, const Member& owner, bool in_aggregate) const {
  const std::string& last = name.name.last();
  const MemberId member = visible(table, last);
  if (member != kNone && &view_.members[member] != &owner) {
    // A table's own metric can never stand for one of its rows, so there it hides no column.
    const bool yields =
        in_aggregate && table == owner.table && view_.members[member].kind == Kind::Metric && surely_has(table, last);
    if (!yields) return sql::slot(member, name.span);
  }
  if (!may_have(table, last)) throw unknown(table, last, name.span);
  return sql::share(sql::Expr{
      .kind = sql::Expr::Kind::Column, .span = name.span, .name = {{view_.tables[table].name, last}, name.span}});
}

sql::ExprPtr Scope::on_any_table(const sql::Expr& name, const Member& owner) const {
  std::vector<MemberId> found = view_.find_members(name.name.last());
  std::erase_if(found,
                [&](MemberId id) { return &view_.members[id] == &owner || view_.members[id].kind == Kind::Filter; });
  if (found.size() == 1) return sql::slot(found[0], name.span);
  std::vector<std::string> names;
  if (found.empty()) {
    for (const Member& member : view_.members) {
      if (&member != &owner) names.push_back(show_identifier(member.name));
    }
    throw invalid_identifier(name.name, name.span)
        .hint("a derived metric is made of metrics, and of aggregates of facts or dimensions")
        .hint(did_you_mean(name.name.last(), names));
  }
  for (const MemberId id : found) names.push_back(view_.show(id));
  throw invalid(fmt::format("{} is ambiguous", name.name.show()), name.span).hint("write " + enumerate(names, "or"));
}

MemberId Scope::visible(TableId table, const std::string& name) const {
  const MemberId member = view_.find_member(table, name);
  return member != kNone && view_.members[member].kind == Kind::Filter ? kNone : member;
}

std::optional<std::string> Scope::column_behind(MemberId member) const {
  const TableId table = view_.members[member].table;
  for (std::size_t step = 0; step <= kMaxMemberChain; ++step) {
    const sql::Expr& expr = *written_[member];
    if (!names_own(expr, view_.tables[table])) break;
    const MemberId variable = expr.name.parts.size() == 1 ? view_.find_member(kNone, expr.name.last()) : kNone;
    if (variable != kNone && view_.members[variable].kind == Kind::Variable) break;
    const MemberId next = visible(table, expr.name.last());
    if (next == kNone || next == member || !view_.members[next].is_row_level()) return expr.name.last();
    member = next;
  }
  return std::nullopt;
}

std::string Scope::physical(TableId table, const Reference& column) const {
  const MemberId member = visible(table, column.name);
  const bool is_member = member != kNone && view_.members[member].is_row_level();
  if (is_member) {
    if (const std::optional<std::string> behind = column_behind(member)) {
      if (!may_have(table, *behind)) throw unknown(table, *behind, written_[member]->span);
      return *behind;
    }
  }
  if (is_member ? surely_has(table, column.name) : may_have(table, column.name)) return column.name;
  if (!is_member) throw unknown(table, column.name, column.span);
  throw invalid(fmt::format("{} is computed, so it cannot be a column of a key or a relationship",
                            describe(view_, view_.members[member])),
                column.span)
      .hint("compute it in the table's query, as in name AS (SELECT ...), or in a view");
}

Type Scope::type_of(TableId table, const std::string& column) const {
  const auto found = columns_[table].find(column);
  return found == columns_[table].end() ? Type() : found->second;
}

bool Scope::may_have(TableId table, const std::string& column) const {
  return columns_[table].empty() || columns_[table].contains(column);
}

// Without data, a member that uses its own name shows that there is such a column.
bool Scope::surely_has(TableId table, const std::string& column) const {
  if (!columns_[table].empty()) return columns_[table].contains(column);
  const MemberId member = visible(table, column);
  return member != kNone && sql::contains(*written_[member], [&](const sql::Expr& expr) {
           return names_own(expr, view_.tables[table]) && expr.name.last() == column;
         });
}

Error Scope::unknown(TableId table, const std::string& name, Span span) const {
  const Table& owner = view_.tables[table];
  std::vector<std::string> names;
  for (const Column& column : owner.columns) names.push_back(show_identifier(column.name));
  std::string elsewhere;
  std::string quoted;
  for (const Column& column : owner.columns) {
    if (equals_ignoring_case(column.name, name)) quoted = fmt::format("did you mean {}?", show_identifier(column.name));
  }
  for (MemberId id = 0; const Member& member : view_.members) {
    if (member.table == table && member.name != name) names.push_back(show_identifier(member.name));
    if (member.table != table && member.name == name) elsewhere = fmt::format("did you mean {}?", view_.show(id));
    ++id;
  }
  return invalid_identifier({{name}}, span)
      .hint(fmt::format("{} has no such column or member", show_identifier(owner.name)))
      .hint(did_you_mean(name, names))
      .hint(elsewhere)
      .hint(quoted);
}

}  // namespace glossa::semantic
