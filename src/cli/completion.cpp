// Completion for shells. The scripts in shells/ know no command: at each press of Tab they ask the program.

#include <algorithm>
#include <ranges>

#include "base/embedded.h"
#include "cli/program.h"

namespace glossa::cli {

std::span<const EmbeddedFile> completion_scripts();

namespace {

using Parameter = Syntax::Parameter;

constexpr std::array kPathPlaceholders = {"FILE", "DIR", "FOLDER", "PATH", "SOURCE", "CASES"};

// Where the words that are complete have led.
struct Place {
  const Syntax* command = nullptr;
  std::vector<const Parameter*> options;  // its own, and those of the commands around it
  const Parameter* awaited = nullptr;     // an option whose value comes next
  std::size_t arguments = 0;

  void enter(const Syntax& syntax) {
    command = &syntax;
    for (const Parameter& parameter : syntax.parameters) {
      if (!parameter.names.empty() && find(parameter.names.back()) == nullptr) options.push_back(&parameter);
    }
  }

  const Parameter* find(const std::string& name) const {
    const auto has_name = [&](const Parameter* option) { return std::ranges::contains(option->names, name); };
    const auto found = std::ranges::find_if(options, has_name);
    return found != options.end() ? *found : nullptr;
  }

  void pass(const std::string& word) {
    if (word == "=" || std::exchange(awaited, nullptr) != nullptr) return;
    const auto inner = std::ranges::find(command->commands, word, &Syntax::name);
    if (word.starts_with('-')) {
      if (const Parameter* option = find(word); option != nullptr && !option->placeholder.empty()) awaited = option;
    } else if (arguments == 0 && inner != command->commands.end()) {
      enter(*inner);
    } else {
      ++arguments;
    }
  }

  // The last takes all that are left over.
  const Parameter* next_argument() const {
    const Parameter* next = nullptr;
    std::size_t position = 0;
    for (const Parameter& parameter : command->parameters) {
      if (parameter.names.empty() && position++ <= arguments) next = &parameter;
    }
    return next;
  }
};

// A line for each candidate, with a tab before what it means; and ":files" if the name of a file will do.
void print_candidates(const Place& place, const std::string& start) {
  const auto offer = [&](const std::string& word, const std::string& meaning) {
    if (word.starts_with(start)) print(word + "\t" + meaning + "\n");
  };
  if (place.awaited == nullptr && start.starts_with('-')) {
    for (const Parameter* option : place.options) offer(option->names.back(), option->help);
    return;
  }
  if (place.awaited == nullptr && place.arguments == 0) {
    for (const Syntax& command : place.command->commands) offer(command.name, command.summary);
  }
  const Parameter* value = place.awaited != nullptr ? place.awaited : place.next_argument();
  if (value == nullptr) return;
  for (const std::string& choice : value->choices) offer(choice, "");
  if (std::ranges::contains(kPathPlaceholders, value->placeholder)) print(":files\n");
}

// `line` has a word on each line. The last is being typed, and ends with a dot so that no shell drops it when empty.
void complete(std::string_view line) {
  Options unused;
  const Syntax program = syntax_of(all_commands(unused));
  Place place;
  place.enter(program);
  for (std::size_t end = 0; (end = line.find('\n')) != std::string_view::npos; line.remove_prefix(end + 1)) {
    place.pass(std::string(line.substr(0, end)));
  }
  print_candidates(place, std::string(line.substr(0, line.size() - 1)));
}

}  // namespace

void add_completion_command(Command program, Options&) {
  auto& shell = program.own<std::string>();
  auto& line = program.own<std::string>();
  const auto run = [&] {
    line.empty() ? print(std::ranges::find(completion_scripts(), shell, &EmbeddedFile::path)->text) : complete(line);
    return 0;
  };
  const Command command =
      program.add("completion", "Print the script that completes commands in a shell",
                  "glossa completion bash > ~/.local/share/bash-completion/completions/glossa", run);
  command.option("SHELL", shell, "The shell").one_of({"bash", "zsh", "fish"}).required();
  command.option("--line", line, "For the script: print what may follow these words").shown_as("WORDS");
}

}  // namespace glossa::cli
