#include "sql/functions.h"

namespace glossa::sql {

bool is_aggregate(const Expr& expr) {
  constexpr std::string_view kAggregates =
      " ANY_VALUE APPROX_COUNT_DISTINCT APPROX_PERCENTILE ARRAY_AGG AVG BOOLAND_AGG BOOLOR_AGG CORR COUNT COUNT_IF "
      "COVAR_POP COVAR_SAMP LISTAGG MAX MAX_BY MEDIAN MIN MIN_BY MODE OBJECT_AGG PERCENTILE_CONT PERCENTILE_DISC "
      "STDDEV "
      "STDDEV_POP STDDEV_SAMP SUM VARIANCE VAR_POP VAR_SAMP ";
  return expr.kind == Expr::Kind::Call && !expr.window && kAggregates.contains(" " + expr.function + " ");
}

}  // namespace glossa::sql
