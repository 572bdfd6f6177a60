#pragma once

// What the writers for engines share: a bound tree on one line, with calls written from templates.

#include "sql/dialects/writer.h"

namespace glossa::sql {

// In single quotes, which it doubles.
std::string standard_string(std::string_view text);
// A definition: an expression in Snowflake's SQL, bound in place of `call` and with its type. $1 is the first argument
// and $U the date unit. The aggregates in it take the call's DISTINCT and OVER.
ExprPtr defined(std::string_view definition, const Expr& call);
// The power of ten that makes both operands of a quotient whole, so that it is rounded only once; or 1.
std::int64_t whole_factor(const Expr& quotient);
bool cannot_be_zero(const Expr& divisor);

class EngineWriter : public Writer {
 protected:
  EngineWriter() { one_line_ = true; }

  virtual std::string type_name(Type type) const = 0;
  // Writes {1x}, for the letters x that only this dialect's templates use. `arg` is null if it was left out.
  virtual void special_argument(char how, const ExprPtr& arg, const Expr& call) = 0;
  // A template that fails with the message of a text expression.
  virtual std::string failure(const std::string& message) const = 0;

  // The literal that {S} multiplies by.
  virtual std::string factor(std::int64_t power) const { return std::to_string(power); }

  void identifier(std::string_view name) override;
  void order_key(const OrderKey& key) override;
  void values(const Query& query) override;
  void limit(const Query& query) override;
  void join(const TableRef& join) override;

  void direction(const OrderKey& key);
  // Writes a template, as functions.h describes them.
  void fill(std::string_view pattern, const Expr& expr);
  void enclosed(std::string_view pattern, const Expr& expr);
  void operand(const ExprPtr& arg) { expression(*arg, Precedence::Primary); }

 private:
  void mark(std::string_view mark, const Expr& expr);
  void argument(std::size_t position, std::string_view how, const Expr& expr);
  void pairs(const Expr& expr);
  void window(const Expr& expr, bool whole_partition);
};

}  // namespace glossa::sql
