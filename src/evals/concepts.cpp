#include "evals/concepts.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <unordered_set>

#include "base/text.h"
#include "monitor/sight.h"
#include "reader/english.h"
#include "reader/reader.h"
#include "session/ontology.h"
#include "turns/people.h"

namespace glossa::evals {
namespace {

using ontology::Node;
using turns::Outcome;
using Phrases = std::vector<std::string>;

constexpr std::size_t kLongestQuotedPhrase = 5;  // words
constexpr std::size_t kMaxPhraseBytes = 200;
constexpr std::size_t kMaxReadReplyBytes = 4000;

// Without case, accents and plurals.
std::string concept_key(std::string_view phrase) {
  std::string key;
  for (const Word& word : words(phrase)) key += singular(word.text) + " ";
  return key;
}

// Those who asked for one thing.
struct Demand {
  std::string phrase;  // as it was last typed
  std::set<std::int32_t> people;
  std::set<std::string> targets;
  std::int64_t turns = 0;
  Timestamp last;
  std::string question;  // this and the next are of the last turn
  std::int64_t turn = 0;

  void add(const Demand& other, const std::string& typed) {
    people.insert_range(other.people);
    targets.insert_range(other.targets);
    turns += other.turns;
    if (turn != 0 && std::pair(other.last, other.turn) < std::pair(last, turn)) return;
    phrase = typed;
    last = other.last;
    question = other.question;
    turn = other.turn;
  }
};

// The short parts of the question that the reply has in quotes.
Phrases quoted_in(std::string_view question, std::string_view reply) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kQuotes = {
      {{" \"", "\""}, {" '", "'"}, {"“", "”"}, {"‘", "’"}}};
  const std::string asked = lower(question);
  const std::string text = " " + lower(reply.substr(0, kMaxReadReplyBytes));
  Phrases found;
  for (const auto& [opening, closing] : kQuotes) {
    for (std::size_t begin = 0; (begin = text.find(opening, begin)) != std::string::npos;) {
      begin += opening.size();
      const std::string quoted = text.substr(begin, std::min(text.find(closing, begin) - begin, kMaxPhraseBytes));
      const std::size_t at = asked.find(quoted);
      if (at == std::string::npos) continue;
      const std::size_t length = words(quoted).size();
      if (length > 0 && length <= kLongestQuotedPhrase && length < words(question).size()) {
        found.emplace_back(question.substr(at, quoted.size()));
      }
    }
  }
  return found;
}

Phrases strange_in(std::string_view question, const std::unordered_set<std::string>& familiar) {
  Phrases found;
  std::size_t begin = std::string_view::npos;  // of the phrase that the word before is in
  for (const Word& word : words(question)) {
    if (reader::English::get().knows(word.text) || familiar.contains(singular(word.text)) || word.text.size() < 2 ||
        word.text.find_first_not_of("0123456789") == std::string::npos) {
      begin = std::string_view::npos;
      continue;
    }
    if (begin == std::string_view::npos) {
      begin = word.begin;
      found.emplace_back();
    }
    found.back() = question.substr(begin, word.end - begin);
  }
  return found;
}

class ConceptRanking {
 public:
  ConceptRanking(session::Context& context, const turns::Log& log, turns::Filter filter)
      : context_(context), log_(log), sight_(monitor::sight_of(context)), filter_(std::move(filter)) {}

  std::vector<Demand> rank() {
    std::map<std::string, Demand> unexplained;  // by question
    turns::People people;
    const bool whole = read(Outcome::Decline, [&](const turns::Entry& entry) {
      const turns::Origin& origin = entry.origin;
      const std::string question = entry.question.substr(0, reader::kMaxQuestionBytes);
      const Demand one{"", {people.number(origin)}, {origin.target_name}, 1, entry.asked, question, entry.id};
      // Where the reader names nothing, it knew every word.
      const bool guess =
          entry.missing.empty() && (origin.respondent == turns::Origin::Respondent::External || !origin.model.empty());
      const Phrases phrases = guess ? quoted_in(question, entry.answer) : entry.missing;
      add(one, phrases);
      if (guess && phrases.empty()) unexplained[question].add(one, "");
    });
    if (!whole) context_.warn("truncated", fmt::format("Only the latest {} declined turns count.", kMaxRankedTurns));
    for (const auto& [question, demand] : unexplained) add(demand, strange_in(question, familiar()));
    std::vector<Demand> ranked(std::from_range, concepts_ | std::views::values | std::views::as_rvalue);
    std::ranges::stable_sort(ranked, std::greater(),
                             [](const Demand& one) { return std::pair(one.people.size(), one.turns); });
    return ranked;
  }

 private:
  // Whether those were all.
  bool read(Outcome outcome, const std::function<void(const turns::Entry&)>& take) {
    std::size_t count = 0;
    filter_.outcomes = {outcome};
    turns::scan(log_, sight_, {.filter = filter_, .in_full = outcome == Outcome::Decline},
                [&](const turns::Entry& entry) {
                  if (++count <= kMaxRankedTurns && !entry.concealed) take(entry);
                  return count <= kMaxRankedTurns;
                });
    return count <= kMaxRankedTurns;
  }

