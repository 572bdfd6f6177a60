#pragma once

// The options that commands share. Each command's own are in its file.

#include "app/home.h"
#include "cli/command_line.h"
#include "cli/output.h"

namespace glossa::cli {

// As typed. Those that a command does not take stay empty.
struct Options {
  std::string home;
  std::string role;
  Format format = Format::Table;

  std::vector<std::string> arguments;  // files, or the words of a question
  std::string schema;
  std::string now;
  std::string agent;
  std::string view;
  engines::DataFile reading;

  // Each lets a command take some of them.
  void add_common(Command program);
  void add_schema(Command command);
  void add_now(Command command);
  void add_target(Command command);
  void add_reading(Command command);

  // --home, else GLOSSA_HOME, else .glossa.
  std::string home_folder() const;
  session::Caller caller() const;
  app::Target target() const;
  // The arguments, with spaces between them.
  std::string text() const;
};

// A name given as the value of `option`.
Name option_name(const std::string& option, const std::string& value);

// Each adds the commands of one file.
void add_ask_commands(Command program, Options& options);
void add_backup_commands(Command program, Options& options);
void add_completion_command(Command program, Options& options);
void add_demo_command(Command program, Options& options);
void add_eval_commands(Command program, Options& options);
void add_feedback_commands(Command program, Options& options);
void add_load_commands(Command program, Options& options);
void add_mcp_command(Command program, Options& options);
void add_model_commands(Command program, Options& options);
void add_ontology_commands(Command program, Options& options);
void add_project_commands(Command program, Options& options);
void add_put_command(Command program, Options& options);
void add_refresh_command(Command program, Options& options);
void add_serve_command(Command program, Options& options);
void add_sql_command(Command program, Options& options);
void add_turn_commands(Command program, Options& options);

}  // namespace glossa::cli
