#pragma once

// What a question means, in the light of the ontology and of the questions before it.

#include "agent/meaning_question.h"
#include "analyst/consult.h"

namespace glossa::agent {

using Nodes = std::vector<const ontology::Node*>;

struct Understanding {
  // A measured member, and the definition that governs it, if any does.
  struct Measured {
    semantic::MemberId member = semantic::kNone;
    const ontology::Node* node = nullptr;
  };

  std::string question;
  bool follows_up = false;
  std::vector<std::string> lookups;  // what the ontology was searched for: the question, then at most one retry

  // The first of these that is set decides the reply.
  std::string ambiguous_phrase;
  Nodes ambiguous;                              // the user has to choose one
  std::optional<MeaningQuestion> meaning;       // it asks for definitions
  std::string unknown_node;                     // a `domain.node` that the caller has none of
  std::optional<analyst::Interpretation> data;  // absent if there is no view to ask

  reader::Situation situation;  // that `data` was read in
  Nodes cited;
  Nodes missing;  // of those, what the view does not implement
  std::vector<Measured> measured;

  Nodes chosen;  // by replies to clarifying questions
  std::shared_ptr<const Understanding> before;
};

// The tools that a question is read with. `glossary` is null for an agent that does not search the ontology.
// `views` is called only for a question about data.
struct Tools {
  const ontology::Glossary* glossary = nullptr;
  bool has_analyst = false;
  std::function<std::span<const analyst::ViewSource>()> views;
  int fiscal_first_month = 1;
  // Called only if a model has something to add. Unset, or giving null, if there is none.
  std::function<analyst::Model*()> model;
  bool model_reads = true;  // else it only checks the reader's work against a view's rules
  bool repeated = false;    // the question is an earlier one of the conversation
};

Understanding understand(const std::string& question, Date today, const Tools& tools,
                         const std::shared_ptr<const Understanding>& previous);

// An answer that was not read from a question, with the definitions that govern its members. It is never ambiguous:
// a member with two definitions is checked against both.
Understanding understand(analyst::Interpretation data, const Tools& tools);

}  // namespace glossa::agent
