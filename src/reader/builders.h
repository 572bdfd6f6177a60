#pragma once

// The functions that english/grammar.txt names. Each makes the meaning of a phrase from those of its parts.

#include "reader/phrase.h"

namespace glossa::reader {

struct Match {
  const Context& context;
  std::string_view argument;
  std::span<const Phrase* const> parts;  // the elements that are categories

  const Phrase& operator[](std::size_t at) const { return *parts[at]; }
  // Null if no part has any of these categories.
  const Phrase* find(std::initializer_list<std::string_view> categories) const;
};

// `made` starts as a copy of the first part. False if the parts do not fit together.
using Builder = bool (*)(const Match& match, Phrase& made);
using Builders = std::unordered_map<std::string_view, Builder>;

const Builders& time_builders();
const Builders& member_builders();
const Builders& shape_builders();

// Of "day", "week", "month", "quarter" or "year".
Grain grain_named(std::string_view name);
// What "the month before" or "the same period last year" is, counted from `base`.
Stretch before(const Stretch& base, const Stretch& relative);
// Gives a period whose year was assumed the year of the other.
void share_year(Stretch& a, Stretch& b);

}  // namespace glossa::reader
