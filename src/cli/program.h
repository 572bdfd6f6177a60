#pragma once

#include "cli/commands.h"

namespace glossa::cli {

// Adds every command. They read `options`, which must outlive them.
Declare all_commands(Options& options);

// Returns the exit status: 0 when the request was served, 1 on an error or a failed check, 2 on wrong usage.
int run(int argc, char** argv);

}  // namespace glossa::cli
