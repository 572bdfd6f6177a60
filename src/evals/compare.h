#pragma once

// Whether a result is the expected one.

#include <vector>

#include "base/value.h"

namespace glossa::evals {

// Which columns of the expected rows must come in their order. Rows that tie on those may change places.
struct Order {
  bool by_all = false;
  std::vector<std::size_t> by;  // from 0
};

// Whether some of the columns of `actual` hold the expected rows, each as often as it is expected. Columns are matched
// by their values. Whole numbers must be equal; others may differ by a millionth, but not by half a cent. A date equals
// midnight on that date. It is an Error if `order` names a column that is not there, or if the columns are so alike
// that pairing them would not end.
bool holds_rows(const std::vector<Row>& actual, const std::vector<Row>& expected, const Order& order = {});

}  // namespace glossa::evals
