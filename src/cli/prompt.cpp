#include "cli/prompt.h"

#include <editline/readline.h>
#include <unistd.h>

#include <clocale>
#include <cstdlib>
#include <iostream>
#include <memory>

#include "cli/output.h"

namespace glossa::cli {

bool is_interactive() { return ::isatty(STDIN_FILENO) == 1; }

std::optional<std::string> read_line(const char* prompt) {
  flush_output();
  if (!is_interactive()) {
    std::string line;
    return std::getline(std::cin, line) ? std::optional(line) : std::nullopt;
  }
  std::setlocale(LC_CTYPE, "C.UTF-8");
  rl_outstream = stderr;
  const std::unique_ptr<char, decltype(&std::free)> line(readline(prompt), std::free);
  if (!line) return std::nullopt;
  if (*line != '\0') add_history(line.get());
  return line.get();
}

}  // namespace glossa::cli
