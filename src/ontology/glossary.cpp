#include "ontology/glossary.h"

#include <algorithm>
#include <future>
#include <ranges>
#include <span>
#include <thread>
#include <unordered_map>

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

// Some approved nodes, numbered from `first`, in the order of their ids. Immutable but for the index of words.
class Segment {
 public:
  struct Phrase {
    std::size_t node;
    bool is_name;
  };

  Segment(std::vector<Node> approved, std::size_t first) : nodes(std::move(approved)), first(first) {
    std::unordered_map<catalog::Id, std::uint32_t> positions;
    phrases.reserve(2 * nodes.size());
    for (std::size_t number = first; const Node& node : nodes) {
      const auto [position, is_new] = positions.emplace(node.domain_id, domains.size());
      if (is_new) domains.push_back(node.domain_id);
      domain_of.push_back(position->second);
      ids.push_back(node.id);
      add(node.name, {number, true});
      for (const std::string& synonym : node.synonyms) add(synonym, {number, false});
      ++number;
    }
  }

  std::optional<std::size_t> number_of(catalog::Id id) const {
    const auto found = std::ranges::lower_bound(ids, id);
    return found != ids.end() && *found == id ? std::optional(first + (found - ids.begin())) : std::nullopt;
  }

  // Made on first use, since questions need only the phrases; and for many nodes in parts, side by side.
  const std::vector<search::Index>& indexes() const {
    std::call_once(indexed_, [this] {
      constexpr std::size_t kLeastInPart = 4000;
      const std::size_t most = std::clamp(std::thread::hardware_concurrency(), 1U, 4U);
      indexes_.resize(std::min(nodes.size() / kLeastInPart + 1, most));
      std::vector<std::future<void>> others;
      for (std::size_t part = 1; part < indexes_.size(); ++part) {
        others.push_back(std::async(std::launch::async, [this, part] { index_part(part); }));
      }
      index_part(0);
      for (std::future<void>& other : others) other.get();
    });
    return indexes_;
  }

  std::vector<Node> nodes;
  std::size_t first;
  std::vector<catalog::Id> ids;
  std::vector<catalog::Id> domains;
  std::vector<std::uint32_t> domain_of;  // positions in `domains`
  std::unordered_map<std::string, std::vector<Phrase>> phrases;
  std::size_t longest_phrase = 0;  // in words

 private:
  void add(std::string_view text, Phrase phrase) {
    const std::vector<Word> parts = words(text);
    longest_phrase = std::max(longest_phrase, parts.size());
    std::vector<Phrase>& owners = phrases[key_of(parts)];
    if (owners.empty() || owners.back().node != phrase.node) owners.push_back(phrase);
  }

  void index_part(std::size_t part) const {
    search::Index& index = indexes_[part];
    for (std::size_t i = nodes.size() * part / indexes_.size(); i < nodes.size() * (part + 1) / indexes_.size(); ++i) {
      index.add(first + i, nodes[i].name, 12);
      for (const std::string& synonym : nodes[i].synonyms) index.add(first + i, synonym, 5);
      index.add(first + i, nodes[i].definition, 1);
      index.add(first + i, nodes[i].domain, 0.5);
    }
  }

  mutable std::once_flag indexed_;
  mutable std::vector<search::Index> indexes_;
};

void add_if_approved(const catalog::Snapshot& snapshot, const catalog::Object* object, std::vector<Node>& nodes) {
  if (object == nullptr || object->kind != catalog::Kind::Node) return;
  if (Node node = read_node(snapshot, *object); node.status == Status::Active) nodes.push_back(std::move(node));
}

}  // namespace

// A large segment that editions share, less the nodes that changed since it was made, and a small one of those.
struct Edition {
  std::int64_t version = 0;
  std::shared_ptr<const Segment> settled;
  std::set<catalog::Id> changed;
  std::shared_ptr<const Segment> recent;

