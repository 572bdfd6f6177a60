#pragma once

// Where the ontology and the semantic views have come apart.

#include "base/json.h"
#include "session/context.h"

namespace glossa::project {

struct Finding {
  enum class Severity { Blocker, Warn, Info };

  std::string type;  // docs/ontology.md lists them
  Severity severity = Severity::Info;
  std::string message;
  std::string node;  // domain.node
  std::string domain;
  std::string domain_source;  // how the member came to be placed in `domain`
  std::string view;
  std::string member;
  std::string expression;
  std::vector<std::string> proposed_calls;  // SQL that a steward could run; it only drafts
};

std::string_view show(Finding::Severity severity);

// Over the approved nodes and the semantic views that the caller can read; the gravest first. With `domain`, only the
// findings about that one. It reads data only where a formula and an expression differ as trees.
std::vector<Finding> find_drift(session::Context& context, const std::string& domain);

// The findings, and how many are blockers.
Json to_json(const std::vector<Finding>& findings);
// SYSTEM$GET_ONTOLOGY_DRIFT and _TERM_DRIFT.
void add_drift_function(session::Registry& registry);

}  // namespace glossa::project
