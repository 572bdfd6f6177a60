#include "sql/dialects/writer.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "sql/exposure.h"

namespace glossa::sql {
namespace {

using Kind = Expr::Kind;

// Views within views add up to trees that no one statement could spell.
constexpr int kMaxDepth = 2000;
constexpr std::size_t kMaxBytes = std::size_t{64} << 20;
constexpr int kMaxIndent = 20;

bool is_operation(const Expr& expr, Op op) { return expr.kind == Kind::Operator && expr.op == op; }

// Whether NOT is written inside it: IS NOT NULL, NOT IN.
bool takes_not(const Expr& expr) {
  if (expr.kind == Kind::InSubquery) return !is_comparison(expr.op);
  return expr.kind == Kind::Operator && expr.op >= Op::IsNull && expr.op <= Op::ILike;
}

bool is_negative(const Expr& expr) {
  return expr.kind == Kind::Literal && as_number(expr.value) && to_text(expr.value).starts_with('-');
}

}  // namespace

class Writer::Level {
 public:
  explicit Level(Writer& writer) : writer_(writer) {
    if (++writer.depth_ <= kMaxDepth && writer.out_.size() <= kMaxBytes) return;
    throw Error(ErrorKind::Limit, "the query is too large once its views and aliases are written out")
        .hint("store a part of it as a table");
  }
  Level(const Level&) = delete;
  Level& operator=(const Level&) = delete;
  ~Level() { --writer_.depth_; }

