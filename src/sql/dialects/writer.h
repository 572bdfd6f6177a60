#pragma once

// Tree to text: the layout and syntax that dialects share. A dialect overrides what it writes differently.

#include <utility>

#include "sql/render.h"
#include "sql/syntax/words.h"

namespace glossa::sql {

class Writer {
 public:
  virtual ~Writer() = default;

  std::string text(const Query& query) &&;
  // On one line.
  std::string text(const Expr& expr) &&;

 protected:
  virtual void identifier(std::string_view name) = 0;
  virtual void literal(const Expr& expr) = 0;
  virtual void cast(const Expr& expr) = 0;
  virtual void interval(const Expr& expr) = 0;
  virtual void call(const Expr& expr) = 0;
  virtual void join(const TableRef& join) = 0;
  // Of the text that will be written for `expr`.
  virtual Precedence precedence(const Expr& expr) const;
  // Without parentheses around it.
  virtual void bare(const Expr& expr);
  virtual void operation(const Expr& expr);
  virtual void order_key(const OrderKey& key);
  virtual void query(const Query& query);
  virtual void common_table(const Cte& cte);
  virtual void values(const Query& query);
  virtual void group_key(const Expr& key) { expression(key); }
  virtual void limit(const Query& query);
  virtual void table(const TableRef& table);

  void put(std::string_view text) { out_ += text; }
  // Starts a line, or writes `otherwise` if all goes on one.
  void line(std::string_view otherwise = " ");
  // In parentheses if it binds more loosely than `loosest`.
  void expression(const Expr& expr, Precedence loosest = Precedence::Or);
  void expressions(std::span<const ExprPtr> list);
  void name(const Name& name);
  void identifiers(const std::vector<std::string>& names);
  void alias(const std::string& alias);
  void order_by(const std::vector<OrderKey>& keys);
  void over(const Window& window);
  void condition(std::string_view keyword, const ExprPtr& condition);
  void subquery(const Query& query);
  void join_operand(const TableRef& table);

  template <class Items, class Write>
  void separated(const Items& items, std::string_view separator, const Write& write) {
    bool first = true;
    for (const auto& item : items) {
      if (!std::exchange(first, false)) put(separator);
      write(item);
    }
  }

  // One to a line, unless there is just one.
  template <class Items, class Write>
  void listed(const Items& items, const Write& write) {
    const bool single = items.size() == 1;
    indent_ += single ? 0 : 1;
    separated(items, ",", [&](const auto& item) {
      single ? put(" ") : line();
      write(item);
    });
    indent_ -= single ? 0 : 1;
  }

  std::string out_;
  int indent_ = 0;
  bool one_line_ = false;

 private:
  class Level;

  void star(const Expr& expr);
  void choice(const Expr& expr);
  void predicate(const Expr& expr, bool negative);
  void frame_bound(const FrameBound& bound);
  void select(const Query& query);
  void set_operation(const Query& query);

  int depth_ = 0;
  const Query* whole_ = nullptr;  // unless only an expression is written
};

// What render.h needs of a dialect.
struct DialectRules {
  std::string (*query)(const Query&);
  std::string (*expression)(const Expr&);
  std::string (*type)(Type);
  std::string (*string)(std::string_view);
};

extern const DialectRules kSnowflakeRules;
extern const DialectRules kDuckDbRules;
extern const DialectRules kDuckDbWideRules;
extern const DialectRules kPostgresRules;
extern const DialectRules kTrinoRules;
extern const DialectRules kRemoteSnowflakeRules;

}  // namespace glossa::sql
