#pragma once

// A span of a question with one thing that it could mean.

#include "reader/lexicon.h"

namespace glossa::reader {

// What reading one question goes by.
struct Context {
  const Lexicon& lexicon;
  const Situation& situation;
  std::string_view question;
  Tokens tokens;

  const Profile& profile() const { return lexicon.profile; }
  const semantic::View& view() const { return *lexicon.view; }
  // Tokens [begin, end) as they were typed.
  std::string typed(std::size_t begin, std::size_t end) const {
    return std::string(question.substr(tokens[begin].begin, tokens[end - 1].end - tokens[begin].begin));
  }
};

// A number, or a test against one or two.
struct Quantity {
  sql::Op op = sql::Op::Equal;
  std::vector<double> numbers;
  std::string_view kind;   // of its unit: "Money", "Percent", "Lapse", "Measurement" or none
  std::string_view unit;   // "dollar", "hour"
  std::string_view about;  // the list of English that has its fact's name: "height" for "taller than"
};

// A stretch of time.
struct Stretch {
  semantic::Period period;
  std::optional<Grain> grain;          // what it is counted in
  int count = 1;                       // how many of those
  bool yearless = false;               // its year was assumed
  bool relative = false;               // it may mean `count` grains before another stretch
  bool only_relative = false;          // and nothing else
  bool same_days = false;              // "the same period": a part of a month stays one
  bool at_end = false;                 // "as of", "at the end of"
  std::vector<semantic::Period> ends;  // of a range
};

struct Phrase {
  std::string_view category;  // as english/ has them; a token's own text for the token itself
  std::string_view sense;
  std::size_t begin = 0;  // tokens
  std::size_t end = 0;
  int cost = 0;

  // Which of these hold the meaning depends on the category.
  MemberId member = kNone;
  TableId table = kNone;  // of an Entity; of a Cond, the things that it names
  Quantity quantity;
  Stretch stretch;
  semantic::Measure measure;
  semantic::Condition condition;
  semantic::Group group;
  int skip = 0;  // of a Rank: 1 for "second best"

  std::vector<std::size_t> echoes;  // the tokens that must echo it, if it is one word of a name
  bool plural = false;
  bool verb = false;        // a name used as a verb: "refunded"
  bool doubtful = false;    // to be confirmed before it is answered
  bool weak = false;        // a value that is also a word of English
  bool shortened = false;   // a name, without some of its words
  bool needs_name = false;  // a value that counts only beside its dimension's name

  bool is(std::string_view name) const { return category == name; }
};

struct Cover {
  std::vector<const Phrase*> phrases;  // in order, with every token in exactly one
  int cost = 0;
};

// The numbers of a quantity in the terms of `member`, or of a count for kNone. Nothing if the units do not fit.
std::optional<std::vector<Value>> values_for(const Quantity& quantity, MemberId member, const Profile& profile);
std::optional<std::vector<Value>> values_for(const Quantity& quantity, const semantic::Measure& measure,
                                             const Profile& profile);

}  // namespace glossa::reader
