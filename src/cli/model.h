#pragma once

#include "cli/commands.h"

namespace glossa::cli {

// The options of `glossa model add`, as typed.
struct NewModel {
  std::string model;
  std::string type = "openai_compatible";
  std::string url;
  std::string key_variable;
  std::string name;
  std::vector<std::string> roles;
  bool make_default = false;
};

int add_model_command(const Options& options, const NewModel& model);

}  // namespace glossa::cli
