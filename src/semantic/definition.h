#pragma once

// Text in, validated view out.

#include <functional>

#include "base/yaml.h"
#include "semantic/view.h"
#include "sql/parser.h"

namespace glossa::semantic {

inline constexpr std::size_t kMaxTables = 1000;
// A member may be built on members that are built on others, this many in a row.
inline constexpr std::size_t kMaxMemberChain = 64;
// The terms and the nesting of one member's expression, with every member that it names written out.
inline constexpr std::size_t kMaxExpandedTerms = 100'000;
inline constexpr std::size_t kMaxExpandedDepth = 400;

// An identifier that stands for something defined elsewhere, and where it was written.
struct Reference {
  std::string name;
  Span span;
  std::string spelling;  // without quotes, and not folded
};

struct WrittenKey {
  enum class Kind { Primary, Unique, DistinctRange };

  Kind kind = Kind::Primary;
  TableId table = kNone;
  std::vector<Reference> columns;  // of a DistinctRange: its start and its end
};

struct WrittenRelationship {
  struct Target {
    Reference column;
    Relationship::Match match = Relationship::Match::Equal;
    Reference range_end;
  };

  std::string name;
  Span span;
  Reference from;
  Reference to;
  std::vector<Reference> from_columns;
  std::vector<Target> to_columns;  // empty: the key of `to`
};

struct WrittenMember {
  Member member;    // `expr` as parsed, `type` as declared, and no id set
  Reference table;  // unnamed for a derived metric or a variable
  std::vector<Reference> using_relationships;
  std::vector<sql::OrderKey> non_additive_by;
};

// A view as it was written: parsed, with no name resolved yet.
struct Definition {
  View view;  // name, description and tables are final, but for their keys; no relationships or members yet
  std::vector<WrittenKey> keys;
  std::vector<WrittenRelationship> relationships;
  std::vector<WrittenMember> members;
  Warnings warnings;  // from reading; resolve() passes them on
};

// `document` was parsed from `source`.
Definition read_yaml(const Yaml& document, const Source& source);
// Reads what follows the name in CREATE SEMANTIC VIEW, up to COPY GRANTS or the end of the statement.
Definition read_ddl(sql::Parser& parser, Name name);

// Snowflake's rules for these, which ALTER shares with CREATE.
void check_tags(const std::vector<Tag>& tags);
void check_staleness(std::int64_t seconds, Span span);

// The columns of a table's base. Nothing means that there is no data to look at: any column is then accepted.
using ColumnLookup = std::function<std::optional<Columns>(const Table&)>;

// Resolves names, infers types and checks the rules of a view. The first broken rule is an Error at its place.
View resolve(const Definition& definition, const ColumnLookup& columns, Warnings& warnings);
// The same with no data to look at.
View resolve(const Definition& definition, Warnings& warnings);

}  // namespace glossa::semantic