 private:
  Writer& writer_;
};

std::string Writer::text(const Query& query) && {
  whole_ = &query;
  out_.reserve(1024);
  this->query(query);
  return std::move(out_);
}

std::string Writer::text(const Expr& expr) && {
  one_line_ = true;
  expression(expr);
  return std::move(out_);
}

void Writer::line(std::string_view otherwise) {
  if (one_line_) return put(otherwise);
  out_ += '\n';
  out_.append(std::size_t{2} * std::min(indent_, kMaxIndent), ' ');
}

void Writer::name(const Name& name) {
  separated(name.parts, ".", [&](const std::string& part) { identifier(part); });
}

void Writer::identifiers(const std::vector<std::string>& names) {
  if (names.empty()) return;
  put(" (");
  separated(names, ", ", [&](const std::string& name) { identifier(name); });
  put(")");
}

void Writer::alias(const std::string& alias) {
  if (alias.empty()) return;
  put(" AS ");
  identifier(alias);
}

Precedence Writer::precedence(const Expr& expr) const {
  if (expr.kind == Kind::Operator) {
    return expr.op == Op::Not && takes_not(*expr.args[0]) ? Precedence::Comparison : describe(expr.op).precedence;
  }
  if (expr.kind == Kind::InSubquery) return Precedence::Comparison;
  return is_negative(expr) ? Precedence::Sign : Precedence::Primary;
}

void Writer::expression(const Expr& expr, Precedence loosest) {
  const Level level(*this);
  const bool enclosed = loosest != Precedence::Or && precedence(expr) < loosest;
  if (enclosed) put("(");
  bare(expr);
  if (enclosed) put(")");
}

void Writer::expressions(std::span<const ExprPtr> list) {
  separated(list, ", ", [&](const ExprPtr& expr) { expression(*expr); });
}

void Writer::bare(const Expr& expr) {
  switch (expr.kind) {
    case Kind::Literal:
      return literal(expr);
    case Kind::Column:
      return name(expr.name);
    case Kind::Star:
      return star(expr);
    case Kind::Operator:
      return operation(expr);
    case Kind::Call:
      return call(expr);
    case Kind::Case:
      return choice(expr);
    case Kind::Cast:
      return cast(expr);
    case Kind::Interval:
      return interval(expr);
    case Kind::InSubquery:
      return predicate(expr, false);
    case Kind::Exists:
      put("EXISTS ");
      [[fallthrough]];
    case Kind::Subquery:
      return subquery(*expr.query);
    case Kind::Slot:
      throw Error(ErrorKind::Failed, "an expression was left unresolved").at(expr.span);
  }
}

void Writer::star(const Expr& expr) {
  name(expr.name);
  put(expr.name.parts.empty() ? "*" : ".*");
  std::string_view open;
  for (const ExprPtr& option : expr.args) {
    put(option->function == open ? ", " : (open.empty() ? " " : ") ") + option->function + " (");
    open = option->function;
    separated(option->args, " AS ", [&](const ExprPtr& arg) { expression(*arg); });
  }
  if (!open.empty()) put(")");
}

void Writer::choice(const Expr& expr) {
  const bool tall = expr.args.size() > 3;
  put("CASE");
  ++indent_;
  for (std::size_t i = 0; i < expr.args.size(); ++i) {
    tall&& i % 2 == 0 ? line() : put(" ");
    put(i % 2 == 1 ? "THEN " : i + 1 == expr.args.size() ? "ELSE " : "WHEN ");
    expression(*expr.args[i]);
  }
  --indent_;
  tall ? line() : put(" ");
  put("END");
}

void Writer::operation(const Expr& expr) {
  const auto& [text, level] = describe(expr.op);
  if (takes_not(expr)) return predicate(expr, false);
  if (expr.op == Op::Row) {
    put("(");
    expressions(expr.args);
    return put(")");
  }
  if (expr.op == Op::Not && takes_not(*expr.args[0])) return predicate(*expr.args[0], true);
  if (expr.op == Op::Not || expr.op == Op::Negate) {
    put(expr.op == Op::Not ? "NOT " : "-");
    return expression(*expr.args[0], expr.op == Op::Not ? Precedence::Sum : Precedence::Primary);
  }
  for (std::size_t i = 0; i < expr.args.size(); ++i) {
    if (i > 0) out_.append(" ").append(text).append(" ");
    const Expr& operand = *expr.args[i];
    // Dialects disagree on whether || binds as tightly as + does.
    const bool mixed = level == Precedence::Sum && (expr.op == Op::Concat) != is_operation(operand, Op::Concat);
    const bool associates = level < Precedence::Not || (i == 0 && level != Precedence::Comparison && !mixed);
    expression(operand, associates ? level : tighter(level));
  }
}

void Writer::predicate(const Expr& expr, bool negative) {
  expression(*expr.args[0], Precedence::Sum);
  if (expr.op == Op::IsNull) return put(negative ? " IS NOT NULL" : " IS NULL");
  put(negative ? " NOT " : " ");
  if (expr.kind == Kind::InSubquery) {
    put(is_comparison(expr.op) ? std::string(describe(expr.op).text) + " ANY " : "IN ");
    return subquery(*expr.query);
  }
  out_.append(describe(expr.op).text).append(" ");
  const auto rest = std::span(expr.args).subspan(1);
  if (expr.op == Op::In) {
    put("(");
    expressions(rest);
    return put(")");
  }
  separated(rest, expr.op == Op::Between ? " AND " : " ESCAPE ",
            [&](const ExprPtr& operand) { expression(*operand, Precedence::Sum); });
}

void Writer::order_key(const OrderKey& key) {
  expression(*key.expr);
  if (key.descending) put(" DESC");
  if (key.nulls_first) put(*key.nulls_first ? " NULLS FIRST" : " NULLS LAST");
}

void Writer::order_by(const std::vector<OrderKey>& keys) {
  put("ORDER BY ");
  separated(keys, ", ", [&](const OrderKey& key) { order_key(key); });
}

void Writer::frame_bound(const FrameBound& bound) {
  constexpr std::array kWords = {"UNBOUNDED PRECEDING", " PRECEDING", "CURRENT ROW", " FOLLOWING",
                                 "UNBOUNDED FOLLOWING"};
  if (bound.offset) expression(*bound.offset, Precedence::Sum);
  put(kWords.at(static_cast<std::size_t>(bound.kind)));
}

void Writer::over(const Window& window) {
  put(" OVER (");
  if (!window.partition.empty()) {
    put(window.excluding ? "PARTITION BY EXCLUDING " : "PARTITION BY ");
    expressions(window.partition);
  }
  if (!window.order.empty()) {
    if (!window.partition.empty()) put(" ");
    order_by(window.order);
  }
  if (window.frame) {
    if (!window.partition.empty() || !window.order.empty()) put(" ");
    put(window.frame->range ? "RANGE BETWEEN " : "ROWS BETWEEN ");
    frame_bound(window.frame->start);
    put(" AND ");
    frame_bound(window.frame->end);
  }
  put(")");
}

void Writer::query(const Query& query) {
  const Level level(*this);
  if (!query.with.empty()) {
    put(std::ranges::any_of(query.with, &Cte::recursive) ? "WITH RECURSIVE " : "WITH ");
    for (const Cte& cte : query.with) {
      common_table(cte);
      if (&cte != &query.with.back()) put(",");
      line();
    }
  }
  if (query.kind == Query::Kind::Select) {
    select(query);
  } else if (query.kind == Query::Kind::Values) {
    values(query);
  } else {
    set_operation(query);
  }
  if (!query.order_by.empty()) {
    line();
    order_by(query.order_by);
  }
  if (query.limit == kFence && query.offset == 0 && whole_ != nullptr && !needs_fence(*whole_, query)) return;
  if (query.limit || query.offset > 0) limit(query);
}

void Writer::limit(const Query& query) {
  line();
  put("LIMIT " + (query.limit ? std::to_string(*query.limit) : "NULL"));
  if (query.offset > 0) put(" OFFSET " + std::to_string(query.offset));
}

void Writer::common_table(const Cte& cte) {
  identifier(cte.name);
  identifiers(cte.column_aliases);
  put(" AS ");
  subquery(*cte.query);
}

void Writer::subquery(const Query& query) {
  put("(");
  ++indent_;
  line("");
  this->query(query);
  --indent_;
  line("");
  put(")");
}

void Writer::values(const Query& query) {
  put("VALUES");
  listed(query.rows, [&](const std::vector<ExprPtr>& row) {
    put("(");
    expressions(row);
    put(")");
  });
}

void Writer::set_operation(const Query& query) {
  constexpr std::array kWords = {"UNION", "UNION ALL", "INTERSECT", "EXCEPT"};
  for (const QueryPtr& operand : query.operands) {
    if (&operand != &query.operands.front()) {
      line();
      put(kWords.at(static_cast<std::size_t>(query.kind) - static_cast<std::size_t>(Query::Kind::Union)));
      line();
    }
    const bool plain = operand->kind == Query::Kind::Select && operand->with.empty() && operand->order_by.empty() &&
                       !operand->limit && operand->offset == 0;
    plain ? this->query(*operand) : subquery(*operand);
  }
}

void Writer::condition(std::string_view keyword, const ExprPtr& condition) {
  if (!condition) return;
  line();
  put(keyword);
  if (!is_operation(*condition, Op::And)) return expression(*condition);
  ++indent_;
  for (const ExprPtr& operand : condition->args) {
    if (&operand != &condition->args.front()) {
      line();
      put("AND ");
    }
    expression(*operand, Precedence::And);
  }
  --indent_;
}

void Writer::select(const Query& query) {
  put(query.distinct ? "SELECT DISTINCT" : "SELECT");
  listed(query.items, [&](const SelectItem& item) {
    expression(*item.expr);
    alias(item.alias);
  });
  if (query.from) {
    line();
    put("FROM ");
    table(*query.from);
  }
  condition("WHERE ", query.where);
  if (query.group_by_all || !query.group_by.empty()) {
    line();
    put(query.group_by_all ? "GROUP BY ALL" : "GROUP BY ");
    separated(query.group_by, ", ", [&](const ExprPtr& key) { group_key(*key); });
  }
  condition("HAVING ", query.having);
  condition("QUALIFY ", query.qualify);
}

void Writer::table(const TableRef& table) {
  const Level level(*this);
  if (table.kind == TableRef::Kind::Join) return join(table);
  if (table.lateral) put("LATERAL ");
  table.query ? subquery(*table.query) : name(table.name);
  alias(table.alias);
  identifiers(table.column_aliases);
}

void Writer::join_operand(const TableRef& table) {
  if (table.kind == TableRef::Kind::Join) put("(");
  this->table(table);
  if (table.kind == TableRef::Kind::Join) put(")");
}

}  // namespace glossa::sql
