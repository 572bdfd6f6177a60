#pragma once

#include "engines/data_file.h"

namespace glossa::engines {

// A file's data rows as text, in the engine's table `grid`. Its column `line` numbers them as a spreadsheet would.
struct Grid {
  struct Field {
    std::string header;
    std::string column;              // of `grid`; an empty cell is NULL
    bool has_decimal_point = false;  // known, whatever the other columns have
  };

  std::vector<Field> columns;
  char delimiter = ',';
};

// Finds the delimiter and the header, and leaves out a title, empty rows and a closing total.
Grid stage_delimited(const DuckDb& engine, const DataFile& file, Warnings& warnings);

}  // namespace glossa::engines
