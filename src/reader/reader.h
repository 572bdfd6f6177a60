#pragma once

// Question + vocabulary -> Analysis, or the choices, or the words that could not be placed.

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "semantic/analysis.h"

namespace glossa::reader {

inline constexpr std::size_t kMaxQuestionBytes = 2000;

struct DimensionValues {
  semantic::MemberId dimension = semantic::kNone;
  std::vector<std::string> values;
  std::size_t rows = 0;  // of its table, if known: a name that many rows share does not stand for one of them
};

struct Lexicon;

// Everything that can be named in questions about one view. Immutable, and safe to share between threads.
class Vocabulary {
 public:
  Vocabulary(std::shared_ptr<const semantic::View> view, const std::vector<DimensionValues>& values);

  const semantic::View& view() const;
  // The public members that a governed concept stands for, by the rule given at Term.
  std::vector<semantic::MemberId> members_for(const std::vector<std::string>& names, bool quantity) const;
  // Some questions that read as an answer.
  std::vector<std::string> examples(std::size_t count) const;

  const Lexicon& lexicon() const { return *lexicon_; }

 private:
  std::shared_ptr<const Lexicon> lexicon_;
};

// A governed concept that the question mentions. Its words mean what its name is the name or a synonym of in the view;
// failing that, what one of its synonyms is the name of. Inflection is forgiven there, a typo or a missing word is not.
// A longer phrase of the view that covers those words wins over the term.
struct Term {
  std::size_t begin = 0;  // bytes of the question
  std::size_t end = 0;
  std::vector<std::string> names;  // its name, then its synonyms
  // A quantity stands only for a metric or fact, and nothing stands in for it. Another term that the view lacks leaves
  // its words to be read as if it had not been mentioned, so long as they have that meaning as one phrase.
  bool quantity = false;
  // In a view listed here it stands for these members, or for the rows of this table, whatever the names.
  std::map<const semantic::View*, std::vector<semantic::MemberId>> represented;
  std::map<const semantic::View*, semantic::TableId> entities;
};

struct Reading;

struct Situation {
  Date today;
  std::vector<Term> terms;            // they do not overlap
  const Reading* previous = nullptr;  // the last reading of this conversation, over the same view
  // The month, 1 to 12, in which "fiscal" years start. FY2026 is the one that ends in 2026.
  int fiscal_first_month = 1;
};

struct Reading {
  enum class Outcome { Answer, Clarify, Decline };

  struct TermUse {
    std::size_t term = 0;  // in Situation::terms
    bool missing = false;  // the view has nothing for it
  };
  struct Choice {
    std::string label;
    semantic::Analysis analysis;
  };

  Outcome outcome = Outcome::Decline;
  semantic::Analysis analysis;        // of an Answer
  std::string message;                // the clarifying question, or why it declines: whole sentences
  std::vector<Choice> choices;        // of a Clarify; may be empty. `message` does not list several
  std::vector<std::string> unplaced;  // of a Decline, as typed
  std::vector<TermUse> terms;         // those that no longer phrase covered, whatever the outcome
  bool follows_up = false;            // it depends on Situation::previous
  bool confirmed = false;             // the user has said to answer this in spite of the view's rules

  // What a reply goes on from.
  std::string pending;        // of a Clarify without choices: the question that the reply completes
  bool lacks_figure = false;  // of such a Clarify: a metric's name would do
  bool about_rules = false;   // of a Clarify made by ask_about_rules()
};

Reading read(std::string_view question, const Vocabulary& vocabulary, const Situation& situation);

// Whether two questions mean the same: they read as equal analyses or, where neither can be read, they have the same
// meaningful words, with numbers, periods, values, negations and direction intact.
bool same_meaning(std::string_view a, std::string_view b, const Vocabulary& vocabulary, const Situation& situation);

// The sentences of the view's free-text instructions that name a value or member which would change `analysis`.
std::vector<std::string> rules_at_stake(const Vocabulary& vocabulary, const semantic::Analysis& analysis);
// Turns an Answer into a Clarify that quotes `rules`. With that as Situation::previous, a reply such as "answer anyway"
// reads as the Answer again, with `confirmed` set.
Reading ask_about_rules(Reading answer, const std::vector<std::string>& rules, const Vocabulary& vocabulary);

// "What can I ask?", "help" and their kin.
bool asks_for_examples(std::string_view question);

}  // namespace glossa::reader
