#pragma once

#include <optional>

#include "ontology/glossary.h"

namespace glossa::agent {

// What is asked about a node: its definition, how it differs from another, or where its links lead.
enum class Aspect { Definition, Difference, Inputs, Dependents, Policies, Governed, Places, Relationships };

// A question about what words mean, as opposed to one about data.
struct MeaningQuestion {
  struct Subject {
    std::string phrase;                        // as typed
    std::vector<const ontology::Node*> nodes;  // none if no node has exactly that name or synonym
  };

  std::vector<Subject> subjects;  // at least one
  Aspect aspect = Aspect::Definition;

  bool all_known() const;
};

// A subject is a whole run of words: "Adjusted Net Revenue" is not a question about Net Revenue.
// Wording such as "what is X" or "explain X" counts only if every subject is known, and so, with `assume`, does none.
std::optional<MeaningQuestion> read_meaning_question(std::string_view question,
                                                     const std::vector<ontology::Mention>& mentions, bool assume);

}  // namespace glossa::agent
