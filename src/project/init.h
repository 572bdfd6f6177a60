#pragma once

// A first project for the tables of a schema: a semantic view, draft ontology nodes and an agent.
//
//   SYSTEM$DRAFT_PROJECT('DB.SCHEMA' [, 'DB.SCHEMA'])   draft_project(); changes nothing
//   SYSTEM$START_PROJECT('DB.SCHEMA' [, 'DB.SCHEMA'])   start_project()
//
// Both give JSON: {"view", "agent", "files": [{"path", "text"}], "questions": [text], "notes": [text]}.

#include <functional>
#include <string>
#include <vector>

#include "session/context.h"

namespace glossa::project {

struct DraftOptions {
  Name from;  // DB.SCHEMA
  // Where the view and the agent go. Empty for `from`.
  Name into;
  std::vector<std::string> tables;  // of `from`; empty for all the tables and views that the caller may read
  std::function<void(double)> progress;
};

struct Draft {
  struct File {
    std::string path;  // inside the project's folder
    std::string text;
  };

  Name view;
  Name agent;
  std::vector<File> files;
  std::vector<std::string> questions;  // each was run, and was answered with rows
  std::vector<std::string> notes;      // what was left out or is in doubt, and why
};

inline constexpr std::string_view kProjectFiles[] = {"semantic_view.yaml", "ontology.yaml", "agent.yaml"};

// A draft that has only the names of its view and its agent.
Draft name_project(const DraftOptions& options);
// Throws if one of them exists.
void require_unused_names(const session::Context& context, const Draft& draft);

// Profiles the tables as the caller. Keys and relationships are declared only where the data bears them out.
Draft draft_project(session::Context& context, const DraftOptions& options);

// Drafts, then creates the view, the agent and the nodes. An Error if the view or the agent exists. The caller commits.
Draft start_project(session::Context& context, const DraftOptions& options);

std::string as_json(const Draft& draft);
void add_project_drafting(session::Registry& registry);

}  // namespace glossa::project
