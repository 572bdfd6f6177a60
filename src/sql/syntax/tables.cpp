// What follows FROM.

#include <array>

#include "sql/syntax/grammar.h"
#include "sql/tree.h"

namespace glossa::sql {
namespace {

using Kind = TableRef::Kind;
using List = SemanticClause::List;

constexpr auto kJoins = std::to_array<std::pair<std::string_view, JoinKind>>({
    {"INNER", JoinKind::Inner},
    {"LEFT", JoinKind::Left},
    {"RIGHT", JoinKind::Right},
    {"FULL", JoinKind::Full},
    {"CROSS", JoinKind::Cross},
    {"ASOF", JoinKind::AsofLeft},
});

constexpr auto kRefused =
    std::to_array<std::string_view>({"SAMPLE", "TABLESAMPLE", "MATCH_RECOGNIZE", "AT (", "BEFORE (", "CHANGES ("});

std::optional<List> peek_list(const Parser& in) {
  if (in.at("METRICS")) return List::Metrics;
  if (in.at("DIMENSIONS")) return List::Dimensions;
  return in.at("FACTS") ? std::optional(List::Facts) : std::nullopt;
}

bool at_clause_end(const Parser& in) { return peek_list(in) || in.at("VARIABLES") || in.at("WHERE") || in.at(")"); }

// Whether a whole list of SEMANTIC_VIEW stands in the parentheses that open here.
bool at_enclosed_list(Parser in) {
  if (!in.accept("(") || in.at("SELECT") || in.at("WITH")) return false;
  for (int open = 1; open > 0 && !in.at_end(); in.next()) open += in.at("(") ? 1 : in.at(")") ? -1 : 0;
  return at_clause_end(in);
}

}  // namespace

// A comma joins like CROSS JOIN, from left to right.
TableRefPtr Grammar::tables() {
  const Level level(*this);
  return joined(share(table()));
}

TableRefPtr Grammar::joined(TableRefPtr left) {
  for (;; deepen()) {
    const std::size_t start = in_.position();
    TableRef join{.kind = Kind::Join, .join = JoinKind::Cross, .left = left, .comma = in_.accept(",")};
    if (!join.comma) {
      join.natural = in_.accept("NATURAL");
      const std::optional<JoinKind> kind = join_kind();
      if (!kind && !join.natural && !in_.at("JOIN")) return left;
      in_.expect("JOIN");
      join.join = kind.value_or(JoinKind::Inner);
    }
    join.span = in_.span_since(start);
    const Level level(*this);
    join.right = share(table());
    if (!join.natural && join.join != JoinKind::Cross) join_condition(join);
    left = share(std::move(join));
  }
}

std::optional<JoinKind> Grammar::join_kind() {
  for (const auto& [word, kind] : kJoins) {
    if (!in_.accept(word)) continue;
    in_.accept("OUTER");
    return kind;
  }
  return std::nullopt;
}

void Grammar::join_condition(TableRef& join) {
  if (join.join == JoinKind::AsofLeft) {
    in_.expect("MATCH_CONDITION (");
    join.match = expression();
    in_.expect(")");
  }
  if (in_.accept("ON")) {
    join.on = expression();
  } else if (in_.accept("USING")) {
    join.using_columns = in_.identifier_list();
  }
}

TableRef Grammar::table() {
  const std::size_t start = in_.position();
  TableRef table = table_source();
  for (;; deepen()) {
    table.span = in_.span_since(start);
    for (const std::string_view words : kRefused) {
      if (in_.at(words)) throw unsupported(in_.peek().text, in_.span()).hint("read the whole table, and filter it");
    }
    if (table.kind != Kind::Join) table_alias(table);
    if (!in_.at("PIVOT") && !in_.at("UNPIVOT")) return table;
    table = TableRef{.kind = Kind::Pivot, .left = share(std::move(table)), .pivot = share(pivot())};
  }
}

TableRef Grammar::table_source() {
  if (in_.at("(")) return parenthesized_table();
  if (in_.at("VALUES")) return {.kind = Kind::Subquery, .query = share(values())};
  if (in_.at("SEMANTIC_VIEW (") || in_.at("SEMANTIC VIEW (")) {
    return {.kind = Kind::Semantic, .semantic = share(semantic_clause())};
  }
  const bool lateral = in_.accept("LATERAL");
  if (lateral && in_.at("(")) return {.kind = Kind::Subquery, .query = parenthesized_query(), .lateral = true};
  if (in_.accept("TABLE (")) {
    TableRef function = table_function();
    in_.expect(")");
    return function;
  }
  if (lateral || in_.at("FLATTEN (")) return table_function();
  return {.kind = Kind::Named, .name = in_.name()};
}

TableRef Grammar::parenthesized_table() {
  const std::size_t start = in_.position();
  in_.expect("(");
  TableRef inner =
      at_query_start() || in_.at("VALUES") ? TableRef{.kind = Kind::Subquery, .query = query()} : *tables();
  if (inner.kind == Kind::Subquery && inner.alias.empty()) inner.query = subquery(inner.query, start)->query;
  in_.expect(")");
  return inner;
}

TableRef Grammar::table_function() {
  TableRef function{.kind = Kind::Function, .name = in_.name()};
  in_.expect("(");
  while (!in_.accept(")")) {
    if (!function.arguments.empty()) in_.expect(",");
    std::string parameter;
    if (in_.peek(1).kind == Token::Kind::Symbol && in_.peek(1).text == "=>") {
      parameter = in_.identifier();
      in_.next();
    }
    function.arguments.push_back({expression(), std::move(parameter)});
  }
  return function;
}

void Grammar::table_alias(TableRef& table) {
  std::string name = alias();
  if (name.empty()) return;
  table.alias = std::move(name);
  if (in_.at("(")) table.column_aliases = in_.identifier_list();
}

Pivot Grammar::pivot() {
  Pivot pivot;
  if (in_.accept("PIVOT")) {
    in_.expect("(");
    pivot.aggregate = expression();
  } else {
    in_.expect("UNPIVOT");
    pivot.include_nulls = !in_.accept("EXCLUDE NULLS") && in_.accept("INCLUDE NULLS");
    in_.expect("(");
    pivot.value = in_.identifier();
  }
  in_.expect("FOR");
  pivot.key = in_.name();
  in_.expect("IN (");
  if (in_.at("ANY") || at_query_start()) throw unsupported("a dynamic PIVOT", in_.span()).hint("list the values");
  do pivot.items.push_back({expression(), alias()});
  while (in_.accept(","));
  in_.expect(") )");
  return pivot;
}

SemanticClause Grammar::semantic_clause() {
  const std::size_t start = in_.position();
  if (!in_.accept("SEMANTIC_VIEW (")) in_.expect("SEMANTIC VIEW (");
  SemanticClause clause{.view = in_.name()};
  while (!in_.accept(")")) {
    if (const std::optional<List> list = peek_list(in_)) {
      in_.next();
      semantic_items(clause, *list);
    } else if (!clause.where && in_.accept("WHERE")) {
      clause.where = expression();
    } else if (in_.accept("VARIABLES")) {
      const bool enclosed = in_.accept("(");
      do {
        std::string name = in_.identifier();
        if (!in_.accept("=")) in_.expect("=>");
        clause.variables.push_back({expression(), std::move(name)});
      } while (in_.accept(","));
      if (enclosed) in_.expect(")");
    } else {
      throw in_.unexpected("METRICS, FACTS, DIMENSIONS, WHERE or ')'",
                           {"METRICS", "FACTS", "DIMENSIONS", "WHERE", "VARIABLES"});
    }
  }
  clause.span = in_.span_since(start);
  return clause;
}

void Grammar::semantic_items(SemanticClause& clause, List list) {
  const bool enclosed = in_.at("(") && at_enclosed_list(in_) && in_.accept("(");
  do {
    const std::size_t start = in_.position();
    ExprPtr expr = in_.accept("*") ? finish({.kind = Expr::Kind::Star}, start) : expression();
    clause.items.push_back({list, std::move(expr), at_clause_end(in_) ? "" : alias()});
  } while (in_.accept(","));
  if (enclosed) in_.expect(")");
}

}  // namespace glossa::sql
