#include "reader/landmarks.h"

#include <algorithm>
#include <array>

#include "reader/chart.h"
#include "reader/tagger.h"

namespace glossa::reader {
namespace {

using Place = std::pair<std::size_t, std::size_t>;  // tokens

constexpr std::size_t kMaxTokens = 150;

struct TraitWord {
  std::string_view category;
  std::string_view sense;  // how it starts
  Trait trait;
};

// The first row that fits counts.
constexpr std::array kTraitWords = std::to_array<TraitWord>({{"Not", "", Trait::Negation},
                                                             {"Rank", "+top", Trait::Largest},
                                                             {"Rank", "+most", Trait::Largest},
                                                             {"Rank", "+size", Trait::Largest},
                                                             {"Rank", "-top", Trait::Smallest},
                                                             {"Rank", "-most", Trait::Smallest},
                                                             {"Rank", "-size", Trait::Smallest},
                                                             {"Rank", "", Trait::Ordered},
                                                             {"Compare", ">", Trait::Above},
                                                             {"Compare", "<", Trait::Below},
                                                             {"Agg", "average", Trait::Average},
                                                             {"Agg", "median", Trait::Average},
                                                             {"Share", "", Trait::Proportion},
                                                             {"Ratio", "", Trait::Proportion},
                                                             {"Change", "growth", Trait::Change},
                                                             {"Running", "", Trait::Running},
                                                             {"Days", "", Trait::Weekdays},
                                                             {"Grain", "", Trait::OverTime},
                                                             {"Trend", "", Trait::OverTime}});
constexpr auto kNames = std::to_array<std::string_view>({"Measure", "Fact", "Dim", "DateField", "Entity", "Cond"});
// What else the words of a landmark may mean, so that a reading can do without it.
constexpr auto kRivals = std::to_array<std::string_view>(
    {"Skip",    "Soft",   "HowMany",   "HowMuch",  "Agg",     "Distinct", "Current", "When",       "AllTime", "Change",
     "Ranked",  "Sort",   "Direction", "Operator", "Lag",     "Again",    "Money",   "Percent",    "Blank",   "Truth",
     "Pattern", "OrMore", "Every",     "Times",    "Weekday", "Cycle",    "Compare", "Measurement"});
constexpr auto kTimeFactors = std::to_array<double>({7, 12, 24, 60, 1440, 3600});  // between units
constexpr auto kGrouping = std::to_array<std::string_view>({"by", "per", "each", "every", "which"});
constexpr auto kNarrowing = std::to_array<std::string_view>({"for", "from", "in", "on", "at", "of", "among", "during"});

std::optional<Trait> trait_of(const Phrase& phrase) {
  const auto row = std::ranges::find_if(kTraitWords, [&](const TraitWord& word) {
    return phrase.is(word.category) && phrase.sense.starts_with(word.sense);
  });
  return row == kTraitWords.end() ? std::nullopt : std::optional(row->trait);
}

bool is_name(const Phrase& phrase) { return phrase.is("Value") || std::ranges::contains(kNames, phrase.category); }

class Surveyor {
 public:
  explicit Surveyor(const Context& context) : context_(context), tokens_(context.tokens), tags_(tag(context)) {
    apply_terms(context, tags_);
  }

  Survey run() {
    const Chart chart(context_, tags_);
    for (const Phrase& tag : tags_) {
      if (is_name(tag) || trait_of(tag)) found_[{tag.begin, tag.end}].push_back(&tag);
    }
    for (const Phrase& phrase : chart.phrases()) {
      if (phrase.is("Period") || phrase.is("Amount") || phrase.is("Grain"))
        found_[{phrase.begin, phrase.end}].push_back(&phrase);
    }
    Survey survey;
    for (const auto& [place, phrases] : found_) survey.landmarks.push_back(landmark(place, phrases));
    for (const Place& place : chart.unplaced()) {
      if (is_named(place)) continue;
      survey.leftovers.push_back(leftover(place));
      survey.beyond_data |= is_beyond_data(place);
    }
    return survey;
  }

 private:
  bool follows(std::size_t at, std::span<const std::string_view> list) const {
    if (at > 0 && English::get().listed("determiner", tokens_[at - 1].stem) && tokens_[at - 1].text != "every") --at;
    return at > 0 && std::ranges::contains(list, tokens_[at - 1].text);
  }

  // Words that the grammar could not fit in may still be known.
  bool is_named(Place place) const {
    const auto known = found_.find(place);
    return known != found_.end() &&
           std::ranges::any_of(known->second, [&](const Phrase* one) { return is_sure(*one); });
  }

  bool is_sure(const Phrase& phrase) const {
    if (phrase.doubtful || phrase.weak || phrase.needs_name || phrase.verb) return false;
    if (phrase.is("Period")) return !phrase.stretch.relative && phrase.stretch.period != semantic::Period{};
    return !phrase.is("Entity") || follows(phrase.begin, kGrouping);
  }

