#pragma once

#include <duckdb.h>

#include <span>

#include "base/value.h"

namespace glossa::engines {

// Owns a handle of DuckDB's C API.
template <class Raw, void (*Destroy)(Raw*)>
struct Handle {
  Raw raw{};

  Handle() = default;
  explicit Handle(Raw owned) : raw(owned) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { Destroy(&raw); }
};

// Turns one column of DuckDB's result chunks into values.
class ColumnReader {
 public:
  ColumnReader(duckdb_result& result, idx_t column);

  // Unknown for a type that has no counterpart in Snowflake; reading a value of it is an Error.
  Type type() const { return type_; }
  // Fills this column of `rows`. Returns about how many bytes that took.
  std::size_t read(duckdb_data_chunk chunk, std::span<Row> rows) const;

 private:
  Value value(void* data, idx_t row) const;

  idx_t column_;
  duckdb_type storage_;
  Type type_;
};

}  // namespace glossa::engines
