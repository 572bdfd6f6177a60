#include "analyst/interpret.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace glossa::analyst {
namespace {

using Outcome = reader::Reading::Outcome;

std::vector<std::string> labels_of(const std::vector<Interpretation>& rivals) {
  std::vector<std::string> labels;
  labels.reserve(rivals.size());
  for (const Interpretation& rival : rivals) {
    labels.push_back(fmt::format("{} ({})", rival.source->tool().name, rival.source->view().name.last()));
  }
  return labels;
}

// Lower is better: a reading, else the decline that came closest.
std::tuple<bool, bool, std::size_t> shortfall(const Interpretation& one) {
  return {one.reading.outcome == Outcome::Decline,
          std::ranges::any_of(one.reading.terms, &reader::Reading::TermUse::missing), one.reading.unplaced.size()};
}

Interpretation read_over(const ViewSource& source, std::string_view question, const reader::Situation& situation,
                         const Interpretation* previous, bool thorough) {
  auto [vocabulary, first] = source.read(question, situation, thorough);
  Interpretation result{&source, std::move(first)};
  reader::Reading& reading = result.reading;
  const bool assents =
      situation.previous != nullptr && (previous->rules_checked || previous->reading.about_rules) &&
      reading.outcome == Outcome::Answer && reading.follows_up &&
      std::ranges::contains(previous->reading.choices, reading.analysis, &reader::Reading::Choice::analysis);
  if (assents) {
    Interpretation settled = *previous;
    settled.reading = std::move(reading);
    settled.settled = true;
    return settled;
  }
  if (!reading.follows_up) result.verified = source.verified_for(question, *vocabulary, situation);
  if (result.verified != nullptr && reading.outcome != Outcome::Answer) {
    reading = {.outcome = Outcome::Answer, .terms = std::move(reading.terms)};
  }
  if (result.verified != nullptr || reading.outcome != Outcome::Answer || reading.confirmed) return result;
  const std::vector<std::string> rules = reader::rules_at_stake(*vocabulary, reading.analysis);
  if (!rules.empty()) reading = reader::ask_about_rules(std::move(reading), rules, *vocabulary);
  return result;
}

}  // namespace

std::string Interpretation::restatement() const {
  if (written) {
    std::vector<std::string> names;
    for (const auto* members : {&written->footprint.figures, &written->footprint.fields}) {
      for (const semantic::MemberId id : *members)
        names.push_back(semantic::spoken(source->view().members[id].wording()));
    }
    return "a model-written query of " + enumerate(names);
  }
  if (verified == nullptr) return semantic::restate(source->view(), reading.analysis);
  return fmt::format("the verified query \"{}\"", printable(verified->question));
}

turns::Table Interpretation::run() const {
  if (written) return source->run_written(written->query);
  return verified == nullptr ? source->run(reading.analysis) : source->run(*verified);
}

std::vector<semantic::MemberId> Interpretation::measured_members() const {
  if (written) return {written->footprint.figures.begin(), written->footprint.figures.end()};
  return semantic::measured_members(reading.analysis);
}

Footprint Interpretation::footprint() const {
  Footprint print = written ? written->footprint : Footprint{};
  print.add(source->view(), reading.analysis);
  return print;
}

std::optional<Warning> Interpretation::unapplied_rules() const {
  const semantic::View& view = source->view();
  if (verified != nullptr || rules_checked ||
      (trim(view.sql_instructions).empty() && trim(view.question_instructions).empty()))
    return std::nullopt;
  return Warning{"instructions_not_applied",
                 "The view has free-text instructions, which were not applied: that takes a model."};
}

std::vector<std::string> Interpretation::choices() const {
  std::vector<std::string> labels = labels_of(rivals);
  for (const reader::Reading::Choice& choice : reading.choices) labels.push_back(choice.label);
  return labels;
}

std::optional<std::size_t> pick(std::string_view reply, const std::vector<std::string>& labels) {
  constexpr std::array kFiller = {"the",    "one", "i",    "mean",   "meant",      "use",
                                  "please", "in",  "from", "domain", "definition", "s"};
  constexpr std::array kOrdinals = {"first", "second", "third", "fourth", "fifth"};
  const auto meaningful = [&](std::string_view text) {
    std::vector<std::string> kept;
    for (const Word& word : words(text)) {
      if (!std::ranges::contains(kFiller, word.text)) kept.push_back(word.text);
    }
    return kept;
  };
  const std::vector<std::string> said = meaningful(reply);
  std::vector<std::size_t> fitting;
  for (std::size_t i = 0; i < labels.size() && !said.empty(); ++i) {
    const std::vector<std::string> label = meaningful(labels[i]);
    const bool numbered = said[0] == std::to_string(i + 1) || (i < kOrdinals.size() && said[0] == kOrdinals[i]);
    if (said == label || (said.size() == 1 && numbered)) return i;
    if (std::ranges::all_of(said, [&](const auto& word) { return std::ranges::contains(label, word); }))
      fitting.push_back(i);
  }
  return fitting.size() == 1 ? std::optional(fitting[0]) : std::nullopt;
}

Interpretation interpret(std::string_view question, std::span<const ViewSource> sources, reader::Situation situation,
                         const Interpretation* previous) {
  if (const auto chosen = previous != nullptr ? pick(question, labels_of(previous->rivals)) : std::nullopt) {
    Interpretation settled = previous->rivals[*chosen];
    settled.reading.follows_up = true;
    settled.reading.terms.clear();
    return settled;
  }

  std::vector<Interpretation> readings;
  const auto read_each = [&](bool thorough) {
    readings.clear();
    for (const ViewSource& source : sources) {
      situation.previous =
          previous != nullptr && previous->source == &source && previous->rivals.empty() ? &previous->reading : nullptr;
      readings.push_back(read_over(source, question, situation, previous, thorough));
    }
  };
  read_each(false);
  // A remote engine is searched for the question's words only if no view can answer without them.
  const auto answers = [](const Interpretation& one) { return one.reading.outcome == Outcome::Answer; };
  if (std::ranges::none_of(readings, answers) && std::ranges::any_of(sources, &ViewSource::is_remote)) read_each(true);
  std::ranges::stable_sort(readings, {}, shortfall);
  Interpretation best = readings.front();
  std::erase_if(readings, [](const Interpretation& one) {
    return one.reading.outcome == Outcome::Decline ||
           (one.reading.outcome == Outcome::Clarify && one.reading.choices.empty());
  });
  for (const Interpretation& one : readings) {
    if (readings.size() == 1 || one.reading.follows_up) return one;
  }
  if (readings.empty()) return best;

  best.verified = nullptr;
  best.reading.outcome = Outcome::Clarify;
  best.reading.choices.clear();
  best.reading.message =
      fmt::format("More than one view can answer that. Which do you mean: {}?", enumerate(labels_of(readings), "or"));
  best.rivals = std::move(readings);
  return best;
}

}  // namespace glossa::analyst
