// The order of work: tables, members' names, keys and relationships, expressions, then filters, which nothing names.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "semantic/definition/dependencies.h"
#include "semantic/definition/grain.h"
#include "semantic/definition/relationships.h"
#include "semantic/definition/remarks.h"
#include "sql/bind.h"
#include "sql/functions.h"
#include "sql/tree.h"

namespace glossa::semantic {
namespace {

using Kind = Member::Kind;

void check_tables(const View& view) {
  if (view.tables.empty()) {
    throw invalid("a semantic view needs at least one table", view.name.span).hint("list the tables that it is over");
  }
  if (view.tables.size() > kMaxTables) {
    throw Error(ErrorKind::Limit, fmt::format("a semantic view may have at most {} tables", kMaxTables))
        .at(view.tables[kMaxTables].span)
        .hint("split it into several views");
  }
  for (TableId id = 0; const Table& table : view.tables) {
    if (view.find_table(table.name) != id++) {
      throw invalid(fmt::format("there are two tables named {}", show_identifier(table.name)), table.span)
          .hint("give each its own name, as in name AS base_table");
    }
    if (table.base.parts.size() > 3) {
      throw invalid("a table's name has at most three parts", table.base.span).hint("write database.schema.table");
    }
  }
}

void check_modifiers(const View& view, const Member& member) {
  const auto refuse = [&](std::string_view what, const char* hint) {
    throw invalid(fmt::format("{} cannot {}", describe(view, member), what), member.span).hint(hint);
  };
  if (member.is_private && member.kind == Kind::Dimension) refuse("be private", "make it a private fact instead");
  if (member.is_filter && !member.is_row_level()) refuse("be labelled FILTER", "label a fact or a dimension instead");
  if (member.kind != Kind::Dimension && (member.is_enum || member.search_service)) {
    refuse("have IS_ENUM or a search service", "only a dimension has them");
  }
}

void check_name(const View& view, MemberId id) {
  const Member& member = view.members[id];
  const auto refuse = [&](MemberId other) {
    throw invalid(fmt::format("{} has the name of {}", describe(view, member), describe(view, view.members[other])),
                  member.span)
        .hint("rename one of them");
  };
  if (const MemberId first = view.find_member(member.table, member.name); first != id) {
    if (view.members[first].kind != member.kind) refuse(first);
    throw invalid(describe(view, member) + " is defined twice", member.span).hint("rename or remove one");
  }
  if (member.table != kNone) return;
  for (const MemberId other : view.find_members(member.name)) {
    if (other != id && (member.kind == Kind::Variable || view.members[other].kind == Kind::Metric)) refuse(other);
  }
}

class Resolver {
 public:
  // `view` has its tables, and every member but the filters, as written.
  Resolver(const Definition& definition, View& view, Warnings& warnings)
      : definition_(definition), view_(view), warnings_(warnings), scope_(view) {}

  void run() {
    resolve_relationships(definition_, scope_, view_, warnings_);
    auto member = view_.members.begin();
    for (const WrittenMember& written : definition_.members) {
      if (written.member.kind != Kind::Filter) resolve_names(written, *member++);
    }
    const Paths paths(view_);
    const std::vector<MemberId> order = dependency_order(view_);
    for (const MemberId id : order) infer_type(view_.members[id]);
    for (const Member& each : view_.members) check_grain(view_, paths, each);
    refuse_table_cycles(view_);
    add_filters(paths);
  }

 private:
  void resolve_names(const WrittenMember& written, Member& member) const {
    if (member.expr) member.expr = scope_.resolve(member.expr, member);
    member.is_window = member.kind == Kind::Metric && has_outer_window(*member.expr);
    member.using_relationships = resolve_using(view_, member, written.using_relationships);
    for (const sql::OrderKey& key : written.non_additive_by) {
      if (member.kind != Kind::Metric || member.table == kNone) {
        throw invalid(describe(view_, member) + " cannot have NON ADDITIVE BY", key.expr->span)
            .hint("put it on the metric of a table");
      }
      const sql::ExprPtr named = scope_.resolve(key.expr, member);
      if (named->kind != sql::Expr::Kind::Slot || view_.members[named->slot].kind != Kind::Dimension) {
        throw invalid("NON ADDITIVE BY lists dimensions, and this is not one", key.expr->span)
            .hint("define it as a dimension; that of another table is written table.name");
      }
      member.non_additive_by.push_back({named->slot, key.descending, key.nulls_first});
    }
  }

