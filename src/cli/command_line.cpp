#include "cli/command_line.h"

#include <CLI/CLI.hpp>

#include "base/text.h"

namespace glossa::cli {

struct Command::Shared {
  std::function<int()> chosen;
  std::vector<std::shared_ptr<void>> values;
  std::map<const CLI::App*, std::string> examples;
};

namespace {

constexpr int kWrongUsage = 2;

Syntax::Parameter parameter_of(const CLI::Option& option) {
  Syntax::Parameter parameter{.help = option.get_description()};
  for (const std::string& name : option.get_snames()) parameter.names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) parameter.names.push_back("--" + name);
  if (option.get_items_expected_max() == 0) return parameter;
  // CLI11 shows a type and its checks as TEXT:{table,json,csv}.
  const std::string type = option.get_type_name();
  parameter.placeholder = option.get_positional() ? option.get_name() : type.substr(0, type.find(':'));
  if (const std::size_t open = type.find('{'); open != std::string::npos) {
    parameter.choices = CLI::detail::split(type.substr(open + 1, type.find('}') - open - 1), ',');
  }
  return parameter;
}

Syntax describe(const CLI::App& app, const Command::Shared& shared) {
  Syntax syntax{.name = app.get_name(), .summary = app.get_description()};
  for (const CLI::Option* option : app.get_options()) syntax.parameters.push_back(parameter_of(*option));
  for (const CLI::App* command : app.get_subcommands({})) syntax.commands.push_back(describe(*command, shared));
  if (shared.examples.contains(&app)) syntax.examples.push_back(shared.examples.at(&app));
  for (const Syntax& command : syntax.commands) {
    if (!command.examples.empty()) syntax.examples.push_back(command.examples.front());
  }
  return syntax;
}

std::string footer_of(const CLI::App& command, const Command::Shared& shared) {
  const std::vector<std::string> examples = describe(command, shared).examples;
  std::string footer = examples.size() == 1 ? "Example:\n" : "Examples:\n";
  for (const std::string& example : examples) footer += "  " + example + "\n";
  return footer + "\nEvery command also takes --home, --role and --format.";
}

void set_up(CLI::App& program, Command::Shared& shared, const Declare& declare) {
  program.name("glossa");
  program.description("Glossa answers a business question with the number, its approved definition and the SQL.");
  program.get_formatter()->enable_footer_formatting(false);
  program.get_formatter()->label("SUBCOMMAND", "COMMAND");
  program.group("COMMANDS");  // which commands inherit
  program.fallthrough()->require_subcommand(1);
  program.set_version_flag("--version", "glossa " GLOSSA_VERSION);
  declare({&program, &shared});
  program.footer("Start with: glossa demo\nFor a command's options and examples: glossa COMMAND --help");
}

// Where a command was wanted, CLI11 says only that.
void print_missing_command(const CLI::App& group) {
  if (group.remaining().empty() && (group.get_parent() == nullptr || group.get_parent()->remaining().empty())) {
    std::cerr << group.help(group.get_parent() == nullptr ? "" : "glossa");
    return;
  }
  const std::string word = (group.remaining().empty() ? group.get_parent() : &group)->remaining().front();
  std::vector<std::string> names;
  for (const CLI::App* command : group.get_subcommands({})) names.push_back(command->get_name());
  std::string hint = did_you_mean(word, names);
  if (hint.empty() && group.get_parent() == nullptr) hint = "--help lists the commands";
  if (hint.empty()) hint = group.get_name() + " is followed by " + enumerate(names, "or");
  std::cerr << "error: there is no command '" << printable(word) << "'\nhint: " << hint << "\n";
}

}  // namespace

Option Option::required() const { return Option(option_->required()); }
Option Option::shown_as(const std::string& placeholder) const { return Option(option_->type_name(placeholder)); }
Option Option::with_default_shown() const { return Option(option_->capture_default_str()); }
Option Option::existing_file() const { return Option(option_->check(CLI::ExistingFile)); }
Option Option::excludes(Option other) const { return Option(option_->excludes(other.option_)); }
Option Option::needs(Option other) const { return Option(option_->needs(other.option_)); }
Option Option::at_most_one() const { return Option(option_->expected(0, 1)); }
Option Option::between(double least, double most) const { return Option(option_->check(CLI::Range(least, most))); }

Option Option::one_of(const std::vector<std::string>& values) const {
  return Option(option_->check(CLI::IsMember(values)));
}

Option Option::checked(std::function<std::string(const std::string&)> fault) const {
  return Option(option_->check(std::move(fault)));
}

Command Command::add(const std::string& name, const std::string& summary, const std::string& example,
                     std::function<int()> run) const {
  CLI::App* command = app_->add_subcommand(name, summary);
  shared_->examples[command] = example;
  command->require_subcommand(0, 1)
      ->footer([command, shared = shared_] { return footer_of(*command, *shared); })
      ->preparse_callback([shared = shared_, run = std::move(run)](std::size_t) { shared->chosen = run; });
  return {command, shared_};
}

Command Command::add_group(const std::string& name, const std::string& summary) const {
  CLI::App* group = app_->add_subcommand(name, summary)->require_subcommand(1);
  return {group->footer([group, shared = shared_] { return footer_of(*group, *shared); }), shared_};
}

template <class Value>
Option Command::option(const std::string& name, Value& value, const std::string& help) const {
  CLI::Option* added = app_->add_option(name, value, help);
  // A named list takes one value each time, and leaves the arguments after it alone.
  return Option(name.starts_with('-') ? added->allow_extra_args(false) : added);
}

template Option Command::option(const std::string&, std::string&, const std::string&) const;
template Option Command::option(const std::string&, std::vector<std::string>&, const std::string&) const;
template Option Command::option(const std::string&, int&, const std::string&) const;
template Option Command::option(const std::string&, std::int64_t&, const std::string&) const;
template Option Command::option(const std::string&, std::size_t&, const std::string&) const;
template Option Command::option(const std::string&, double&, const std::string&) const;

Option Command::flag(const std::string& name, bool& value, const std::string& help) const {
  return Option(app_->add_flag(name, value, help));
}

Option Command::option(const std::string& name, const std::function<void(const std::string&)>& take,
                       const std::string& help) const {
  return Option(app_->add_option_function<std::string>(name, take, help));
}

void Command::keep(std::shared_ptr<void> value) const { shared_->values.push_back(std::move(value)); }

Syntax syntax_of(const Declare& declare) {
  Command::Shared shared;
  CLI::App program;
  set_up(program, shared, declare);
  return describe(program, shared);
}

std::expected<std::function<int()>, int> read_command_line(std::vector<std::string> words, const Declare& declare) {
  const auto shared = std::make_shared<Command::Shared>();
  CLI::App program;
  set_up(program, *shared, declare);
  if (!words.empty() && words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  std::ranges::reverse(words);
  try {
    program.parse(words);
  } catch (const CLI::ParseError& error) {
    const CLI::App* last = &program;
    while (!last->get_subcommands().empty()) last = last->get_subcommands().front();
    const bool lacks_command = error.get_name() == "RequiredError" && last->get_require_subcommand_min() > 0;
    if (!lacks_command) return std::unexpected(program.exit(error) == 0 ? 0 : kWrongUsage);
    print_missing_command(*last);
    return std::unexpected(kWrongUsage);
  }
  return [shared] { return shared->chosen(); };
}

}  // namespace glossa::cli