  std::array<const Segment*, 2> segments() const { return {settled.get(), recent.get()}; }
  const Segment& holder(std::size_t number) const { return number < recent->first ? *settled : *recent; }
  const Node& node(std::size_t number) const { return holder(number).nodes[number - holder(number).first]; }
  catalog::Id id(std::size_t number) const { return holder(number).ids[number - holder(number).first]; }
};

std::shared_ptr<const Edition> Library::edition(const catalog::Snapshot& snapshot) {
  constexpr std::size_t kMaxChanged = 2000;
  const std::scoped_lock guard(mutex_);
  if (latest_ && latest_->version == snapshot.version()) return latest_;

  Edition next{.version = snapshot.version()};
  if (latest_) {
    next.changed = latest_->changed;
    const auto [after, until] = std::minmax(latest_->version, next.version);
    next.changed.insert_range(catalog_.changed_between(after, until));
    next.settled = latest_->settled;
  }
  if (!latest_ || next.changed.size() > kMaxChanged) {
    std::vector<Node> all;
    all.reserve(snapshot.objects().size());
    for (const auto& [id, object] : snapshot.objects()) add_if_approved(snapshot, &object, all);
    next.settled = std::make_shared<const Segment>(std::move(all), 0);
    next.changed.clear();
  }
  std::vector<Node> recent;
  for (const catalog::Id id : next.changed) add_if_approved(snapshot, snapshot.find(id), recent);
  next.recent = std::make_shared<const Segment>(std::move(recent), next.settled->nodes.size());
  return latest_ = std::make_shared<const Edition>(std::move(next));
}

Glossary::Glossary(const catalog::Access& access, Library& library, const std::optional<std::set<catalog::Id>>& domains)
    : access_(access), edition_(library.edition(access.snapshot())) {
  shown_.resize(edition_->recent->first + edition_->recent->nodes.size());
  for (const Segment* segment : edition_->segments()) {
    std::vector<std::uint8_t> readable;
    for (const catalog::Id id : segment->domains) {
      const catalog::Object* domain = access.snapshot().find(id);
      readable.push_back(domain != nullptr && level(access, *domain) != Level::None &&
                         (!domains || domains->contains(id)));
    }
    std::ranges::transform(segment->domain_of, shown_.data() + segment->first,
                           [&](std::uint32_t at) { return readable[at]; });
  }
  for (const catalog::Id id : edition_->changed) {
    if (const auto outdated = edition_->settled->number_of(id)) shown_[*outdated] = 0;
  }
}

std::vector<const Node*> Glossary::all() const {
  std::vector<const Node*> nodes;
  for (std::size_t number = 0; number < shown_.size(); ++number) {
    if (shown_[number] != 0) nodes.push_back(&edition_->node(number));
  }
  return nodes;
}

const Node* Glossary::find(catalog::Id id) const {
  for (const Segment* segment : edition_->segments()) {
    if (const auto number = segment->number_of(id); number && shown_[*number] != 0) return &edition_->node(*number);
  }
  return nullptr;
}

std::vector<Link> Glossary::links(const Node& node) const {
  // Whoever has both ends in their glossary may read an approved link, so the ends need not be read again.
  const catalog::Snapshot& snapshot = access_.snapshot();
  std::vector<Link> found;
  for (const auto& objects : {snapshot.children(node.id), snapshot.dependents(node.id)}) {
    for (const catalog::Object* object : objects) {
      if (object->kind == catalog::Kind::Link && find(object->parent) != nullptr)
        found.push_back(read_link(snapshot, *object));
    }
  }
  std::erase_if(found, [&](const Link& link) {
    if (link.status != Status::Active) return true;
    if (const Relationship* edge = link.relationship()) return find(edge->target) == nullptr;
    return link.representation()->kind != Representation::Kind::Dashboard &&
           represented_object(access_, *link.representation()) == nullptr;
  });
  std::ranges::sort(found, {}, &Link::id);
  return found;
}

