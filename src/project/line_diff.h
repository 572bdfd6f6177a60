#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace glossa::project {

// They point into `text`.
std::vector<std::string_view> lines_of(std::string_view text);

// The lines that differ, marked - and +, among a few of their neighbours.
std::string line_diff(std::string_view before, std::string_view after);

}  // namespace glossa::project
