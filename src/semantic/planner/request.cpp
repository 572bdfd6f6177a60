// SEMANTIC_VIEW(...) as a Request.

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "semantic/plan.h"
#include "semantic/planner/anchor.h"
#include "sql/functions.h"
#include "sql/render.h"
#include "sql/tree.h"

namespace glossa::semantic {
namespace {

using sql::Expr;
using sql::ExprPtr;
using List = sql::SemanticClause::List;
using Role = Request::Output::Role;

// What may stand in one place of the clause.
struct Rules {
  const char* place;
  bool measures = false;  // metrics and aggregates
  bool subqueries = false;
  bool members = true;
};

constexpr Rules kInAggregate{"an aggregate"};
constexpr Rules kInWhere{.place = "WHERE", .subqueries = true};
constexpr Rules kInVariables{.place = "VARIABLES", .members = false};

struct ListRules {
  Rules rules;
  Role role;
  Member::Kind kind;  // what `table.*` stands for
};

ListRules rules_of(List list) {
  if (list == List::Metrics) return {{.place = "METRICS", .measures = true}, Role::Measure, Member::Kind::Metric};
  if (list == List::Facts) return {{"FACTS"}, Role::Detail, Member::Kind::Fact};
  return {{.place = "DIMENSIONS", .subqueries = true}, Role::Group, Member::Kind::Dimension};
}

bool visible(const Member& member) { return !member.is_private && member.kind != Member::Kind::Filter; }

// The visible members that `name` could mean.
std::vector<MemberId> candidates(const View& view, const Name& name) {
  std::vector<MemberId> found;
  const auto add_qualified = [&](std::string_view table_name, std::string_view member_name) {
    const TableId table = view.find_table(table_name);
    const MemberId member = table == kNone ? kNone : view.find_member(table, member_name);
    if (member != kNone) found.push_back(member);
  };
  if (name.parts.size() == 2) add_qualified(name.parts[0], name.parts[1]);
  if (name.parts.size() == 1) {
    const std::string& text = name.last();
    found = view.find_members(text);
    // BI tools quote the whole of "table.member".
    if (const std::size_t dot = text.find('.'); found.empty() && dot != std::string::npos) {
      add_qualified(text.substr(0, dot), text.substr(dot + 1));
      if (found.empty()) add_qualified(upper(text.substr(0, dot)), upper(text.substr(dot + 1)));
    }
  }
  std::erase_if(found, [&](MemberId member) { return !visible(view.members[member]); });
  return found;
}

Error unknown(const View& view, const Name& name) {
  std::vector<std::string> names;
  std::string hint;
  for (MemberId id = 0; std::cmp_less(id, view.members.size()); ++id) {
    const Member& member = view.members[id];
    if (!visible(member)) continue;
    names.push_back(name.parts.size() == 1 ? show_identifier(member.name) : view.show(id));
    if (member.name == name.last()) hint = "did you mean " + view.show(id) + "?";
  }
  if (hint.empty()) hint = did_you_mean(name.show(), names);
  if (hint.empty()) hint = "a query can use only the view's public facts, dimensions and metrics";
  return invalid("invalid identifier '" + name.show() + "'").code("000904").hint(hint);
}

MemberId look_up(const View& view, const Expr& column) {
  const std::vector<MemberId> found = candidates(view, column.name);
  if (found.empty()) throw unknown(view, column.name).at(column.span);
  if (found.size() == 1) return found[0];
  // A derived metric has no longer name to go by.
  const auto derived = std::ranges::find_if(found, [&](MemberId id) { return view.members[id].table == kNone; });
  if (derived != found.end()) return *derived;
  std::vector<std::string> names;
  names.reserve(found.size());
  for (MemberId member : found) names.push_back(view.show(member));
  throw invalid("ambiguous name '" + column.name.show() + "'", column.span).hint("write " + enumerate(names, "or"));
}

ExprPtr resolve(const View& view, const ExprPtr& expr, const Rules& rules) {
  const auto misplaced = [&](const std::string& what) {
    return invalid(what + " cannot be used in " + rules.place, expr->span);
  };
  const char* const measure_hint =
      &rules == &kInAggregate ? "it is aggregated already; to aggregate it again, do so in the enclosing SELECT"
                              : "list it in METRICS, and put any condition on it in the enclosing SELECT";
  if (expr->kind == Expr::Kind::Column) {
    if (!rules.members) throw misplaced("a name").hint("a variable's value is a constant expression");
    const MemberId member = look_up(view, *expr);
    if (!rules.measures && view.members[member].kind == Member::Kind::Metric) {
      throw misplaced("metric " + view.show(member)).hint(measure_hint);
    }
    return sql::slot(member, expr->span);
  }
  if (expr->window) throw misplaced("a window function").hint("move it to the enclosing SELECT, or into the view");
  if (expr->query && !rules.subqueries) throw misplaced("a subquery").hint("only WHERE and DIMENSIONS may hold one");
  if (expr->kind == Expr::Kind::Call && expr->function == "AGG" && expr->args.size() == 1) {
    ExprPtr metric = resolve(view, expr->args[0], rules);
    if (planner::is_member(view, *metric, Member::Kind::Metric)) return metric;
    throw invalid("AGG takes the name of a metric", expr->span).hint("aggregate a fact with SUM, AVG or the like");
  }
  const bool aggregate = sql::is_aggregate(*expr);
  if (aggregate && !rules.measures) throw misplaced("aggregate " + expr->function).hint(measure_hint);
  const Rules& inner = aggregate ? kInAggregate : rules;
  return sql::map_children(expr, [&](const ExprPtr& child) { return resolve(view, child, inner); });
}

void expand_star(const View& view, const Expr& star, const ListRules& list, std::vector<Request::Output>& outputs) {
  if (star.name.parts.empty()) {
    throw invalid(std::string("a bare * cannot be used in ") + list.rules.place, star.span).hint("write table.*");
  }
  const TableId table = star.name.parts.size() == 1 ? view.find_table(star.name.last()) : kNone;
  if (table == kNone) {
    std::vector<std::string> names;
    names.reserve(view.tables.size());
    for (const Table& known : view.tables) names.push_back(show_identifier(known.name));
    throw invalid("invalid identifier '" + star.name.show() + "'", star.span)
        .code("000904")
        .hint(did_you_mean(star.name.show(), names));
  }
  const std::ptrdiff_t first = std::ssize(outputs);
  for (MemberId id = 0; std::cmp_less(id, view.members.size()); ++id) {
    const Member& member = view.members[id];
    if (member.table == table && member.kind == list.kind && visible(member)) {
      outputs.push_back({list.role, member.name, sql::slot(id, star.span)});
    }
  }
  std::ranges::sort(outputs.begin() + first, outputs.end(), {}, &Request::Output::name);
}

// The table that all of `tables` and the members in `expr` are on.
void require_one_table(const View& view, const Expr& expr, std::vector<TableId>& tables, const char* what) {
  planner::add_row_tables(view, expr, tables);
  if (tables.size() < 2) return;
  throw invalid(std::string(what) + " must use members of one table, not of both " +
                    show_identifier(view.tables[tables[0]].name) + " and " +
                    show_identifier(view.tables[tables[1]].name),
                expr.span)
      .hint("list the members in DIMENSIONS one by one, and combine them in the enclosing SELECT");
}

Request::Output to_output(const View& view, const sql::SemanticClause::Item& item, const ListRules& list) {
  Request::Output output{list.role, item.alias, resolve(view, item.expr, list.rules)};
  if (output.name.empty()) {
    output.name = item.expr->kind == Expr::Kind::Column ? view.members[output.expr->slot].name
                                                        : upper(sql::render(*item.expr, sql::Dialect::Snowflake));
  }
  if (list.role != Role::Measure && output.expr->kind != Expr::Kind::Slot) {
    std::vector<TableId> tables;
    require_one_table(view, *output.expr, tables, "an expression in DIMENSIONS or FACTS");
    if (tables.empty() && sql::contains(*output.expr, [](const Expr& part) { return part.query != nullptr; })) {
      throw invalid("a subquery in DIMENSIONS must be part of an expression that uses a member", item.expr->span)
          .hint("move it to the enclosing SELECT");
    }
  }
  return output;
}

// Beside DIMENSIONS, a fact has any one of its values in each group.
void group_facts(const View& view, Request& request) {
  const char* const what = "a query with both FACTS and DIMENSIONS";
  std::vector<TableId> tables;
  for (const Request::Output& output : request.outputs) require_one_table(view, *output.expr, tables, what);
  if (request.where) require_one_table(view, *request.where, tables, what);
  for (Request::Output& output : request.outputs) {
    if (output.role != Role::Detail || tables.empty()) continue;
    output.role = Role::Measure;
    output.expr = sql::call("ANY_VALUE", {output.expr});
    output.counted = tables[0];
  }
}

void set_variable(const View& view, const sql::SelectItem& setting, Request& request) {
  std::vector<std::string> names;
  for (MemberId id = 0; std::cmp_less(id, view.members.size()); ++id) {
    const Member& member = view.members[id];
    if (member.kind != Member::Kind::Variable) continue;
    names.push_back(show_identifier(member.name));
    if (member.name != setting.alias) continue;
    if (request.variables.emplace(id, resolve(view, setting.expr, kInVariables)).second) return;
    throw invalid("variable " + names.back() + " is set twice", setting.expr->span).hint("set it once");
  }
  throw invalid("invalid identifier '" + show_identifier(setting.alias) + "'", setting.expr->span)
      .code("000904")
      .hint(names.empty() ? "the view has no variables" : "the view's variables are " + enumerate(names));
}

}  // namespace

Request to_request(const View& view, const sql::SemanticClause& clause) {
  Request request;
  request.outputs.reserve(clause.items.size());
  for (const sql::SemanticClause::Item& item : clause.items) {
    if (item.expr->kind == Expr::Kind::Star) {
      expand_star(view, *item.expr, rules_of(item.list), request.outputs);
    } else {
      request.outputs.push_back(to_output(view, item, rules_of(item.list)));
    }
  }
  if (request.outputs.empty()) {
    throw invalid("SEMANTIC_VIEW selects nothing", clause.span).hint("name a metric, a dimension or a fact");
  }
  if (clause.where) request.where = resolve(view, clause.where, kInWhere);
  for (const sql::SelectItem& setting : clause.variables) set_variable(view, setting, request);
  const auto has = [&](Role role) { return std::ranges::contains(request.outputs, role, &Request::Output::role); };
  if (has(Role::Detail) && has(Role::Group) && !has(Role::Measure)) group_facts(view, request);
  return request;
}

ExprPtr resolve_measure(const View& view, const ExprPtr& expr) {
  return resolve(view, expr, rules_of(List::Metrics).rules);
}

}  // namespace glossa::semantic
