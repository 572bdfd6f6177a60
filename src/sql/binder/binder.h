#pragma once

// In a bound tree every table, CTE and computed column has a name made here: t1, w2, c0. So no name that a user chose
// can capture another, whatever an engine's rules on case and scope, and a bound query can be set inside any other.

#include <deque>

#include "sql/bind.h"
#include "sql/binder/typing.h"

namespace glossa::sql {

// One table of a FROM clause.
struct Input {
  Name name;  // what qualifies its columns
  std::string engine_name;
  Columns columns;
  std::vector<std::string> stored_names;  // of a stored table's columns; other columns go by position
  bool from_function = false;
  std::shared_ptr<const std::vector<StoredColumn>> remote;  // if the table is in a remote engine
};

// A column that an expression can name.
struct Field {
  const Input* input = nullptr;
  std::size_t position = 0;
  ExprPtr merged;          // of a column in USING, which no table qualifies
  bool qualified = false;  // it was merged into another, so only a qualified name finds it

  const Column& column() const { return input->columns[position]; }
};

// The names that one SELECT offers.
struct Scope {
  const Scope* outer = nullptr;
  std::vector<Field> fields;
  std::vector<SelectItem> aliases;  // bound, and named by `alias`
};

// Where an expression stands.
struct Place {
  const char* clause;
  bool aggregates = false;
  bool windows = false;
  bool aliases_first = false;                    // outside aggregates, an alias hides a column of its name
  const std::vector<ExprPtr>* groups = nullptr;  // unless the column is one of these
};

std::string output_name(std::size_t position);
// What a result calls the item.
std::string name_of(const SelectItem& item);
// `SELECT * FROM table`.
Query select_everything(TableRefPtr table);
// A SELECT over a semantic view, with or without AGG(), as one over SEMANTIC_VIEW(...).
Query over_semantic_clause(const Query& select);
// PIVOT or UNPIVOT as a query over `source`, which is bound.
Query pivoted(const Pivot& pivot, const QueryPtr& source);
// The position in the select list that a key of GROUP BY or ORDER BY gives, if it is a number.
std::optional<std::size_t> ordinal(const Expr& key, std::size_t items);
// ROLLUP, CUBE, GROUPING SETS, or a list in one.
bool is_grouping_set(const Expr& key);
Error not_grouped(const std::string& column, Span span);

class Binder {
 public:
  explicit Binder(Resolver& resolver) : around_{&resolver} {}

  QueryPtr query(const QueryPtr& query, const Scope* outer);

 private:
  struct CommonTable {
    std::string name;
    Columns columns;
    Cte bound;
    bool closed = false;   // it is whole, and can see no column of an outer query
    bool refused = false;  // not closed, inside SEMANTIC_VIEW(...)
  };

  // What differs between a statement and the body of a function that it calls.
  struct Surroundings {
    Resolver* resolver = nullptr;
    std::vector<SelectItem> arguments;                     // bound, and named by `alias`
    bool only_constants = false;                           // of the arguments may be named
    std::vector<std::pair<ExprPtr, ExprPtr>> written_out;  // calls, and the subqueries that they became
  };

  // queries.cpp
  Query body(const Query& query, const Scope* outer);
  Cte common_table(const Cte& cte, const Scope* outer);
  QueryPtr recursion(const Cte& cte, CommonTable table, const Scope* outer);
  Query values(const Query& query, const Scope* outer);
  Query set_operation(const Query& query, const Scope* outer);
  QueryPtr with_types(const QueryPtr& bound, const Columns& wanted, bool exactly = false);

  // select.cpp
  Query select(const Query& query, const Scope* outer);
  std::vector<SelectItem> expand_star(const Expr& star, const Scope& scope);
  ExprPtr group_key(const ExprPtr& key, const Scope& scope);
  OrderKey order_key(const OrderKey& key, const Scope& scope);

  // tables.cpp
  CommonTable* find_common_table(const Name& name);
  TableRefPtr table(const TableRef& table, Scope& scope, const Scope* lateral);
  TableRefPtr relation(const TableRef& table, Relation relation, Scope& scope);
  TableRefPtr derived(const TableRef& table, QueryPtr bound, Scope& scope);
  TableRefPtr add_input(const TableRef& written, TableRef bound, Input input, Scope& scope);
  TableRefPtr join(const TableRef& join, Scope& scope, const Scope* lateral);
  TableRefPtr table_function(const TableRef& table, Scope& scope, const Scope* lateral);
  ExprPtr with_closed_subqueries(const ExprPtr& expr);
  QueryPtr semantic_view(const SemanticClause& clause);

  // expressions.cpp
  ExprPtr value(const ExprPtr& expr, const Scope& scope, const Place& place);
  ExprPtr condition(const ExprPtr& expr, const Scope& scope, const Place& place);
  ExprPtr expression(const ExprPtr& expr, const Scope& scope, const Place& place);
  ExprPtr call(const Expr& call, const Scope& scope, const Place& place);
  ExprPtr subquery(const Expr& expr, const Scope& scope, const Place& place);

  // routines.cpp
  ExprPtr routine_call(const Routine& routine, const Expr& call, const Scope& scope, const Place& place);
  TableRefPtr routine_table(const Routine& routine, const TableRef& table, Scope& scope, const Scope* lateral);
  ExprPtr written_out(const Routine& routine, const std::vector<ExprPtr>& values, const Place& place);
  void enter(const Routine& routine, const std::vector<ExprPtr>& values, const std::function<void()>& work);
  // The argument that a name in a function's body stands for, or null.
  ExprPtr argument(const Expr& column) const;
  void check_aggregated_arguments(const Expr& aggregate) const;

  Surroundings around_;
  std::deque<Input> inputs_;
  std::vector<CommonTable> common_tables_;  // those in sight, innermost last
  int common_table_count_ = 0;
};

// routines.cpp
Name routine_name(const Expr& call);

// expressions.cpp
ExprPtr read_field(const Field& field, Span span);
// Whether the first `parts` parts of `name` qualify the field.
bool qualifies(const Name& name, std::size_t parts, const Field& field);
// Null if there is none. More than one is an Error.
const Field* find_field(const std::vector<Field>& fields, const Name& name, Span span);
Error invalid_identifier(const Name& name, const Scope& scope, Span span);
void check_width(std::size_t columns, Span span);

}  // namespace glossa::sql
