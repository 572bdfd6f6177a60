#pragma once

#include <string>
#include <vector>

namespace glossa::agent {

// The entries under one heading of a file in english/. Both must exist.
std::vector<std::string> english_section(std::string_view file, std::string_view heading);

}  // namespace glossa::agent
