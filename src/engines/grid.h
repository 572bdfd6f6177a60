#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "engines/data_file.h"

namespace glossa::engines {

// A file's data rows as text. They are not held: each walk reads the file again, while the engine lasts.
struct Grid {
  struct Field {
    std::string header;
    bool has_decimal_point = false;  // known, whatever the other columns have
    std::size_t position = 0;        // among the file's fields
    std::optional<Type> type;        // if the file declares it; the cells are then as SQL casts them
    bool is_quoted = false;          // the file declares text, so whole numbers are codes
  };
  // Gets a cell for each column. `row` counts from the top of the file.
  using Visitor = std::function<void(std::int64_t row, const Cells& cells)>;

  std::vector<Field> columns;
  char delimiter = ',';
  std::int64_t rows = 0;  // about
  double share_done = 0;  // of the whole load, by opening it
  // Returns a query by which the engine reads the very same cells by itself, or "" if it cannot.
  std::function<std::string(const Visitor&, Warnings&)> walk;
};

// Walks once to work out each column's type from all its values, or to check them against `target` by position. The
// selection reads the file again. Codes with leading zeros stay text, and amounts become exact decimals.
Selection read_grid(const DuckDb& engine, const Grid& grid, const DataFile& file, const std::optional<Columns>& target,
                    Warnings& warnings);

// Runs a statement that reads the file, for what is left of the load, and gives the rows that it wrote.
std::int64_t run_load(const DuckDb& engine, const std::string& statement, const DataFile& file, double share_done);

}  // namespace glossa::engines
