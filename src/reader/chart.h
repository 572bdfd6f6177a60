#pragma once

// Tags in, every phrase that the grammar makes of them out; then the ways to cover the question with phrases.

#include <deque>
#include <queue>

#include "reader/english.h"
#include "reader/phrase.h"

namespace glossa::reader {

class Chart {
 public:
  Chart(const Context& context, std::vector<Phrase> tags);

  // Whether the question had too many readings to try them all.
  bool overflowed() const { return overflowed_; }
  const std::deque<Phrase>& phrases() const { return phrases_; }
  // The runs of tokens that the best attempt at a cover leaves over.
  std::vector<std::pair<std::size_t, std::size_t>> unplaced() const;
  // The phrases that are a cover each by itself.
  std::vector<Phrase> spanning() const;
  // The next cover, cheapest first, if there is one that costs at most `limit`.
  std::optional<Cover> next_cover(int limit);

 private:
  struct Path {
    int estimate = 0;  // of the whole cover
    Cover cover;
    bool operator<(const Path& other) const { return estimate > other.estimate; }
  };

  void grow(std::size_t start);
  void extend(const Rule& rule, std::size_t element, std::size_t begin, std::size_t at,
              std::vector<const Phrase*>& parts);
  void build(const Rule& rule, std::size_t begin, std::size_t end, std::span<const Phrase* const> parts);
  void measure_paths();

  const Context& context_;
  std::deque<Phrase> phrases_;
  std::vector<std::vector<const Phrase*>> starting_;  // by token
  std::vector<int> to_end_;                           // the least cost of covering the rest, by token
  std::vector<const Phrase*> best_;                   // the first phrase of that cover; null to leave the token over
  std::priority_queue<Path> paths_;
  std::size_t steps_ = 0;
  bool overflowed_ = false;
};

}  // namespace glossa::reader
