#pragma once

// What the names in a view's definition stand for.

#include <unordered_map>

#include "semantic/definition.h"

namespace glossa::semantic {

// "metric ORDERS.REVENUE", for messages.
std::string describe(const View& view, const Member& member);

// The table that `name` stands for, or an Error.
TableId table_named(const View& view, const Reference& name);

// Looks names up in a view that is indexed, and whose members' expressions are still as parsed.
class Scope {
 public:
  // A table without columns has no data to look at, and is taken to have any column.
  explicit Scope(const View& view);

  // `expr`, which belongs to `owner`, with a Slot for each member that it names and its table on each column.
  sql::ExprPtr resolve(const sql::ExprPtr& expr, const Member& owner) const;
  // The physical column that a key or a relationship means.
  std::string physical(TableId table, const Reference& column) const;
  // Unknown without data.
  Type type_of(TableId table, const std::string& column) const;

 private:
  sql::ExprPtr resolve(const sql::ExprPtr& expr, const Member& owner, bool in_aggregate) const;
  sql::ExprPtr on_table(TableId table, const sql::Expr& name, const Member& owner, bool in_aggregate) const;
  sql::ExprPtr on_any_table(const sql::Expr& name, const Member& owner) const;
  MemberId visible(TableId table, const std::string& name) const;
  std::optional<std::string> column_behind(MemberId member) const;
  bool may_have(TableId table, const std::string& column) const;
  bool surely_has(TableId table, const std::string& column) const;
  Error unknown(TableId table, const std::string& name, Span span) const;

  const View& view_;
  std::vector<std::unordered_map<std::string_view, Type>> columns_;
  std::vector<sql::ExprPtr> written_;  // each member's expression, as parsed
};

}  // namespace glossa::semantic
