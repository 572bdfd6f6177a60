#include "agent/understanding.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "agent/wording.h"
#include "analyst/governance.h"
#include "base/text.h"

namespace glossa::agent {
namespace {

using ontology::Mention;
using ontology::Node;
using Outcome = reader::Reading::Outcome;

void add_once(Nodes& nodes, const Node* node) {
  if (!std::ranges::contains(nodes, node)) nodes.push_back(node);
}

// Keeps those of `nodes` that are among `preferred`, if any are.
void prefer(Nodes& nodes, const Nodes& preferred) {
  const auto other = [&](const Node* node) { return !std::ranges::contains(preferred, node); };
  if (!std::ranges::all_of(nodes, other)) std::erase_if(nodes, other);
}

// Reads one question.
class Reading {
 public:
  Reading(Understanding& result, const Tools& tools) : result_(result), tools_(tools) {}

  void read(Date today) {
    if (tools_.glossary != nullptr) {
      result_.lookups.push_back(result_.question);
      mentions_ = tools_.glossary->mentions(result_.question);
      for (Mention& mention : mentions_) prefer(mention.nodes, result_.chosen);
      result_.meaning = read_meaning_question(result_.question, mentions_, !tools_.has_analyst);
    }
    // "Formula" and "definition" can be words of the data too, so a subject that is no node gets a second reading.
    if (!result_.meaning || !result_.meaning->all_known()) read_data(today);
    if (result_.meaning && result_.data) {
      const Outcome outcome = result_.data->reading.outcome;
      const bool about_links = result_.meaning->aspect > Aspect::Difference;
      if (outcome == Outcome::Answer || (about_links && outcome == Outcome::Clarify)) result_.meaning.reset();
    }
    if (result_.meaning) {
      settle_meaning();
    } else {
      consult_model();
      settle_data();
    }
  }

  void read_members() {
    govern(*result_.data);
    result_.ambiguous.clear();
    const auto bound = analyst::bound_nodes(*tools_.glossary, result_.data->source->view());
    for (const semantic::MemberId id : semantic::other_members(result_.data->reading.analysis)) {
      for (auto [entry, end] = bound.equal_range(id); entry != end; ++entry) add_once(result_.cited, entry->second);
    }
  }

 private:
  std::string phrase(const Mention& mention) const {
    return result_.question.substr(mention.begin, mention.end - mention.begin);
  }

  void ask_which(std::string phrase, const Nodes& nodes) {
    if (nodes.size() < 2 || !result_.ambiguous.empty()) return;
    result_.ambiguous_phrase = std::move(phrase);
    result_.ambiguous = nodes;
  }

  void read_data(Date today) {
    const auto views = tools_.views();
    if (views.empty()) return;
    reader::Situation& situation = result_.situation;
    situation = {.today = today, .fiscal_first_month = tools_.fiscal_first_month};
    for (const Mention& mention : mentions_) {
      reader::Term& term = situation.terms.emplace_back(
          mention.nodes.size() == 1 ? analyst::term_of(*tools_.glossary, *mention.nodes[0], views)
                                    : reader::Term{.names = {phrase(mention)}});
      term.begin = mention.begin;
      term.end = mention.end;
    }
    result_.data = analyst::interpret(result_.question, views, situation, previous_data());
  }

  const analyst::Interpretation* previous_data() const {
    const Understanding* before = result_.before.get();
    return before != nullptr && before->data && before->ambiguous.empty() ? &*before->data : nullptr;
  }

  // A name with two meanings, or with none, is not for a model to guess at.
  void consult_model() {
    if (!tools_.model || !result_.data) return;
    if (!tools_.model_reads && result_.data->reading.outcome == Outcome::Decline) return;
    analyst::Inquiry inquiry{.question = result_.question,
                             .situation = result_.situation,
                             .previous = previous_data(),
                             .previous_question = result_.before ? result_.before->question : "",
                             .repeated = tools_.repeated};
    for (const reader::Reading::TermUse& use : result_.data->reading.terms) {
      const Nodes& nodes = mentions_[use.term].nodes;
      if (nodes.size() != 1) return;
      inquiry.definitions += "\n" + word_definition(*nodes[0]);
    }
    analyst::Model* model = analyst::needs_model(*result_.data, inquiry) ? tools_.model() : nullptr;
    if (model != nullptr) result_.data = analyst::consult(*model, *result_.data, tools_.views(), inquiry);
  }

  void settle_meaning() {
    result_.data.reset();
    std::vector<std::string> missed;
    for (const MeaningQuestion::Subject& subject : result_.meaning->subjects) {
      ask_which(subject.phrase, subject.nodes);
      for (const Node* node : subject.nodes) add_once(result_.cited, node);
      if (subject.nodes.empty()) missed.push_back(subject.phrase);
    }
    retry(missed);
  }

