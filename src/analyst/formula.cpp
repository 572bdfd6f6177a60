#include "analyst/formula.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "analyst/governance.h"
#include "base/text.h"
#include "semantic/groupings.h"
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

bool is_plain(const Member& member) {
  return member.expr && member.non_additive_by.empty() && member.using_relationships.empty();
}

// As a word processor or a spreadsheet would have it: "= Price × Units".
std::string with_plain_signs(std::string formula) {
  for (const auto& [typeset, plain] : {std::pair("×", "*"), {"÷", "/"}, {"−", "-"}, {"–", "-"}}) {
    for (std::size_t at = formula.find(typeset); at != formula.npos; at = formula.find(typeset, at + 1)) {
      const bool quoted = std::count(formula.data(), formula.data() + at, '\'') % 2 != 0;
      if (!quoted) formula.replace(at, std::string_view(typeset).size(), plain);
    }
  }
  return formula.substr(formula.starts_with('=') ? 1 : 0);
}

// Stewards write "Net Revenue = Gross Revenue - Total Refunds". The left side goes, and a name of several words
// becomes one identifier.
ExprPtr parse_formula(const std::string& formula, const ontology::Glossary& glossary,
                      const reader::Vocabulary& vocabulary) {
  const Source written("formula", with_plain_signs(formula));
  sql::Parser tokens(written);
  std::string text;
  while (!tokens.at_end()) {
    const std::size_t start = tokens.position();
    std::size_t run = 0;
    for (; tokens.peek().kind == sql::Token::Kind::Word; ++run) tokens.next();
    if (run == 0) tokens.next();
    if (text.empty() && run > 0 && !upper(tokens.text_since(start)).starts_with("CASE ") && tokens.accept("="))
      continue;
    std::string phrase = tokens.text_since(start);
    if (run > 1 && !glossary.named(phrase).empty()) {
      phrase = quote_identifier(phrase);
    } else if (const auto members = run > 1 ? vocabulary.members_for({phrase}, true) : std::vector<MemberId>{};
               members.size() == 1) {
      phrase = vocabulary.view().show(members[0]);
    }
    text += phrase + " ";
  }
  return sql::parse_expression({"formula", text});
}

// Gives the names in a node's formula the meaning that they would have in the definition of `subject`. Outside an
// aggregate, the name of another governed metric stands for that one's formula.
class FormulaNames {
 public:
  FormulaNames(const ontology::Glossary& glossary, const ViewSource& source, const ontology::Node& node,
               MemberId subject)
      : glossary_(glossary), source_(source), view_(source.view()), subject_(subject), open_{&node} {}

  // The first name that is no public member, nor a column that may be read. Such a one is left as a physical column.
  const std::string& unknown() const { return unknown_; }

  // From now on COUNT(*) names its table, as it must to be run, though it then differs from a member's as a tree.
  void place_counts() { places_counts_ = true; }

  ExprPtr resolve(const ExprPtr& expr, bool aggregated = false) {
    if (expr->query) throw invalid("it holds a subquery");
    if (ExprPtr count = places_counts_ ? placed_count(*expr) : nullptr) return count;
    if (expr->kind != Expr::Kind::Column) {
      return sql::map_children(
          expr, [&](const ExprPtr& child) { return resolve(child, aggregated || sql::is_aggregate(*expr)); });
    }
    const ontology::Node* node = governed(expr->name);
    const MemberId own = find(expr->name, aggregated);
    const MemberId implementing = node != nullptr ? member_of(*node, aggregated) : kNone;
    if (ExprPtr formula = node != nullptr && !aggregated ? formula_of(*node, implementing) : nullptr) return formula;
    if (own != kNone || implementing != kNone) return sql::slot(own != kNone ? own : implementing);
    if (ExprPtr column = aggregated ? open_column(expr->name) : nullptr) return column;
    if (unknown_.empty()) unknown_ = lower(expr->name.show());
    const semantic::TableId table = view_.members[subject_].table;
    return expr->name.parts.size() == 1 && table != kNone ? sql::column(view_.tables[table].name, expr->name.last())
                                                          : expr;
  }

