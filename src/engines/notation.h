#pragma once

#include "engines/delimited.h"

namespace glossa::engines {

// Works out how each column of a grid writes its values, from all of them, and so its type: that of `target` by
// position, if given. Codes with leading zeros stay text, and amounts become exact decimals.
Selection read_grid(const DuckDb& engine, const Grid& grid, const DataFile& file, const std::optional<Columns>& target,
                    Warnings& warnings);

}  // namespace glossa::engines
