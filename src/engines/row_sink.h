#pragma once

#include <span>

#include "base/value.h"

namespace glossa::engines {

// Takes a result a batch of rows at a time, so that it is never whole in memory. A query may fail after any batch, so
// a sink shows nothing until the statement has ended.
class RowSink {
 public:
  virtual ~RowSink() = default;

  // Voids all that was added before: a query may be run a second time.
  virtual void start(const Columns& columns) = 0;
  // Returns how many bytes it keeps of them, which count towards the limit of a result.
  virtual std::size_t add(std::span<const Row> rows) = 0;

  void put(const ResultSet& whole) {
    constexpr std::size_t kBatchRows = 2048;
    start(whole.columns);
    for (std::size_t at = 0; at < whole.rows.size(); at += kBatchRows) {
      add(std::span(whole.rows).subspan(at, std::min(kBatchRows, whole.rows.size() - at)));
    }
  }
};

}  // namespace glossa::engines
