#pragma once

// A question goes to the view that can answer it.

#include <span>

#include "analyst/written_query.h"

namespace glossa::analyst {

struct Interpretation {
  const ViewSource* source = nullptr;  // the view that `reading` is over
  reader::Reading reading;
  // When several views can answer: their readings, of which the user is asked to choose one.
  std::vector<Interpretation> rivals;
  // If set, it gives the rows. The reading is then an Answer, whose analysis is empty if the question cannot be read.
  const semantic::VerifiedQuery* verified = nullptr;
  // If set, it gives the rows, and the analysis is empty.
  std::shared_ptr<const WrittenQuery> written;
  std::string model_note;      // what the user is to know of a model's part in it; "" if it had none
  bool rules_checked = false;  // by a model
  bool settled = false;        // the user has said to run just this

  // The question as it was understood.
  std::string restatement() const;
  turns::Table run() const;
  // The replies that would settle a Clarify.
  std::vector<std::string> choices() const;
  std::vector<semantic::MemberId> measured_members() const;
  Footprint footprint() const;
  // What the view says in free text and the answer does not take into account.
  std::optional<Warning> unapplied_rules() const;
};

// `sources` is not empty. Situation::previous is ignored: each view follows up only on its own reading in `previous`.
Interpretation interpret(std::string_view question, std::span<const ViewSource> sources, reader::Situation situation,
                         const Interpretation* previous);

// Which of `labels` a reply picks: by its number, or by words that only one of them has.
std::optional<std::size_t> pick(std::string_view reply, const std::vector<std::string>& labels);

}  // namespace glossa::analyst
