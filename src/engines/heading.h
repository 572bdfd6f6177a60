#pragma once

// Which row of a sheet or a delimited file is its header.

#include "engines/grid.h"

namespace glossa::engines {

// The fields that a row has, trimmed.
struct TextRow {
  std::int64_t number = 0;
  std::vector<std::string> cells;

  Cells view() const { return {cells.begin(), cells.end()}; }
};

// Also without the no-break spaces and NULs that pasting and fixed widths leave, and the ="..." that guards a code.
std::string_view trim_cell(std::string_view cell);
// A line of dashes, as reports have under their header.
bool is_rule(const Cells& fields);

struct Heading {
  std::vector<Grid::Field> columns;
  std::vector<std::string> cells;  // of the header's row; empty if there is none
  std::int64_t last_row = 0;       // the data starts after it
};

// `sample` is the file's first rows. Titles and a row of units are left out, with a warning.
Heading find_heading(const std::vector<TextRow>& sample, const DataFile& file, Warnings& warnings);

}  // namespace glossa::engines
