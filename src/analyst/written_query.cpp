#include "analyst/written_query.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "sql/functions.h"
#include "sql/parser.h"
#include "sql/tree.h"

namespace glossa::analyst {
namespace {

using semantic::MemberId;
using sql::Expr;
using sql::TableRef;

// Their numbers are settings, and do not flow into the result.
constexpr auto kTakeSettings =
    std::to_array<std::string_view>({"ROUND", "TRUNC", "NTILE", "PERCENTILE_CONT", "PERCENTILE_DISC", "LEFT", "RIGHT",
                                     "SUBSTR", "SUBSTRING", "DATEADD"});

std::string run_together(std::string_view name) {
  std::string text;
  for (const Word& word : words(name)) text += singular(word.text);
  return text;
}

Error own_figure(const Expr& expr) {
  return invalid("a column must be computed from the view, not from a number that you write", expr.span)
      .hint("only 0, 1 and 100 may take part in its arithmetic");
}

// A number of the model's may be compared with, but may not become part of a result.
void refuse_own_figures(const Expr& expr) {
  if (expr.kind == Expr::Kind::Literal) {
    const std::string text = to_text(expr.value);
    const auto number = as_number(expr.value);
    const bool has_digit = std::ranges::any_of(text, is_digit);
    if (number ? *number != 0 && *number != 1 && *number != 100 : has_digit && !Timestamp::parse(text))
      throw own_figure(expr);
  }
  const bool is_operator = expr.kind == Expr::Kind::Operator;
  const bool computes = expr.op >= sql::Op::Add && expr.op <= sql::Op::Concat;
  if (is_operator && !computes) return;
  const bool is_offset = expr.function == "LAG" || expr.function == "LEAD";
  sql::for_each_child(expr, [&](const sql::ExprPtr& child) {
    const bool literal = child->kind == Expr::Kind::Literal;
    if (literal && is_operator && expr.op == sql::Op::Multiply && as_number(child->value) == 0.0)
      throw own_figure(expr);
    const bool sets = is_offset ? expr.args.size() > 1 && child == expr.args[1]
                                : std::ranges::contains(kTakeSettings, expr.function) && !expr.args.empty() &&
                                      (child != expr.args[0] || expr.function == "NTILE" || !expr.within_group.empty());
    if (!literal || !sets) refuse_own_figures(*child);
  });
}

// Each method that takes a query or a table says whether its rows may repeat those of a SEMANTIC_VIEW(...).
class Guard {
 public:
  Guard(const semantic::View& view, Footprint& footprint) : view_(view), print_(footprint) {}

  bool query(const sql::Query& query) {
    const std::map<std::string, bool> outer = ctes_;
    for (const sql::Cte& cte : query.with) {
      if (cte.recursive) throw invalid("a recursive query is not allowed here", query.span);
      refuse_column_lists(cte.column_aliases, query.span);
      const bool repeats = this->query(*cte.query);
      ctes_[cte.name] = repeats;
    }
    bool repeats = query.kind == sql::Query::Kind::Union || query.kind == sql::Query::Kind::UnionAll;
    for (const sql::QueryPtr& operand : query.operands) repeats |= this->query(*operand);
    if (query.operands.empty() && !query.from) throw foreign(query.span);
    if (query.from) repeats = table(*query.from);

    std::vector<sql::ExprPtr> parts = query.group_by;
    parts.insert(parts.end(), {query.where, query.having, query.qualify});
    for (const sql::OrderKey& key : query.order_by) parts.push_back(key.expr);
    for (const sql::SelectItem& item : query.items) {
      column(item.expr, item.alias);
      parts.push_back(item.expr);
    }
    for (const sql::ExprPtr& part : parts) expression(part, repeats);
    if (query.limit) print_.add(*query.limit);
    ctes_ = outer;
    return repeats;
  }

 private:
  Error foreign(Span place) const {
    return invalid(fmt::format("the query may read only SEMANTIC_VIEW({} ...)", view_.name.show()), place);
  }

  static void refuse_column_lists(const std::vector<std::string>& aliases, Span place) {
    if (!aliases.empty()) throw invalid("name columns with AS, not in a list after the table's name", place);
  }

  bool table(const TableRef& from) {
    refuse_column_lists(from.column_aliases, from.span);
    if (from.kind == TableRef::Kind::Subquery) return query(*from.query);
    if (from.kind == TableRef::Kind::Named && from.name.parts.size() == 1 && ctes_.contains(from.name.last()))
      return ctes_.at(from.name.last());
    if (from.kind == TableRef::Kind::Join) {
      table(*from.left);
      table(*from.right);
      expression(from.on, true);
      expression(from.match, true);
      return true;
    }
    if (from.kind != TableRef::Kind::Semantic || !(from.semantic->view == view_.name)) throw foreign(from.span);
    clause(*from.semantic);
    return false;
  }