 private:
  // Null unless `expr` counts all rows, which are then those of the subject's table.
  ExprPtr placed_count(const Expr& expr) const {
    const semantic::TableId id = view_.members[subject_].table;
    if (expr.function != "COUNT" || !sql::is_aggregate(expr) || expr.distinct || expr.args.size() != 1) return nullptr;
    if (expr.args[0]->kind != Expr::Kind::Star && !as_number(expr.args[0]->value)) return nullptr;
    if (id == kNone || view_.tables[id].columns.empty()) return nullptr;
    const ExprPtr any = sql::column(view_.tables[id].name, view_.tables[id].columns.front().name);
    return sql::call("COUNT", {sql::operation(sql::Op::IsNull, {any})});
  }

  // The one metric of that name: in the domain written before it, else in the node's own, else in any.
  const ontology::Node* governed(const Name& name) const {
    std::vector<const ontology::Node*> nodes = glossary_.named(name.last());
    const std::string domain = fold(name.parts.size() > 1 ? name.parts[0] : open_.back()->domain);
    const auto elsewhere = [&](const ontology::Node* node) { return fold(node->domain) != domain; };
    if (name.parts.size() > 1 || !std::ranges::all_of(nodes, elsewhere)) std::erase_if(nodes, elsewhere);
    return nodes.size() == 1 && nodes[0]->kind == ontology::NodeKind::Metric ? nodes[0] : nullptr;
  }

  MemberId member_of(const ontology::Node& node, bool aggregated) const {
    const std::vector<MemberId> members = members_of(term_of(glossary_, node, {&source_, 1}), source_);
    return members.size() == 1 && view_.members[members[0]].is_row_level() == aggregated ? members[0] : kNone;
  }

  // Null if it has none that the view can compute, or if its member says more than a formula can.
  ExprPtr formula_of(const ontology::Node& node, MemberId member) {
    constexpr int kMaxFormulas = 50;
    if (node.formula.empty() || std::ranges::contains(open_, &node) || ++formulas_ > kMaxFormulas) return nullptr;
    if (member != kNone && !is_plain(view_.members[member])) return nullptr;
    FormulaNames inner = *this;
    inner.open_.push_back(&node);
    inner.unknown_.clear();
    if (member != kNone) inner.subject_ = member;
    try {
      const ExprPtr formula = inner.resolve(parse_formula(node.formula, glossary_, source_.vocabulary()));
      formulas_ = inner.formulas_;
      if (!inner.unknown_.empty()) return nullptr;
      const bool same =
          member != kNone && sql::same(*written_out(view_, formula), *written_out(view_, sql::slot(member)));
      return same ? sql::slot(member) : formula;
    } catch (const Error&) {
      formulas_ = inner.formulas_;
      return nullptr;
    }
  }

  // A column of the subject's table, else of just one table, that no private member reads.
  ExprPtr open_column(const Name& name) const {
    std::vector<ExprPtr> found;
    for (semantic::TableId id = 0; id < std::ssize(view_.tables); ++id) {
      const semantic::Table& table = view_.tables[id];
      if (!std::ranges::contains(table.columns, name.last(), &Column::name)) continue;
      if (name.parts.size() > 1 && !is_called(id, name.parts[name.parts.size() - 2])) continue;
      if (id == view_.members[subject_].table) found.clear();
      found.push_back(sql::column(table.name, name.last()));
      if (id == view_.members[subject_].table) break;
    }
    const auto hides = [&](const Member& member) {
      return member.is_private &&
             sql::contains(*member.expr, [&](const Expr& part) { return sql::same(part, *found[0]); });
    };
    return found.size() == 1 && std::ranges::none_of(view_.members, hides) ? found[0] : nullptr;
  }