  bool has_other_meaning(Place place) const {
    const auto [begin, end] = place;
    const auto outweighs = [&](const auto& other) {
      const auto [from, to] = other.first;
      return other.first != place && from < end && to > begin && to - from >= end - begin;
    };
    const auto covers = [&](const Phrase& tag) {
      return tag.begin <= begin && tag.end >= end && !trait_of(tag) && std::ranges::contains(kRivals, tag.category);
    };
    return std::ranges::any_of(found_, outweighs) || std::ranges::any_of(tags_, covers);
  }

  static void add_meaning(Landmark& mark, const Phrase& phrase) {
    if (const auto trait = trait_of(phrase)) {
      mark.traits.insert(*trait);
    } else if (phrase.is("Period")) {
      mark.periods.push_back(phrase.stretch.period);
      mark.yearless |= phrase.stretch.yearless;
      mark.at_end |= phrase.stretch.at_end;
    } else if (phrase.is("Amount")) {
      for (const double number : phrase.quantity.numbers) {
        mark.numbers.push_back(number);
        if (phrase.quantity.kind == "Percent") mark.numbers.push_back(number / 100);
        for (const double factor :
             phrase.quantity.kind == "Lapse" ? std::span(kTimeFactors) : std::span<const double>()) {
          mark.numbers.insert(mark.numbers.end(), {number * factor, number / factor});
        }
      }
    } else {
      for (const MemberId member : {phrase.member, phrase.condition.member}) {
        if (member != kNone) mark.members.insert(member);
      }
      if (phrase.is("Entity")) mark.tables.insert(phrase.table);
      if (phrase.measure.table != kNone) mark.tables.insert(phrase.measure.table);
      for (const Value& value : phrase.condition.values) mark.values.emplace_back(phrase.member, to_text(value));
    }
  }

  Landmark landmark(Place place, const std::vector<const Phrase*>& phrases) const {
    Landmark mark{.text = context_.typed(place.first, place.second)};
    std::map<int, std::set<MemberId>> by_cost;
    for (const Phrase* phrase : phrases) {
      add_meaning(mark, *phrase);
      if (is_name(*phrase) && phrase->member != kNone && !phrase->doubtful)
        by_cost[phrase->cost].insert(phrase->member);
    }
    if (!by_cost.empty() && by_cost.begin()->second.size() == 1) mark.plainly = *by_cost.begin()->second.begin();
    const bool mere_table =
        std::ranges::any_of(phrases, [&](const Phrase* one) { return one->is("Entity") && !is_sure(*one); });
    mark.firm = !mere_table && !has_other_meaning(place) &&
                std::ranges::any_of(phrases, [&](const Phrase* one) { return is_sure(*one); });
    return mark;
  }

  Leftover leftover(Place place) const {
    const auto [begin, end] = place;
    Leftover left{.text = context_.typed(begin, end)};
    bool capital = false;
    for (std::size_t at = begin; at < end; ++at) {
      if (tokens_[at].kind != Token::Kind::Mark) left.stems.push_back(tokens_[at].stem);
      capital |= at > 0 && tokens_[at].capital;
      const bool in_name = (at > 1 && tokens_[at - 1].capital) || (at + 1 < tokens_.size() && tokens_[at + 1].capital);
      left.unknown_term |= tokens_[at].capital && in_name;
    }
    const bool modifies =
        std::ranges::any_of(tags_, [&](const Phrase& tag) { return tag.begin == end && is_name(tag); });
    left.unknown_term |= begin > 0 && end < tokens_.size() &&
                         std::ranges::contains(context_.situation.terms, tokens_[end].begin, &Term::begin);
    const bool leads_on = end < tokens_.size() && (std::ranges::contains(kGrouping, tokens_[end].text) ||
                                                   std::ranges::contains(kNarrowing, tokens_[end].text));
    const auto is_courtesy = [](const Token& token) {
      return token.text == "," ||
             std::ranges::contains(English::get().senses(token.text), "plain", &English::Sense::sense);
    };
    const bool greets = std::ranges::all_of(std::span(tokens_).first(begin), is_courtesy) && end < tokens_.size() &&
                        !capital && !modifies && !leads_on;
    left.weighty = !left.stems.empty() && !greets;
    return left;
  }

  bool is_beyond_data(Place place) const {
    const English& english = English::get();
    const auto asks_more = [&](const Token& token) {
      return english.listed("cause", token.stem) || english.listed("future", token.stem);
    };
    return (place.first == 0 && english.listed("command", tokens_[0].stem)) ||
           std::ranges::any_of(std::span(tokens_).subspan(place.first, place.second - place.first), asks_more);
  }

  const Context& context_;
  const Tokens& tokens_;
  std::vector<Phrase> tags_;
  std::map<Place, std::vector<const Phrase*>> found_;
};

}  // namespace

Survey survey(std::string_view question, const Vocabulary& vocabulary, const Situation& situation) {
  Context context{vocabulary.lexicon(), situation, question, tokenize(question)};
  if (context.tokens.empty() || context.tokens.size() > kMaxTokens) {
    return {.leftovers = {{.text = std::string(question), .weighty = true}}};
  }
  correct_typos(context.tokens, context.lexicon);
  return Surveyor(context).run();
}

}  // namespace glossa::reader
