#include "semantic/planner/draft.h"

#include <algorithm>

#include "semantic/planner/keys.h"
#include "sql/tree.h"

namespace glossa::semantic::planner {
namespace {

// Whether a cast to `type` would leave `expr` as it is.
bool evidently_has_type(const sql::Expr& expr, Type type) {
  if (expr.kind == sql::Expr::Kind::Cast) return expr.type == type;
  if (expr.kind != sql::Expr::Kind::Literal) return false;
  return (type.kind == Type::Kind::Integer && std::holds_alternative<std::int64_t>(expr.value)) ||
         (type.kind == Type::Kind::Text && std::holds_alternative<std::string>(expr.value)) ||
         (type.kind == Type::Kind::Boolean && std::holds_alternative<bool>(expr.value));
}

}  // namespace

Draft::Step::Step(Draft& draft, Span span) : draft_(draft) {
  const bool too_deep = draft.depth_ >= kMaxExpandedDepth;
  if (too_deep || ++draft.nodes_ > kMaxExpandedNodes) {
    throw Error(ErrorKind::Limit, "with its members written out, the query has more than " +
                                      (too_deep ? std::to_string(kMaxExpandedDepth) + " levels of nesting"
                                                : std::to_string(kMaxExpandedNodes) + " terms"))
        .at(span)
        .hint("compute some of the members in a table or a view beneath the semantic view");
  }
  ++draft.depth_;
}

sql::ExprPtr Draft::variable(const sql::Expr& slot) const {
  const Member& member = view.members[slot.slot];
  const auto given = request.variables.find(slot.slot);
  sql::ExprPtr value = given == request.variables.end() ? member.expr : given->second;
  if (!value) {
    const std::string name = show_identifier(member.name);
    throw invalid("variable " + name + " has no default, and the query does not set it", slot.span)
        .hint("add VARIABLES " + name + " => ... to SEMANTIC_VIEW(...)");
  }
  if (member.type.kind == Type::Kind::Unknown || evidently_has_type(*value, member.type)) return value;
  return sql::cast(std::move(value), member.type);
}

std::string Draft::fresh_name(const std::string& wanted, Names& taken) const {
  for (;;) {
    std::string name = taken.take(wanted);
    if (!view.may_name_table(name)) return name;
  }
}

std::string Draft::define(const std::string& wanted, sql::Query query) {
  const auto known = std::ranges::find_if(
      ctes_, [&](const sql::Cte& cte) { return cte.name.starts_with(wanted) && sql::same(*cte.query, query); });
  if (known != ctes_.end()) return known->name;
  return ctes_.emplace_back(fresh_name(wanted, names_), sql::share(std::move(query))).name;
}

bool Draft::rely_on(const KeyRef& key) {
  // Rows count as copies only if they also agree on the table's other keys.
  if (keys_.insert(key).second) {
    for (const std::string& column : all_columns(key)) note_read(key.table, column);
  }
  return options_.repeats && options_.repeats(key);
}

bool Draft::always_matches(Hop hop) const {
  return options_.always_matches && !hop.backward && view.relationships[hop.relationship].by_equality() &&
         options_.always_matches(hop.relationship);
}

Plan Draft::finish(sql::Query query) && {
  query.with = std::move(ctes_);
  Plan plan{.query = sql::share(std::move(query))};
  std::ranges::sort(columns_read_);
  columns_read_.erase(std::ranges::unique(columns_read_).begin(), columns_read_.end());
  for (const KeyRef& key : keys_) {
    Plan::KeyUse& use = plan.keys.emplace_back(key);
    for (const auto& [table, column] :
         std::ranges::equal_range(columns_read_, key.table, {}, &std::pair<TableId, std::string>::first)) {
      if (column != key.range_end && !std::ranges::contains(key.columns, column)) use.columns.push_back(column);
    }
  }
  return plan;
}

}  // namespace glossa::semantic::planner
