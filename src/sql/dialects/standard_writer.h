#pragma once

// What the writers for PostgreSQL and Trino share: Snowflake's constructs and rules in standard SQL.

#include "sql/dialects/formats.h"
#include "sql/dialects/remote_writer.h"

namespace glossa::sql {

class StandardWriter : public RemoteWriter {
 protected:
  using RemoteWriter::RemoteWriter;

  virtual std::string_view like_without_escape() const { return "{1} LIKE {2}"; }
  virtual RegexRules regex_rules() const = 0;
  // What stands for a group, or for a character, in the replacement of a match.
  virtual std::string replacement_of(char c, bool group) const = 0;

  void call(const Expr& expr) override;
  void other_call(const Expr& call) override;
  void other_cast(const Expr& cast) override;
  void special_argument(char how, const ExprPtr& arg, const Expr& call) override;
  Precedence precedence(const Expr& expr) const override;
  void bare(const Expr& expr) override;
  void operation(const Expr& expr) override;
  void interval(const Expr& expr) override;
  void order_key(const OrderKey& key) override;
  void group_key(const Expr& key) override;
  void query(const Query& query) override;
  void common_table(const Cte& cte) override;
  void table(const TableRef& table) override;
  void join(const TableRef& join) override;

 private:
  std::string replacement(const ExprPtr& text, const Expr& call) const;
  std::string regex(const ExprPtr& pattern, const Expr& call, bool whole) const;
  Expr flattening(Expr call) const;
};

// standard_functions.cpp
// The names of those whose templates for DuckDB are standard SQL.
std::string_view portable_functions();
std::span<const Translation> standard_functions();
std::span<const RemoteCast> standard_casts();

}  // namespace glossa::sql
