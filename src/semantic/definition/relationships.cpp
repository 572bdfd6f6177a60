#include "semantic/definition/relationships.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.h"
#include "semantic/definition/dependencies.h"

namespace glossa::semantic {
namespace {

using Match = Relationship::Match;

std::string show_key(const Table& table, const Key& key) {
  std::vector<std::string> columns;
  for (const std::string& column : key) columns.push_back(show_identifier(column));
  return fmt::format("{} ({})", show_identifier(table.name), fmt::join(columns, ", "));
}

bool has_keys(const Table& table) { return !table.primary_key.empty() || !table.unique_keys.empty(); }

bool hold_a_key(const Key& columns, const Table& table) {
  const std::set<std::string_view> held(columns.begin(), columns.end());
  const auto is_held = [&](const Key& key) {
    return !key.empty() && std::ranges::all_of(key, [&](const std::string& column) { return held.contains(column); });
  };
  return is_held(table.primary_key) || std::ranges::any_of(table.unique_keys, is_held);
}

void check_range(const std::string& start, const std::string& end, Span span) {
  if (start == end) throw invalid("a range needs two different columns", span).hint("name its start, then its end");
}

void add_key(const WrittenKey& written, const Scope& scope, Table& table) {
  Key key;
  std::set<std::string> seen;
  for (const Reference& column : written.columns) {
    key.push_back(scope.physical(written.table, column));
    if (!seen.insert(key.back()).second && written.kind != WrittenKey::Kind::DistinctRange) {
      throw invalid(fmt::format("the key names the column {} twice", show_identifier(key.back())), column.span)
          .hint("remove one");
    }
  }
  if (written.kind == WrittenKey::Kind::Primary) {
    table.primary_key = std::move(key);
  } else if (written.kind == WrittenKey::Kind::Unique) {
    table.unique_keys.push_back(std::move(key));
  } else {
    check_range(key[0], key[1], written.columns[1].span);
    table.distinct_range->start = key[0];
    table.distinct_range->end = key[1];
  }
}

void check_ordered(Type type, const Reference& column) {
  if (type.kind == Type::Kind::Unknown || type.is_number() || type.has_date() || type.kind == Type::Kind::Time) return;
  throw invalid(fmt::format("ASOF and BETWEEN need a date, time, timestamp or number, and {} is {}",
                            show_identifier(column.name), type.show()),
                column.span)
      .hint("convert the column in the table's query, as in name AS (SELECT ...)");
}

// The columns that a relationship refers to when it lists none.
std::vector<Relationship::Pair> key_targets(const Table& to, const Reference& named) {
  if (to.primary_key.empty() && to.unique_keys.size() != 1) {
    throw invalid(fmt::format("{} has no primary key for the relationship to refer to", show_identifier(to.name)),
                  named.span)
        .hint("give it a PRIMARY KEY, or list the columns referred to");
  }
  std::vector<Relationship::Pair> pairs;
  for (const std::string& column : to.primary_key.empty() ? to.unique_keys[0] : to.primary_key) {
    pairs.push_back({.to = column});
  }
  return pairs;
}

std::vector<Relationship::Pair> listed_targets(const WrittenRelationship& written, TableId to, const Scope& scope) {
  std::vector<Relationship::Pair> pairs;
  bool ordered = false;
  for (const WrittenRelationship::Target& target : written.to_columns) {
    Relationship::Pair& pair = pairs.emplace_back("", scope.physical(to, target.column), target.match);
    if (target.match == Match::Equal) continue;
    if (std::exchange(ordered, true)) {
      throw invalid("a relationship may have only one ASOF or BETWEEN", target.column.span)
          .hint("match the other columns exactly");
    }
    check_ordered(scope.type_of(to, pair.to), target.column);
    if (target.match != Match::Range) continue;
    pair.range_end = scope.physical(to, target.range_end);
    check_ordered(scope.type_of(to, pair.range_end), target.range_end);
    check_range(pair.to, pair.range_end, target.range_end.span);
  }
  return pairs;
}

// Refuses a many-to-many relationship, and notes a one-to-one one.
void classify(const View& view, Relationship& relationship, Warnings& warnings) {
  Key from_columns;
  Key to_columns;
  for (const Relationship::Pair& pair : relationship.columns) {
    if (pair.match != Match::Equal) return;
    from_columns.push_back(pair.from);
    to_columns.push_back(pair.to);
  }
  const Table& from = view.tables[relationship.from];
  const Table& to = view.tables[relationship.to];
  const bool from_key = hold_a_key(from_columns, from);
  if (!has_keys(to)) {
    // It may have been written backwards, so nothing is made of `from_key`.
    warnings.push_back({"undeclared_key", fmt::format("{} is referred to but is not declared as a key; it is taken to "
                                                      "be one, and checked against the data",
                                                      show_key(to, to_columns))});
  } else if (hold_a_key(to_columns, to)) {
    relationship.one_to_one = from_key;
  } else {
    throw Error(ErrorKind::Unsupported,
                fmt::format("a many-to-many relationship is not supported: {} is not a key", show_key(to, to_columns)))
        .at(relationship.span)
        .hint(from_key ? "swap the two tables: the one that holds the foreign key comes first"
                       : "refer to the table's key, or declare these columns UNIQUE if they are");
  }
}

Relationship resolve_one(const WrittenRelationship& written, const Scope& scope, const View& view) {
  Relationship relationship{.name = written.name,
                            .from = table_named(view, written.from),
                            .to = table_named(view, written.to),
                            .span = written.span};
  if (relationship.from == relationship.to) {
    throw invalid(fmt::format("{} cannot refer to itself", show_identifier(written.to.name)), written.to.span)
        .hint("list the base table a second time under another name, and refer to that");
  }
  relationship.columns = written.to_columns.empty() ? key_targets(view.tables[relationship.to], written.to)
                                                    : listed_targets(written, relationship.to, scope);
  if (relationship.columns.size() != written.from_columns.size()) {
    throw invalid(fmt::format("the relationship has {} referring and {} referenced columns",
                              written.from_columns.size(), relationship.columns.size()),
                  written.span)
        .hint("give one referring column for each column referred to");
  }
  for (std::size_t i = 0; i < relationship.columns.size(); ++i) {
    Relationship::Pair& pair = relationship.columns[i];
    pair.from = scope.physical(relationship.from, written.from_columns[i]);
    if (pair.match != Match::Equal) check_ordered(scope.type_of(relationship.from, pair.from), written.from_columns[i]);
  }
  return relationship;
}

void refuse_cycles(const View& view) {
  std::vector<std::vector<TableId>> steps(view.tables.size());
  for (const Relationship& relationship : view.relationships) steps[relationship.from].push_back(relationship.to);
  const std::vector<TableId> cycle = find_cycle(steps);
  if (cycle.empty()) return;
  const auto closing = std::ranges::find_if(view.relationships, [&](const Relationship& relationship) {
    return relationship.from == cycle.back() && relationship.to == cycle.front();
  });
  throw invalid(fmt::format("the relationships of {} form a cycle", show_tables(view, cycle)), closing->span)
      .hint("remove one, or list a base table a second time under another name and refer to that");
}

}  // namespace

std::string show_tables(const View& view, const std::vector<TableId>& tables) {
  std::vector<std::string> names;
  names.reserve(tables.size());
  for (const TableId table : tables) names.push_back(show_identifier(view.tables[table].name));
  return enumerate(names);
}

void resolve_relationships(const Definition& definition, const Scope& scope, View& view, Warnings& warnings) {
  for (const WrittenKey& key : definition.keys) add_key(key, scope, view.tables[key.table]);
  for (Table& table : view.tables) std::erase(table.unique_keys, table.primary_key);

  std::set<std::string_view> names;
  for (const WrittenRelationship& written : definition.relationships) {
    if (!written.name.empty() && !names.insert(written.name).second) {
      throw invalid(fmt::format("there are two relationships named {}", show_identifier(written.name)), written.span)
          .hint("rename one");
    }
    view.relationships.push_back(resolve_one(written, scope, view));
  }
  refuse_cycles(view);
  for (Relationship& relationship : view.relationships) classify(view, relationship, warnings);
}

std::vector<RelationshipId> resolve_using(const View& view, const Member& metric, const std::vector<Reference>& names) {
  std::vector<RelationshipId> found;
  for (const Reference& name : names) {
    if (metric.kind != Member::Kind::Metric || metric.table == kNone) {
      throw invalid(fmt::format("{} cannot have USING", describe(view, metric)), name.span)
          .hint("put USING on the metric of a table");
    }
    const auto named = std::ranges::find(view.relationships, name.name, &Relationship::name);
    if (named != view.relationships.end() && named->from == metric.table) {
      found.push_back(static_cast<RelationshipId>(named - view.relationships.begin()));
      continue;
    }
    std::vector<std::string> own;
    for (const Relationship& other : view.relationships) {
      if (other.from == metric.table && !other.name.empty()) own.push_back(show_identifier(other.name));
    }
    const std::string table = show_identifier(view.tables[metric.table].name);
    throw invalid(named == view.relationships.end()
                      ? fmt::format("the view has no relationship {}", show_identifier(name.name))
                      : fmt::format("the relationship {} does not start at {}", show_identifier(name.name), table),
                  name.span)
        .hint(own.empty() ? fmt::format("no named relationship starts at {}", table)
                          : "USING can name " + enumerate(own, "or"));
  }
  return found;
}

}  // namespace glossa::semantic
