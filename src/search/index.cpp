#include "search/index.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.h"

namespace glossa::search {

bool is_typo_of(std::string_view typed, std::string_view word) {
  if (std::max(typed.size(), word.size()) < 5 || typed.find_first_of("0123456789") != typed.npos) return false;
  return edit_distance(typed, word, 1) == 1;
}

void Index::add(std::size_t document, std::string_view text, double weight) {
  documents_ = std::max(documents_, document + 1);
  const std::vector<Word> field = words(text);
  for (const Word& word : field) {
    const double score = weight * (1 + 1.0 / static_cast<double>(field.size()));
    std::vector<Hit>& hits = postings_[singular(word.text)];
    if (hits.empty() || hits.back().document != document) hits.push_back({document, 0});
    hits.back().score = std::max(hits.back().score, score);
  }
}

std::vector<Index::Hit> Index::find(std::string_view query, std::size_t limit) const {
  constexpr double kTypoDiscount = 0.5;
  std::unordered_map<std::size_t, double> scores;
  const auto credit = [&](const std::vector<Hit>& hits, double share) {
    const double rarity = std::log(2 + static_cast<double>(documents_) / static_cast<double>(hits.size()));
    for (const Hit& hit : hits) scores[hit.document] += share * rarity * hit.score;
  };

  std::set<std::string> wanted;
  for (const Word& word : words(query)) wanted.insert(singular(word.text));
  for (const std::string& word : wanted) {
    if (const auto exact = postings_.find(word); exact != postings_.end()) {
      credit(exact->second, 1);
      continue;
    }
    for (const auto& [known, hits] : postings_) {
      if (is_typo_of(word, known)) credit(hits, kTypoDiscount);
    }
  }

  std::vector<Hit> ranked;
  ranked.reserve(scores.size());
  for (const auto& [document, score] : scores) ranked.push_back({document, score});
  std::ranges::sort(ranked, {}, [](const Hit& hit) { return std::pair(-hit.score, hit.document); });
  ranked.resize(std::min(limit, ranked.size()));
  return ranked;
}

}  // namespace glossa::search
