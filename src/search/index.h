#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace glossa::search {

// The documents that one search may find.
struct Audience {
  std::span<const std::uint8_t> shown;                   // for each document: 1, or 0 if it must affect nothing
  std::function<bool(std::size_t, std::size_t)> before;  // the order of documents with equal scores
};

// A ranked index of words that forgives case, accents, inflections and typos. Safe to search from many threads.
class Index {
 public:
  struct Hit {
    std::size_t document = 0;
    double score = 0;
    bool whole = false;  // it holds every word of the query
  };

  // Adds one field of a document, numbered by the caller. A word counts for the best field that it is in: more in a
  // heavier field, and more in a shorter one. The fields of a document are added one after another.
  void add(std::size_t document, std::string_view text, double weight);

  // The documents that hold any of the words, best first.
  std::vector<Hit> find(std::string_view query, std::size_t limit) const;
  // The same over several indexes, as if they were one that held only the shown documents. They share one numbering.
  static std::vector<Hit> find(std::span<const Index* const> indexes, const Audience& audience, std::string_view query,
                               std::size_t limit);

 private:
  friend class Search;
  struct Posting {
    std::uint32_t document;
    float score;
  };

  std::unordered_map<std::string, std::vector<Posting>> postings_;   // by singular
  std::unordered_map<std::string, std::vector<std::string>> forms_;  // the keys of postings_, by stem
  std::set<std::string, std::less<>> letters_;                       // those of words long enough to misspell
  std::size_t documents_ = 0;
};

// Whether `typed` could be `word` with a slip of the finger. Short words and numbers must match exactly.
bool is_typo_of(std::string_view typed, std::string_view word);

}  // namespace glossa::search
