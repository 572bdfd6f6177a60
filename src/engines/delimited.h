#pragma once

#include "engines/grid.h"
#include "engines/scratch_file.h"

namespace glossa::engines {

// Finds the delimiter and the header of `text`, which stands for `file`.
Grid open_delimited(const DuckDb& engine, const PlainText& text, const DataFile& file, Warnings& warnings);

}  // namespace glossa::engines
