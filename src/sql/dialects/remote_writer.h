#pragma once

// What the writers for remote engines share. Each engine is mostly its tables: see Engine.

#include "base/error.h"
#include "sql/dialects/engine_writer.h"

namespace glossa::sql {

// How an engine computes some of the function table. The first row that fits a call is taken.
struct Translation {
  std::string_view names;  // with spaces between; of each row of the function table, the first
  // A template, or after `=` a definition. If it is empty, or lacks the mark for a clause that a call has, the call is
  // refused. Beyond those of functions.h, an argument can be marked so:
  //   {1f} as a float   {1=} the same, after both operands of a quotient were made whole   {1d} with 38 digits
  //   {1t} as a timestamp   {1v} as a variant   {1c} as it is sorted   {1<} {1>} ORDER BY it, up or down
  //   {2r} a regular expression to search with   {2m} one that matches a whole text   {3s} its replacement
  std::string_view sql;
  // If set, a call has to have one of these words: its row's parameters, its date unit, or an argument's type.
  std::string_view when;
};

// A cast, in the same notation. A variant stands for objects and arrays too, and a decimal for integers.
struct RemoteCast {
  Type::Kind from;
  Type::Kind to;
  std::string_view sql;
};

// How a stored column of some kind is read. The first row whose `type` is the column's own, but for any size, or
// is empty, is taken.
struct Reading {
  Type::Kind kind;
  std::string_view type;
  std::string_view sql;
};

struct Engine {
  std::string_view name;
  std::span<const std::string_view> types;  // in the order of Type::Kind
  std::string (*string)(std::string_view);
  std::span<const Translation> functions;
  std::span<const RemoteCast> casts;
  std::span<const Reading> readings;

  std::string type_name(Type type) const;
};

// Of the call's row in the function table.
std::string_view first_name(const Expr& call);
// A cast, unless the value has that type. Nothing is checked.
ExprPtr as_type(const ExprPtr& value, Type type);
bool has_text(const std::vector<ExprPtr>& values);

class RemoteWriter : public EngineWriter {
 protected:
  explicit RemoteWriter(const Engine& engine) : engine_(engine) {}

  // For a call, a table function or a cast that the engine's own tables do not have.
  virtual void other_call(const Expr& call) = 0;
  virtual void other_cast(const Expr& cast) = 0;
  // What to sort or compare in place of a text, for the order of its code points.
  virtual ExprPtr collated(const ExprPtr& text) const { return text; }

  std::string type_name(Type type) const override { return engine_.type_name(type); }
  void special_argument(char how, const ExprPtr& arg, const Expr& call) override;
  void bare(const Expr& expr) override;
  void literal(const Expr& expr) override;
  void cast(const Expr& expr) override;
  void call(const Expr& expr) override;
  void common_table(const Cte& cte) override;

  // False, with nothing written, if no row fits.
  bool translate(std::span<const Translation> rows, const Expr& call);
  bool convert(std::span<const RemoteCast> rows, const Expr& cast);
  Error lacks(const std::string& feature, Span span) const;

  const Engine& engine_;

 private:
  void stored_column(const Expr& column);
  void template_or_definition(std::string_view sql, const Expr& expr);
};

}  // namespace glossa::sql
