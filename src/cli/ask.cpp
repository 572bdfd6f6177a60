#include <fmt/format.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/prompt.h"

namespace glossa::cli {
namespace {

// With JSON, a refusal too is one object on standard output.
turns::Turn ask(app::Home& home, const Options& options, const std::string& question, std::int64_t thread) {
  turns::Turn turn{.thread = thread};
  try {
    turn = home.ask(options.caller(), options.target(), question, thread);
  } catch (const Error& error) {
    turn.reply.text = error.report();
  }
  print_turn(turn, options.format);
  return turn;
}

}  // namespace

int ask_command(const Options& options) {
  app::Home home(options.home_folder());
  if (!options.arguments.empty()) {
    const turns::Turn turn = ask(home, options, options.text(), options.thread);
    if (turn.reply.outcome == turns::Outcome::Clarify && options.format != Format::Json) {
      print_note(fmt::format("\nTo reply, ask again with --thread {}.", turn.thread));
    }
    return turn.reply.outcome == turns::Outcome::Error ? 1 : 0;
  }

  if (is_interactive()) print_note("Ask a question, or \"What can I ask?\". Ctrl-D leaves.");
  std::int64_t thread = options.thread;
  bool failed = false;
  while (const auto line = read_line("ask> ")) {
    if (trim(*line).empty()) continue;
    const turns::Turn turn = ask(home, options, *line, thread);
    if (options.format == Format::Table) print("\n");
    thread = turn.thread;
    failed |= turn.reply.outcome == turns::Outcome::Error;
  }
  return failed && !is_interactive() ? 1 : 0;
}

int search_command(const Options& options) {
  const auto hits = app::Home(options.home_folder()).search(options.caller(), options.text(), options.limit);
  if (hits.empty() && options.format == Format::Table) {
    print_note("No approved node that this role can read matches.");
  } else {
    print_nodes(hits, options.format);
  }
  return 0;
}

}  // namespace glossa::cli
