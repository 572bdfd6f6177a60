// Superlatives, sort orders, and the phrases that say nothing of what is asked.

#include <algorithm>
#include <array>
#include <cmath>

#include "reader/builders.h"
#include "reader/english.h"

namespace glossa::reader {
namespace {

using semantic::Measure;

// A direction that names a figure holds only if that is what is sorted by.
void name_sort_key(const Match& match, Phrase& made) {
  const Phrase* key = match.find({"Measure", "Fact", "Entity"});
  if (key == nullptr) return;
  made.weak = true;
  made.measure = key->is("Measure") ? key->measure : Measure{.member = key->member, .table = key->table};
}

// "Largest balance first".
bool direction(const Match& match, Phrase& made) {
  name_sort_key(match, made);
  const bool down = match[0].sense.starts_with('+');
  const std::string_view about = match[0].sense.substr(1);
  made.sense = down ? "down" : "up";
  if (about == "date") {
    made.sense = down ? "recent" : "time";
  } else if (about == "good") {
    made.sense = down ? "best" : "worst";
  } else if (!std::ranges::contains(std::array{"size", "most", "common", "top", "busy"}, about)) {
    made.quantity.about = about;
  }
  return match[0].quantity.numbers.empty() && match[0].skip == 0;
}

// "From most to fewest orders".
bool from_to(const Match& match, Phrase& made) {
  const std::string_view from = match[0].sense;
  const Phrase& to = match[match[1].is("Rank") ? 1 : 2];
  // The oldest is the earliest.
  const bool by_age =
      (from.ends_with("date") && to.sense.ends_with("age")) || (from.ends_with("age") && to.sense.ends_with("date"));
  if (!direction(match, made) || (from[0] != to.sense[0]) == by_age) return false;
  if (by_age) {
    made.sense = from == "+age" ? "time" : "recent";
    made.quantity.about = {};
  }
  return to.quantity.numbers.empty();
}

bool top(const Match& match, Phrase& made) {
  const Phrase& rank = *match.find({"Rank"});
  const Phrase& number = *match.find({"Number"});
  const double limit = number.quantity.numbers[0];
  made.sense = rank.sense;
  made.skip = rank.skip;
  made.quantity = number.quantity;
  // "Minimum 10 years" is a comparison.
  const std::string& word = match.context.tokens[rank.begin].text;
  const Tokens& tokens = match.context.tokens;
  if (number.end < tokens.size() && English::get().can_be(tokens[number.end].text, "Percent")) return false;
  if (word.starts_with("min") || word.starts_with("max")) return false;
  return rank.quantity.numbers.empty() && limit >= 1 && limit == std::floor(limit) &&
         (!tokens[number.begin].year || std::fmod(limit, 100) == 0);
}

// "Top 5 highest".
bool refine(const Match& match, Phrase& made) {
  made.sense = match[1].sense;
  return match[0].sense == "+top" && match[1].quantity.numbers.empty();
}

// "Second best".
bool place(const Match& match, Phrase& made) {
  made.skip = static_cast<int>(std::min(made.quantity.numbers[0], 1000.0)) - 1;
  made.sense = match[1].sense;
  made.quantity = {};
  return made.skip > 0 && made.skip < 999 && match[1].quantity.numbers.empty() && match[1].skip == 0;
}

// "Ranks second".
bool ranked_place(const Match&, Phrase& made) {
  made.skip = static_cast<int>(std::min(made.quantity.numbers[0], 1000.0)) - 1;
  made.sense = "+top";
  made.quantity = {};
  return made.skip > 0 && made.skip < 999;
}

bool empty_groups(const Match& match, Phrase& made) {
  made.table = !match.parts.empty() && match.argument == "things" ? match[0].table : kNone;
  return true;
}

// "Rather than revenue".
bool instead(const Match&, Phrase& made) {
  made = {.sense = "swap", .begin = made.begin, .end = made.end, .cost = made.cost};
  return true;
}

bool aside(const Match&, Phrase& made) {
  made.sense = "plain";
  return true;
}

bool regardless(const Match&, Phrase& made) {
  made.sense = "regardless";
  return true;
}

bool is_in_view(const Match& match, std::size_t token) {
  const std::string& word = match.context.tokens[token].singular;
  return match.context.lexicon.name_words.contains(word) || match.context.lexicon.values.contains(word);
}

// "What did the company earn", where the view has no companies.
bool ourselves(const Match& match, Phrase& made) {
  const std::size_t at = match[0].begin;
  made.sense = "we";
  made.cost = 0;
  return at > 1 && English::get().listed("auxiliary", match.context.tokens[at - 2].stem) && !is_in_view(match, at);
}

// "Across the network", where the view has no networks, or "for the whole group".
bool whole_firm(const Match& match, Phrase& made) {
  const std::size_t at = match[0].begin;
  const bool whole = English::get().listed("entire", match.context.tokens[at - 1].stem);
  const bool one =
      !match.context.lexicon.values.contains(match.context.tokens[at].singular) && !match.context.tokens[at].capital;
  return one && (whole || !is_in_view(match, at)) && aside(match, made);
}

// "Loans with no officer on them" points at nothing outside the question.
bool resumptive(const Match& match, Phrase& made) {
  const auto before = std::span(match.context.tokens).first(made.begin);
  const auto holds = [](const Token& word) { return English::get().listed("holding", word.stem); };
  return std::ranges::any_of(before.last(std::min<std::size_t>(before.size(), 4)), holds) && aside(match, made);
}

// "By doing a left join" says how to find what has none of something, which the question must then ask for.
bool method(const Match& match, Phrase& made) {
  const auto negates = [](const Token& word) { return English::get().can_be(word.text, "Not"); };
  return std::ranges::any_of(std::span(match.context.tokens).first(match[0].begin), negates) && aside(match, made);
}

// Who wants the answer, or what for. It opens a sentence, and none of its words may be a thing or value of the view.
bool preamble(const Match& match, Phrase& made) {
  const Lexicon& lexicon = match.context.lexicon;
  const Tokens& tokens = match.context.tokens;
  const auto is_data = [&](const Phrase* part) {
    const Token& word = tokens[part->begin];
    return std::ranges::contains(look_up(lexicon.names, word.stem), kNone, &Lexicon::Naming::member) ||
           lexicon.values.contains(word.singular) || lexicon.value_words.contains(word.singular) ||
           (part->is("Word") && !English::get().senses(word.text).empty() &&
            !English::get().can_be(word.text, "Audience") && !English::get().can_be(word.text, "Occasion"));
  };
  std::size_t begin = match[0].begin;
  while (begin > 0 && (English::get().listed("determiner", tokens[begin - 1].stem) || tokens[begin - 1].text == "for"))
    --begin;
  return (begin == 0 || tokens[begin - 1].kind == Token::Kind::Mark) && std::ranges::none_of(match.parts, is_data) &&
         aside(match, made);
}

}  // namespace

const Builders& shape_builders() {
  static const Builders kBuilders{
      {"direction", direction},   {"from_to", from_to},       {"top", top},
      {"refine", refine},         {"place", place},           {"empty_groups", empty_groups},
      {"instead", instead},       {"aside", aside},           {"method", method},
      {"preamble", preamble},     {"regardless", regardless}, {"ourselves", ourselves},
      {"whole_firm", whole_firm}, {"resumptive", resumptive}, {"ranked_place", ranked_place}};
  return kBuilders;
}

}  // namespace glossa::reader
