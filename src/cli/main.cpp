#include "cli/program.h"

int main(int argc, char** argv) { return glossa::cli::run(argc, argv); }
