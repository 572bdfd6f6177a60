#pragma once

#include "base/yaml.h"
#include "project/edits.h"
#include "session/context.h"

namespace glossa::project {

struct ProjectFile {
  Source source;
  std::string origin;  // what it is known by from one apply to the next
};

struct Project {
  std::vector<ProjectFile> files;
  std::vector<std::string> roots;  // each origin is one of these, or lies under one
};

// The named files, and those under the named folders.
Project read_project(const std::vector<std::string>& paths);

struct Applied {
  ResultSet changes;  // a row for each: create, update or drop, and the kind and name of what changed
  std::vector<Difference> differences;

  // An Error with the diffs, if going on would undo what someone has changed since the last apply. `force` is how the
  // caller's surface says to go on.
  void refuse_to_undo_edits(std::string_view force) const;
};

// Makes the catalog hold what the files define. `context` is in Apply mode; the caller commits, or for a plan does not.
// With `prune`, what was once applied from the project's roots and is no longer in them is dropped.
Applied apply(session::Context& context, const Project& project, bool prune);
// The same for files on disk, unless it would undo someone's edit.
ResultSet apply(session::Context& context, const std::vector<std::string>& paths, bool prune);

// One YAML file, into the current schema, with no record of where it came from.
void apply_document(session::Context& context, const Yaml& document, const Source& source);

// APPLY PROJECT and EXPORT PROJECT.
void add_project_statements(session::Registry& registry);

}  // namespace glossa::project
