#pragma once

// What each command does once its options are read. Each returns the exit status.

#include "app/home.h"
#include "cli/output.h"
#include "project/load.h"
#include "server/serve.h"

namespace glossa::cli {

// The options, as typed. Those that a command does not take stay empty.
struct Options {
  std::string home;
  std::string role;
  Format format = Format::Table;

  std::vector<std::string> arguments;  // files, or the words of a question
  std::string schema;
  std::string now;
  std::string file;
  std::string agent;
  std::string view;
  std::int64_t thread = 0;
  std::string into;
  engines::DataFile reading;
  bool replace = false;
  bool append = false;
  bool plan = false;
  bool prune = false;
  std::string domain;
  bool approve = false;
  std::size_t limit = 10;
  server::Options serving;

  // --home, else GLOSSA_HOME, else .glossa.
  std::string home_folder() const;
  session::Caller caller() const;
  app::Target target() const;
  // The arguments, with spaces between them.
  std::string text() const;
};

// A name given as the value of `option`.
Name option_name(const std::string& option, const std::string& value);

int apply_command(const Options& options);
int ask_command(const Options& options);
int check_command(const Options& options);
int demo_command(const Options& options);
int drift_command(const Options& options);
int eval_command(const Options& options);
int embed_command(const Options& options);
int export_command(const Options& options);
int import_command(const Options& options);
int load_command(const Options& options);
int mcp_command(const Options& options);
int put_command(const Options& options);
int search_command(const Options& options);
int serve_command(const Options& options);
int sql_command(const Options& options);

}  // namespace glossa::cli
