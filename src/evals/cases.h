#pragma once

#include "base/source.h"
#include "turns/event.h"

namespace glossa::evals {

// One line of a question set.
struct Case {
  std::string id;
  std::string kind;
  std::vector<std::string> history;  // asked first, in the same thread
  std::string question;              // with its instructions
  std::optional<Timestamp> now;
  turns::Outcome expected = turns::Outcome::Answer;
  std::vector<std::vector<Row>> results;  // of an answer: any of these is right
  bool ordered = false;
  bool has_caveat = false;  // another answer could be defended
};

// Reads JSON Lines. A malformed line is an Error at its place.
std::vector<Case> read_cases(const Source& source);

}  // namespace glossa::evals
