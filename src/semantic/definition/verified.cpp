#include "semantic/verified.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "semantic/plan.h"
#include "sql/parser.h"
#include "sql/tree.h"

namespace glossa::semantic {
namespace {

using sql::Expr;
using sql::ExprPtr;
using sql::QueryPtr;
using sql::TableRefPtr;

// The names that a query uses, whatever their scope.
struct Mentions {
  std::set<std::string> bare;
  std::set<Key> qualified;        // table, column
  std::set<std::string> aliases;  // of select items that do not use their own alias as a column
  std::set<std::string> ctes;
  std::multimap<TableId, std::string> known_as;
  bool everything = false;  // `*`, or a natural join
  bool agg = false;
};

// Copies a query, passing each table that is not one of its CTEs through `replace`, and notes what it mentions.
class Walk {
 public:
  using Replace = std::function<void(sql::TableRef&)>;

  Walk(Mentions& mentions, Replace replace) : mentions_(mentions), replace_(std::move(replace)) {}

  void enter(QueryPtr& shared) {
    if (!shared) return;
    sql::Query query = *shared;
    const std::size_t outer = in_scope_.size();
    for (sql::Cte& cte : query.with) {
      mentions_.ctes.insert(cte.name);
      // Without RECURSIVE, a CTE named after a table reads that table.
      if (cte.recursive && cte.query->kind == sql::Query::Kind::UnionAll) in_scope_.push_back(cte.name);
      enter(cte.query);
      in_scope_.push_back(cte.name);
    }
    for (sql::SelectItem& item : query.items) select(item);
    enter(query.from);
    for (ExprPtr* clause : {&query.where, &query.having, &query.qualify}) enter(*clause);
    for (ExprPtr& key : query.group_by) enter(key);
    for (sql::OrderKey& key : query.order_by) enter(key.expr);
    for (std::vector<ExprPtr>& row : query.rows) {
      for (ExprPtr& value : row) enter(value);
    }
    for (QueryPtr& operand : query.operands) enter(operand);
    in_scope_.resize(outer);
    shared = sql::share(std::move(query));
  }

 private:
  void select(sql::SelectItem& item) {
    mentions_.everything |= item.expr->kind == Expr::Kind::Star;
    const auto is_alias = [&](const Expr& part) {
      return part.kind == Expr::Kind::Column && part.name.last() == item.alias;
    };
    if (!item.alias.empty() && !sql::contains(*item.expr, is_alias)) mentions_.aliases.insert(item.alias);
    enter(item.expr);
  }

  void enter(ExprPtr& expr) {
    if (!expr) return;
    const std::vector<std::string>& parts = expr->name.parts;
    if (expr->kind == Expr::Kind::Column && parts.size() == 1) mentions_.bare.insert(parts[0]);
    if (expr->kind == Expr::Kind::Column && parts.size() > 1) mentions_.qualified.emplace(parts.end() - 2, parts.end());
    mentions_.agg |= expr->function == "AGG";
    expr = sql::map_children(expr, [&](ExprPtr child) {
      enter(child);
      return child;
    });
    if (!expr->query) return;
    Expr copy = *expr;
    enter(copy.query);
    expr = sql::share(std::move(copy));
  }

  void enter(TableRefPtr& shared) {
    if (!shared) return;
    sql::TableRef table = *shared;
    const bool is_cte = table.name.parts.size() == 1 && std::ranges::contains(in_scope_, table.name.last());
    if (table.kind == sql::TableRef::Kind::Named && !is_cte) replace_(table);
    mentions_.everything |= table.natural || table.pivot;
    mentions_.bare.insert(table.using_columns.begin(), table.using_columns.end());
    enter(table.query);
    enter(table.left);
    enter(table.right);
    enter(table.on);
    enter(table.match);
    for (sql::SelectItem& argument : table.arguments) enter(argument.expr);
    shared = sql::share(std::move(table));
  }

  Mentions& mentions_;
  Replace replace_;
  std::vector<std::string> in_scope_;
};

bool ends_with(const Name& whole, const Name& tail) {
  return tail.parts.size() <= whole.parts.size() &&
         std::equal(tail.parts.rbegin(), tail.parts.rend(), whole.parts.rbegin());
}

TableId logical_table(const View& view, const Name& name) {
  if (name.parts.size() > 1) return kNone;
  for (const std::string& spelling : {name.last(), upper(name.last())}) {
    const TableId prefixed = spelling.starts_with("__") ? view.find_table(spelling.substr(2)) : kNone;
    if (prefixed != kNone) return prefixed;
    if (const TableId table = view.find_table(spelling); table != kNone) return table;
  }
  return kNone;
}

class Translation {
 public:
  explicit Translation(const View& view) : view_(view) {}