  // A view may nest aggregates and windows where SQL may not, so each inner one is typed apart.
  Type type_of(const sql::ExprPtr& expr) const {
    const sql::ExprPtr outer = sql::rewrite(expr, [&](const sql::ExprPtr& part) -> sql::ExprPtr {
      if (part == expr || (!part->window && !sql::is_aggregate(*part))) return nullptr;
      return sql::share(sql::Expr{.kind = sql::Expr::Kind::Slot, .type = type_of(part), .span = part->span});
    });
    return sql::type_of(outer, [&](const sql::Expr& leaf) {
      if (leaf.kind == sql::Expr::Kind::Slot) return leaf.slot == kNone ? leaf.type : view_.members[leaf.slot].type;
      if (leaf.kind != sql::Expr::Kind::Column) return Type();
      return scope_.type_of(view_.find_table(leaf.name.parts[0]), leaf.name.last());
    });
  }

  // A declared type counts for a variable, and where there is no data to tell better.
  void infer_type(Member& member) const {
    const Type inferred = member.expr ? type_of(member.expr) : Type();
    const bool has_data = member.table != kNone && !view_.tables[member.table].columns.empty();
    const bool keep_declared = member.type.kind != Type::Kind::Unknown &&
                               (member.kind == Kind::Variable || (member.is_row_level() && !has_data));
    if (inferred.kind != Type::Kind::Unknown && !keep_declared) member.type = inferred;
    member.is_time |= member.kind == Kind::Dimension && member.type.has_date();

    const bool is_condition = member.is_filter || member.kind == Kind::Filter;
    if (is_condition && inferred.kind != Type::Kind::Unknown && inferred.kind != Type::Kind::Boolean) {
      throw invalid(fmt::format("{} is {}, but a filter must be BOOLEAN", describe(view_, member), inferred.show()),
                    member.expr->span)
          .hint("write a condition, such as amount > 0");
    }
    if (is_condition) member.type = {Type::Kind::Boolean};
    if (member.kind == Kind::Variable && member.type.is_json()) {
      throw invalid(fmt::format("{} cannot be {}", describe(view_, member), member.type.show()), member.span)
          .hint("use a number, text, binary, date, time or boolean type");
    }
  }

  // Snowflake leaves filters to a language model, so a view is valid even if one of them could never be applied.
  void add_filters(const Paths& paths) {
    std::vector<Member> usable;
    std::set<std::pair<TableId, std::string_view>> names;
    for (const WrittenMember& written : definition_.members) {
      if (written.member.kind != Kind::Filter) continue;
      Member filter = written.member;
      filter.table = table_named(view_, written.table);
      if (!names.emplace(filter.table, written.member.name).second) {
        throw invalid(describe(view_, filter) + " is defined twice", filter.span).hint("rename or remove one");
      }
      bool resolved = false;
      try {
        filter.expr = scope_.resolve(filter.expr, filter);
        resolved = true;
        check_grain(view_, paths, filter);
        infer_type(filter);
        usable.push_back(std::move(filter));
      } catch (const Error& error) {
        // A name that the data lacks is a slip that the author will want to fix.
        if (!resolved && !view_.tables[filter.table].columns.empty()) throw;
        warnings_.push_back(
            {"unusable_filter", fmt::format("{} is never applied: {}", describe(view_, filter), error.message())});
        filter.expr = nullptr;
        view_.unusable_filters.push_back(std::move(filter));
      }
    }
    if (usable.empty()) return;
    view_.members.insert(view_.members.end(), std::move_iterator(usable.begin()), std::move_iterator(usable.end()));
    view_.index();
    dependency_order(view_);
  }

  const Definition& definition_;
  View& view_;
  Warnings& warnings_;
  Scope scope_;
};

}  // namespace

View resolve(const Definition& definition, const ColumnLookup& columns, Warnings& warnings) {
  warnings.insert(warnings.end(), definition.warnings.begin(), definition.warnings.end());
  View view = definition.view;
  view.index();
  check_tables(view);
  for (Table& table : view.tables) table.columns = columns(table).value_or(Columns());

  view.members.reserve(definition.members.size());
  for (const WrittenMember& written : definition.members) {
    if (written.member.kind == Kind::Filter) continue;
    Member& member = view.members.emplace_back(written.member);
    if (!written.table.name.empty()) member.table = table_named(view, written.table);
    check_modifiers(view, member);
  }
  view.index();
  for (MemberId id = 0; id < static_cast<MemberId>(view.members.size()); ++id) check_name(view, id);

  Resolver(definition, view, warnings).run();
  if (std::ranges::none_of(view.members,
                           [](const Member& one) { return one.kind == Kind::Dimension || one.kind == Kind::Metric; })) {
    throw invalid("a semantic view needs at least one dimension or metric", view.name.span).hint("define one");
  }
  check_remarks(view, warnings);
  return view;
}

View resolve(const Definition& definition, Warnings& warnings) {
  return resolve(definition, [](const Table&) { return std::nullopt; }, warnings);
}

}  // namespace glossa::semantic
