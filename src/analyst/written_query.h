#pragma once

#include "analyst/audit.h"
#include "analyst/source.h"

namespace glossa::analyst {

inline constexpr std::size_t kMaxWrittenQueryBytes = 20'000;

// A SELECT that a model wrote, for what no Analysis can say.
struct WrittenQuery {
  sql::QueryPtr query;
  Footprint footprint;
};

// Throws an Error for the model to mend unless the query binds and
//   reads nothing but SEMANTIC_VIEW(...) of this view, and calls only plain functions,
//   adds nothing up after a join or union, which could repeat rows, nor a metric whose values do not add up,
//   gives a metric's name to nothing else, and has no column that is just a number.
WrittenQuery read_written_query(const std::string& text, const ViewSource& source);

}  // namespace glossa::analyst
