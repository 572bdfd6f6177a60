#pragma once

// Holds a model's reading of a question to what the reader can make out of it.

#include "reader/landmarks.h"

namespace glossa::analyst {

// All that one or more queries use.
struct Footprint {
  std::set<semantic::MemberId> figures;
  std::set<semantic::MemberId> fields;
  std::set<semantic::MemberId> labels;  // that the rows of a table are shown by
  std::set<semantic::TableId> tables;   // counted, listed or tested
  std::set<std::string> values;         // folded
  std::set<double> numbers;
  std::set<semantic::Period> periods;
  std::set<reader::Trait> traits;
  // Of SQL, whose periods are only known by their ends, and whose traits are not known.
  bool from_sql = false;
  std::set<Date> days;

  void add(const semantic::View& view, const semantic::Analysis& analysis);
  void add(const Value& value);
  bool operator==(const Footprint&) const = default;
};

// What may bear a reading out, beside the question.
struct Grounds {
  const semantic::View& view;
  Date today;
  std::string question;
  std::string definitions;
  Footprint earlier;  // of the turn before
};

struct Audit {
  std::vector<std::string> faults;   // sentences for the model: the reading cannot stand
  std::vector<std::string> guesses;  // what it uses that nothing bears out
  std::vector<std::string> unread;   // words of the question that only the model vouches for
  bool doubtful = false;             // it has guesses, or is SQL, or some of those words carry weight
  bool builds_on_earlier = false;
};

Audit audit(const Footprint& footprint, const reader::Survey& survey, const Grounds& grounds);

}  // namespace glossa::analyst
