#pragma once

#include <functional>
#include <map>

#include "sql/ast.h"

namespace glossa::sql {

struct Routine;

// Of one SELECT list or FROM clause.
inline constexpr std::size_t kMaxColumns = 10'000;

// What a name in FROM stands for. Exactly one of the three forms is set.
struct Relation {
  Name stored;  // a table, by its name in the engine
  Columns columns;
  QueryPtr view;               // a view's query, already bound with its owner's rights
  bool semantic_view = false;  // the binder rewrites the SELECT around it into a SemanticClause

  std::vector<StoredColumn> stored_columns;  // of a table in a remote engine: one for each of `columns`
};

// What CURRENT_DATE, CURRENT_ROLE() and their kin give. The binder writes them into the tree as literals.
struct Circumstances {
  Timestamp now;
  std::string role;
  std::string user;
  std::string database;  // "" gives NULL
  std::string schema;
  std::string warehouse;
  std::vector<std::string> roles;                 // `role` and those that it inherits
  std::map<std::string, std::string> attributes;  // of the session, by their exact names
  std::map<std::string, std::string> variables;
  bool through_agent = false;
};

// The world outside a query. Each call authorizes what it returns, or throws.
class Resolver {
 public:
  virtual ~Resolver() = default;

  virtual const Circumstances& circumstances() const = 0;
  virtual Relation relation(const Name& name) = 0;
  // A bound query. Subqueries in the clause arrive bound already: as the caller, and seeing no outer column.
  virtual QueryPtr semantic_view(const SemanticClause& clause) = 0;
  // The result of a function that is not in the function table, such as SYSTEM$..., or nothing if there is none of
  // that name. It may have effects, so it is called once per call written. Arguments are bound and name no column.
  virtual std::optional<Value> session_function(const Expr& call) = 0;
  // A stored or computed function, or null if there is none of that name.
  virtual std::shared_ptr<const Routine> routine(const Name& /*name*/) { return nullptr; }
};

// Resolves every table, column and function, expands stars, and gives every node its type. Whatever it cannot resolve
// is an Error at that place. Only bound queries can be rendered for an engine.
QueryPtr bind(const QueryPtr& query, Resolver& resolver);

// The type of an expression outside a query, checking its functions and their arguments on the way.
// `leaf` types each Column, Slot and subquery; Unknown is always accepted.
Type type_of(const ExprPtr& expr, const std::function<Type(const Expr&)>& leaf);

}  // namespace glossa::sql
