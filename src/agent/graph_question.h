#pragma once

// Questions that the links between nodes answer.

#include "agent/meaning_question.h"
#include "analyst/source.h"

namespace glossa::agent {

// The paragraph that answers, and the other nodes that it names.
struct GraphAnswer {
  std::string text;
  std::vector<const ontology::Node*> nodes;
};

// `views` is called only to tell where a node is implemented.
GraphAnswer answer_from_graph(session::Context& context, const ontology::Glossary& glossary, const ontology::Node& node,
                              Aspect aspect, const std::function<std::span<const analyst::ViewSource>()>& views);

// The policies that apply to the node, to what it is derived from, or to what it is a kind of.
std::vector<const ontology::Node*> policies_of(const ontology::Glossary& glossary, const ontology::Node& node);

// A line for each relationship of the node; "" if it has none.
std::string word_relationships(const ontology::Glossary& glossary, const ontology::Node& node);
// What the ontology records that tells two nodes apart.
std::string word_difference(const ontology::Glossary& glossary, const ontology::Node& a, const ontology::Node& b);

}  // namespace glossa::agent
