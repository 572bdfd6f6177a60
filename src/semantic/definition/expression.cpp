#include "semantic/definition/expression.h"

namespace glossa::semantic {

Error level_of_detail_refused(Span span) {
  return unsupported("a level-of-detail expression (FIXED, INCLUDE or EXCLUDE DIMENSIONS)", span)
      .hint("roll the value up as a fact of the coarser table, as in shop.takings AS SUM(sale.amount)");
}

Error imports_refused(Span span) {
  return unsupported("IMPORTS", span).hint("copy the tables and members of the other view into this one");
}

void refuse_level_of_detail(const sql::Parser& parser) {
  sql::Parser ahead = parser;
  for (int depth = 0; !ahead.at_end() && depth >= 0 && !(depth == 0 && ahead.at(",")); ahead.next()) {
    if (ahead.at("FIXED DIMENSIONS (") || ahead.at("INCLUDE DIMENSIONS (") || ahead.at("EXCLUDE DIMENSIONS (")) {
      throw level_of_detail_refused(ahead.span());
    }
    depth += static_cast<int>(ahead.at("(")) - static_cast<int>(ahead.at(")"));
  }
}

void read_expression(sql::Parser& parser, Member& member) {
  const sql::Parser start = parser;
  try {
    member.expr = parser.expression();
  } catch (const Error&) {
    refuse_level_of_detail(start);
    throw;
  }
  if (parser.peek(1).text == "DIMENSIONS") refuse_level_of_detail(parser);
  member.text = parser.text_since(start.position());
}

}  // namespace glossa::semantic
