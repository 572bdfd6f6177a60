#pragma once

#include "engines/delimited.h"

namespace glossa::engines {

// The one visible sheet that has cells, else the one with several columns, or DataFile::sheet, as stage_delimited()
// would give it from text. Dates are ISO text, and numbers have the 15 digits that a spreadsheet keeps.
Grid stage_workbook(const DuckDb& engine, const DataFile& file, Warnings& warnings);

}  // namespace glossa::engines
