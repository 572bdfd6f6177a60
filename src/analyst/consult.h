#pragma once

// Analyst's use of a model: for a question that the reader cannot read, and for a view's free-text rules.

#include "analyst/interpret.h"
#include "analyst/model.h"

namespace glossa::analyst {

inline constexpr int kMaxModelReplies = 3;        // to one question over one view: the first, and two repairs
inline constexpr std::size_t kMaxViewsTried = 3;  // for one question

// A question, with what surrounds it.
struct Inquiry {
  std::string question;
  reader::Situation situation;
  std::string definitions;  // of the governed terms that it mentions
  const Interpretation* previous = nullptr;
  std::string previous_question;
  // It is an earlier question of the conversation, so the model's reply of that time counts, if it is still on record.
  bool repeated = false;
};

// Whether a model has anything to add to the reader's work. A choice that the reader offers is the user's to make.
bool needs_model(const Interpretation& read, const Inquiry& inquiry);

// The model's reading once it has passed every check, perhaps as a question for the user to confirm. Else `read`.
Interpretation consult(Model& model, Interpretation read, std::span<const ViewSource> sources, const Inquiry& inquiry);

}  // namespace glossa::analyst
