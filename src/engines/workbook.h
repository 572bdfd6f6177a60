#pragma once

#include "engines/grid.h"

namespace glossa::engines {

// The one visible sheet that has cells, else the one with several columns, or DataFile::sheet, as open_delimited()
// would give it from text. Dates are ISO text, and numbers have the 15 digits that a spreadsheet keeps.
Grid open_workbook(const DuckDb& engine, const DataFile& file, Warnings& warnings);

// The visible sheets with several columns.
std::vector<std::string> wide_sheets(const std::string& path);

}  // namespace glossa::engines
