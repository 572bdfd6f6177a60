#pragma once

#include <string>

namespace glossa {

// Random (version 4), from the system's generator, in lower case with hyphens.
std::string new_uuid();

}  // namespace glossa
