#include "ontology/glossary.h"

#include <algorithm>
#include <span>

#include "base/text.h"
#include "ontology/review.h"
#include "search/index.h"

namespace glossa::ontology {
namespace {

std::string key_of(std::span<const Word> phrase) {
  std::string key;
  for (const Word& word : phrase) key += (key.empty() ? "" : " ") + singular(word.text);
  return key;
}

std::string_view between(std::string_view text, const Word& left, const Word& right) {
  return text.substr(left.end, right.begin - left.end);
}

// Whether the word at `at` stands after a dot with no space, as the node of `domain.node` does.
bool follows_dot(std::string_view text, const std::vector<Word>& all, std::size_t at) {
  if (at == 0 || all[at - 1].text.find_first_not_of("0123456789") == std::string::npos) return false;
  const std::string_view gap = between(text, all[at - 1], all[at]);
  return gap.contains('.') && gap.find_first_not_of(".\"") == gap.npos;
}

// Keeps the nodes whose domain is written before the word at `first`, and takes that prefix into the mention.
void qualify(Mention& mention, const std::vector<Word>& all, std::size_t first) {
  std::size_t longest = 0;
  std::vector<const Node*> kept;
  for (const Node* node : mention.nodes) {
    const std::vector<Word> domain = words(node->domain);
    if (domain.size() > first || domain.size() < longest) continue;
    const auto written = std::span(all).subspan(first - domain.size(), domain.size());
    if (!std::ranges::equal(written, domain, {}, &Word::text, &Word::text)) continue;
    if (domain.size() > longest) kept.clear();
    longest = domain.size();
    kept.push_back(node);
  }
  mention.nodes = std::move(kept);
  mention.begin = all[first - std::max<std::size_t>(longest, 1)].begin;
}

}  // namespace

Glossary::Glossary(const catalog::Access& access) {
  for (const catalog::Object* domain : readable_domains(access)) {
    for (Node& node : readable_nodes(access, *domain)) {
      if (node.status == Status::Active) nodes_.push_back(std::move(node));
    }
  }
  const auto add = [&](const Node& node, std::string_view phrase, bool is_name) {
    const std::vector<Word> parts = words(phrase);
    longest_phrase_ = std::max(longest_phrase_, parts.size());
    std::vector<Entry>& entries = phrases_[key_of(parts)];
    if (entries.empty() || entries.back().node != &node) entries.push_back({&node, is_name});
  };
  for (const Node& node : nodes_) {
    add(node, node.name, true);
    for (const std::string& synonym : node.synonyms) add(node, synonym, false);
  }
}

std::vector<const Node*> Glossary::search(std::string_view query, std::size_t limit) const {
  search::Index index;
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    index.add(i, nodes_[i].name, 12);
    for (const std::string& synonym : nodes_[i].synonyms) index.add(i, synonym, 5);
    index.add(i, nodes_[i].definition, 1);
    index.add(i, nodes_[i].domain, 0.5);
  }
  std::vector<const Node*> found = named(query);
  for (const search::Index::Hit& hit : index.find(query, limit)) {
    if (!std::ranges::contains(found, &nodes_[hit.document])) found.push_back(&nodes_[hit.document]);
  }
  found.resize(std::min(found.size(), limit));
  return found;
}

std::vector<const Node*> Glossary::with_key(const std::string& key) const {
  const auto found = phrases_.find(key);
  if (found == phrases_.end() || key.empty()) return {};
  std::vector<const Node*> nodes;
  for (const Entry& entry : found->second) {
    if (entry.is_name) nodes.push_back(entry.node);
  }
  const std::size_t by_name = nodes.size();
  for (const Entry& entry : found->second) {
    if (!std::ranges::contains(std::span(nodes).first(by_name), entry.node->domain_id, &Node::domain_id)) {
      nodes.push_back(entry.node);
    }
  }
  return nodes;
}

std::vector<const Node*> Glossary::named(std::string_view phrase) const { return with_key(key_of(words(phrase))); }

std::vector<Mention> Glossary::mentions(std::string_view text) const {
  const std::vector<Word> all = words(text);
  std::vector<Mention> candidates;
  for (std::size_t first = 0; first < all.size(); ++first) {
    for (std::size_t last = first; last < std::min(all.size(), first + longest_phrase_); ++last) {
      if (last > first && between(text, all[last - 1], all[last]).find_first_of(",;?") != text.npos) break;
      Mention mention{all[first].begin, all[last].end,
                      with_key(key_of(std::span(all).subspan(first, last + 1 - first)))};
      if (mention.nodes.empty()) continue;
      if (follows_dot(text, all, first)) qualify(mention, all, first);
      candidates.push_back(std::move(mention));
    }
  }
  std::ranges::stable_sort(candidates, std::greater(), [](const Mention& one) { return one.end - one.begin; });
  std::vector<Mention> kept;
  for (Mention& mention : candidates) {
    const auto overlaps = [&](const Mention& other) { return other.begin < mention.end && mention.begin < other.end; };
    if (std::ranges::none_of(kept, overlaps)) kept.push_back(std::move(mention));
  }
  std::ranges::sort(kept, {}, &Mention::begin);
  return kept;
}

std::vector<const Node*> Glossary::misspelt_as(std::string_view phrase) const {
  const std::string typed = key_of(words(phrase));
  std::vector<const Node*> found;
  for (const auto& [key, entries] : phrases_) {
    if (!search::is_typo_of(typed, key)) continue;
    for (const Node* node : with_key(key)) {
      if (!std::ranges::contains(found, node)) found.push_back(node);
    }
  }
  return found;
}

}  // namespace glossa::ontology
