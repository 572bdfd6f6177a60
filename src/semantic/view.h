#pragma once

// A semantic view: what YAML and DDL both define.

#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "sql/ast.h"

namespace glossa::semantic {

// Positions in the vectors of View.
using TableId = int;
using MemberId = int;
using RelationshipId = int;
inline constexpr int kNone = -1;

// Physical columns of a table.
using Key = std::vector<std::string>;

struct Table {
  std::string name;
  Name base;                 // as written; empty if `definition` is set
  sql::QueryPtr definition;  // a query in place of a base table
  Key primary_key;
  std::vector<Key> unique_keys;
  std::vector<std::string> synonyms;
  std::string description;
  Span span;
};

// Many rows of `from` refer to one row of `to`, which is the coarser table.
struct Relationship {
  enum class Match { Equal, Asof, Range };
  struct Pair {
    std::string from;  // physical columns
    std::string to;    // of a Range, its start
    Match match = Match::Equal;
    std::string range_end;
  };

  std::string name;  // may be empty
  TableId from = kNone;
  TableId to = kNone;
  std::vector<Pair> columns;
  bool one_to_one = false;  // the columns of `from` are a key too
  Span span;
};

enum class Aggregation { Sum, Average, Median, Minimum, Maximum, Count, CountDistinct };

struct Member {
  // A Filter is YAML's named condition, which only Analyst sees.
  enum class Kind { Fact, Dimension, Metric, Filter, Variable };
  struct SnapshotKey {
    MemberId dimension = kNone;
    bool descending = false;
    std::optional<bool> nulls_first;
  };

  Kind kind = Kind::Dimension;
  TableId table = kNone;  // kNone for a derived metric or a variable
  std::string name;
  std::string text;  // the expression as typed
  // Resolved: a Slot holds a MemberId, and a Column is {logical table, physical column}. A variable's default or null.
  sql::ExprPtr expr;
  Type type;
  bool is_private = false;
  bool is_time = false;    // listed as a time dimension, or a dimension whose type has a date
  bool is_filter = false;  // LABELS = (FILTER)
  bool is_enum = false;
  std::optional<Aggregation> default_aggregation;  // of a fact
  std::vector<RelationshipId> using_relationships;
  std::vector<SnapshotKey> non_additive_by;
  std::vector<std::string> synonyms;
  std::vector<std::string> sample_values;
  std::string description;
  Span span;
};

struct VerifiedQuery {
  std::string name;
  std::string question;
  std::string sql;
  bool onboarding = false;
};

// Immutable once resolved, and safe to share between threads.
struct View {
  Name name;
  std::string description;
  std::vector<Table> tables;
  std::vector<Relationship> relationships;
  std::vector<Member> members;
  std::vector<VerifiedQuery> verified_queries;
  std::string sql_instructions;
  std::string question_instructions;
  bool execute_as_caller = false;

  // kNone if absent. In constant time.
  TableId find_table(std::string_view table) const;
  MemberId find_member(TableId table, std::string_view member) const;
  // Every member of that name, on any table.
  std::vector<MemberId> find_members(std::string_view member) const;
  // TABLE.MEMBER, or a derived metric's bare name.
  std::string show(MemberId member) const;
};

}  // namespace glossa::semantic
