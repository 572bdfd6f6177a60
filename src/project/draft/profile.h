#pragma once

// What a schema's data shows: its tables' keys, how they refer to one another, and what each column is good for.

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "project/draft/naming.h"
#include "project/init.h"

namespace glossa::project::draft {

// What is read of a table in another engine, or of a view, to check a key or a relationship.
inline constexpr std::int64_t kMostCheckedRows = 1'000'000;

enum class Role {
  Omitted,
  Reference,  // a relationship stands for it
  Dimension,
  Time,
  Amount,    // adds up
  Level,     // adds up within one date of a snapshot
  Rate,      // does not add up
  Gauge,     // a level among events: its sum would look right, so only its average is offered
  Quantity,  // nothing says whether it does
};

struct ColumnProfile {
  std::string name;
  Type type;
  Words words;
  Role role = Role::Dimension;
  // The table and the column that say in which of several currencies or units it is.
  std::optional<std::pair<std::size_t, std::size_t>> unit;

  // Of the sample:
  std::vector<std::uint32_t> codes;  // by row: equal for equal values, and 0 for NULL
  std::vector<Value> values;         // by code, less one
  bool has_nulls = false;

  bool is_text() const { return type.kind == Type::Kind::Text; }
  bool is_whole() const;
  bool is_distinct() const { return !has_nulls && values.size() == codes.size(); }
};

// Places in TableProfile::columns.
using ColumnSet = std::vector<std::size_t>;

struct TableProfile {
  Name name;
  std::string comment;
  Words words;
  std::vector<ColumnProfile> columns;
  std::size_t sampled = 0;  // its first rows
  bool is_sampled_whole = false;
  bool is_checked_whole = false;  // else only its first kMostCheckedRows are

  ColumnSet key;
  std::set<ColumnSet> other_keys;  // those that something refers to
  std::optional<std::size_t> snapshot_date;
  std::optional<std::size_t> usual_date;

  Words noun() const { return one_of(words); }
  // The column that names a row, if any.
  std::optional<std::size_t> label() const;
  // How many combinations of their values the sample has.
  std::size_t combinations(const ColumnSet& among) const;
  std::string show(std::size_t column) const;
};

struct Link {
  std::size_t from = 0;
  std::size_t to = 0;
  ColumnSet columns;
  ColumnSet key;
  Words role;  // if not empty, `to` is joined under this name, since its own would not tell two ways apart
  std::int64_t values = 0;
  std::int64_t unmatched = 0;
};

struct Schema {
  std::vector<TableProfile> tables;
  std::vector<Link> links;
  std::vector<std::string> notes;
};

// Each is a step, in this order. All that they read, they read as the caller.
Schema profile_tables(session::Context& context, const DraftOptions& options);
void find_links(session::Context& context, Schema& schema);
void assign_roles(Schema& schema);

// Whether no row has NULL in one of the columns, or the same values as another.
bool is_key(session::Context& context, const TableProfile& table, const ColumnSet& columns);
// Fills in `values` and `unmatched`.
void count_matches(session::Context& context, const Schema& schema, Link& link);
// Runs `work`, and gives false after noting why if the engine could not do it in time, or at all.
bool attempt(session::Context& context, Schema& schema, const std::string& what, const std::function<void()>& work);

}  // namespace glossa::project::draft
