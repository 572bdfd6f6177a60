#pragma once

#include "semantic/view.h"
#include "sql/parser.h"

namespace glossa::semantic {

// Refuses a level-of-detail expression by name, if one starts at the parser's position.
void refuse_level_of_detail(const sql::Parser& parser);
Error level_of_detail_refused(Span span);
Error imports_refused(Span span);

// Reads the member's `expr`, and keeps it as typed in `text`.
void read_expression(sql::Parser& parser, Member& member);

}  // namespace glossa::semantic
