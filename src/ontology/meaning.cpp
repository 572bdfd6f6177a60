#include "ontology/meaning.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <ranges>
#include <thread>

namespace glossa::ontology {
namespace {

using Hit = Glossary::Hit;

// Cosines, for all-MiniLM-L6-v2.
constexpr double kLeastForHit = 0.35;
constexpr double kLeastForSuggestion = 0.45;
constexpr double kWorthOfWords = 0.15;  // of the best match in words, beside a cosine

constexpr std::size_t kMostSuggestions = 3;
constexpr std::size_t kWordCandidates = 200;
constexpr std::size_t kBatch = 64;

// No coordinate of this model comes near 0.5. No byte is 0, so that a vector can be stored as text.
constexpr float kSteps = 254;
constexpr int kZero = 128;

std::string packed(const std::vector<float>& vector) {
  std::string bytes;
  for (const float coordinate : vector) {
    bytes += static_cast<char>(std::clamp<long>(std::lround(coordinate * kSteps) + kZero, 1, 255));
  }
  return bytes;
}

double cosine(const std::string& a, const std::string& b) {
  const auto* left = reinterpret_cast<const unsigned char*>(a.data());
  const auto* right = reinterpret_cast<const unsigned char*>(b.data());
  const std::size_t size = std::min(a.size(), b.size());
  int sum = 0;
  for (std::size_t i = 0; i < size; ++i) sum += (left[i] - kZero) * (right[i] - kZero);
  return static_cast<float>(sum) / (kSteps * kSteps);
}

std::string text_of(const Node& node) {
  return fmt::format("{}{}{}: {}", node.name, node.synonyms.empty() ? "" : ", ", fmt::join(node.synonyms, ", "),
                     node.definition);
}

std::vector<std::string> embed_all(std::span<const Node* const> nodes, const Embed& embed) {
  std::vector<std::string> vectors(nodes.size());
  const std::size_t threads = std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, nodes.size());
  std::vector<std::future<void>> workers(threads);
  for (std::size_t first = 0; first < threads; ++first) {
    workers[first] = std::async(std::launch::async, [&, first] {
      for (std::size_t i = first; i < nodes.size(); i += threads) vectors[i] = packed(embed(text_of(*nodes[i])));
    });
  }
  for (std::future<void>& worker : workers) worker.get();
  return vectors;
}

// Appends the best of `hits`, up to `limit` nodes in all.
void take_best(std::vector<Hit> hits, std::size_t limit, std::vector<const Node*>& nodes) {
  const auto end = hits.begin() + std::min(hits.size(), limit - nodes.size());
  std::ranges::partial_sort(hits, end, {}, [](const Hit& hit) { return std::pair(-hit.score, hit.node->id); });
  for (const Hit& hit : std::ranges::subrange(hits.begin(), end)) nodes.push_back(hit.node);
}

}  // namespace

catalog::Sqlite& Meanings::database() {
  constexpr const char* kTable =
      "CREATE TABLE vectors (id INTEGER PRIMARY KEY AUTOINCREMENT, node INTEGER UNIQUE, modified INTEGER, vector TEXT)";
  if (!database_) database_.emplace(path_, catalog::Sqlite::Format{{kTable}});
  return *database_;
}

std::vector<const Node*> Meanings::lacking(const std::vector<const Node*>& nodes) {
  const std::scoped_lock guard(mutex_);
  for (auto row =
           database().select("SELECT id, node, modified, vector FROM vectors WHERE id > ? ORDER BY id", {last_row_});
       row.next();) {
    last_row_ = row.integer(0);
    entries_[row.integer(1)] = {row.integer(2), row.text(3)};
  }
  std::vector<const Node*> found;
  for (const Node* node : nodes) {
    const auto entry = entries_.find(node->id);
    if (entry == entries_.end() || entry->second.modified != node->modified.micros) found.push_back(node);
  }
  return found;
}

std::size_t Meanings::complete(const std::vector<const Node*>& nodes, const Embed& embed,
                               const std::function<void(std::size_t, std::size_t)>& progress) {
  const std::vector<const Node*> wanted = lacking(nodes);
  for (std::size_t done = 0; done < wanted.size(); done += kBatch) {
    if (progress) progress(done, wanted.size());
    const auto batch = std::span(wanted).subspan(done, std::min(kBatch, wanted.size() - done));
    const std::vector<std::string> vectors = embed_all(batch, embed);
    const std::scoped_lock guard(mutex_);
    for (const auto [node, vector] : std::views::zip(batch, vectors)) {
      database().execute("REPLACE INTO vectors (node, modified, vector) VALUES (?, ?, ?)",
                         {node->id, node->modified.micros, vector});
      entries_[node->id] = {node->modified.micros, vector};
    }
  }
  return wanted.size();
}

std::vector<Hit> Meanings::compare(const Glossary& glossary, std::string_view text, const Embed& embed) {
  const std::vector<const Node*> nodes = glossary.all();
  const std::vector<const Node*> wanted = lacking(nodes);
  if (nodes.empty() || wanted.size() > kMaxEmbeddedBySearch) return {};
  complete(wanted, embed);
  const std::string sought = packed(embed(text));
  std::vector<Hit> hits;
  hits.reserve(nodes.size());
  const std::scoped_lock guard(mutex_);
  for (const Node* node : nodes) hits.push_back({node, cosine(sought, entries_.at(node->id).vector)});
  return hits;
}

std::vector<const Node*> Meanings::search(const Glossary& glossary, std::string_view query, std::size_t limit,
                                          const Embed& embed) {
  std::vector<const Node*> found;
  std::unordered_map<const Node*, double> partial;
  double best = 0;
  for (const Hit& hit : glossary.hits(query, std::max(limit, kWordCandidates))) {
    best = std::max(best, hit.score);
    if (!hit.whole) partial[hit.node] = hit.score;
    if (hit.whole && found.size() < limit) found.push_back(hit.node);
  }
  if (found.size() == limit) return found;
  std::vector<Hit> others = compare(glossary, query, embed);
  if (others.empty()) return glossary.search(query, limit);
  const std::set<const Node*> placed(found.begin(), found.end());
  std::erase_if(others, [&](const Hit& hit) {
    return placed.contains(hit.node) || (hit.score < kLeastForHit && !partial.contains(hit.node));
  });
  for (Hit& hit : others) {
    if (const auto words = partial.find(hit.node); words != partial.end())
      hit.score += kWorthOfWords * words->second / best;
  }
  take_best(std::move(others), limit, found);
  return found;
}

std::vector<const Node*> Meanings::suggest(const Glossary& glossary, std::string_view phrase, const Embed& embed) {
  std::vector<Hit> hits = compare(glossary, phrase, embed);
  std::erase_if(hits, [](const Hit& hit) { return hit.score < kLeastForSuggestion; });
  std::vector<const Node*> found;
  take_best(std::move(hits), kMostSuggestions, found);
  return found;
}

}  // namespace glossa::ontology
