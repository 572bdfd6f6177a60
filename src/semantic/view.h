#pragma once

// A semantic view: what YAML and DDL both define.

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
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

// A label for governance tools. It is kept and printed, and changes nothing.
struct Tag {
  Name name;
  std::string value;
};

struct Table {
  // CONSTRAINT ... DISTINCT RANGE: the ranges from `start` to `end` do not overlap.
  struct Range {
    std::string name;  // may be empty
    std::string start;
    std::string end;
  };

  std::string name;
  Name base;                 // as written; empty if `definition` is set
  sql::QueryPtr definition;  // a query in place of a base table
  Key primary_key;
  std::vector<Key> unique_keys;
  std::vector<std::string> synonyms;
  std::string description;
  Span span;
  std::string definition_text;  // as typed
  std::optional<Range> distinct_range;
  std::vector<Tag> tags;
  Columns columns;       // of the base; empty if there was no data to look at
  std::string spelling;  // of its name, as it was written; may be empty

  // Its name, with the words apart that only their case parted: OrderLines gives "Order Lines".
  std::string wording() const;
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

  // Neither ASOF nor a range.
  bool by_equality() const;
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
  // Kept and printed. Values are looked up in Glossa's own index, whatever is named here.
  struct SearchService {
    Name name;
    std::string column;  // may be empty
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
  bool is_window = false;  // a metric with a window call outside its aggregates
  bool is_unique = false;  // a hint from older models, not a key
  std::optional<SearchService> search_service;
  std::vector<Tag> tags;
  std::string spelling;  // as for a Table

  std::string wording() const;
  bool is_row_level() const { return kind == Kind::Fact || kind == Kind::Dimension; }
};

struct VerifiedQuery {
  std::string name;
  std::string question;
  std::string sql;
  bool onboarding = false;
  std::optional<std::int64_t> verified_at;  // seconds since 1970
  std::string verified_by;
  Span span;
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
  std::optional<std::int64_t> max_staleness;  // seconds; kept and printed
  std::vector<Tag> tags;
  std::string extension;  // the JSON of WITH EXTENSION (CA = ...) as written, already merged into the fields above
  // Filters that no query could apply, such as one with an aggregate. They are only printed; `expr` is null.
  std::vector<Member> unusable_filters;

  // Makes the tables and members findable. resolve() calls it; so must whoever builds a view by hand.
  void index();

  // kNone if absent. In constant time. A filter may share its name with another member, which is then the one found.
  TableId find_table(std::string_view table) const;
  MemberId find_member(TableId table, std::string_view member) const;
  // Every member of that name, on any table.
  std::vector<MemberId> find_members(std::string_view member) const;
  // Whether the view or a query inside it may use `identifier` for a table, so that a CTE of that name would hide it.
  bool may_name_table(const std::string& identifier) const;
  // TABLE.MEMBER, or a derived metric's bare name.
  std::string show(MemberId member) const;

 private:
  std::string table_mentions_;  // in upper case: unqualified base tables, and the text of every inner query
  std::unordered_map<std::string, TableId> tables_by_name_;
  std::unordered_map<std::string, std::vector<MemberId>> members_by_name_;
  std::vector<std::unordered_map<std::string, MemberId>> members_by_table_;  // at TableId + 1
};

}  // namespace glossa::semantic