  QueryPtr run(QueryPtr query) {
    // The names of the new CTEs depend on all that the query mentions, so it is read through once first.
    Walk(mentions_, [](sql::TableRef&) {}).enter(query);
    Walk(mentions_, [this](sql::TableRef& table) { redirect(table); }).enter(query);
    sql::Query whole = *query;
    std::vector<sql::Cte> added;
    added.reserve(names_.size());
    for (const auto& [table, name] : names_) added.push_back({name, rows_of(table)});
    whole.with.insert(whole.with.begin(), added.begin(), added.end());
    return sql::share(std::move(whole));
  }

 private:
  void redirect(sql::TableRef& table) {
    TableId logical = logical_table(view_, table.name);
    const bool is_view = logical == kNone && ends_with(view_.name, table.name);
    if (is_view && view_.tables.size() == 1 && !mentions_.agg) logical = 0;
    if (logical != kNone) {
      if (table.alias.empty()) table.alias = table.name.last();
      mentions_.known_as.emplace(logical, table.alias);
      table.name.parts = {cte_name(logical)};
    } else if (is_view) {
      table.name.parts = view_.name.parts;
    } else {
      const auto base =
          std::ranges::find_if(view_.tables, [&](const Table& one) { return ends_with(one.base, table.name); });
      if (base != view_.tables.end()) table.name.parts = base->base.parts;
    }
  }

  const std::string& cte_name(TableId table) {
    const auto [entry, is_new] = names_.emplace(table, "__" + view_.tables[table].name);
    while (is_new && !mentions_.ctes.insert(entry->second).second) entry->second += '_';
    return entry->second;
  }

  bool is_qualified(TableId table, const std::string& column) const {
    const auto [first, last] = mentions_.known_as.equal_range(table);
    return std::any_of(first, last,
                       [&](const auto& one) { return mentions_.qualified.contains({one.second, column}); });
  }

  bool is_member(TableId table, const std::string& name) const {
    const MemberId member = view_.find_member(table, name);
    return member != kNone && view_.members[member].is_row_level();
  }

  // A bare name means a physical column only if it can mean nothing else.
  bool is_wanted(TableId table, const Column& column) const {
    if (is_member(table, column.name)) return false;
    if (is_qualified(table, column.name)) return true;
    return mentions_.bare.contains(column.name) && !mentions_.aliases.contains(column.name) &&
           std::ranges::none_of(names_, [&](const auto& used) { return is_member(used.first, column.name); });
  }

  QueryPtr rows_of(TableId id) const {
    const Table& table = view_.tables[id];
    Request request;
    const auto add = [&](const std::string& name, ExprPtr expr) {
      request.outputs.push_back({.role = Request::Output::Role::Detail, .name = name, .expr = std::move(expr)});
    };
    for (MemberId member = 0; const Member& one : view_.members) {
      const bool offered = one.table == id && one.is_row_level() && !one.is_private;
      if (offered && (mentions_.everything || mentions_.bare.contains(one.name) || is_qualified(id, one.name))) {
        add(one.name, sql::slot(member));
      }
      ++member;
    }
    for (const Column& column : table.columns) {
      if (is_wanted(id, column)) add(column.name, sql::column(table.name, column.name));
    }
    if (!request.outputs.empty()) return plan(view_, request).query;
    return sql::share(sql::Query{
        .items = {{sql::literal(true), "PRESENT"}},
        .from = table.definition ? sql::derived_table(table.definition, table.name) : sql::named_table(table.base)});
  }

  const View& view_;
  Mentions mentions_;
  std::map<TableId, std::string> names_;  // of the CTE of each logical table used
};

}  // namespace

QueryPtr verified_sql(const View& view, const VerifiedQuery& query) {
  const Source source("verified query " + query.name, query.sql);
  return Translation(view).run(within(source, [&] { return sql::parse_query(source); }));
}

QueryPtr with_full_names(QueryPtr query, const Name& home) {
  Mentions unused;
  Walk(unused, [&](sql::TableRef& table) {
    std::vector<std::string>& parts = table.name.parts;
    if (parts.size() == 1 && !home.parts[1].empty()) parts.insert(parts.begin(), home.parts[1]);
    if (parts.size() == 2 && !home.parts[0].empty()) parts.insert(parts.begin(), home.parts[0]);
  }).enter(query);
  return query;
}

}  // namespace glossa::semantic
