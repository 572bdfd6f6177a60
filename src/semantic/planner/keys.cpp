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

Type type_of(const Table& table, const std::string& column) {
  const auto found = std::ranges::find(table.columns, column, &Column::name);
  return found == table.columns.end() ? Type() : found->type;
}

// A column of a key as joins compare it. If a number refers to text, then '1' and '01' are one value.
ExprPtr as_compared(const View& view, TableId table, const std::string& column) {
  ExprPtr value = sql::column(column);
  if (type_of(view.tables[table], column).kind != Type::Kind::Text) return value;
  for (const Relationship& relationship : view.relationships) {
    const auto pair = std::ranges::find(relationship.columns, column, &Relationship::Pair::to);
    if (relationship.to != table || pair == relationship.columns.end()) continue;
    Type type = type_of(view.tables[relationship.from], pair->from);
    if (!type.is_number() && !type.has_date()) continue;
    if (type.is_number()) type = {Type::Kind::Decimal, 38, 9};
    const ExprPtr read =
        sql::share(sql::Expr{.kind = sql::Expr::Kind::Cast, .or_null = true, .type = type, .args = {value}});
    return sql::call("COALESCE", {sql::cast(read, {Type::Kind::Text}), value});
  }
  return value;
}

sql::Query repeated_values(const View& view, const KeyRef& key, sql::TableRefPtr rows) {
  std::vector<ExprPtr> values;
  values.reserve(key.columns.size());
  for (const std::string& column : key.columns) values.push_back(as_compared(view, key.table, column));
  const ExprPtr count = sql::call("COUNT", {sql::star()});
  return {.items = {{count, "COPIES"}},
          .from = std::move(rows),
          .where = has_key(key),
          .group_by = std::move(values),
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

sql::QueryPtr count_repeats(const View& view, const KeyRef& key, sql::TableRefPtr rows) {
  sql::Query repeats =
      key.range_end.empty() ? repeated_values(view, key, std::move(rows)) : overlapping_ranges(key, std::move(rows));
  return sql::share(sql::Query{.items = {{sql::call("COUNT", {sql::star()}), "REPEATED"}},
                               .from = sql::derived_table(sql::share(std::move(repeats)), "REPEATS")});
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
  return planner::count_repeats(view, key, planner::base_table(table, table.name));
}

sql::QueryPtr count_conflicting(const View& view, const Plan::KeyUse& use) {
  const Table& table = view.tables[use.key.table];
  Key columns = planner::all_columns(use.key);
  columns.append_range(use.columns);
  return planner::count_repeats(view, use.key, sql::derived_table(planner::distinct_rows(table, columns), table.name));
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
