#include "semantic/planner/keys.h"

#include <algorithm>
#include <utility>

#include "semantic/planner/shapes.h"

namespace glossa::semantic {
namespace planner {
namespace {

using sql::ExprPtr;
using sql::Op;

// The columns in which a NULL means that a row has no key. A range without a start is merely open.
std::vector<ExprPtr> matched_columns(const KeyRef& key) {
  std::vector<ExprPtr> columns;
  columns.reserve(key.columns.size());
  for (const std::string& name : key.columns) columns.push_back(sql::column(name));
  if (!key.range_end.empty()) columns.pop_back();
  return columns;
}

ExprPtr has_key(const KeyRef& key) {
  std::vector<ExprPtr> tests = matched_columns(key);
  for (ExprPtr& test : tests) test = is_not_null(test);
  return sql::all_of(tests);
}

sql::Query repeated_values(const KeyRef& key, sql::TableRefPtr rows) {
  const ExprPtr count = sql::call("COUNT", {sql::star()});
  return {.items = {{count, "COPIES"}},
          .from = std::move(rows),
          .where = has_key(key),
          .group_by = matched_columns(key),
          .having = sql::operation(Op::Greater, {count, integer(1)})};
}

// If any ranges overlap, then so do two that are neighbours in the order of their starts.
sql::Query overlapping_ranges(const KeyRef& key, sql::TableRefPtr rows) {
  const ExprPtr start = sql::column(key.columns.back());
  const ExprPtr end = sql::column(key.range_end);
  const auto holds_or_open = [&](ExprPtr later) {
    return sql::call("COALESCE", {sql::operation(Op::Less, {start, std::move(later)}), sql::literal(true)});
  };
  const sql::Window in_order{.partition = matched_columns(key), .order = {{start, false, true}}};
  return {.items = {{start}},
          .from = std::move(rows),
          .where = sql::all_of({has_key(key), holds_or_open(end)}),
          .qualify = sql::all_of(
              {sql::operation(Op::Not, {is_first_row(in_order)}), holds_or_open(over("LAG", {end}, in_order))})};
}

sql::QueryPtr count_repeats(const KeyRef& key, sql::TableRefPtr rows) {
  const auto repeats = key.range_end.empty() ? repeated_values : overlapping_ranges;
  return sql::share(sql::Query{.items = {{sql::call("COUNT", {sql::star()}), "REPEATED"}},
                               .from = sql::derived_table(sql::share(repeats(key, std::move(rows))), "REPEATS")});
}

}  // namespace

std::vector<KeyRef> table_keys(const View& view, TableId table) {
  std::vector<KeyRef> keys;
  if (!view.tables[table].primary_key.empty()) keys.push_back({table, view.tables[table].primary_key});
  for (const Key& key : view.tables[table].unique_keys) keys.push_back({table, key});
  return keys;
}

KeyRef far_key(const View& view, Hop hop) {
  KeyRef key{.table = destination(view, hop)};
  const Relationship::Pair* range = nullptr;
  for (const Relationship::Pair& pair : view.relationships[hop.relationship].columns) {
    if (pair.match == Relationship::Match::Range) {
      range = &pair;
    } else {
      key.columns.push_back(hop.backward ? pair.from : pair.to);
    }
  }
  if (range) {
    key.columns.push_back(range->to);
    key.range_end = range->range_end;
  }
  return key;
}

Key all_columns(const KeyRef& key) {
  Key columns = key.columns;
  if (!key.range_end.empty()) columns.push_back(key.range_end);
  return columns;
}

sql::TableRefPtr base_table(const Table& table, const std::string& alias) {
  if (table.definition) return sql::derived_table(table.definition, alias);
  return sql::named_table(table.base, table.base.last() == alias ? "" : alias);
}

sql::QueryPtr distinct_rows(const Table& table, const std::vector<std::string>& columns) {
  sql::Query query{.distinct = true, .from = base_table(table, table.name)};
  std::set<std::string_view> seen;
  for (const std::string& name : columns) {
    if (seen.insert(name).second) query.items.push_back({sql::column(name)});
  }
  return sql::share(std::move(query));
}

sql::QueryPtr one_row_per_key(const Table& table, const std::vector<KeyRef>& keys) {
  sql::Window copies;
  std::vector<ExprPtr> keyless;
  for (const KeyRef& key : keys) {
    for (const std::string& name : all_columns(key)) copies.partition.push_back(sql::column(name));
    ExprPtr lacks;
    for (const ExprPtr& column : matched_columns(key)) lacks = either(lacks, sql::operation(Op::IsNull, {column}));
    keyless.push_back(lacks ? lacks : sql::literal(false));
  }
  copies.order = {{copies.partition.front()}};
  return sql::share(sql::Query{.items = {{sql::star()}},
                               .from = base_table(table, table.name),
                               .qualify = either(sql::all_of(keyless), is_first_row(std::move(copies)))});
}

}  // namespace planner

sql::QueryPtr count_repeated(const View& view, const KeyRef& key) {
  const Table& table = view.tables[key.table];
  return planner::count_repeats(key, planner::base_table(table, table.name));
}

sql::QueryPtr count_conflicting(const View& view, const Plan::KeyUse& use) {
  const Table& table = view.tables[use.key.table];
  Key columns = planner::all_columns(use.key);
  columns.append_range(use.columns);
  return planner::count_repeats(use.key, sql::derived_table(planner::distinct_rows(table, columns), table.name));
}

sql::QueryPtr count_confused(const View& view, const KeyRef& key) {
  const Table& table = view.tables[key.table];
  const auto type_of = [](const Table& owner, const std::string& name) {
    const auto found = std::ranges::find(owner.columns, name, &Column::name);
    return found == owner.columns.end() ? Type{} : found->type;
  };
  const auto compared_as = [&](const std::string& name) {
    if (type_of(table, name).kind != Type::Kind::Text) return Type{};
    for (const Relationship& link : view.relationships) {
      for (const Relationship::Pair& pair : link.columns) {
        const Type other = link.to == key.table && pair.to == name       ? type_of(view.tables[link.from], pair.from)
                           : link.from == key.table && pair.from == name ? type_of(view.tables[link.to], pair.to)
                                                                         : Type{};
        if (other.has_date()) return other;
        if (other.is_number()) return Type{Type::Kind::Decimal, 38, 9};
      }
    }
    return Type{};
  };
  if (std::ranges::all_of(key.columns, [&](const std::string& name) { return compared_as(name) == Type{}; }))
    return nullptr;
  sql::Query converted{.from = sql::derived_table(planner::distinct_rows(table, key.columns), table.name)};
  for (const std::string& name : key.columns) {
    converted.items.push_back(
        {sql::share(sql::Expr{
             .kind = sql::Expr::Kind::Cast, .or_null = true, .type = compared_as(name), .args = {sql::column(name)}}),
         name});
  }
  return planner::count_repeats({key.table, key.columns},
                                sql::derived_table(sql::share(std::move(converted)), table.name));
}

sql::QueryPtr count_unmatched(const View& view, RelationshipId id) {
  const Relationship& relationship = view.relationships[id];
  const Key key = planner::far_key(view, {id}).columns;
  std::vector<sql::ExprPtr> on;
  on.reserve(key.size());
  for (const Relationship::Pair& pair : relationship.columns) {
    on.push_back(sql::operation(sql::Op::Equal, {sql::column("FINER", pair.from), sql::column("COARSER", pair.to)}));
  }
  const auto keys = sql::derived_table(planner::distinct_rows(view.tables[relationship.to], key), "COARSER");
  return sql::share(
      sql::Query{.items = {{sql::call("COUNT", {sql::star()}), "UNMATCHED"}},
                 .from = sql::join(sql::JoinKind::Left, planner::base_table(view.tables[relationship.from], "FINER"),
                                   keys, sql::all_of(on)),
                 .where = sql::operation(sql::Op::IsNull, {sql::column("COARSER", key.front())})});
}

std::vector<KeyRef> declared_keys(const View& view) {
  std::set<KeyRef> keys;
  for (TableId table = 0; std::cmp_less(table, view.tables.size()); ++table) {
    keys.insert_range(planner::table_keys(view, table));
  }
  for (RelationshipId id = 0; std::cmp_less(id, view.relationships.size()); ++id) {
    keys.insert(planner::far_key(view, {id}));
  }
  return {keys.begin(), keys.end()};
}

}  // namespace glossa::semantic
