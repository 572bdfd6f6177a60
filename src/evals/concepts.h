#pragma once

// What people asked for and did not get.

#include "ontology/node.h"
#include "session/context.h"
#include "turns/entries.h"

namespace glossa::evals {

// The latest turns of each outcome that a ranking reads.
inline constexpr std::size_t kMaxRankedTurns = 200'000;

// The phrases behind the declined turns that the caller sees, by the number of people who asked. Where a turn does not
// name them, they are those of its question that the reply quotes, or else the words that no answered question has.
ResultSet missing_concepts(session::Context& context, const turns::Log& log, turns::Filter filter, std::size_t limit);

// Give `synonym_of` or `domain`.
struct ConceptDraft {
  std::string phrase;
  std::string synonym_of;  // a node
  std::string domain;      // of a new node, which the rest describe
  std::string kind;
  std::string definition;
};

// It waits for review like any draft.
ontology::Node draft_concept(session::Context& context, const ConceptDraft& draft);

}  // namespace glossa::evals
