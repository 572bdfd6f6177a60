#include "search/index.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/text.h"

namespace glossa::search {
namespace {

constexpr std::size_t kShortestTypo = 5;  // letters, of the longer of the two words
constexpr std::size_t kLongestTypo = 40;
constexpr float kInflectionShare = 0.7F;
constexpr float kTypoShare = 0.5F;

bool has_digit(std::string_view word) { return word.find_first_of("0123456789") != word.npos; }

std::vector<std::string_view> letters_of(std::string_view word) {
  std::vector<std::string_view> letters;
  for (std::size_t begin = 0, end = 0; begin < word.size(); begin = end) {
    for (++end; end < word.size() && (static_cast<unsigned char>(word[end]) & 0xC0) == 0x80;) ++end;
    letters.push_back(word.substr(begin, end - begin));
  }
  return letters;
}

// What the regular forms of an English word share: "cancelled" and "cancellation" give "cancel".
std::string stem(std::string_view word) {
  constexpr std::size_t kShortestStem = 3;
  if (word.size() > kShortestStem + 2 && word.ends_with("ied"))
    return std::string(word.substr(0, word.size() - 3)) + "y";
  for (const std::string_view ending : {"ation", "ating", "ated", "ate", "ment", "ing", "ed", "ly", "e"}) {
    if (!word.ends_with(ending) || word.size() < ending.size() + kShortestStem) continue;
    word.remove_suffix(ending.size());
    break;
  }
  if (word.size() > kShortestStem && word.back() == word[word.size() - 2] && !has_digit(word)) word.remove_suffix(1);
  return std::string(word);
}

// Every word that is one slip away.
std::set<std::string> slips(const std::string& word, const std::set<std::string, std::less<>>& alphabet) {
  const std::vector<std::string_view> letters = letters_of(word);
  std::set<std::string> found;
  if (letters.size() + 1 < kShortestTypo || letters.size() > kLongestTypo || has_digit(word)) return found;
  for (const std::string& letter : alphabet) found.insert(word + letter);
  for (std::size_t i = 0; i < letters.size(); ++i) {
    const std::size_t at = letters[i].data() - word.data();
    const auto with = [&](std::size_t removed, std::string_view put) {
      found.insert(std::string(word).replace(at, removed, put));
    };
    for (const std::string& letter : alphabet) with(0, letter);
    if (letters.size() < kShortestTypo) continue;
    for (const std::string& letter : alphabet) with(letters[i].size(), letter);
    with(letters[i].size(), "");
    if (i + 1 < letters.size())
      with(letters[i].size() + letters[i + 1].size(), std::string(letters[i + 1]) + std::string(letters[i]));
  }
  return found;
}

}  // namespace

// One search. Each word of the query adds to a document's score the best of its forms there.
class Search {
 public:
  Search(std::span<const Index* const> indexes, const Audience& audience)
      : indexes_(indexes),
        audience_(audience),
        totals_(audience.shown.size()),
        credits_(audience.shown.size()),
        matched_(audience.shown.size()),
        shown_(std::reduce(audience.shown.begin(), audience.shown.end(), std::size_t{0})) {}

  void add(const std::string& typed) {
    const std::string word = singular(typed);
    std::set<std::string> forms;
    for (const Index* index : indexes_) {
      if (const auto found = index->forms_.find(stem(word)); found != index->forms_.end())
        forms.insert_range(found->second);
    }
    for (const std::string& form : forms) credit(form, form == word ? 1 : kInflectionShare);
    if (credited_.empty()) credit_typos(typed);
    // Rarity is that of all forms together, so that a rare form never outranks the one that was typed.
    const auto rarity =
        static_cast<float>(std::log(2 + static_cast<double>(shown_) / std::max<std::size_t>(credited_.size(), 1)));
    for (const std::uint32_t document : credited_) {
      totals_[document] += rarity * std::exchange(credits_[document], 0);
      ++matched_[document];
    }
    ++words_;
    credited_.clear();
  }

