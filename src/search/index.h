#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace glossa::search {

// A ranked index of words that forgives case, accents, plurals and typos. Ranks depend only on what was added.
class Index {
 public:
  struct Hit {
    std::size_t document = 0;
    double score = 0;
  };

  // Adds one field of a document, numbered by the caller. A word counts for the best field that it is in: more in a
  // heavier field, and more in a shorter one.
  void add(std::size_t document, std::string_view text, double weight);

  // The documents that hold any of the words, best first.
  std::vector<Hit> find(std::string_view query, std::size_t limit) const;

 private:
  std::unordered_map<std::string, std::vector<Hit>> postings_;
  std::size_t documents_ = 0;
};

// Whether `typed` could be `word` with a slip of the finger. Short words and numbers must match exactly.
bool is_typo_of(std::string_view typed, std::string_view word);

}  // namespace glossa::search
