#pragma once

#include <string>
#include <string_view>

namespace glossa {

// The standard alphabet, with padding.
std::string to_base64(std::string_view bytes);

}  // namespace glossa
