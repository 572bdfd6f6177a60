#pragma once

// Making files. Failures are Errors that name the path.

#include <filesystem>

#include "base/file.h"

namespace glossa {

// Writes over what is there, and makes the folders on the way.
void write_file(const std::filesystem::path& path, std::string_view bytes);

// Open to read and write. It has that path only for a moment, so it is gone when it is closed, even by a crash.
File nameless_file(const std::string& path);

}  // namespace glossa
