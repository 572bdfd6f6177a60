#pragma once

// How a command declares itself and its options. Only command_line.cpp includes CLI11, which is slow to compile.

#include <cstdint>
#include <expected>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace glossa::cli {

class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}

  Option required() const;
  Option shown_as(const std::string& placeholder) const;
  Option with_default_shown() const;
  Option one_of(const std::vector<std::string>& values) const;
  Option between(double least, double most) const;
  Option existing_file() const;
  // `fault` gives what is wrong with a value, or "".
  Option checked(std::function<std::string(const std::string&)> fault) const;
  Option excludes(Option other) const;
  Option needs(Option other) const;
  // Of an option that fills a list.
  Option at_most_one() const;

 private:
  CLI::Option* option_;
};

// A handle to a command, or to a group of them. What an option fills must outlive the CommandLine: see own().
class Command {
 public:
  struct Shared;
  Command(CLI::App* app, Shared* shared) : app_(app), shared_(shared) {}

  // `run` returns the exit status.
  Command add(const std::string& name, const std::string& summary, const std::string& example,
              std::function<int()> run) const;
  Command add_group(const std::string& name, const std::string& summary) const;

  // A name without dashes is an argument. Value is std::string, a vector of them, int, std::int64_t, std::size_t or
  // double.
  template <class Value>
  Option option(const std::string& name, Value& value, const std::string& help) const;
  Option flag(const std::string& name, bool& value, const std::string& help) const;
  Option option(const std::string& name, const std::function<void(const std::string&)>& take,
                const std::string& help) const;

  // A new value that lasts as long as the command line.
  template <class Value>
  Value& own() const {
    const auto value = std::make_shared<Value>();
    keep(value);
    return *value;
  }

 private:
  void keep(std::shared_ptr<void> value) const;

  CLI::App* app_;
  Shared* shared_;
};

// What was declared of the program, or of one of its commands.
struct Syntax {
  struct Parameter {
    std::vector<std::string> names;  // with their dashes; none for an argument
    std::string help;
    std::string placeholder;           // "" for a flag
    std::vector<std::string> choices;  // if only these will do
  };

  std::string name;
  std::string summary;
  std::vector<std::string> examples;  // of a group, the first of each of its commands
  std::vector<Parameter> parameters;
  std::vector<Syntax> commands;
};

// Adds the commands to the program.
using Declare = std::function<void(Command)>;

Syntax syntax_of(const Declare& declare);
// The command that the words name, ready to run. If they ask for help or are wrong usage, that is printed, and the
// exit status is given instead.
std::expected<std::function<int()>, int> read_command_line(std::vector<std::string> words, const Declare& declare);

}  // namespace glossa::cli
