#pragma once

// What an apply changed, and what it left behind.

#include "session/context.h"

namespace glossa::project {

// Drops the objects and grants that were applied from a file under `roots`, and that this transaction did not put.
// What holds rows, or objects from elsewhere, is kept with a warning.
void drop_abandoned(session::Context& context, const std::vector<std::string>& roots);

// As the list of changes names them.
std::string show_changed(const catalog::Snapshot& snapshot, const catalog::Object& object);
std::string show_changed(const catalog::Snapshot& snapshot, const catalog::Grant& grant);

// Columns: action, kind, name.
ResultSet list_changes(const catalog::Transaction& transaction, catalog::Id role);

}  // namespace glossa::project
