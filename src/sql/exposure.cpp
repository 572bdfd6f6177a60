#include "sql/exposure.h"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <utility>

#include "sql/binder/binder.h"
#include "sql/tree.h"

namespace glossa::sql {
namespace {

using Kind = Expr::Kind;

constexpr std::array kTotalFunctions = {"COALESCE", "DATE_TRUNC", "IFF", "IFNULL",  "LENGTH", "LOWER", "MD5",  "MONTH",
                                        "NULLIF",   "NVL",        "DAY", "QUARTER", "SHA2",   "UPPER", "YEAR", "HASH"};

// Whatever their first argument is, they do not fail on it.
constexpr std::array kTextEdits = {"CONCAT", "LEFT",   "LPAD",    "LTRIM",      "REPLACE",   "REGEXP_REPLACE",
                                   "RIGHT",  "RPAD",   "RTRIM",   "SPLIT_PART", "SUBSTRING", "REGEXP_SUBSTR",
                                   "SHA1",   "SUBSTR", "TO_CHAR", "TO_VARCHAR", "TRIM"};

// An engine widens unlike numbers to compare them, which can overflow.
bool are_alike(const Expr& expr) {
  const Type first = expr.args.front()->type;
  return std::ranges::all_of(expr.args, [&](const ExprPtr& arg) {
    const bool plain_constant = arg->kind == Kind::Literal && arg->type.kind != Type::Kind::Decimal;
    return plain_constant || (arg->type.kind == first.kind && arg->type.scale == first.scale);
  });
}

// Whether this node has a value whatever values its children have.
bool is_total(const Expr& expr) {
  switch (expr.kind) {
    case Kind::Literal:
    case Kind::Column:
    case Kind::Star:
    case Kind::Case:
      return true;
    case Kind::Operator:
      if (expr.op <= Op::Not || expr.op == Op::IsNull || expr.op == Op::Concat) return true;
      return (expr.op <= Op::NotDistinctFrom || expr.op == Op::Between || expr.op == Op::In) && are_alike(expr);
    case Kind::Cast:
      return expr.args[0]->type.kind == Type::Kind::Unknown || expr.args[0]->type == expr.type;
    case Kind::Call:
      return std::ranges::contains(kTotalFunctions, expr.function);
    default:
      return false;
  }
}

bool only_edits_text(const Expr& expr) {
  if (expr.kind == Kind::Cast) return expr.type.kind == Type::Kind::Text;
  const auto reads_column = [](const ExprPtr& arg) { return arg->bound.has_column; };
  return expr.kind == Kind::Call && std::ranges::contains(kTextEdits, expr.function) &&
         (expr.function == "CONCAT" || std::ranges::none_of(expr.args | std::views::drop(1), reads_column));
}

bool has_query(const Expr& expr) {
  return contains(expr, [](const Expr& part) { return part.query != nullptr; });
}

// An aggregate's arguments are computed only for the rows that pass every condition below it.
bool may_fail_early(const Expr& expr) {
  if (expr.bound.function != nullptr && is_aggregate(expr)) return has_query(expr);
  bool fails = !is_total(expr);
  for_each_child(expr, [&](const ExprPtr& child) { fails = fails || may_fail_early(*child); });
  return fails;
}

using ExprTest = std::function<bool(const Expr&)>;
bool holds_anywhere(const Query& query, const ExprTest& test);

bool holds_anywhere(const TableRefPtr& table, const ExprTest& test) {
  if (!table) return false;
  const auto holds = [&](const ExprPtr& expr) { return expr && test(*expr); };
  return holds(table->on) || holds(table->match) || std::ranges::any_of(table->arguments, holds, &SelectItem::expr) ||
         (table->query && holds_anywhere(*table->query, test)) || holds_anywhere(table->left, test) ||
         holds_anywhere(table->right, test);
}

// Of the expressions that make up the query and its tables. Subqueries in them are left to `test`.
bool holds_anywhere(const Query& query, const ExprTest& test) {
  const auto holds = [&](const ExprPtr& expr) { return expr && test(*expr); };
  const auto within = [&](const QueryPtr& inner) { return holds_anywhere(*inner, test); };
  return std::ranges::any_of(query.items, holds, &SelectItem::expr) || holds(query.where) || holds(query.having) ||
         holds(query.qualify) || std::ranges::any_of(query.group_by, holds) ||
         std::ranges::any_of(query.order_by, holds, &OrderKey::expr) ||
         std::ranges::any_of(query.rows | std::views::join, holds) || holds_anywhere(query.from, test) ||
         std::ranges::any_of(query.operands, within) || std::ranges::any_of(query.with, within, &Cte::query);
}

// Follows each column from where it is used down to where it is made.
class UseTracer {
 public:
  // By the names that the binder gave a table or CTE and its column.
  using Uses = std::map<std::pair<std::string, std::string>, Use>;
  using Visit = std::function<void(const Query&, std::span<const Use>)>;

  explicit UseTracer(Visit visit) : visit_(std::move(visit)) {}

