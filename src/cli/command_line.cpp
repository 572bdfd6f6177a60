#include "cli/command_line.h"

#include <CLI/CLI.hpp>

namespace glossa::cli {

struct Command::Shared {
  std::function<int()> chosen;
  std::vector<std::shared_ptr<void>> values;
};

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
  command->require_subcommand(0, 1)
      ->footer("Example: " + example + "\nEvery command also takes --home, --role and --format.")
      ->preparse_callback([shared = shared_, run = std::move(run)](std::size_t) { shared->chosen = run; });
  return {command, shared_};
}

Command Command::add_group(const std::string& name, const std::string& summary) const {
  return {app_->add_subcommand(name, summary)->require_subcommand(1), shared_};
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

Option Command::option(const std::string& name, std::function<void(const std::string&)> take,
                       const std::string& help) const {
  return Option(app_->add_option_function<std::string>(name, std::move(take), help));
}

void Command::keep(std::shared_ptr<void> value) const { shared_->values.push_back(std::move(value)); }

int run_command_line(int argc, char** argv, const std::function<void(Command)>& declare) {
  constexpr int kWrongUsage = 2;
  Command::Shared shared;
  CLI::App app{"Glossa answers a business question with the number, its approved definition and the SQL.", "glossa"};
  app.fallthrough()->require_subcommand(1);
  app.set_version_flag("--version", "glossa " GLOSSA_VERSION);
  declare({&app, &shared});
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kWrongUsage;
  }
  return shared.chosen();
}

}  // namespace glossa::cli
