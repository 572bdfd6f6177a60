// Words that say how many of a thing's related rows must pass: "both", "only", "all", "but not".

#include "reader/assembly/sketch.h"

namespace glossa::reader {
namespace {

// "Treated for both A and B" asks for rows of each.
void split_clauses(Sketch& sketch) {
  for (Item& item : sketch.items) {
    if (!item.is("Cond") || sketch.context.tokens[item.begin].text != "both" || item.condition.values.size() != 2)
      continue;
    const auto clause = std::ranges::find_if(sketch.clauses, [&](Clause& each) {
      return each.is_existence() && !each.condition.negated &&
             std::ranges::contains(each.measure().conditions, item.condition);
    });
    if (clause == sketch.clauses.end() || sketch.has({"Period"})) continue;
    Clause second = *clause;
    std::ranges::find(second.measure().conditions, item.condition)->values = {item.condition.values[1]};
    std::ranges::find(clause->measure().conditions, item.condition)->values.pop_back();
    sketch.clauses.push_back(std::move(second));
    item.sense = "split";
  }
}

// Those "with A but not B" have a row with A, and none with B.
void split_exclusions(Sketch& sketch) {
  if (sketch.clauses.size() != 1 || !sketch.clauses[0].is_existence() || sketch.clauses[0].condition.negated) return;
  std::vector<Condition>& tests = sketch.clauses[0].measure().conditions;
  const auto excludes = [&](const Condition& test) {
    return test.negated && test.kind == Condition::Kind::OneOf &&
           std::ranges::any_of(tests, [&](const Condition& other) {
             return !other.negated && other.kind == test.kind && other.member == test.member;
           });
  };
  const auto out = std::ranges::find_if(tests, excludes);
  if (out == tests.end()) return;
  if (tests.size() > 2 || sketch.has({"Period"})) refuse("I can't tell how far the negation reaches.");
  Clause none = sketch.clauses[0];
  none.condition.negated = true;
  none.measure().conditions = {*out};
  none.measure().conditions[0].negated = false;
  tests.erase(out);
  sketch.clauses.push_back(std::move(none));
}

bool is_universal(const Sketch& sketch, const Item& item) {
  const std::string& before = sketch.context.tokens[item.begin - 1].text;
  return item.after({"only"}) ||
         (item.after({"with", "have"}) && item.is_noun() && (before == "all" || before == "every"));
}

// Those who "only order online", or "where all orders are online", have no other orders.
void keep_exclusive(Sketch& sketch) {
  int word = 1;
  while (word < sketch.size() && !is_universal(sketch, sketch.items[word])) ++word;
  if (word == sketch.size() || sketch.items[word].after({"link", "stop"}) || sketch.previous != nullptr) return;
  // The brands that "are only in footwear" are not all that have some.
  const Grouping* subject = sketch.subject();
  if (sketch.clauses.empty() && sketch.figures.empty() && subject != nullptr && subject->group.member != kNone &&
      !sketch.profile.identifies(subject->group.member) && sketch.items[word].after({"verb", "have", "done"}))
    refuse("I can't tell what \"only\" rules out.");
  const auto clause = std::ranges::find_if(sketch.clauses, [&](const Clause& each) {
    return each.at != kNone && word <= each.at + 1 && each.is_existence() && !each.condition.negated;
  });
  if (clause == sketch.clauses.end()) return;
  Clause other = *clause;
  std::vector<Condition>& tests = other.measure().conditions;
  if (tests.size() != 1 || sketch.clauses.size() > 1 || sketch.has({"Period"}))
    refuse("I can't tell what \"only\" rules out.");
  tests[0].negated = !tests[0].negated;
  other.condition.negated = true;
  sketch.clauses.push_back(std::move(other));
}

// Those who "passed all their courses" are not all who passed one.
void refuse_universals(const Sketch& sketch) {
  const Tokens& tokens = sketch.context.tokens;
  for (int at = 1; at < sketch.size() && !sketch.clauses.empty(); ++at) {
    const Item& item = sketch.items[at];
    const auto gap = std::span(tokens).subspan(sketch.items[at - 1].end, item.begin - sketch.items[at - 1].end);
    const bool all = !gap.empty() && (gap[0].text == "all" || gap[0].text == "every");
    if (all && (sketch.word(at - 1).past || sketch.item(at - 1).verb) && !item.is("Period"))
      refuse(fmt::format("I can tell who has some {0} or none, but not who has all {0}.", sketch.quoted(at)));
  }
}

}  // namespace

void quantify_clauses(Sketch& sketch) {
  split_clauses(sketch);
  split_exclusions(sketch);
  keep_exclusive(sketch);
  refuse_universals(sketch);
}

}  // namespace glossa::reader
