#pragma once

// Parquet and JSON, which carry their own types.

#include <set>

#include "engines/grid.h"

namespace glossa::engines {

struct TypedFile {
  // Lists, structures and the like are VARIANT, and UUIDs and the like text.
  Selection selection;
  // The columns of JSON whose texts may be dates or amounts, which JSON has no type for.
  std::set<std::size_t> unsettled;
};

// Nothing for delimited text and workbooks.
std::optional<TypedFile> open_typed(const DuckDb& engine, const DataFile& file);

// The same as text, so that its values are typed and checked as those of any file are.
Grid to_grid(const DuckDb& engine, const TypedFile& typed);

// In lower case, and of what a compressed file holds.
std::string extension_of(const std::string& path);

}  // namespace glossa::engines
