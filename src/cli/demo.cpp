#include <fmt/format.h>

#include <cerrno>
#include <filesystem>

#include "base/embedded.h"
#include "base/new_file.h"
#include "cli/commands.h"
#include "project/apply.h"
#include "project/load.h"

namespace glossa::cli {

std::span<const EmbeddedFile> example_files();

namespace {

namespace fs = std::filesystem;
using session::Context;

constexpr auto kQuestions = {
    "What was Net Revenue by region in 2026?",
    "How is Active Customer defined?",
    "What was Margin in Q3 2026?",
    "What is our Customer Lifetime Value?",
};

// Writes the example into the home, and returns its data files.
std::vector<std::string> unpack(const fs::path& folder) {
  std::vector<std::string> data;
  for (const EmbeddedFile& file : example_files()) {
    const fs::path path = folder / file.path;
    write_file(path, file.text);
    if (path.extension() == ".csv") data.push_back(path);
  }
  return data;
}

std::string shell_word(const std::string& text) {
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string("'\\''") : std::string{c};
  return text.find_first_of(" '\"$`\\!&;|()<>*?#") == std::string::npos ? text : quoted + "'";
}

int demo_command(const Options& options) {
  const std::string folder = options.home.empty() ? ".glossa-demo" : options.home;
  app::Home home(folder);
  const fs::path example = fs::path(folder) / "example";
  {
    Context context(home.services(), {}, Context::Mode::Apply);
    project::load(context, unpack(example), {{{"ALDER", "SALES"}}, project::LoadOptions::Rows::Replace});
    project::apply(context, {example}, false);
    context.commit();
  }

  const bool prose = options.format == Format::Table;
  if (prose) print("Alder Roasters is a made-up coffee wholesaler.\n");
  for (const char* question : kQuestions) {
    if (prose) print(fmt::format("\n> {}\n\n", question));
    const turns::Turn turn = home.ask(options.caller(), {.agent = Name{{"ALDER", "SALES", "ASSISTANT"}}}, question);
    print_turn(turn, options.format);
    if (turn.reply.outcome == turns::Outcome::Error) return 1;
  }
  (prose ? print_lines : print_note)(
      fmt::format("\nNext, try:\n"
                  "  {0} ask \"top 3 products by gross revenue in 2026\"\n"
                  "  {0} search object refund --types=business-ontology\n"
                  "  {0} ask \"monthly orders in 2026\"",
                  shell_word(program_invocation_name) + " --home " + shell_word(folder)));
  return 0;
}

}  // namespace

void add_demo_command(Command program, Options& options) {
  program.add("demo", "Set up the example company in a home of its own, and answer sample questions", "glossa demo",
              [&] { return demo_command(options); });
}

}  // namespace glossa::cli
