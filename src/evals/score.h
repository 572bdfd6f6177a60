#pragma once

#include <array>

#include "evals/cases.h"

namespace glossa::evals {

enum class Verdict {
  Right,
  Wrong,
  Declined,
  Clarified,
  Broken,   // the case is at fault, as when its gold SQL fails
  Skipped,  // it expects only what this respondent does not show
};

std::string_view show(Verdict verdict);

struct Score {
  Verdict verdict = Verdict::Right;
  turns::Outcome expected = turns::Outcome::Answer;
  turns::Outcome outcome = turns::Outcome::Error;
  bool has_caveat = false;
  std::string reason;  // of a miss; it may quote data

  bool asked() const { return verdict < Verdict::Broken; }
};

// Gold SQL must have been turned into results. A turn that fails counts as declined. Throws as holds_rows().
Score score(const Case& asked, const turns::Turn& turn);

struct Rate {
  std::string_view name;
  std::optional<double> share;  // nothing if no case measures it
};

struct Tally {
  int cases = 0;
  int right = 0;
  int wrong = 0;
  int declined = 0;
  int clarified = 0;
  int broken = 0;
  int skipped = 0;
  int answers = 0;  // results given, right or wrong
  int errors = 0;   // of the declined
  int wrong_with_caveat = 0;

  int answerable = 0;  // cases that expect an answer or a definition
  int attempted = 0;   // of those
  int correct = 0;     // of those
  int held_back = 0;   // of the others: declined, or met with a question

  void add(const Score& result);
  int asked() const { return cases - broken - skipped; }
  // The share that is right, then accuracy, completeness and restraint.
  std::array<Rate, 4> rates() const;
};

}  // namespace glossa::evals
