#pragma once

// All that the reader knows of English: the files in english/, loaded once.

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/embedded.h"

namespace glossa::reader {

std::span<const EmbeddedFile> english_files();

struct Rule {
  struct Element {
    std::vector<std::string_view> choices;  // categories and words
    bool optional = false;
  };

  std::string_view category;
  std::vector<Element> elements;
  std::string_view builder;
  std::string_view argument;
  int cost = 0;
};

// A line of neighbours.txt.
struct Exclusion {
  bool after = false;
  std::string_view category;
  std::string_view sense;  // this and the word are empty for any
  std::string_view word;
  bool of_words = true;     // it holds for tags of one word
  bool of_phrases = false;  // and of several
  std::vector<std::string_view> neighbours;
};

// Immutable. Every view of text in it lasts as long as the program.
class English {
 public:
  struct Sense {
    std::string_view category;
    std::string_view sense;
  };
  using Group = std::vector<std::string_view>;

  static constexpr std::size_t kLongestPhrase = 7;  // words

  static const English& get();

  // Of words joined by single spaces.
  std::span<const Sense> senses(std::string_view phrase) const;
  // The same within a sentence that names the columns of the answer.
  std::span<const Sense> column_senses(std::string_view phrase) const;
  bool can_be(std::string_view phrase, std::string_view category) const;
  const std::vector<Exclusion>& exclusions() const { return exclusions_; }
  // Its first sense in the category, or "".
  std::string_view sense_as(std::string_view phrase, std::string_view category) const;
  // Whether any phrase or rule has this word in it.
  bool knows(std::string_view word) const { return words_.contains(word); }

  std::string_view spelling(std::string_view word) const;
  // Empty unless the two words are written as one.
  std::string_view compound(std::string_view first_stem, std::string_view second) const;
  std::string singular(std::string_view word) const;
  // The same for all words of a family: "cancelled", "cancellations". It need not be a word.
  std::string stem(std::string_view word) const;
  bool is_past(std::string_view word) const;

  bool listed(std::string_view list, const std::string& stem) const { return lists_.at(list).contains(stem); }
  const std::vector<Group>& kin() const { return kin_; }
  const std::vector<Group>& alike() const { return alike_; }
  // By the name of a dimension: "texas tx".
  const std::vector<std::pair<std::string_view, Group>>& codes() const { return codes_; }
  const std::vector<Group>& same() const { return same_; }

  const std::vector<Rule>& rules() const { return rules_; }
  // Positions in rules().
  std::span<const std::size_t> rules_starting_with(std::string_view symbol) const;

 private:
  using Mapping = std::unordered_map<std::string_view, std::string_view>;

  English();
  void add_form(std::string_view kind, std::string_view name, const Group& words);
  void add_rule(std::string_view line);

  std::unordered_map<std::string_view, std::vector<Sense>> senses_;
  std::unordered_map<std::string_view, std::vector<Sense>> column_senses_;
  std::unordered_set<std::string_view> words_;
  std::unordered_map<std::string_view, Mapping> forms_;  // by kind: a form, and its word
  std::unordered_map<std::string_view, std::unordered_set<std::string>> lists_;
  std::vector<Group> kin_;
  std::vector<Group> alike_;
  std::vector<std::pair<std::string_view, Group>> codes_;
  std::vector<Group> same_;
  std::vector<Exclusion> exclusions_;
  std::vector<Rule> rules_;
  std::unordered_map<std::string_view, std::vector<std::size_t>> starts_;
};

}  // namespace glossa::reader