  void add(const Demand& demand, const Phrases& phrases) {
    std::set<std::string> counted;
    for (const std::string& phrase : phrases) {
      const std::string key = concept_key(phrase);
      if (!key.empty() && counted.insert(key).second) concepts_[key].add(demand, std::string(trim(phrase)));
    }
  }

  const std::unordered_set<std::string>& familiar() {
    if (familiar_) return *familiar_;
    familiar_.emplace();
    filter_.from.reset();
    read(Outcome::Answer, [&](const turns::Entry& entry) {
      for (const Word& word : words(entry.question)) familiar_->insert(singular(word.text));
    });
    return *familiar_;
  }

  session::Context& context_;
  const turns::Log& log_;
  turns::Sight sight_;
  turns::Filter filter_;
  std::map<std::string, Demand> concepts_;
  std::optional<std::unordered_set<std::string>> familiar_;
};

// From the key of each name and synonym that a draft has, to its node.
std::map<std::string, std::string> drafted_phrases(const catalog::Access& access) {
  std::map<std::string, std::string> drafted;
  for (const catalog::Object* domain : ontology::readable_domains(access)) {
    for (const Node& node : ontology::readable_nodes(access, *domain)) {
      if (node.status != ontology::Status::Draft) continue;
      drafted.emplace(concept_key(node.name), node.qualified());
      for (const std::string& synonym : node.synonyms) drafted.emplace(concept_key(synonym), node.qualified());
    }
  }
  return drafted;
}

Node draft_synonym(session::Context& context, const std::string& phrase, const std::string& reference) {
  const catalog::Access& access = context.access();
  Node node = ontology::find_node(access, reference, ontology::Prefer::Published);
  const Node live = node;
  // A second edit of the synonyms would undo the first when it was approved, so the role's own draft takes the phrase.
  for (const Node& other : ontology::readable_namesakes(access, node.domain_id, node.name)) {
    if (other.edits == live.id && other.author == access.role()) node = other;
  }
  const std::string key = concept_key(phrase);
  if (concept_key(node.name) == key || std::ranges::contains(node.synonyms, key, concept_key)) {
    throw invalid(
        fmt::format("{} has '{}' already{}", live.qualified(), phrase, node.id == live.id ? "" : ", in a draft"));
  }
  node.synonyms.push_back(phrase);
  node.check();
  if (node.status == ontology::Status::Draft) return session::as_steward(context).update(node);
  node.edits = node.id;
  return session::as_steward(context).draft(node);
}

}  // namespace

ResultSet missing_concepts(session::Context& context, const turns::Log& log, turns::Filter filter, std::size_t limit) {
  const std::vector<Demand> ranked = ConceptRanking(context, log, std::move(filter)).rank();
  const ontology::Glossary glossary = session::open_glossary(context);
  const auto drafted = drafted_phrases(context.access());
  ResultSet table = session::text_columns(
      {"concept", "people", "turns", "last_asked", "status", "node", "targets", "example", "turn_id"});
  table.columns[1].type = table.columns[2].type = table.columns[8].type = {Type::Kind::Integer};
  table.columns[3].type = {Type::Kind::Timestamp};
  for (const Demand& demand : ranked | std::views::take(limit)) {
    std::string status = "open";
    std::string node;
    if (const auto named = glossary.named(demand.phrase); !named.empty()) {
      status = named.front()->modified > demand.last ? "defined" : "not computed";
      node = named.front()->qualified();
    } else if (const auto draft = drafted.find(concept_key(demand.phrase)); draft != drafted.end()) {
      status = "drafted";
      node = draft->second;
    } else if (const auto near = session::suggest_nodes(context, glossary, demand.phrase); !near.empty()) {
      node = near.front()->qualified();
    }
    table.rows.push_back({demand.phrase, std::int64_t{std::ssize(demand.people)}, demand.turns, demand.last, status,
                          session::text_or_null(node), enumerate({demand.targets.begin(), demand.targets.end()}),
                          demand.question, demand.turn});
  }
  return table;
}

Node draft_concept(session::Context& context, const ConceptDraft& draft) {
  const std::string phrase(trim(draft.phrase));
  if (words(phrase).empty() || phrase.size() > kMaxPhraseBytes || printable(phrase) != phrase) {
    throw invalid(fmt::format("a concept is a word or a phrase, on one line and of at most {} bytes", kMaxPhraseBytes));
  }
  const bool describes = !draft.domain.empty() || !draft.kind.empty() || !draft.definition.empty();
  if (draft.synonym_of.empty() ? draft.domain.empty() : describes) {
    throw invalid("give either the node that it is a synonym of, or the domain of a new node");
  }
  if (!describes) return draft_synonym(context, phrase, draft.synonym_of);
  const Node node{.domain_id = ontology::find_domain(context.access(), draft.domain).id,
                  .name = phrase,
                  .kind = draft.kind.empty() ? ontology::NodeKind::Term : ontology::parse_kind(draft.kind, {}),
                  .definition = draft.definition};
  node.check();
  return session::as_steward(context).draft(node);
}

}  // namespace glossa::evals
