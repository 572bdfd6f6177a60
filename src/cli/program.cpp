#include "cli/program.h"

#include <malloc.h>
#include <sys/stat.h>

#include <thread>

namespace glossa::cli {
namespace {

// In the order of --help.
constexpr auto kCommands = {
    add_demo_command,     add_load_commands, add_refresh_command, add_put_command,
    add_project_commands, add_sql_command,   add_ask_commands,    add_ontology_commands,
    add_model_commands,   add_turn_commands, add_eval_commands,   add_feedback_commands,
    add_mcp_command,      add_serve_command, add_backup_commands, add_completion_command,
};

// DuckDB takes and frees a few megabytes for each query. Left alone, glibc returns them to the system every time, and
// faulting them in again is a third of a small query's work.
void keep_freed_memory() {
  ::mallopt(M_MMAP_THRESHOLD, 4 << 20);
  ::mallopt(M_TRIM_THRESHOLD, 16 << 20);
  // Each arena keeps that much, and the default is eight to a core.
  ::mallopt(M_ARENA_MAX, static_cast<int>(2 * std::thread::hardware_concurrency()));
}

}  // namespace

Declare all_commands(Options& options) {
  return [&options](Command program) {
    options.add_common(program);
    for (const auto add : kCommands) add(program, options);
  };
}

int run(int argc, char** argv) {
  ::umask(077);
  keep_freed_memory();
  try {
    Options options;
    const auto command = read_command_line({argv + 1, argv + argc}, all_commands(options));
    const int status = command ? (*command)() : command.error();
    flush_output();
    return status;
  } catch (const Error& error) {
    print_error(error.report());
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  return 1;
}

}  // namespace glossa::cli
