#pragma once

// The tree of a query. Nodes are immutable once shared, so trees share subtrees freely.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/name.h"
#include "base/source.h"
#include "base/value.h"

namespace glossa::sql {

struct Expr;
struct Function;
struct Query;
struct TableRef;
using ExprPtr = std::shared_ptr<const Expr>;
using QueryPtr = std::shared_ptr<const Query>;
using TableRefPtr = std::shared_ptr<const TableRef>;

struct OrderKey {
  ExprPtr expr;
  bool descending = false;
  std::optional<bool> nulls_first;  // unset: NULL is the largest value
};

struct FrameBound {
  enum class Kind { UnboundedPreceding, Preceding, CurrentRow, Following, UnboundedFollowing };
  Kind kind = Kind::CurrentRow;
  ExprPtr offset;
};

struct Frame {
  bool range = false;  // else ROWS
  FrameBound start;
  FrameBound end;
};

struct Window {
  std::vector<ExprPtr> partition;
  bool excluding = false;  // PARTITION BY EXCLUDING, which only a metric's definition may use
  std::vector<OrderKey> order;
  std::optional<Frame> frame;
};

// A column of a table in a remote engine, in that engine's terms.
struct StoredColumn {
  std::string name;
  std::string type;       // as the engine prints it: "uuid", "character varying(20)", "array(bigint)"
  bool collated = false;  // it has a collation of its own, which may take different texts for equal
};

// Or, And, Add and Concat take two or more operands, so that a long chain makes a flat tree.
enum class Op {
  Or,
  And,
  Not,
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  DistinctFrom,
  NotDistinctFrom,
  Add,
  Subtract,
  Multiply,
  Divide,
  Modulo,
  Negate,
  Concat,
  IsNull,   // x
  Between,  // x, low, high
  In,       // x, item...
  Like,     // x, pattern [, escape]
  ILike,
  Row,  // (a, b): beside IN, and in grouping sets
};

// Syntax with no kind of its own is a call: `v:a[0]` is GET(GET(v, 'a'), 0), EXTRACT is DATE_PART, RLIKE is
// REGEXP_LIKE, and GROUP BY may hold calls of ROLLUP, CUBE and GROUPING SETS.
struct Expr {
  enum class Kind {
    Literal,     // value
    Column,      // name
    Star,        // `*`, or `name.*`. args: calls EXCLUDE(column), REPLACE(value, column), RENAME(column, new)
    Operator,    // op, args. NOT IN, IS NOT NULL and the like are Not around the plain form
    Call,        // function, args, distinct, within_group, window. A date unit is a text literal such as 'MONTH'
    Case,        // args: condition, result, ... [, else]
    Cast,        // args[0], type, or_null for TRY_CAST
    Interval,    // args[0] counts the unit in `function`
    Subquery,    // query
    Exists,      // query
    InSubquery,  // args[0], query. If `op` is a comparison: args[0] op ANY (query)
    Slot,        // stands for something that a later layer knows by `slot`; never bound or rendered
  };

  Kind kind = Kind::Literal;
  Op op = Op::And;
  bool distinct = false;
  bool or_null = false;
  bool ignore_nulls = false;
  int slot = -1;
  Type type;  // the target of a Cast; after binding, the type of every node
  Span span;
  Value value;
  Name name;
  std::string function;  // upper case
  std::vector<ExprPtr> args;
  std::vector<OrderKey> within_group;
  std::shared_ptr<const Window> window;
  QueryPtr query;

  // Set by bind(), which leaves an expression that has a size as it is. They do not look into subqueries.
  struct Bound {
    const Function* function = nullptr;  // of a Call
    std::uint32_t size = 0;              // nodes, with shared subtrees written out
    std::uint16_t depth = 0;
    bool has_column = false;
    bool has_aggregate = false;
    bool has_window = false;
    std::shared_ptr<const StoredColumn> stored;  // of a Column of a remote table
  } bound;
};

struct SelectItem {
  ExprPtr expr;
  std::string alias;  // may be empty
  std::string text;   // as typed, where that has to name the column; may be empty
};

// SEMANTIC_VIEW(view METRICS ... DIMENSIONS ... WHERE ...).
struct SemanticClause {
  enum class List { Metrics, Facts, Dimensions };
  struct Item {
    List list;
    ExprPtr expr;
    std::string alias;
  };

  Name view;
  std::vector<Item> items;  // in the order written
  ExprPtr where;
  std::vector<SelectItem> variables;  // the alias names the variable
  Span span;
};

enum class JoinKind { Inner, Left, Right, Full, Cross, AsofLeft };

// PIVOT (aggregate FOR key IN (items)), or without an aggregate, UNPIVOT (value FOR key IN (items)).
struct Pivot {
  ExprPtr aggregate;
  std::string value;
  Name key;
  std::vector<SelectItem> items;
  bool include_nulls = false;
};

struct TableRef {
  enum class Kind {
    Named,     // name: a table, a view or a CTE
    Subquery,  // query
    Join,      // join, left, right, and on or using_columns
    Semantic,  // semantic
    Stored,    // name, in the engine's terms. Only a Resolver makes these
    Function,  // name, arguments: FLATTEN and its kin, which see the tables to their left
    Pivot,     // left, pivot
  };

  Kind kind = Kind::Named;
  Span span;
  std::string alias;
  std::vector<std::string> column_aliases;
  Name name;
  QueryPtr query;
  JoinKind join = JoinKind::Inner;
  TableRefPtr left;
  TableRefPtr right;
  ExprPtr on;
  ExprPtr match;  // of an AsofLeft join: left >= right
  std::vector<std::string> using_columns;
  std::shared_ptr<const SemanticClause> semantic;
  bool natural = false;               // of a Join
  bool comma = false;                 // of a Cross join
  bool lateral = false;               // of a Subquery
  std::vector<SelectItem> arguments;  // the alias names the parameter
  std::shared_ptr<const Pivot> pivot;
};

struct Cte {
  std::string name;
  QueryPtr query;
  std::vector<std::string> column_aliases;
  bool recursive = false;  // before binding: it may name itself; after: it does
};

struct Query {
  enum class Kind { Select, Values, Union, UnionAll, Intersect, Except };

  Kind kind = Kind::Select;
  Span span;
  std::vector<Cte> with;

  // Select
  bool distinct = false;
  std::vector<SelectItem> items;
  TableRefPtr from;  // may be null
  ExprPtr where;
  std::vector<ExprPtr> group_by;
  bool group_by_all = false;
  ExprPtr having;
  ExprPtr qualify;

  std::vector<std::vector<ExprPtr>> rows;  // Values
  std::vector<QueryPtr> operands;          // set operations: two or more

  std::vector<OrderKey> order_by;
  std::optional<std::int64_t> limit;
  std::int64_t offset = 0;

  // Set by bind(), which leaves a query that has them as it is.
  std::optional<Columns> bound_columns;
};

}  // namespace glossa::sql
