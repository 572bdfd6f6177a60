// WITH, VALUES and set operations.

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "sql/binder/binder.h"
#include "sql/tree.h"

namespace glossa::sql {
namespace {

Error uneven(std::size_t first, std::size_t other, Span span) {
  return invalid(fmt::format("this gives {} columns, and the first part gives {}", other, first), span)
      .hint("give each part the same columns, in the same order");
}

Columns renamed(Columns columns, const Cte& cte) {
  if (cte.column_aliases.empty()) return columns;
  if (cte.column_aliases.size() != columns.size()) {
    throw invalid(fmt::format("{} names {} columns, and its query gives {}", show_identifier(cte.name),
                              cte.column_aliases.size(), columns.size()),
                  cte.query->span)
        .hint("give one name for each column");
  }
  for (auto [column, name] : std::views::zip(columns, cte.column_aliases)) column.name = name;
  return columns;
}

bool reads(const Query& query, const std::string& name);

bool reads(const TableRefPtr& table, const std::string& name) {
  if (!table) return false;
  if (table->kind == TableRef::Kind::Named) return table->name.parts.size() == 1 && table->name.last() == name;
  return (table->query && reads(*table->query, name)) || reads(table->left, name) || reads(table->right, name);
}

// Whether FROM has the name, at any depth.
bool reads(const Query& query, const std::string& name) {
  if (query.bound_columns || std::ranges::contains(query.with, name, &Cte::name)) return false;
  return reads(query.from, name) ||
         std::ranges::any_of(query.operands, [&](const QueryPtr& operand) { return reads(*operand, name); });
}

bool selects_null(const Query& bound, std::size_t column) {
  if (bound.kind != Query::Kind::Select) return false;
  const Expr& selected = *bound.items[column].expr;
  return selected.kind == Expr::Kind::Literal && is_null(selected.value);
}

}  // namespace

Query select_everything(TableRefPtr table) { return {.items = {{star()}}, .from = std::move(table)}; }

QueryPtr bind(const QueryPtr& query, Resolver& resolver) { return Binder(resolver).query(query, nullptr); }

QueryPtr Binder::query(const QueryPtr& query, const Scope* outer) {
  if (query->bound_columns) return query;
  const std::size_t in_sight = common_tables_.size();
  std::vector<Cte> with;
  with.reserve(query->with.size());
  for (const Cte& cte : query->with) {
    if (std::ranges::contains(std::span(common_tables_).subspan(in_sight), cte.name, &CommonTable::name)) {
      throw invalid("WITH defines " + show_identifier(cte.name) + " twice", cte.query->span).hint("rename one");
    }
    with.push_back(common_table(cte, outer));
  }
  Query bound = body(*query, outer);
  bound.with = std::move(with);
  common_tables_.resize(in_sight);
  return share(std::move(bound));
}

Query Binder::body(const Query& query, const Scope* outer) {
  if (query.kind == Query::Kind::Select) return select(query, outer);
  Query rows = query.kind == Query::Kind::Values ? values(query, outer) : set_operation(query, outer);
  if (query.order_by.empty() && !query.limit && query.offset == 0) return rows;
  Query sorted = select_everything(derived_table(share(std::move(rows)), ""));
  sorted.order_by = query.order_by;
  sorted.limit = query.limit;
  sorted.offset = query.offset;
  return select(sorted, outer);
}

Cte Binder::common_table(const Cte& cte, const Scope* outer) {
  CommonTable table{.name = cte.name, .bound = {.name = "w" + std::to_string(++common_table_count_)}};
  const Query& written = *cte.query;
  const bool united = written.kind == Query::Kind::UnionAll || written.kind == Query::Kind::Union;
  const bool plain = written.with.empty() && written.order_by.empty() && !written.limit;
  // RECURSIVE may be left out, unless the first part too reads a table of that name.
  table.bound.recursive = united && plain && reads(*written.operands.back(), cte.name) &&
                          (cte.recursive || !reads(*written.operands.front(), cte.name));
  table.bound.query = table.bound.recursive ? recursion(cte, table, outer) : query(cte.query, outer);
  table.columns = renamed(*table.bound.query->bound_columns, cte);
  table.closed = outer == nullptr;
  return common_tables_.emplace_back(std::move(table)).bound;
}

// The last operand may read the CTE, whose types are those of the operands before it.
QueryPtr Binder::recursion(const Cte& cte, CommonTable table, const Scope* outer) {
  Query anchors = *cte.query;
  anchors.operands.pop_back();
  const QueryPtr first = query(anchors.operands.size() == 1 ? anchors.operands[0] : share(anchors), outer);
  table.columns = renamed(*first->bound_columns, cte);
  common_tables_.push_back(table);
  const QueryPtr step = query(cte.query->operands.back(), outer);
  common_tables_.pop_back();

  Query whole = set_operation({.kind = anchors.kind, .span = anchors.span, .operands = {first, step}}, outer);
  for (auto [column, anchor] : std::views::zip(*whole.bound_columns, table.columns)) {
    const Type own = anchor.type;
    if (own.kind != Type::Kind::Unknown && (needs_cast(own, column.type) || (column.type == kFloat && own != kFloat))) {
      throw invalid(fmt::format("column {} starts as {}, which cannot hold the {} that follows",
                                show_identifier(anchor.name), own.show(), column.type.show()),
                    anchors.span)
          .hint("cast it in the first part, or round it in the second");
    }
    if (column.type.kind == Type::Kind::Decimal) column.type.precision = kMaxPrecision;
  }
  whole.operands = {with_types(first, *whole.bound_columns, true), with_types(step, *whole.bound_columns)};
  return share(std::move(whole));
}

Query Binder::values(const Query& query, const Scope* outer) {
  Query bound{.kind = Query::Kind::Values, .span = query.span, .rows = query.rows};
  const std::size_t width = query.rows[0].size();
  check_width(width, query.span);
  const Scope scope{outer};
  for (std::vector<ExprPtr>& row : bound.rows) {
    if (row.size() != width) throw uneven(width, row.size(), row[0]->span);
    for (ExprPtr& cell : row) cell = value(cell, scope, {"VALUES"});
  }
  Columns& columns = bound.bound_columns.emplace();
  for (std::size_t i = 0; i < width; ++i) {
    std::vector<ExprPtr*> cells;
    cells.reserve(bound.rows.size());
    for (std::vector<ExprPtr>& row : bound.rows) cells.push_back(&row[i]);
    columns.push_back({"COLUMN" + std::to_string(i + 1), unify(cells)});
  }
  return bound;
}

Query Binder::set_operation(const Query& query, const Scope* outer) {
  Query bound{.kind = query.kind, .span = query.span};
  for (const QueryPtr& written : query.operands) {
    const Columns& given = *bound.operands.emplace_back(this->query(written, outer))->bound_columns;
    if (!bound.bound_columns) bound.bound_columns = given;
    Columns& columns = *bound.bound_columns;
    if (given.size() != columns.size()) throw uneven(columns.size(), given.size(), written->span);
    for (auto [column, other] : std::views::zip(columns, given)) {
      const std::optional<Type> common = common_type(column.type, other.type);
      if (!common) {
        throw invalid(fmt::format("column {} is {} here, and {} before", show_identifier(column.name),
                                  other.type.show(), column.type.show()),
                      written->span)
            .hint("cast one of them");
      }
      column.type = *common;
    }
  }
  for (QueryPtr& operand : bound.operands) operand = with_types(operand, *bound.bound_columns);
  return bound;
}

QueryPtr Binder::with_types(const QueryPtr& bound, const Columns& wanted, bool exactly) {
  const auto differs = [&](std::size_t i) {
    if (wanted[i].type.kind == Type::Kind::Unknown) return false;
    return exactly || (needs_cast((*bound->bound_columns)[i].type, wanted[i].type) && !selects_null(*bound, i));
  };
  if (std::ranges::none_of(std::views::iota(0UZ, wanted.size()), differs)) return bound;
  Scope scope;
  Query converted{.from = derived({}, bound, scope), .bound_columns = wanted};
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const ExprPtr read = read_field(scope.fields[i], bound->span);
    const bool known = wanted[i].type.kind != Type::Kind::Unknown;
    converted.items.push_back({known ? typed_cast(read, wanted[i].type) : read, output_name(i)});
  }
  return share(std::move(converted));
}

}  // namespace glossa::sql
