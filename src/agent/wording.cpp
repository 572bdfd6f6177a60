#include "agent/wording.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"

namespace glossa::agent {
namespace {

using ontology::Node;

std::string figure(const Value& value) { return is_null(value) ? "no data" : to_figure(value); }

std::string next_numbered(const Offer& offer, const std::string& item) {
  return fmt::format("{}. {}", offer.choices.size() + 1, item);
}

void list(Offer& offer, turns::Choice choice) {
  offer.text += "\n" + choice.line;
  offer.choices.push_back(std::move(choice));
}

}  // namespace

std::string word_headline(const Node& node) {
  return fmt::format("{} ({}{}): {}", node.qualified(), show(node.kind), node.scope.empty() ? "" : ", " + node.scope,
                     node.definition.empty() ? "no definition is recorded." : node.definition);
}

std::string word_citation(const Node& node) {
  return "Definition: " + word_headline(node) + (node.formula.empty() ? "" : "\nFormula: " + node.formula);
}

std::string word_definition(const Node& node) {
  std::string text = word_headline(node);
  if (!node.formula.empty()) text += "\nFormula: " + node.formula;
  if (node.formula.empty() && node.kind == ontology::NodeKind::Metric) text += "\nNo formula is recorded.";
  if (!node.exclusions.empty()) text += fmt::format("\nExcludes: {}", fmt::join(node.exclusions, "; "));
  return text + (node.synonyms.empty() ? "\nNo synonyms are recorded."
                                       : fmt::format("\nSynonyms: {}", fmt::join(node.synonyms, ", ")));
}

Offer word_choice(const std::string& phrase, const Nodes& candidates) {
  Offer offer{fmt::format("\"{}\" has more than one governed definition. Which do you mean?", phrase)};
  for (const Node* node : candidates) {
    list(offer, {.reply = std::string(trim(node->qualified() + " " + node->scope)),
                 .line = next_numbered(offer, word_headline(*node)),
                 .definition = node->qualified()});
  }
  return offer;
}

Offer word_choice(std::string question, const std::vector<std::string>& labels) {
  Offer offer{std::move(question)};
  for (const std::string& label : labels) list(offer, {printable(label), next_numbered(offer, printable(label))});
  return offer;
}

Offer word_clarification(const analyst::Interpretation& data) {
  constexpr std::size_t kMaxMetrics = 8;
  const std::vector<std::string> labels = data.choices();
  if (data.reading.choices.size() > 1) return word_choice(data.reading.message, labels);
  Offer offer{data.reading.message};
  for (const std::string& label : labels) offer.choices.push_back({label});
  if (!labels.empty() || !data.reading.lacks_figure) return offer;
  for (const semantic::Member& member : data.source->view().members) {
    if (member.kind == semantic::Member::Kind::Metric && !member.is_private && offer.choices.size() < kMaxMetrics)
      offer.choices.push_back({semantic::spoken(member.wording())});
  }
  return offer;
}

std::string word_not_found(const std::string& phrase, const Nodes& similar) {
  std::vector<std::string> names;
  for (const Node* node : similar) names.push_back(node->qualified());
  return fmt::format("I couldn't find an accessible governed definition of \"{}\".", phrase) +
         (names.empty() ? "" : fmt::format(" Did you mean {}?", enumerate(names, "or")));
}

std::string word_result(std::string restatement, const ResultSet& result, bool grouped) {
  restatement.replace(0, 1, upper(restatement.substr(0, 1)));
  if (result.rows.empty() || (!grouped && std::ranges::all_of(result.rows[0], is_null))) {
    return restatement + ": no data matches.";
  }
  if (result.rows.size() > 1) return fmt::format("{}: {} rows.", restatement, to_figure(std::ssize(result.rows)));
  std::vector<std::string> figures;
  // Columns that are told apart by a number or a date are better known by the restatement, which has them in order.
  const auto is_numbered = [](const auto& column) { return !column.name.empty() && is_digit(column.name.back()); };
  const bool labelled = result.columns.size() > 1 && (grouped || std::ranges::none_of(result.columns, is_numbered));
  for (std::size_t i = 0; i < result.columns.size(); ++i) {
    const std::string label = labelled ? semantic::spoken(result.columns[i].name) + " " : "";
    const bool unnamed = grouped && i + 1 < result.columns.size() && is_null(result.rows[0][i]);
    figures.push_back(label + (unnamed ? "not known" : figure(result.rows[0][i])));
  }
  return fmt::format("{}: {}", restatement, fmt::join(figures, "; "));
}

std::string word_drift(const Node& node, const semantic::View& view, semantic::MemberId member,
                       const analyst::FormulaCheck& check) {
  const auto exact = figure(check.by_view) == figure(check.by_formula) ? to_text : figure;
  return fmt::format(
      "The governed definition {} and the semantic view disagree{}.\n"
      "By the semantic view ({}): {}\nBy the governed formula ({}): {}\nThe result below is the semantic view's.",
      node.qualified(), check.group.empty() ? "" : " for " + check.group, lower(view.show(member)),
      exact(check.by_view), node.formula, exact(check.by_formula));
}

std::string word_request(const std::string& question, const Nodes& definitions) {
  std::string text = question;
  for (const Node* node : definitions) text += "\n\n" + word_definition(*node);
  return text;
}

Offer word_examples(std::span<const analyst::ViewSource> views, std::size_t count) {
  Offer offer{"You can ask, for example:"};
  for (const analyst::ViewSource& view : views) {
    for (const std::string& example : view.vocabulary().examples((count + views.size() - 1) / views.size())) {
      list(offer, {example, "- " + example});
    }
  }
  return offer.choices.empty() ? Offer{} : offer;
}

std::vector<std::string> suggested_questions(std::span<const analyst::ViewSource> views, std::string_view question) {
  constexpr std::size_t kMaxVerified = 5;
  constexpr std::size_t kExamples = 3;
  std::vector<std::string> onboarding;
  std::vector<std::string> questions;
  for (const analyst::ViewSource& view : views) {
    for (const semantic::VerifiedQuery& verified : view.view().verified_queries) {
      (verified.onboarding ? onboarding : questions).push_back(verified.question);
    }
  }
  if (!onboarding.empty()) return onboarding;
  if (questions.empty()) {
    for (const analyst::ViewSource& view : views) {
      questions.append_range(view.vocabulary().examples((kExamples + views.size() - 1) / views.size()));
    }
    return questions;
  }
  const std::vector<Word> asked = words(question);
  std::ranges::stable_sort(questions, std::greater(), [&](const std::string& one) {
    return std::ranges::count_if(
        words(one), [&](const Word& word) { return std::ranges::contains(asked, word.text, &Word::text); });
  });
  questions.resize(std::min(questions.size(), kMaxVerified));
  return questions;
}

}  // namespace glossa::agent
