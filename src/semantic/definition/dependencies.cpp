#include "semantic/definition/dependencies.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "semantic/definition/relationships.h"
#include "sql/tree.h"

namespace glossa::semantic {
namespace {

using sql::Expr;

// Of a member with all that it names written out.
struct Extent {
  std::size_t terms = 0;
  std::size_t depth = 0;
  std::size_t chain = 0;
};

class Sorter {
 public:
  explicit Sorter(const View& view) : view_(view), extents_(view.members.size()) {}

  std::vector<MemberId> run() {
    for (MemberId id = 0; id < static_cast<MemberId>(view_.members.size()); ++id) visit(id, {});
    return std::move(order_);
  }

 private:
  void visit(MemberId id, Span named_at) {
    if (extents_[id].terms > 0) return;
    if (std::ranges::contains(trail_, id)) throw cycle(id, named_at);
    if (trail_.size() == kMaxMemberChain) check({.chain = kMaxMemberChain + 1}, trail_.front());
    const sql::ExprPtr& expr = view_.members[id].expr;
    Extent extent{.terms = 1};
    if (expr) {
      // Collected first, so that the stack never holds the nesting of more than one expression.
      std::vector<const Expr*> slots;
      sql::contains(*expr, [&](const Expr& part) {
        if (part.kind == Expr::Kind::Slot) slots.push_back(&part);
        return false;
      });
      trail_.push_back(id);
      for (const Expr* slot : slots) visit(slot->slot, slot->span);
      trail_.pop_back();
      extent = measure(*expr);
    }
    ++extent.chain;
    check(extent, id);
    extents_[id] = extent;
    order_.push_back(id);
  }

  Extent measure(const Expr& expr) const {
    if (expr.kind == Expr::Kind::Slot) return extents_[expr.slot];
    Extent whole;
    sql::for_each_child(expr, [&](const sql::ExprPtr& child) {
      const Extent part = measure(*child);
      whole = {whole.terms + part.terms, std::max(whole.depth, part.depth), std::max(whole.chain, part.chain)};
    });
    return {whole.terms + 1, whole.depth + 1, whole.chain};
  }

  void check(const Extent& extent, MemberId id) const {
    std::string excess;
    if (extent.chain > kMaxMemberChain) {
      excess = fmt::format("is built on a chain of more than {} members", kMaxMemberChain);
    } else if (extent.terms > kMaxExpandedTerms) {
      excess = fmt::format("has more than {} terms once the members it names are written out", kMaxExpandedTerms);
    } else if (extent.depth > kMaxExpandedDepth) {
      excess = fmt::format("nests more than {} deep once the members it names are written out", kMaxExpandedDepth);
    } else {
      return;
    }
    throw Error(ErrorKind::Limit, describe(view_, view_.members[id]) + " " + excess)
        .at(view_.members[id].span)
        .hint("compute some of the steps in the table's query, as in name AS (SELECT ...), or in a view");
  }

  Error cycle(MemberId id, Span named_at) const {
    std::vector<std::string> names;
    for (auto member = std::ranges::find(trail_, id); member != trail_.end(); ++member) {
      names.push_back(view_.show(*member));
    }
    return invalid(fmt::format("{} are defined in terms of each other", enumerate(names)), named_at)
        .hint("a member hides the column of the same name; if the column was meant, rename the member");
  }

  const View& view_;
  std::vector<Extent> extents_;
  std::vector<MemberId> trail_;
  std::vector<MemberId> order_;
};

enum class Visit { Never, Open, Done };

bool ends_in_cycle(TableId table, const std::vector<std::vector<TableId>>& steps, std::vector<Visit>& visits,
                   std::vector<TableId>& trail) {
  if (visits[table] == Visit::Done) return false;
  if (visits[table] == Visit::Open) {
    trail.erase(trail.begin(), std::ranges::find(trail, table));
    return true;
  }
  visits[table] = Visit::Open;
  trail.push_back(table);
  for (const TableId next : steps[table]) {
    if (ends_in_cycle(next, steps, visits, trail)) return true;
  }
  trail.pop_back();
  visits[table] = Visit::Done;
  return false;
}

}  // namespace

std::vector<TableId> find_cycle(const std::vector<std::vector<TableId>>& steps) {
  std::vector<Visit> visits(steps.size());
  std::vector<TableId> trail;
  for (TableId table = 0; table < static_cast<TableId>(steps.size()); ++table) {
    if (ends_in_cycle(table, steps, visits, trail)) break;
  }
  return trail;
}

std::vector<MemberId> dependency_order(const View& view) { return Sorter(view).run(); }

void refuse_table_cycles(const View& view) {
  struct Use {
    const Member* user;
    Span span;
  };
  std::map<std::pair<TableId, TableId>, Use> uses;
  std::vector<std::vector<TableId>> steps(view.tables.size());
  for (const Member& member : view.members) {
    if (member.table == kNone || member.kind == Member::Kind::Filter) continue;
    sql::contains(*member.expr, [&](const Expr& part) {
      TableId used = part.kind == Expr::Kind::Column ? view.find_table(part.name.parts[0]) : kNone;
      if (part.kind == Expr::Kind::Slot) {
        // The dimensions that a window metric is split by are the query's, and no part of its table's rows.
        const Member& named = view.members[part.slot];
        if (!member.is_window || named.kind != Member::Kind::Dimension) used = named.table;
      }
      if (used != kNone && used != member.table &&
          uses.emplace(std::pair(member.table, used), Use{&member, part.span}).second) {
        steps[member.table].push_back(used);
      }
      return false;
    });
  }
  const std::vector<TableId> cycle = find_cycle(steps);
  if (cycle.empty()) return;
  const Use& first = uses.at({cycle[0], cycle[1]});
  const Use& last = uses.at({cycle.back(), cycle[0]});
  throw invalid(fmt::format("the expressions of {} use each other: {} uses {}, and {} uses {}",
                            show_tables(view, cycle), describe(view, *first.user), show_tables(view, {cycle[1]}),
                            describe(view, *last.user), show_tables(view, {cycle[0]})),
                last.span)
      .hint("keep the references between two tables going one way");
}

}  // namespace glossa::semantic
