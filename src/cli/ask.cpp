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

int ask_command(const Options& options, std::int64_t thread) {
  app::Home home(options.home_folder());
  if (!options.arguments.empty()) {
    const turns::Turn turn = ask(home, options, options.text(), thread);
    if (turn.reply.outcome == turns::Outcome::Clarify && options.format != Format::Json) {
      print_note(fmt::format("\nTo reply, ask again with --thread {}.", turn.thread));
    }
    return turn.reply.outcome == turns::Outcome::Error ? 1 : 0;
  }

  if (is_interactive()) print_note("Ask a question, or \"What can I ask?\". Ctrl-D leaves.");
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

int search_command(const Options& options, std::size_t limit) {
  const auto hits = app::Home(options.home_folder()).search(options.caller(), options.text(), limit);
  if (hits.empty() && options.format == Format::Table) {
    print_note("No approved node that this role can read matches.");
  } else {
    print_nodes(hits, options.format);
  }
  return 0;
}

}  // namespace

void add_ask_commands(Command program, Options& options) {
  auto& thread = program.own<std::int64_t>();
  const Command ask =
      program.add("ask", "Answer a business question; with none, hold a conversation",
                  "glossa ask \"net revenue by region last quarter\"", [&] { return ask_command(options, thread); });
  ask.option("QUESTION", options.arguments, "In plain English");
  options.add_target(ask);
  ask.option("--thread", thread, "Continue the conversation that printed this thread_id").shown_as("ID");
  options.add_now(ask);

  auto& limit = program.own<std::size_t>() = 10;
  const Command search = program.add_group("search", "Search the ontology")
                             .add("object", "Find approved nodes that the role can read",
                                  "glossa search object \"net revenue\" --types=business-ontology",
                                  [&] { return search_command(options, limit); });
  search.option("WORDS", options.arguments, "What to look for").required();
  search.option("--types", program.own<std::string>(), "What to search").one_of({"business-ontology"});
  search.option("--limit", limit, "The most hits to print").with_default_shown();
}

}  // namespace glossa::cli
