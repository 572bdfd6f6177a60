#pragma once

// Each apply notes what it left behind, so that the next can tell its own work from what someone has changed since.

#include "session/context.h"

namespace glossa::project {

// What a transaction does to one object or grant.
struct Difference {
  std::string subject;  // its kind and name
  std::string diff;     // from the catalog's definition to the new one, as far as the caller may read them
  bool undoes_edit = false;
};

// Compares what the apply put or dropped with what was there, and notes it for the next.
std::vector<Difference> settle_edits(session::Context& context);

}  // namespace glossa::project