Node Glossary::with_links(const Node& node) const {
  Node linked = node;
  linked.links = links(node);
  return linked;
}

std::vector<Link> Glossary::represented_in(const Name& view) const {
  const std::string start = to_object(Link{.to = Representation{Representation::Kind::SemanticView, view}}).name;
  std::vector<Link> found;
  for (const catalog::Object* object : access_.snapshot().all(catalog::Kind::Link)) {
    if (!object->name.starts_with(start) || find(object->parent) == nullptr) continue;
    if (Link link = read_link(access_.snapshot(), *object); link.status == Status::Active)
      found.push_back(std::move(link));
  }
  return found;
}

std::vector<Glossary::Hit> Glossary::hits(std::string_view query, std::size_t limit) const {
  const search::Audience audience{shown_,
                                  [&](std::size_t a, std::size_t b) { return edition_->id(a) < edition_->id(b); }};
  std::vector<const search::Index*> indexes;
  for (const Segment* segment : edition_->segments()) {
    for (const search::Index& index : segment->indexes()) indexes.push_back(&index);
  }
  const std::vector<const Node*> by_name = named(query);
  const std::set<const Node*> exact(by_name.begin(), by_name.end());
  std::vector<Hit> found;
  found.reserve(by_name.size());
  for (const Node* node : by_name) found.push_back({.node = node, .whole = true});
  for (const search::Index::Hit& hit : search::Index::find(indexes, audience, query, limit)) {
    const Node* node = &edition_->node(hit.document);
    if (!exact.contains(node)) found.push_back({node, hit.score, hit.whole});
  }
  found.resize(std::min(found.size(), limit));
  return found;
}

std::vector<const Node*> Glossary::search(std::string_view query, std::size_t limit) const {
  return hits(query, limit) | std::views::transform(&Hit::node) | std::ranges::to<std::vector>();
}

std::vector<const Node*> Glossary::with_key(const std::string& key) const {
  std::vector<Segment::Phrase> owners;
  std::set<catalog::Id> by_name;  // domains
  for (const Segment* segment : edition_->segments()) {
    const auto found = segment->phrases.find(key);
    if (found == segment->phrases.end() || key.empty()) continue;
    for (const Segment::Phrase& phrase : found->second) {
      if (shown_[phrase.node] == 0) continue;
      owners.push_back(phrase);
      if (phrase.is_name) by_name.insert(edition_->node(phrase.node).domain_id);
    }
  }
  std::ranges::sort(owners, {}, [&](const Segment::Phrase& phrase) {
    const Node& node = edition_->node(phrase.node);
    return std::tuple(!phrase.is_name, std::string_view(node.domain), node.id);
  });
  std::vector<const Node*> nodes;
  for (const Segment::Phrase& phrase : owners) {
    const Node& node = edition_->node(phrase.node);
    if (phrase.is_name || !by_name.contains(node.domain_id)) nodes.push_back(&node);
  }
  return nodes;
}

std::vector<const Node*> Glossary::named(std::string_view phrase) const { return with_key(key_of(words(phrase))); }

std::vector<Mention> Glossary::mentions(std::string_view text) const {
  const std::vector<Word> all = words(text);
  const std::size_t longest = std::max(edition_->settled->longest_phrase, edition_->recent->longest_phrase);
  std::vector<Mention> candidates;
  for (std::size_t first = 0; first < all.size(); ++first) {
    for (std::size_t last = first; last < std::min(all.size(), first + longest); ++last) {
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
  std::map<catalog::Id, const Node*> found;
  for (const Segment* segment : edition_->segments()) {
    for (const auto& [key, owners] : segment->phrases) {
      if (!search::is_typo_of(typed, key)) continue;
      for (const Node* node : with_key(key)) found[node->id] = node;
    }
  }
  std::vector<const Node*> nodes;
  nodes.reserve(found.size());
  for (const auto& [id, node] : found) nodes.push_back(node);
  return nodes;
}

}  // namespace glossa::ontology
