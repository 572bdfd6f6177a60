// SELECT, VALUES, WITH and set operations.

#include <algorithm>
#include <array>

#include "sql/syntax/grammar.h"
#include "sql/tree.h"

namespace glossa::sql {
namespace {

constexpr auto kTailWords =
    std::to_array<std::string_view>({"UNION", "INTERSECT", "EXCEPT", "MINUS", "ORDER", "LIMIT", "OFFSET", "FETCH"});

bool is_cut(const Query& query) { return query.limit || query.offset > 0; }

// SELECT * FROM (query), which can take clauses of its own.
Query enclose(Query query) {
  return {.span = query.span, .items = {{star()}}, .from = derived_table(share(std::move(query)), "")};
}

}  // namespace

QueryPtr Grammar::query() {
  const Level level(*this);
  const std::size_t start = in_.position();
  std::vector<Cte> with = common_tables();
  Query query = query_from(query_operand(), start);
  if (with.empty()) return share(std::move(query));
  if (!query.with.empty()) query = enclose(std::move(query));
  query.with = std::move(with);
  return share(std::move(query));
}

QueryPtr Grammar::parenthesized_query() {
  in_.expect("(");
  QueryPtr inner = query();
  in_.expect(")");
  return inner;
}

bool Grammar::at_query_tail() const {
  return in_.peek().kind == Token::Kind::Word && std::ranges::contains(kTailWords, in_.peek().text);
}

Query Grammar::query_from(Query first, std::size_t start) {
  Query query = std::move(first);
  if (at_query_tail()) query = set_operations(std::move(query), false);
  if (at_query_tail()) order_and_limit(query);
  query.span = in_.span_since(start);
  return query;
}

// INTERSECT binds tighter than the others.
Query Grammar::set_operations(Query left, bool intersections_only) {
  using enum Query::Kind;
  for (;;) {
    Query::Kind kind = Intersect;
    if (!in_.accept("INTERSECT")) {
      if (intersections_only) return left;
      if (in_.accept("UNION")) {
        kind = in_.accept("ALL") ? UnionAll : Union;
      } else if (in_.accept("EXCEPT") || in_.accept("MINUS")) {
        kind = Except;
      } else {
        return left;
      }
    }
    in_.accept("DISTINCT");
    if (in_.at("BY NAME")) throw unsupported("UNION BY NAME", in_.span()).hint("list the columns in the same order");
    if (left.kind != kind || !left.with.empty() || !left.order_by.empty() || is_cut(left)) {
      left = Query{.kind = kind, .span = left.span, .operands = {share(std::move(left))}};
      deepen();
    }
    const Level level(*this);
    left.operands.push_back(share(kind == Intersect ? query_operand() : set_operations(query_operand(), true)));
  }
}

Query Grammar::query_operand() {
  if (in_.at("(")) return *parenthesized_query();
  const std::size_t start = in_.position();
  if (!in_.at("SELECT") && !in_.at("VALUES")) throw in_.unexpected("SELECT", {"SELECT", "WITH"});
  Query query = in_.at("VALUES") ? values() : select();
  query.span = in_.span_since(start);
  return query;
}

std::vector<Cte> Grammar::common_tables() {
  std::vector<Cte> tables;
  if (!in_.accept("WITH")) return tables;
  const bool recursive = in_.accept("RECURSIVE");
  do {
    Cte cte{.name = in_.identifier(), .recursive = recursive};
    if (in_.at("(")) cte.column_aliases = in_.identifier_list();
    in_.expect("AS");
    cte.query = parenthesized_query();
    tables.push_back(std::move(cte));
  } while (in_.accept(","));
  return tables;
}

Query Grammar::values() {
  Query query{.kind = Query::Kind::Values};
  in_.expect("VALUES");
  do {
    in_.expect("(");
    query.rows.push_back(expressions());
    in_.expect(")");
  } while (in_.at(", (") && in_.accept(","));
  return query;
}

Query Grammar::select() {
  Query query;
  in_.expect("SELECT");
  query.distinct = !in_.accept("ALL") && in_.accept("DISTINCT");
  if (in_.at("TOP") && in_.peek(1).kind == Token::Kind::Number) {
    in_.next();
    query.limit = in_.integer();
  }
  do query.items.push_back(select_item());
  while (in_.accept(",") && !in_.at("FROM"));
  if (in_.accept("FROM")) query.from = tables();
  if (in_.accept("WHERE")) query.where = expression();
  if (in_.at("START WITH") || in_.at("CONNECT BY")) {
    throw unsupported("CONNECT BY", in_.span()).hint("use WITH RECURSIVE");
  }
  if (in_.accept("GROUP")) {
    in_.expect("BY");
    query.group_by_all = in_.accept("ALL");
    while (!query.group_by_all && (query.group_by.empty() || in_.accept(","))) query.group_by.push_back(group_key());
  }
  if (in_.accept("HAVING")) query.having = expression();
  if (in_.accept("QUALIFY")) query.qualify = expression();
  // TOP applies after this ORDER BY, unlike a LIMIT inside parentheses.
  if (query.limit && in_.accept("ORDER BY")) query.order_by = order_keys();
  return query;
}

SelectItem Grammar::select_item() {
  const std::size_t start = in_.position();
  SelectItem item{in_.accept("*") ? finish({.kind = Expr::Kind::Star}, start) : expression()};
  if (item.expr->kind == Expr::Kind::Star) return {star_options(item.expr)};
  item.alias = alias();
  if (item.alias.empty() && item.expr->kind != Expr::Kind::Column) item.text = in_.text_since(start);
  return item;
}

ExprPtr Grammar::star_options(const ExprPtr& star) {
  Expr expr = *star;
  const auto name = [&] {
    const std::size_t start = in_.position();
    return finish({.kind = Expr::Kind::Column, .name = {{in_.identifier()}}}, start);
  };
  for (const std::string option : {"EXCLUDE", "REPLACE", "RENAME"}) {
    if (!in_.accept(option)) continue;
    const bool listed = in_.accept("(");
    do {
      std::vector args{option == "REPLACE" ? expression() : name()};
      if (option != "EXCLUDE") {
        in_.accept("AS");
        args.push_back(name());
      }
      expr.args.push_back(call(option, std::move(args)));
    } while (listed && in_.accept(","));
    if (listed) in_.expect(")");
  }
  return share(std::move(expr));
}

ExprPtr Grammar::group_key() {
  const Level level(*this);
  const std::size_t start = in_.position();
  if (in_.accept("( )")) return apply(Op::Row, {}, start);
  if (!in_.accept("GROUPING SETS")) return expression();
  Expr sets{.kind = Expr::Kind::Call, .function = "GROUPING SETS"};
  in_.expect("(");
  do sets.args.push_back(group_key());
  while (in_.accept(","));
  in_.expect(")");
  return finish(std::move(sets), start);
}

void Grammar::order_and_limit(Query& query) {
  if (is_cut(query)) query = enclose(std::move(query));
  if (in_.accept("ORDER")) {
    in_.expect("BY");
    query.order_by = order_keys();
  }
  const auto accept_rows = [&] { return in_.accept("ROWS") || in_.accept("ROW"); };
  if (in_.accept("LIMIT") && !in_.accept("NULL")) query.limit = in_.integer();
  if (in_.accept("OFFSET") && !in_.accept("NULL")) {
    query.offset = in_.integer();
    accept_rows();
  }
  if (!query.limit && in_.accept("FETCH")) {
    if (!in_.accept("FIRST")) in_.accept("NEXT");
    query.limit = in_.integer();
    accept_rows();
    in_.accept("ONLY");
  }
}

// "" if there is none.
std::string Grammar::alias() {
  const Token& token = in_.peek();
  const bool bare =
      token.kind == Token::Kind::QuotedWord || (token.kind == Token::Kind::Word && !is_keyword(token.text));
  return bare || in_.accept("AS") ? in_.identifier() : "";
}

}  // namespace glossa::sql
