#include "reader/search.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace glossa::reader {
namespace {

constexpr int kRivalry = 1;                // a reading that costs no more than this above the best is its rival
constexpr int kConfirmation = 8;           // how much further a doubtful reading is sought again by a surer way
constexpr int kStrained = 10;              // a reading that costs this much more than the cheapest cover is confirmed
constexpr int kFarFetched = 24;            // no cover that costs this much more than the cheapest is tried
constexpr std::size_t kMaxEffort = 60000;  // of all assemblies, each of which takes the square of its phrases

void periods_as_conditions(semantic::Measure& leaf, bool keep_dates) {
  if (leaf.period && leaf.dates.size() == 1) {
    leaf.conditions.push_back({.kind = semantic::Condition::Kind::Within,
                               .member = leaf.dates.begin()->second,
                               .period = *std::exchange(leaf.period, std::nullopt)});
    if (!keep_dates) leaf.dates.clear();
  }
  for (semantic::Condition& condition : leaf.conditions) {
    for (semantic::Measure& related : condition.measure) periods_as_conditions(related, false);
  }
  std::ranges::stable_sort(leaf.conditions, {}, [](const auto& each) { return std::pair(each.member, each.kind); });
}

void filters_as_values(const Profile& profile, std::vector<semantic::Condition>& conditions) {
  for (semantic::Condition& each : conditions) {
    for (semantic::Measure& related : each.measure) filters_as_values(profile, related.conditions);
    if (each.kind == semantic::Condition::Kind::Holds && each.member != kNone && !each.negated)
      each = profile.members[each.member].picks.value_or(each);
  }
  std::ranges::stable_sort(conditions, {}, [](const auto& each) { return std::pair(each.member, each.kind); });
  conditions.erase(std::ranges::unique(conditions).begin(), conditions.end());
}

// The same for two analyses that differ only in where they keep a period or a condition, or in how they name that.
semantic::Analysis plainest(const Profile& profile, semantic::Analysis analysis) {
  filters_as_values(profile, analysis.conditions);
  for (semantic::Measure& measure : analysis.measures) {
    for (semantic::Measure* leaf : semantic::leaves(measure)) filters_as_values(profile, leaf->conditions);
  }
  for (semantic::Condition& condition : analysis.conditions) {
    for (semantic::Measure& related : condition.measure) periods_as_conditions(related, false);
  }
  // Rows without a depot are not ranked anyway.
  std::erase_if(analysis.conditions, [&](const semantic::Condition& each) {
    return analysis.limit && each.kind == semantic::Condition::Kind::Missing && each.negated && each.member == kNone &&
           analysis.groups.size() == 1 && analysis.groups[0].table == each.table;
  });
  if (analysis.measures.size() != 1) return analysis;
  semantic::Measure& only = analysis.measures[0];
  if (!only.operands.empty() || semantic::is_snapshot(profile.view, only)) return analysis;
  only.conditions.append_range(std::exchange(analysis.conditions, {}));
  periods_as_conditions(only, std::ranges::any_of(analysis.groups, &semantic::Group::is_temporal));
  return analysis;
}

}  // namespace

void keep_rivals(std::vector<Candidate>& candidates) {
  if (candidates.empty()) return;
  std::ranges::stable_sort(candidates, {}, &Candidate::cost);
  std::erase_if(candidates, [best = candidates[0].cost](const Candidate& each) { return each.cost > best + kRivalry; });
}

std::vector<Candidate> Search::run() {
  int limit = std::numeric_limits<int>::max();

  while (const std::optional<Cover> cover = chart_.next_cover(limit)) {
    if (effort_ == 0) cheapest_ = cover->cost;
    limit = std::min(limit, cheapest_ + kFarFetched);
    Forks forks;
    do {
      effort_ += cover->phrases.size() * cover->phrases.size();
      if (effort_ > kMaxEffort) return give_up();
      try_cover(*cover, forks);
    } while (forks.advance());
    for (const Candidate& candidate : found_)
      limit = std::min(limit, candidate.cost + (candidate.doubtful ? kConfirmation : kRivalry));
  }
  if (chart_.overflowed()) return give_up();
  keep_rivals(found_);

  return std::move(found_);
}

std::vector<Candidate> Search::give_up() {
  if (!found_.empty() || misfit_.reason.empty())
    misfit_ = {Misfit::Kind::Refused, "The question can be read in too many ways. Try a shorter one."};
  return {};
}

void Search::try_cover(const Cover& cover, Forks& forks) {
  try {
    Candidate candidate = assemble(context_, cover, previous_, forks);
    // When the plain sense of the words has no meaning, a far-off one that has is seldom what was meant. A verb such as
    // "make" is dear only so that it is skipped where it can be.
    const auto is_light = [](const Phrase* phrase) { return phrase->weak && phrase->verb; };
    if (candidate.cost - cheapest_ >= kStrained && std::ranges::none_of(cover.phrases, is_light))
      candidate.doubtful = true;
    semantic::Analysis plain = plainest(context_.profile(), candidate.analysis);
    // An edit that changes nothing has dropped its words.
    if (previous_ != nullptr && plain == plainest(context_.profile(), *previous_)) candidate.doubtful = true;
    const auto same = found_.begin() + (std::ranges::find(plain_, plain) - plain_.begin());
    if (same == found_.end()) {
      semantic::plan(context_.view(), candidate.analysis);
      found_.push_back(std::move(candidate));
      plain_.push_back(std::move(plain));
    } else {
      if (candidate.cost < same->cost) same->analysis = std::move(candidate.analysis);
      same->cost = std::min(same->cost, candidate.cost);
      same->doubtful = same->doubtful && candidate.doubtful;
    }
  } catch (const Misfit& misfit) {
    note(misfit, cover.cost);
  } catch (const Error& error) {
    note({Misfit::Kind::Refused, fmt::format("The view cannot answer that: {}.", error.message())}, cover.cost);
  }
}

void Search::note(Misfit misfit, int cost) {
  const bool says_more = cost <= misfit_cost_ + kRivalry && misfit.kind > misfit_.kind;
  if (misfit_cost_ >= 0 && !says_more) return;
  misfit_ = std::move(misfit);
  misfit_cost_ = cost;
}

}  // namespace glossa::reader
