#pragma once

#include "evals/cases.h"

namespace glossa::evals {

enum class Verdict { Right, Wrong, Declined, Clarified };

std::string_view show(Verdict verdict);

struct Score {
  Verdict verdict = Verdict::Right;
  bool answered = false;  // a result was given, right or wrong
  std::string reason;     // of a miss
};

// Whether some of the columns of `actual` hold the expected rows. Columns are matched by their values; numbers may
// differ by a millionth, and a date equals midnight on that date.
bool holds_rows(const std::vector<Row>& actual, const std::vector<Row>& expected, bool ordered);

// Only a result can be wrong. A turn that fails counts as declined.
Score score(const Case& asked, const turns::Turn& turn);

struct Tally {
  int cases = 0;
  int right = 0;
  int wrong = 0;
  int declined = 0;
  int clarified = 0;
  int answers = 0;
  int wrong_with_caveat = 0;

  void add(const Case& asked, const Score& result);
};

}  // namespace glossa::evals
