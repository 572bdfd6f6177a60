#pragma once

// The sentences of a reply. They are made from Glossa's own data; a node's text is only ever quoted.

#include "agent/understanding.h"
#include "analyst/formula.h"
#include "turns/event.h"

namespace glossa::agent {

// A paragraph, and the choices that it lists.
struct Offer {
  std::string text;
  std::vector<turns::Choice> choices;
};

// Qualified name, kind and definition.
std::string word_headline(const ontology::Node& node);
// The same, with the formula and synonyms that are recorded.
std::string word_definition(const ontology::Node& node);
// The same in brief, under an answer.
std::string word_citation(const ontology::Node& node);
Offer word_choice(const std::string& phrase, const Nodes& candidates);
Offer word_choice(std::string question, const std::vector<std::string>& labels);
// What the reader asks, with its readings or, where it lacks a figure, the view's first metrics.
Offer word_clarification(const analyst::Interpretation& data);
std::string word_not_found(const std::string& phrase, const Nodes& similar = {});

// The figure if there is one row of them, else how many rows there are.
std::string word_result(std::string restatement, const ResultSet& result, bool grouped);
std::string word_drift(const ontology::Node& node, const semantic::View& view, semantic::MemberId member,
                       const analyst::FormulaCheck& check);

// What Analyst is asked: the question, with the definitions of its terms.
std::string word_request(const std::string& question, const Nodes& definitions);
Offer word_examples(std::span<const analyst::ViewSource> views, std::size_t count);
// The views' onboarding questions; failing those, their verified questions that are most like `question`; else
// examples.
std::vector<std::string> suggested_questions(std::span<const analyst::ViewSource> views, std::string_view question);

}  // namespace glossa::agent
