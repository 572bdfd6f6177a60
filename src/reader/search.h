#pragma once

#include "reader/assembly/assembly.h"
#include "reader/chart.h"

namespace glossa::reader {

// Keeps the cheapest candidate and those that cost hardly more, best first.
void keep_rivals(std::vector<Candidate>& candidates);

// The readings of one question, alone or as an edit of `previous`.
class Search {
 public:
  Search(const Context& context, Chart chart, const semantic::Analysis* previous)
      : context_(context), chart_(std::move(chart)), previous_(previous) {}

  // The best reading and its rivals. The planner accepts each.
  std::vector<Candidate> run();

  // Why the likeliest cover has no meaning.
  const Misfit& misfit() const { return misfit_; }

 private:
  std::vector<Candidate> give_up();
  void try_cover(const Cover& cover, Forks& forks);
  void note(Misfit misfit, int cost);

  const Context& context_;
  Chart chart_;
  const semantic::Analysis* previous_;
  std::vector<Candidate> found_;
  std::vector<semantic::Analysis> plain_;  // of each of those, the form in which they are compared

  Misfit misfit_;
  int misfit_cost_ = -1;
  int cheapest_ = 0;  // of all covers
  std::size_t effort_ = 0;
};

}  // namespace glossa::reader
