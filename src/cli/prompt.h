#pragma once

#include <optional>
#include <string>

namespace glossa::cli {

bool is_interactive();

// The next line of standard input: at a terminal with the prompt, editing and history. Nothing at its end.
std::optional<std::string> read_line(const char* prompt);

}  // namespace glossa::cli