  void settle_data() {
    std::vector<reader::Reading::TermUse> uses;
    for (std::size_t i = 0; i < mentions_.size(); ++i) {
      uses.push_back({i, true});
      if (mentions_[i].nodes.empty()) result_.unknown_node = phrase(mentions_[i]);
    }
    for (const reader::Reading::TermUse& use : result_.data ? result_.data->reading.terms : uses) {
      const Mention& mention = mentions_[use.term];
      ask_which(phrase(mention), mention.nodes);
      for (const Node* node : mention.nodes) {
        add_once(result_.cited, node);
        if (use.missing) add_once(result_.missing, node);
      }
    }
    if (result_.data && result_.data->reading.follows_up) result_.follows_up = true;
    if (tools_.glossary == nullptr) return;
    if (result_.data && result_.data->reading.outcome == Outcome::Answer) {
      govern(*result_.data);
    } else if (mentions_.empty()) {
      retry(result_.data ? result_.data->reading.unplaced : std::vector{result_.question});
    }
  }

  // Finds the definition of each measured member, however the question named it.
  void govern(const analyst::Interpretation& data) {
    const reader::Vocabulary& vocabulary = data.source->vocabulary();
    const Nodes earlier = data.reading.follows_up && result_.before ? result_.before->cited : Nodes{};
    const auto bound = analyst::bound_nodes(*tools_.glossary, vocabulary.view());
    std::vector<std::string> tried;
    for (const semantic::MemberId id : data.measured_members()) {
      const auto implemented = [&](Nodes nodes) {
        std::erase_if(nodes, [&](const Node* node) {
          const reader::Term term = analyst::term_of(*tools_.glossary, *node, tools_.views());
          return !std::ranges::contains(analyst::members_of(term, *data.source), id);
        });
        return nodes;
      };
      const semantic::Member& member = vocabulary.view().members[id];
      std::vector<std::string> names = {semantic::spoken(member.wording())};
      names.append_range(member.synonyms);
      Nodes own;
      for (auto [entry, end] = bound.equal_range(id); entry != end; ++entry) add_once(own, entry->second);
      // "Order" is part of the name of "order amount", and does not define it.
      const auto defining = [&](const Nodes& candidates) {
        Nodes nodes = implemented(candidates);
        std::erase_if(nodes, [&](const Node* node) {
          if (node->kind == ontology::NodeKind::Metric || std::ranges::contains(own, node)) return false;
          return !own.empty() || (node->kind == ontology::NodeKind::Entity && member.expr->function != "COUNT");
        });
        return nodes;
      };
      Nodes nodes = defining(result_.cited);
      const bool mentioned = !nodes.empty();
      if (nodes.empty()) nodes = defining(earlier);
      if (nodes.empty()) {
        nodes = own;
        prefer(nodes, result_.chosen);
      }
      for (std::size_t i = 0; i < names.size() && nodes.empty(); ++i) {
        tried.push_back(names[i]);
        nodes = implemented(tools_.glossary->named(names[i]));
        prefer(nodes, result_.chosen);
      }
      if (!mentioned) ask_which(names[0], nodes);
      if (nodes.empty()) result_.measured.push_back({id, nullptr});
      for (const Node* node : nodes) {
        add_once(result_.cited, node);
        result_.measured.push_back({id, node});
      }
    }
    retry(tried);
  }

  void retry(const std::vector<std::string>& phrases) {
    if (!phrases.empty()) result_.lookups.push_back(fmt::to_string(fmt::join(phrases, "; ")));
  }

  Understanding& result_;
  const Tools& tools_;
  std::vector<Mention> mentions_;
};

// The candidate that a reply to "which do you mean" names.
const Node* chosen_in(const std::string& reply, const Nodes& candidates) {
  std::vector<std::string> labels;
  for (const Node* node : candidates) labels.push_back(node->qualified() + " " + node->scope);
  const auto picked = analyst::pick(reply, labels);
  return picked ? candidates[*picked] : nullptr;
}

}  // namespace

Understanding understand(const std::string& question, Date today, const Tools& tools,
                         const std::shared_ptr<const Understanding>& previous) {
  Understanding result{.question = question, .before = previous};
  if (const Node* choice = previous ? chosen_in(question, previous->ambiguous) : nullptr) {
    result = {
        .question = previous->question, .follows_up = true, .chosen = previous->chosen, .before = previous->before};
    result.chosen.push_back(choice);
  }
  Reading(result, tools).read(today);
  return result;
}

Understanding understand(analyst::Interpretation data, const Tools& tools) {
  Understanding result{.data = std::move(data)};
  if (tools.glossary != nullptr) Reading(result, tools).read_members();
  return result;
}

}  // namespace glossa::agent
