#pragma once

// One cover of a question in, one Analysis out.

#include "reader/phrase.h"

namespace glossa::reader {

// Why a cover has no meaning. Thrown by assemble(), and never past read().
struct Misfit {
  enum class Kind {
    Stray,       // a phrase has no place
    Refused,     // it is understood, and the view cannot answer it
    Incomplete,  // a reply could complete it: `reason` is the question to ask
    Fragment,    // it needs an earlier question
  };

  Kind kind = Kind::Stray;
  std::string reason;
  bool lacks_figure = false;  // a metric's name would complete it
};

// The points at which English leaves a choice. Each run of assemble() takes one way through them.
class Forks {
 public:
  // Which of `count` ways this run takes.
  std::size_t choose(std::size_t count);
  // Prepares the next run; false when all ways have been taken.
  bool advance();

 private:
  std::vector<std::pair<std::size_t, std::size_t>> taken_;  // the way, and how many there are
  std::size_t next_ = 0;
};

struct Candidate {
  semantic::Analysis analysis;
  int cost = 0;
  bool doubtful = false;  // to be confirmed, even if it has no rival
};

// Whether a phrase of this category can stand in a cover.
bool has_role(std::string_view category);

// With `previous`, the cover is read as an edit of it.
Candidate assemble(const Context& context, const Cover& cover, const semantic::Analysis* previous, Forks& forks);

}  // namespace glossa::reader
