#pragma once

// Runs, as tables and as JUnit XML.

#include "evals/run.h"

namespace glossa::evals {

// A row for each run, with its totals and scores.
ResultSet summarize(const std::vector<Run>& runs);
// A row for each case. The first five columns are id, kind, verdict, question and reason.
ResultSet itemize(const Run& run);
// A miss is a failure, and a failed turn or a broken case an error.
std::string junit_of(const Run& run);

std::string show(const Target& target);

// Cut, not rounded: 100% means every case.
std::string show_percent(double share);

// The least that a run must score.
struct Threshold {
  std::string score;  // the name of a Rate
  double least = 0;

  // From "0.9", "90%" or "accuracy=95%". Nothing if it is none such.
  static std::optional<Threshold> parse(std::string_view text);
  // Why the tally falls short, or "". It does if no case measures the score.
  std::string shortfall(const Tally& tally) const;
};

}  // namespace glossa::evals
