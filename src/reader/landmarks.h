#pragma once

// What can be made out of a question that cannot be read as a whole. Someone else's reading is held to it.

#include <set>

#include "reader/reader.h"

namespace glossa::reader {

// What a word can ask of the form of an answer.
enum class Trait {
  Negation,
  Largest,
  Smallest,
  Ordered,
  Above,
  Below,
  Average,
  Proportion,
  Change,
  Running,
  OverTime,
  Weekdays
};

// Words with all that they could stand for. A reading accounts for them if it has any one of those.
struct Landmark {
  std::string text;   // as typed
  bool firm = false;  // the words can mean nothing else, so a reading has to account for them

  std::set<semantic::MemberId> members;
  semantic::MemberId plainly = semantic::kNone;  // the one of those that fits best, if one does
  std::set<semantic::TableId> tables;
  std::vector<std::pair<semantic::MemberId, std::string>> values;
  std::vector<double> numbers;
  std::vector<semantic::Period> periods;
  bool yearless = false;  // the year of the periods was assumed
  bool at_end = false;    // only their last day matters
  std::set<Trait> traits;
};

// Words that mean nothing to the reader.
struct Leftover {
  std::string text;
  std::vector<std::string> stems;
  bool weighty = false;       // they stand where words change the answer, unlike a greeting
  bool unknown_term = false;  // they look like a name, or like part of one: "adjusted" before a governed term
};

struct Survey {
  std::vector<Landmark> landmarks;
  std::vector<Leftover> leftovers;
  bool beyond_data = false;  // it asks for a cause, a forecast or a change to the data
};

Survey survey(std::string_view question, const Vocabulary& vocabulary, const Situation& situation);

}  // namespace glossa::reader
