#include "reader/chart.h"

#include <algorithm>

#include "reader/assembly/assembly.h"
#include "reader/builders.h"

namespace glossa::reader {
namespace {

constexpr std::size_t kMaxPhrases = 20000;
constexpr std::size_t kMaxSteps = 6000;  // of the search for covers
constexpr int kPhrase = 6;
constexpr int kSkipped = 1;
constexpr int kLeftOver = 100000;

// What a phrase adds to a cover, if it can stand in one.
std::optional<int> cost_in_cover(const Phrase& phrase) {
  if (phrase.is("Skip")) return kSkipped;
  if (phrase.is("Soft")) return kSkipped + phrase.cost;
  return has_role(phrase.category) ? std::optional(phrase.cost + kPhrase) : std::nullopt;
}

Builder builder_named(std::string_view name) {
  for (const Builders* builders : {&time_builders(), &shape_builders()}) {
    if (const auto found = builders->find(name); found != builders->end()) return found->second;
  }
  return member_builders().at(name);
}

}  // namespace

Chart::Chart(const Context& context, std::vector<Phrase> tags)
    : context_(context), starting_(context.tokens.size() + 1) {
  for (Phrase& tag : tags) starting_[tag.begin].push_back(&phrases_.emplace_back(std::move(tag)));
  for (std::size_t start = context.tokens.size(); start-- > 0;) grow(start);
  measure_paths();
  if (to_end_[0] < kLeftOver) paths_.push({to_end_[0], {}});
}

// All phrases that start later are complete, so each rule is tried once on each phrase that starts here.
void Chart::grow(std::size_t start) {
  const English& english = English::get();
  std::vector<const Phrase*> parts;
  for (const std::size_t rule : english.rules_starting_with(context_.tokens[start].text)) {
    extend(english.rules()[rule], 1, start, start + 1, parts);
  }
  for (std::size_t next = 0; next < starting_[start].size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
    parts = {starting_[start][next]};
    for (const std::size_t rule : english.rules_starting_with(parts[0]->category)) {
      extend(english.rules()[rule], 1, start, parts[0]->end, parts);
    }
  }
}

void Chart::extend(const Rule& rule, std::size_t element, std::size_t begin, std::size_t at,
                   std::vector<const Phrase*>& parts) {
  if (overflowed_) return;
  if (element == rule.elements.size()) return build(rule, begin, at, parts);
  const Rule::Element& wanted = rule.elements[element];
  if (wanted.optional) extend(rule, element + 1, begin, at, parts);
  if (at == context_.tokens.size()) return;
  if (std::ranges::contains(wanted.choices, context_.tokens[at].text)) extend(rule, element + 1, begin, at + 1, parts);
  for (const Phrase* phrase : starting_[at]) {
    if (!std::ranges::contains(wanted.choices, phrase->category)) continue;
    parts.push_back(phrase);
    extend(rule, element + 1, begin, phrase->end, parts);
    parts.pop_back();
  }
}

void Chart::build(const Rule& rule, std::size_t begin, std::size_t end, std::span<const Phrase* const> parts) {
  // A phrase with no meaning of its own is needed only once.
  const auto same = [&](const Phrase* known) { return known->category == rule.category && known->end == end; };
  if (rule.category == "Gap" && std::ranges::any_of(starting_[begin], same)) return;
  Phrase made = parts.empty() ? Phrase{} : *parts[0];
  if (made.is("Dim") && rule.category != "Dim") made.table = kNone;
  made.cost = rule.cost + (parts.empty() && rule.builder != "first" ? 4 : 0);
  for (const Phrase* part : parts) {
    made.cost += part->cost;
    made.doubtful = made.doubtful || part->doubtful;
  }
  made.begin = begin;
  made.end = end;
  if (!builder_named(rule.builder)({context_, rule.argument, parts}, made)) return;
  made.category = rule.category;
  starting_[begin].push_back(&phrases_.emplace_back(std::move(made)));
  overflowed_ = phrases_.size() > kMaxPhrases;
}

void Chart::measure_paths() {
  const std::size_t size = context_.tokens.size();
  to_end_.assign(size + 1, 0);
  best_.assign(size, nullptr);
  for (std::size_t at = size; at-- > 0;) {
    to_end_[at] = kLeftOver + to_end_[at + 1];
    std::erase_if(starting_[at], [](const Phrase* phrase) { return !cost_in_cover(*phrase); });
    for (const Phrase* phrase : starting_[at]) {
      const int cost = *cost_in_cover(*phrase) + to_end_[phrase->end];
      if (cost >= to_end_[at]) continue;
      to_end_[at] = cost;
      best_[at] = phrase;
    }
  }
}

std::vector<std::pair<std::size_t, std::size_t>> Chart::unplaced() const {
  std::vector<std::pair<std::size_t, std::size_t>> runs;
  for (std::size_t at = 0; at < best_.size(); at = best_[at] ? best_[at]->end : at + 1) {
    if (best_[at]) continue;
    if (runs.empty() || runs.back().second != at) runs.emplace_back(at, at);
    runs.back().second = at + 1;
  }
  return runs;
}

std::vector<Phrase> Chart::spanning() const {
  std::vector<Phrase> whole;
  for (const Phrase* phrase : starting_[0]) {
    if (phrase->end == context_.tokens.size()) whole.push_back(*phrase);
  }
  return whole;
}

std::optional<Cover> Chart::next_cover(int limit) {
  while (!paths_.empty() && paths_.top().estimate <= limit) {
    if (++steps_ > kMaxSteps) {
      overflowed_ = true;
      break;
    }
    Cover cover = paths_.top().cover;
    paths_.pop();
    const std::size_t at = cover.phrases.empty() ? 0 : cover.phrases.back()->end;
    if (at == context_.tokens.size()) return cover;
    // Of the ways to skip words here only the longest is tried, unless a shorter one leaves a word to mean something.
    const auto skips = [](const Phrase* phrase) { return phrase->is("Skip") || phrase->is("Soft"); };
    for (const Phrase* phrase : starting_[at]) {
      const auto outdone = [&](const Phrase* other) {
        if (!skips(other) || other->end <= phrase->end || to_end_[other->end] >= kLeftOver) return false;
        return std::all_of(starting_.begin() + std::ptrdiff_t(phrase->end),
                           starting_.begin() + std::ptrdiff_t(other->end),
                           [&](const auto& inner) { return std::ranges::all_of(inner, skips); });
      };
      if (to_end_[phrase->end] >= kLeftOver || (skips(phrase) && std::ranges::any_of(starting_[at], outdone))) continue;
      Path longer{.cover = cover};
      longer.cover.phrases.push_back(phrase);
      longer.cover.cost += *cost_in_cover(*phrase);
      longer.estimate = longer.cover.cost + to_end_[phrase->end];
      paths_.push(std::move(longer));
    }
  }
  return std::nullopt;
}

}  // namespace glossa::reader
