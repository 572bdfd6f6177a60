#pragma once

#include "base/error.h"
#include "base/text.h"

namespace glossa::ontology {

// The words for an enum's values. The first of them come in the enum's order, and are the ones shown and stored.
template <class Enum>
using Spellings = std::vector<std::pair<std::string_view, Enum>>;

template <class Enum>
Enum parse(const Spellings<Enum>& spellings, std::string_view noun, std::string_view word, Span place) {
  for (const auto& [spelling, value] : spellings) {
    if (equals_ignoring_case(spelling, word)) return value;
  }
  std::vector<std::string> known;
  known.reserve(spellings.size());
  for (const auto& [spelling, value] : spellings) known.emplace_back(spelling);
  throw invalid("unknown " + std::string(noun) + " '" + std::string(word) + "'", place)
      .hint("use " + enumerate(known, "or"))
      .hint(did_you_mean(word, known));
}

}  // namespace glossa::ontology
