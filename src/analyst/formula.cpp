#include "analyst/formula.h"

#include <fmt/ranges.h>

#include "base/text.h"
#include "sql/functions.h"
#include "sql/parser.h"
#include "sql/tree.h"

namespace glossa::analyst {
namespace {

using semantic::kNone;
using semantic::Member;
using semantic::MemberId;
using semantic::View;
using sql::Expr;
using sql::ExprPtr;
using Verdict = FormulaCheck::Verdict;

constexpr double kTolerance = 1e-9;

// Stewards write "Net Revenue = Gross Revenue - Total Refunds". The left side goes, and a name of several words
// becomes the member that it stands for.
ExprPtr parse_formula(const std::string& formula, const reader::Vocabulary& vocabulary) {
  const Source written("formula", formula);
  sql::Parser tokens(written);
  std::string text;
  while (!tokens.at_end()) {
    const std::size_t start = tokens.position();
    std::size_t run = 0;
    for (; tokens.peek().kind == sql::Token::Kind::Word; ++run) tokens.next();
    if (run == 0) tokens.next();
    if (text.empty() && run > 0 && !tokens.text_since(start).contains("CASE") && tokens.accept("=")) continue;
    const std::string phrase = tokens.text_since(start);
    const auto members = run > 1 ? vocabulary.members_for({phrase}, true) : std::vector<MemberId>{};
    text += (members.size() == 1 ? vocabulary.view().show(members[0]) : phrase) + " ";
  }
  return sql::parse_expression({"formula", text});
}

// With every member replaced by its definition, down to physical columns. Metrics that are more than their expression
// stay as they are.
ExprPtr expand(const View& view, const ExprPtr& expr) {
  return sql::rewrite(expr, [&](const ExprPtr& node) -> ExprPtr {
    if (node->kind != Expr::Kind::Slot) return nullptr;
    const Member& member = view.members[node->slot];
    const bool plain = member.expr && member.non_additive_by.empty() && member.using_relationships.empty();
    return plain ? expand(view, member.expr) : node;
  });
}

// Gives the names in a formula the meaning that they would have in the definition of `subject`.
class FormulaNames {
 public:
  FormulaNames(const View& view, MemberId subject) : view_(view), subject_(subject) {}

  // The first name that is no public member. Such a one is left as a physical column.
  const std::string& unknown() const { return unknown_; }

  ExprPtr resolve(const ExprPtr& expr, bool aggregated = false) {
    if (expr->query) throw invalid("it holds a subquery");
    if (expr->kind != Expr::Kind::Column) {
      return sql::map_children(
          expr, [&](const ExprPtr& child) { return resolve(child, aggregated || sql::is_aggregate(*expr)); });
    }
    if (const MemberId member = find(expr->name, aggregated); member != kNone) return sql::slot(member);
    if (unknown_.empty()) unknown_ = lower(expr->name.show());
    const semantic::TableId table = view_.members[subject_].table;
    return expr->name.parts.size() == 1 && table != kNone ? sql::column(view_.tables[table].name, expr->name.last())
                                                          : expr;
  }

 private:
  // A member of that name, else one that merely names such a column; on the subject's table before any other.
  MemberId find(const Name& name, bool aggregated) const {
    std::multimap<int, MemberId> ranked;
    for (MemberId id = 0; id < std::ssize(view_.members); ++id) {
      const Member& member = view_.members[id];
      if (member.is_private || (aggregated ? !member.is_row_level() : member.kind != Member::Kind::Metric)) continue;
      if (name.parts.size() > 1 && !is_on(member, name.parts[name.parts.size() - 2])) continue;
      const bool names_column = member.expr->kind == Expr::Kind::Column && member.expr->name.last() == name.last();
      if (member.name != name.last() && !names_column) continue;
      ranked.emplace((member.table == view_.members[subject_].table ? 0 : 2) + (member.name == name.last() ? 0 : 1),
                     id);
    }
    if (ranked.empty()) return kNone;
    const auto [rank, best] = *ranked.begin();
    for (auto [rival, end] = ranked.equal_range(rank); rival != end; ++rival) {
      if (view_.members[rival->second].table != view_.members[best].table) {
        throw invalid(fmt::format("more than one table has {}", lower(name.show())));
      }
    }
    return best;
  }

  bool is_on(const Member& member, const std::string& table) const {
    if (member.table == kNone) return false;
    const semantic::Table& own = view_.tables[member.table];
    return own.name == table || (!own.base.parts.empty() && own.base.last() == table);
  }

  const View& view_;
  MemberId subject_;
  std::string unknown_;
};

// The last column, by the text of those before it.
std::map<std::string, Value> by_group(const ResultSet& result) {
  std::map<std::string, Value> figures;
  for (const Row& row : result.rows) {
    std::vector<std::string> group;
    for (std::size_t i = 0; i + 1 < row.size(); ++i) group.push_back(to_text(row[i]));
    figures[fmt::to_string(fmt::join(group, ", "))] = row.back();
  }
  return figures;
}

FormulaCheck compare(const ViewSource& source, const semantic::Analysis& analysis, MemberId member,
                     const ExprPtr& formula) {
  auto views = by_group(source.run(analysis).result);
  auto formulas = by_group(source.run(analysis, {{member, formula}}).result);
  for (const auto& [group, figure] : formulas) views.try_emplace(group);
  // Arithmetic across tables gives NULL wherever one of them has no rows, which is no disagreement.
  const bool spans_tables = semantic::anchors(source.view(), *formula).size() > 1;
  const auto or_zero = [](const Value& value) { return is_null(value) ? Value(0.0) : value; };
  for (const auto& [group, by_view] : views) {
    const Value& by_formula = formulas[group];
    if ((spans_tables && is_null(by_formula)) || about_equal(or_zero(by_view), or_zero(by_formula), kTolerance))
      continue;
    return {.verdict = Verdict::Drifts, .group = group, .by_view = by_view, .by_formula = by_formula};
  }
  return {};
}

FormulaCheck check_tree(const ViewSource& source, const semantic::Analysis& analysis, MemberId member,
                        const ExprPtr& parsed) {
  const View& view = source.view();
  FormulaNames names(view, member);
  const ExprPtr formula = names.resolve(parsed);
  if (sql::same(*expand(view, formula), *expand(view, view.members[member].expr))) return {};
  if (!names.unknown().empty()) throw invalid(fmt::format("the view has no public member for {}", names.unknown()));

  FormulaCheck total = compare(source, semantic::isolate(analysis, member, false), member, formula);
  if (total.verdict == Verdict::Drifts || analysis.groups.empty()) return total;
  return compare(source, semantic::isolate(analysis, member, true), member, formula);
}

}  // namespace

FormulaCheck check_formula(const ViewSource& source, const semantic::Analysis& analysis, MemberId member,
                           const std::string& formula) {
  ExprPtr parsed;
  try {
    parsed = parse_formula(formula, source.vocabulary());
    return check_tree(source, analysis, member, parsed);
  } catch (const Error& error) {
    return {.verdict = Verdict::NotChecked, .reason = parsed ? error.message() : "it is prose, not a SQL expression"};
  }
}

}  // namespace glossa::analyst
