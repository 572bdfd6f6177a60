#pragma once

#include <optional>

#include "base/error.h"

namespace glossa::project {

// The verdict on one definition, or on a file from which none could be read.
struct Checked {
  std::string file;
  std::string kind;  // "semantic view", "ontology" or "agent"; "" if that is not known
  std::string name;
  std::optional<Error> error;  // the first, located in the file
  Warnings warnings;
};

// Validates what the files define, with no home and no data. In a SQL script, that is the statements which create
// semantic views and agents. One bad definition does not hide the next.
std::vector<Checked> check(const std::vector<std::string>& paths);

}  // namespace glossa::project
