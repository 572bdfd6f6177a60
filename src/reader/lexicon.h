#pragma once

// The index behind a Vocabulary: every way to name a table, a member or a value of one view.

#include <unordered_map>
#include <unordered_set>

#include "reader/profile.h"
#include "reader/reader.h"

namespace glossa::reader {

struct Lexicon {
  // One way to say a name.
  struct Naming {
    enum class Fit {
      Whole,      // all that matters of the name
      Described,  // a description so brief that it is a name
      Short,      // without words that the context supplies
      Loose,      // without words that only say which kind it is: "profit" for "gross profit"
      Partial,    // only part of it: to be confirmed
    };

    MemberId member = kNone;
    TableId table = kNone;  // if it names no member
    std::string singular;   // its words, where the key has only their stems
    Fit fit = Fit::Whole;
    int cost = 0;
    bool synonym = false;
  };
  struct Datum {
    MemberId dimension = kNone;
    std::string text;
  };
  // A name of several words, which a question may have apart: "nights we sold".
  struct Compound {
    MemberId member = kNone;
    std::vector<std::string> stems;  // the first is the one that stands for it
  };
  template <class Item>
  using Index = std::unordered_map<std::string, std::vector<Item>>;

  static constexpr std::size_t kLongestName = 12;  // tokens

  Lexicon(std::shared_ptr<const semantic::View> of, const std::vector<DimensionValues>& known);

  std::shared_ptr<const semantic::View> view;
  Profile profile;
  Index<Naming> names;                         // by stems
  Index<Datum> values;                         // by singulars
  Index<Datum> value_stems;                    // values of one word that tell what happened, by stem
  Index<Datum> value_words;                    // a few of the longer values that hold each word
  Index<Compound> compounds;                   // by first stem
  Index<TableId> kinds;                        // nouns that filters call some rows of a table by, by stem
  Index<MemberId> years;                       // members that hold the year in which a verb happened, by stem
  Stems topic;                                 // of the view's name
  Index<TableId> verbs;                        // the tables that record what a verb says, by stem
  std::unordered_set<std::string> name_words;  // singulars
  Stems stems;                                 // of names, and of the verbs in descriptions
  Stems date_cues;
  std::vector<std::size_t> value_counts;  // by member
};

template <class Item>
std::span<const Item> look_up(const Lexicon::Index<Item>& index, const std::string& key) {
  const auto found = index.find(key);
  return found == index.end() ? std::span<const Item>() : found->second;
}

// The stems that speak of a date and of no other: "cancel" for a cancellation date.
Stems cues_of(const Profile& profile, MemberId date);

}  // namespace glossa::reader