  void clause(const sql::SemanticClause& clause) {
    for (const sql::SemanticClause::Item& item : clause.items) {
      column(item.expr, item.alias);
      expression(item.expr, false);
    }
    for (const sql::SelectItem& variable : clause.variables) expression(variable.expr, false);
    expression(clause.where, false);
    const semantic::Request request = semantic::to_request(view_, clause);
    for (const semantic::Request::Output& output : request.outputs) {
      const bool measured = output.role == semantic::Request::Output::Role::Measure;
      add_members(output.expr, measured ? print_.figures : print_.fields);
    }
    add_members(request.where, print_.fields);
  }

  static void add_members(const sql::ExprPtr& expr, std::set<MemberId>& members) {
    if (!expr) return;
    if (expr->kind == Expr::Kind::Slot && expr->slot >= 0) members.insert(expr->slot);
    sql::for_each_child(*expr, [&](const sql::ExprPtr& child) { add_members(child, members); });
  }

  std::vector<MemberId> metrics_called(const std::string& name) const {
    std::vector<MemberId> found = view_.find_members(upper(name));
    std::erase_if(found, [&](MemberId id) {
      return view_.members[id].is_private || view_.members[id].kind != semantic::Member::Kind::Metric;
    });
    return found;
  }

  bool adds_up(const std::string& name) const {
    const auto additive = [&](MemberId id) { return semantic::is_additive(view_, {.member = id}); };
    return !unsummable_.contains(name) && std::ranges::all_of(metrics_called(name), additive);
  }

  // By its name or a synonym, however the words are joined.
  std::vector<MemberId> metrics_known_as(const std::string& label) const {
    std::vector<MemberId> found;
    for (MemberId id = 0; id < std::ssize(view_.members) && !label.empty(); ++id) {
      const semantic::Member& member = view_.members[id];
      const auto is_it = [&](const std::string& name) { return run_together(name) == run_together(label); };
      if (member.kind == semantic::Member::Kind::Metric && !member.is_private &&
          (is_it(member.name) || std::ranges::any_of(member.synonyms, is_it)))
        found.push_back(id);
    }
    return found;
  }

  void column(const sql::ExprPtr& expr, const std::string& alias) {
    const bool bare = expr->kind == Expr::Kind::Column;
    const std::vector<MemberId> namesakes = metrics_known_as(alias);
    const auto is_itself = [&](MemberId id) {
      return bare && equals_ignoring_case(expr->name.last(), view_.members[id].name);
    };
    if (!namesakes.empty() && std::ranges::none_of(namesakes, is_itself)) {
      throw invalid(fmt::format("{} is a metric of the view, so no other column may have that name", alias),
                    expr->span);
    }
    refuse_own_figures(*expr);
    if (bare && !adds_up(expr->name.last())) unsummable_.insert(alias);
    const auto reads = [](const Expr& node) {
      return node.kind == Expr::Kind::Column || node.kind == Expr::Kind::Star || node.query || node.window;
    };
    const auto is_number = [](const Expr& node) { return node.kind == Expr::Kind::Literal && as_number(node.value); };
    if (!sql::contains(*expr, reads) && sql::contains(*expr, is_number)) throw own_figure(*expr);
  }

  void call(const Expr& call, bool repeats) const {
    const auto forms = sql::find_function(call.function);
    if (forms.empty()) throw unsupported("the function " + call.function, call.span);
    const bool extreme = call.function == "MIN" || call.function == "MAX";
    if (repeats && forms[0]->allows("{A}") && !call.distinct && !extreme) {
      throw invalid(fmt::format("{} after a join or union could count a row twice", call.function), call.span)
          .hint("aggregate first, then join the results");
    }
    const auto unsummable = [&](const Expr& node) {
      return node.kind == Expr::Kind::Column && !adds_up(node.name.last());
    };
    if (call.function == "SUM" && sql::contains(call, unsummable)) {
      throw invalid("the values of that metric do not add up", call.span)
          .hint("ask SEMANTIC_VIEW for it with the dimensions that the total needs");
    }
  }

  void expression(const sql::ExprPtr& expr, bool repeats) {
    if (!expr) return;
    if (expr->kind == Expr::Kind::Star && !expr->args.empty()) throw invalid("list the columns", expr->span);
    if (expr->kind == Expr::Kind::Call) call(*expr, repeats);
    if (expr->kind == Expr::Kind::Literal) print_.add(expr->value);
    if (expr->query) query(*expr->query);
    sql::for_each_child(*expr, [&](const sql::ExprPtr& child) { expression(child, repeats); });
  }

  const semantic::View& view_;
  Footprint& print_;
  std::map<std::string, bool> ctes_;
  std::set<std::string> unsummable_;  // other names of metrics that do not add up
};

}  // namespace

WrittenQuery read_written_query(const std::string& text, const ViewSource& source) {
  if (source.tool().view.parts.empty()) throw invalid("SQL cannot be used with this view: reply with an analysis");
  if (text.size() > kMaxWrittenQueryBytes) {
    throw invalid(fmt::format("the query is longer than {} bytes", kMaxWrittenQueryBytes));
  }
  const Source sql("sql", text);
  return within(sql, [&] {
    WrittenQuery written{sql::parse_query(sql), {.from_sql = true}};
    Guard(source.view(), written.footprint).query(*written.query);
    source.check(written.query);
    return written;
  });
}

}  // namespace glossa::analyst
