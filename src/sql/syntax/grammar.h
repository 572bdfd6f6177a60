#pragma once

// Recursive descent over a Parser's tokens. It never backtracks.

#include "sql/parser.h"
#include "sql/syntax/words.h"

namespace glossa::sql {

class Grammar {
 public:
  explicit Grammar(Parser& parser) : in_(parser) {}

  ExprPtr expression(Precedence loosest = Precedence::Or);
  OrderKey order_key();
  QueryPtr query();
  TableRefPtr tables();

 private:
  // One level of the tree, for as long as it lives. Keeps the height of what is read within kMaxNesting.
  class Level {
   public:
    explicit Level(Grammar& grammar);
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level();

   private:
    Grammar& grammar_;
    int deepest_before_;
  };

  // What was read so far at the current level becomes the child of a new node.
  void deepen();

  // Where an operand began.
  struct Mark {
    std::size_t position;
    std::size_t copied;
  };
  Mark mark() const { return {in_.position(), copied_}; }
  // The size, in tokens, of what was read since `start`, with its repeated parts written out.
  std::size_t size_since(Mark start) const { return in_.position() - start.position + copied_ - start.copied; }
  // Accounts for an operand that the tree will hold once more than the text does.
  void repeat(std::size_t size);

  // expressions.cpp
  ExprPtr finish(Expr expr, std::size_t start) const;
  ExprPtr apply(Op op, std::vector<ExprPtr> args, std::size_t start) const;
  std::optional<Op> peek_operator() const;
  ExprPtr chain(Op op, ExprPtr left, std::size_t start);
  ExprPtr predicate(const ExprPtr& left, Mark start);
  ExprPtr is_predicate(const ExprPtr& left, std::size_t start);
  ExprPtr like_predicate(Op op, const ExprPtr& left, Mark start);
  ExprPtr quantified(Op op, const ExprPtr& left, std::size_t start);
  ExprPtr prefixed();
  ExprPtr suffix(const ExprPtr& left, bool& in_path, std::size_t start);
  std::vector<ExprPtr> expressions();
  std::vector<OrderKey> order_keys();

  // operands.cpp
  ExprPtr operand();
  ExprPtr word_operand();
  ExprPtr parenthesized();
  // Reads a query, or what is left of one if its first operand has been read.
  ExprPtr subquery(QueryPtr first, std::size_t start);
  ExprPtr collection();
  ExprPtr case_expression();
  ExprPtr cast_expression();
  ExprPtr typed_literal();
  ExprPtr interval();

  // calls.cpp
  ExprPtr function_call(std::string function, std::size_t start);
  void arguments(Expr& call);
  ExprPtr date_unit();
  bool null_treatment(Expr& call);
  Window window();
  FrameBound frame_bound();

  // queries.cpp
  bool at_query_start() const { return in_.at("SELECT") || in_.at("WITH"); }
  bool at_query_tail() const;
  QueryPtr parenthesized_query();
  // The rest of a query whose first operand has been read.
  Query query_from(Query first, std::size_t start);
  Query set_operations(Query left, bool intersections_only);
  Query query_operand();
  std::vector<Cte> common_tables();
  Query select();
  Query values();
  SelectItem select_item();
  ExprPtr star_options(const ExprPtr& star);
  ExprPtr group_key();
  void order_and_limit(Query& query);
  std::string alias();

  // tables.cpp
  TableRefPtr joined(TableRefPtr left);
  std::optional<JoinKind> join_kind();
  void join_condition(TableRef& join);
  TableRef table();
  TableRef table_source();
  TableRef parenthesized_table();
  TableRef table_function();
  void table_alias(TableRef& table);
  Pivot pivot();
  SemanticClause semantic_clause();
  void semantic_items(SemanticClause& clause, SemanticClause::List list);

  Parser& in_;
  int depth_ = 0;
  int deepest_ = 0;
  std::size_t copied_ = 0;
};

// The exact number that `digits` spells, if it fits in 38 digits; else a float, or nothing if it is too large for one.
std::optional<Value> number_value(std::string_view digits);

}  // namespace glossa::sql