  // Gives what it reads of the queries around it.
  Uses query(const Query& query, std::vector<Use> outputs) {
    if (query.distinct || (!query.operands.empty() && query.kind != Query::Kind::UnionAll)) {
      std::ranges::replace(outputs, Use::None, Use::Computed);
    }
    visit_(query, outputs);
    Uses uses;
    for (const auto [item, use] : std::views::zip(query.items, outputs)) add(item.expr, use, uses);
    for (const std::vector<ExprPtr>& row : query.rows) {
      for (const auto [cell, use] : std::views::zip(row, outputs)) add(cell, use, uses);
    }
    for (const ExprPtr& condition : {query.where, query.having, query.qualify}) add(condition, Use::Computed, uses);
    for (const ExprPtr& key : query.group_by) add(key, Use::Shown, uses);
    for (const OrderKey& key : query.order_by)
      add(key.expr, query.limit.value_or(kFence) < kFence ? Use::Computed : Use::Shown, uses);
    if (query.from) table(*query.from, uses);
    for (const QueryPtr& operand : query.operands) merge(this->query(*operand, outputs), uses);
    for (const Cte& cte : query.with | std::views::reverse) {
      std::vector<Use> wanted = take(cte.name, *cte.query, uses);
      if (cte.recursive) std::ranges::replace(wanted, Use::None, Use::Shown);
      merge(this->query(*cte.query, std::move(wanted)), uses);
      take(cte.name, uses);
    }
    return uses;
  }

  void expression(const Expr& expr, Use use, Uses& uses) {
    if (expr.kind == Kind::Column) raise(uses[{expr.name.parts.front(), expr.name.last()}], use);
    if (expr.bound.function != nullptr && (expr.window || is_aggregate(expr)) && !picks_a_label(expr)) {
      use = Use::Computed;
    }
    if (expr.query) merge(subquery(*expr.query, expr.kind == Kind::Exists ? Use::None : use), uses);
    for_each_child(expr, [&](const ExprPtr& child) { expression(*child, use, uses); });
  }

 private:
  // This is how a plan shows an entity's name beside its key.
  static bool picks_a_label(const Expr& call) {
    const bool extreme = call.function == "MIN" || call.function == "MAX";
    return call.function == "ANY_VALUE" || (extreme && call.type.kind == Type::Kind::Text);
  }

  static void raise(Use& known, Use use) { known = std::max(known, use); }

  static void merge(const Uses& more, Uses& uses) {
    for (const auto& [column, use] : more) raise(uses[column], use);
  }

  // Removes the uses of a table's columns, and gives them by column.
  static std::map<std::string, Use> take(const std::string& table, Uses& uses) {
    std::map<std::string, Use> taken;
    for (auto entry = uses.lower_bound({table, ""}); entry != uses.end() && entry->first.first == table;) {
      taken[entry->first.second] = entry->second;
      entry = uses.erase(entry);
    }
    return taken;
  }

  static std::vector<Use> take(const std::string& table, const Query& query, Uses& uses) {
    std::map<std::string, Use> taken = take(table, uses);
    std::vector<Use> outputs(query.bound_columns->size());
    for (std::size_t i = 0; i < outputs.size(); ++i) outputs[i] = taken[output_name(i)];
    return outputs;
  }

  void add(const ExprPtr& expr, Use use, Uses& uses) {
    if (expr && use != Use::None) expression(*expr, use, uses);
  }

  // An alias may write one subquery out many times.
  const Uses& subquery(const Query& inner, Use use) {
    const std::pair key(&inner, use);
    if (const auto known = subqueries_.find(key); known != subqueries_.end()) return known->second;
    return subqueries_[key] = query(inner, std::vector(inner.bound_columns->size(), use));
  }

  // From right to left, since a lateral table reads those before it.
  void table(const TableRef& from, Uses& uses) {
    if (from.kind == TableRef::Kind::Join) {
      for (const ExprPtr& condition : {from.on, from.match}) add(condition, Use::Computed, uses);
      table(*from.right, uses);
      table(*from.left, uses);
    } else if (from.query) {
      merge(query(*from.query, take(from.alias, *from.query, uses)), uses);
    } else {
      for (const auto& [column, use] : take(from.alias, uses)) {
        if (from.kind == TableRef::Kind::Named) raise(uses[{from.name.last(), column}], use);
      }
      for (const SelectItem& argument : from.arguments) add(argument.expr, Use::Computed, uses);
    }
  }

  Visit visit_;
  std::map<std::pair<const Query*, Use>, Uses> subqueries_;
};

}  // namespace

bool needs_fence(const Query& whole, const Query& fence) {
  // A subquery becomes a join, and an engine may do any other work before a join.
  if (!fence.bound_columns || !fence.where || !fence.from || fence.from->kind != TableRef::Kind::Stored ||
      has_query(*fence.where))
    return true;
  Query early = whole;  // its select list is computed last, unless another clause repeats it
  std::erase_if(early.items, [](const SelectItem& item) { return !has_query(*item.expr); });
  return holds_anywhere(early, [&](const Expr& expr) { return &expr != fence.where.get() && may_fail_early(expr); });
}

bool may_quote_values(const Expr& bound) {
  return contains(bound, [](const Expr& part) {
    if (part.query) return holds_anywhere(*part.query, may_quote_values);
    const bool only_passes_on = part.kind == Kind::Call && part.function.empty();
    return part.bound.has_column && !is_total(part) && !only_edits_text(part) && !part.or_null && !only_passes_on;
  });
}

void trace_uses(const Query& bound, const std::function<void(const Query&, std::span<const Use>)>& visit) {
  UseTracer(visit).query(bound, std::vector(bound.bound_columns->size(), Use::Shown));
}

bool is_closed(const Expr& bound) {
  UseTracer::Uses outside;
  UseTracer([](const Query&, std::span<const Use>) {}).expression(bound, Use::Computed, outside);
  return outside.empty();
}

}  // namespace glossa::sql