  // A member of that name, else one that merely names such a column; on the subject's table before any other.
  MemberId find(const Name& name, bool aggregated) const {
    std::multimap<int, MemberId> ranked;
    for (MemberId id = 0; id < std::ssize(view_.members); ++id) {
      const Member& member = view_.members[id];
      if (member.is_private || (aggregated ? !member.is_row_level() : member.kind != Member::Kind::Metric)) continue;
      if (name.parts.size() > 1 && !is_called(member.table, name.parts[name.parts.size() - 2])) continue;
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

  bool is_called(semantic::TableId id, const std::string& name) const {
    if (id == kNone) return false;
    const semantic::Table& table = view_.tables[id];
    return table.name == name || (!table.base.parts.empty() && table.base.last() == name);
  }

  const ontology::Glossary& glossary_;
  const ViewSource& source_;
  const View& view_;
  MemberId subject_;
  std::vector<const ontology::Node*> open_;  // the nodes whose formulas are being written out
  int formulas_ = 0;
  bool places_counts_ = false;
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
  return {.verdict = Verdict::AgreesOnData};
}

// The member in total, and then by each dimension. A window metric keeps the dimensions that it needs.
std::vector<semantic::Analysis> every_breakdown(const View& view, MemberId id) {
  const Member& member = view.members[id];
  semantic::Analysis total{.measures = {{.member = id}}};
  if (member.kind != Member::Kind::Metric) {
    total.measures[0].kind = semantic::Measure::Kind::Aggregate;
    total.measures[0].aggregation = member.default_aggregation.value_or(semantic::Aggregation::Sum);
  }
  const std::map<MemberId, bool> dimensions = semantic::groupings(view, id);
  for (const auto& [dimension, required] : dimensions) {
    if (required) total.groups.push_back({.member = dimension});
  }
  std::vector<semantic::Analysis> all = {total};
  for (const auto& [dimension, required] : dimensions) {
    if (!required) all.emplace_back(total).groups.push_back({.member = dimension});
  }
  return all;
}

FormulaCheck check_tree(const ViewSource& source, FormulaNames names, MemberId member, const ExprPtr& parsed,
                        const semantic::Analysis* question) {
  const View& view = source.view();
  const ExprPtr as_written = FormulaNames(names).resolve(parsed);
  if (sql::same(*written_out(view, as_written), *written_out(view, view.members[member].expr))) return {};
  names.place_counts();
  const ExprPtr formula = names.resolve(parsed);
  if (!names.unknown().empty()) throw invalid(fmt::format("the view has no public member for {}", names.unknown()));

  std::vector<semantic::Analysis> analyses =
      question == nullptr ? every_breakdown(view, member) : std::vector{semantic::isolate(*question, member, false)};
  if (question != nullptr && !question->groups.empty()) analyses.push_back(semantic::isolate(*question, member, true));
  for (const semantic::Analysis& analysis : analyses) {
    try {
      if (FormulaCheck check = compare(source, analysis, member, formula); check.verdict == Verdict::Drifts)
        return check;
    } catch (const Error&) {
      // A dimension may be too large to compare by, or out of the formula's reach.
      if (question != nullptr || &analysis == analyses.data()) throw;
    }
  }
  return {.verdict = Verdict::AgreesOnData};
}

}  // namespace

ExprPtr written_out(const View& view, const ExprPtr& expr) {
  return sql::rewrite(expr, [&](const ExprPtr& node) -> ExprPtr {
    if (node->kind != Expr::Kind::Slot) return nullptr;
    const Member& member = view.members[node->slot];
    return is_plain(member) ? written_out(view, member.expr) : node;
  });
}

FormulaCheck check_formula(const ontology::Glossary& glossary, const ViewSource& source, const ontology::Node& node,
                           MemberId member, const semantic::Analysis* question) {
  ExprPtr parsed;
  try {
    parsed = parse_formula(node.formula, glossary, source.vocabulary());
    return check_tree(source, {glossary, source, node, member}, member, parsed, question);
  } catch (const Error& error) {
    return {.verdict = Verdict::NotChecked,
            .reason = parsed ? error.message() : "it is prose, or no SQL expression that a semantic view could have",
            .aggregates = parsed && sql::contains(*parsed, sql::is_aggregate)};
  }
}

}  // namespace glossa::analyst
