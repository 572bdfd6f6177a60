#pragma once

#include <span>
#include <string_view>

namespace glossa {

// A file built into the binary by `glossa_embed` in CMakeLists.txt.
struct EmbeddedFile {
  std::string_view path;  // relative to the embedded folder
  std::string_view text;
};

}  // namespace glossa