  std::vector<Index::Hit> best(std::size_t limit) const {
    const auto better = [&](const Index::Hit& a, const Index::Hit& b) {
      return a.score != b.score ? a.score > b.score : audience_.before(a.document, b.document);
    };
    std::vector<Index::Hit> kept;  // a heap, the worst on top
    for (std::size_t document = 0; document < totals_.size() && limit > 0; ++document) {
      const Index::Hit hit{document, totals_[document], matched_[document] == words_};
      if (hit.score == 0 || (kept.size() == limit && !better(hit, kept.front()))) continue;
      if (kept.size() == limit) {
        std::ranges::pop_heap(kept, better);
        kept.pop_back();
      }
      kept.push_back(hit);
      std::ranges::push_heap(kept, better);
    }
    std::ranges::sort_heap(kept, better);
    return kept;
  }

 private:
  void credit(const std::string& form, float share) {
    for (const Index* index : indexes_) {
      const auto found = index->postings_.find(form);
      if (found == index->postings_.end()) continue;
      for (const auto [document, score] : found->second) {
        if (audience_.shown[document] == 0) continue;
        if (credits_[document] == 0) credited_.push_back(document);
        credits_[document] = std::max(credits_[document], share * score);
      }
    }
  }

  void credit_typos(const std::string& typed) {
    std::set<std::string, std::less<>> alphabet;
    for (char letter = 'a'; letter <= 'z'; ++letter) alphabet.emplace(1, letter);
    for (const Index* index : indexes_) alphabet.insert_range(index->letters_);
    for (const std::string& word : std::set{typed, singular(typed)}) {
      for (const std::string& slip : slips(word, alphabet)) credit(singular(slip), kTypoShare);
    }
  }

  std::span<const Index* const> indexes_;
  const Audience& audience_;
  std::vector<float> totals_;
  std::vector<float> credits_;  // for the word in hand
  std::vector<std::uint32_t> credited_;
  std::vector<std::uint16_t> matched_;  // of the words
  std::uint16_t words_ = 0;
  std::size_t shown_;
};

bool is_typo_of(std::string_view typed, std::string_view word) {
  if (std::max(typed.size(), word.size()) < kShortestTypo || has_digit(typed)) return false;
  return edit_distance(typed, word, 1) == 1;
}

void Index::add(std::size_t document, std::string_view text, double weight) {
  documents_ = std::max(documents_, document + 1);
  const std::vector<Word> field = words(text);
  for (const Word& word : field) {
    const auto [entry, is_new] = postings_.try_emplace(singular(word.text));
    if (is_new) {
      forms_[stem(entry->first)].push_back(entry->first);
      const std::vector<std::string_view> letters = letters_of(entry->first);
      for (const std::string_view letter : letters) {
        if (letter.size() > 1 && letters.size() + 1 >= kShortestTypo && !letters_.contains(letter))
          letters_.emplace(letter);
      }
    }
    std::vector<Posting>& postings = entry->second;
    if (postings.empty() || postings.back().document != document)
      postings.push_back({static_cast<std::uint32_t>(document), 0});
    postings.back().score =
        std::max(postings.back().score, static_cast<float>(weight * (1 + 1.0 / static_cast<double>(field.size()))));
  }
}

std::vector<Index::Hit> Index::find(std::string_view query, std::size_t limit) const {
  const std::vector<std::uint8_t> all(documents_, 1);
  return find(std::array{this}, {all, std::less()}, query, limit);
}

std::vector<Index::Hit> Index::find(std::span<const Index* const> indexes, const Audience& audience,
                                    std::string_view query, std::size_t limit) {
  Search search(indexes, audience);
  std::set<std::string> seen;
  for (const Word& word : words(query)) {
    if (seen.insert(singular(word.text)).second) search.add(word.text);
  }
  return search.best(limit);
}

}  // namespace glossa::search
