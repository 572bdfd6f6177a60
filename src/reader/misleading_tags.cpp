// The senses of a word that its place in the sentence rules out.

#include <algorithm>
#include <array>
#include <ranges>

#include "reader/tagger.h"

namespace glossa::reader {
namespace {

constexpr auto kOpenSenses = std::to_array<std::string_view>({"plain", "list", "show", "stands", "verb"});

bool names_data(const Phrase& tag) { return tag.member != kNone || tag.table != kNone; }

// `word` is null outside the question.
bool is_neighbour(const Token* word, std::string_view wanted) {
  if (word == nullptr || wanted == "^") return wanted == "^" && (word == nullptr || word->kind == Token::Kind::Mark);
  return wanted.starts_with('@') ? English::get().listed(wanted.substr(1), word->stem) : word->text == wanted;
}

bool excludes(const Exclusion& rule, const Phrase& tag, const Tokens& tokens) {
  if (!(rule.category == "Name" ? names_data(tag) : tag.is(rule.category)) ||
      !(tag.end == tag.begin + 1 ? rule.of_words : rule.of_phrases) ||
      (!rule.sense.empty() && rule.sense != tag.sense) || (!rule.word.empty() && rule.word != tokens[tag.begin].text))
    return false;
  const std::size_t at = rule.after ? tag.begin - 1 : tag.end;
  const Token* word = at < tokens.size() ? &tokens[at] : nullptr;
  return std::ranges::any_of(rule.neighbours, [&](std::string_view each) { return is_neighbour(word, each); });
}

}  // namespace

// Words that make up a whole name or value mean nothing else in the view, and are not skipped.
void Tagger::drop_inner_tags() {
  // "With US buyers" is not "with us", "ATM" not "at the moment", and "to Split by month" splits nothing.
  std::erase_if(tags_, [&](const Phrase& tag) {
    const auto overlaps = [&](const auto& span) { return span.first < tag.end && tag.begin < span.second; };
    return (tag.is("Skip") || tag.is("Current") || tag.is("Again")) && std::ranges::any_of(shouted_, overlaps);
  });
  std::erase_if(tags_, [&](const Phrase& tag) {
    return std::ranges::any_of(whole_, [&](const auto& span) {
      const auto [begin, end] = span;
      // "In USD" picks rows where a currency is called so.
      if (tag.is("Soft") && tag.sense == "money" && tag.begin <= begin && end <= tag.end)
        return lexicon_.values.contains(tokens_[begin].singular) || (tag.begin == begin && tag.end == end);
      if (tag.begin < begin || tag.end > end) return false;
      const bool all = tag.begin == begin && tag.end == end;
      if (tag.is("Soft")) return all || tag.sense != "plain";
      if (tag.is("Rank")) return !all && tokens_[end - 1].singular == "name";
      // "Track" and "report" ask for something only at the start, where the view has such a name.
      const bool idle =
          begin > 0 && (tag.sense == "plain" || tag.sense == "show") && std::ranges::contains(named_, span);
      // "No-show" is a status, not a request to show.
      if (tag.is("Skip") && !all && (tag.sense == "show" || tag.sense == "list") && tag.begin > begin) return true;
      if (tag.is("Skip")) return all && (idle || std::ranges::contains(unskipped_, span));
      // "The highest rating" may be the view's metric or a superlative.
      const bool ranks = english_.can_be(tokens_[begin].text, "Rank") && tokens_[end - 1].singular != "name";
      return names_data(tag) && !all && !ranks && !english_.can_be(tokens_[end - 1].text, "Change");
    });
  });
}

// Whether a word in the plain form of a verb stands where only a noun or an adjective can: "live listings", "how many
// open jobs", "in process".
bool Tagger::is_no_verb(std::size_t at) const {
  const Token& word = tokens_[at];
  if (word.past || word.text.ends_with("ing") || word.text == "worth") return false;
  const auto is_hyphen = [&](std::size_t other) {
    return other < tokens_.size() && tokens_[other].text == "-" &&
           (tokens_[other].begin == word.end || tokens_[other].end == word.begin);
  };
  if (is_hyphen(at - 1) || is_hyphen(at + 1)) return true;
  if (at > 0) {
    const Token& before = tokens_[at - 1];
    // Nothing in "by vehicle make" calls for a verb.
    const auto calls_for_one = [&](const Token& each) {
      return english_.listed("auxiliary", each.stem) || english_.listed("subject", each.stem) ||
             english_.listed("asking", each.stem) || english_.listed("relative", each.stem);
    };
    const bool compound = at > 1 && english_.listed("grouping", tokens_[at - 2].stem) && !word.plural &&
                          !before.plural && std::ranges::none_of(std::span(tokens_).first(at), calls_for_one);
    return compound || english_.listed("nominal", before.stem) || english_.listed("being", before.stem) ||
           english_.can_be(before.text, "Current");
  }
  const std::string_view next = tokens_.size() > 1 ? std::string_view(tokens_[1].text) : "";
  return stands_before_name(at) || next == "per" || next == "by" || next == "of";
}

// "Flagged orders", "the accrued revenue".
bool Tagger::stands_before_name(std::size_t at) const {
  return at + 1 < tokens_.size() && (at == 0 || english_.listed("nominal", tokens_[at - 1].stem)) &&
         lexicon_.names.contains(tokens_[at + 1].stem) && !english_.can_be(tokens_[at + 1].text, "Skip");
}

// A word with a meaning of its own is skipped only where it can be a request or a verb: not as an adjective ("standing
// orders"), as an object ("revenue from data") or as all that is said of something ("how many are flagged").
bool Tagger::is_out_of_place(const Phrase& tag) const {
  const Token& word = tokens_[tag.begin];
  const bool open = (tag.is("Soft") && tag.sense != "money") || tag.is("Again") ||
                    (tag.is("Skip") && std::ranges::contains(kOpenSenses, tag.sense));
  if (!open || word.kind != Token::Kind::Word || word.text.ends_with("ly") || english_.listed("grammatical", word.stem))
    return false;
  if (tag.begin == 0) return stands_before_name(0) && (tag.is("Soft") || english_.listed("adjective", word.stem));
  const Token& before = tokens_[tag.begin - 1];
  if (stands_before_name(tag.begin))
    return word.text == "single" ? before.text == "many"
                                 : !english_.listed("harmless", word.stem) || word.text.ends_with("ing");
  // "What did they return" asks for no list.
  const bool requests = tag.is("Skip") && (tag.sense == "list" || tag.sense == "show");
  if (requests && lexicon_.verbs.contains(word.stem) && before.kind != Token::Kind::Mark &&
      !english_.listed("prompting", before.stem))
    return true;
  const auto names_more = [&](const Phrase& other) { return other.begin >= tag.end && names_data(other); };
  const bool ends = std::ranges::none_of(tags_, names_more);
  if (english_.listed("preposition", before.stem)) return tag.sense == "plain" || ends;
  const bool completed =
      tag.end < tokens_.size() && (tokens_[tag.end].text == "as" || tokens_[tag.end].text == "with" ||
                                   !english_.can_be(tokens_[tag.end].text, "Skip"));
  if (word.past && english_.listed("labelling", word.stem)) return ends || !completed;
  return english_.listed("being", before.stem) && tag.begin > 2 && ends && !tag.is("Again") && tag.sense != "relates" &&
         !(word.past && (english_.listed("harmless", word.stem) || english_.listed("doing", word.stem)));
}

bool Tagger::misleads(const Phrase& tag) const {
  if (std::ranges::any_of(english_.exclusions(), [&](const Exclusion& rule) { return excludes(rule, tag, tokens_); }))
    return true;
  // "And the number of orders" names its figure.
  if (tag.is("Skip") && tag.sense == "figure" && tag.end < tokens_.size())
    return tokens_[tag.end].text == "of" || lexicon_.stems.contains(tokens_[tag.end].stem);
  // What "came back in May" did not come in May.
  if (tag.is("Skip") && tag.sense == "place" && tag.end == tag.begin + 2 && tag.begin > 0 &&
      tokens_[tag.begin].text == "back")
    return english_.can_be(tokens_[tag.begin - 1].text, "Soft");
  // "Break sales out by region": neither half is skipped without the other.
  const auto is_particle = [](const Token& a, const Token& b) {
    return (a.text == "out" || a.text == "down") && b.text == "by";
  };
  if (tag.is("Skip") && tag.sense == "apart") {
    if (tokens_[tag.begin].stem == "break") return std::ranges::adjacent_find(tokens_, is_particle) == tokens_.end();
    return !std::ranges::contains(std::span(tokens_).subspan(tag.end), "by", &Token::text);
  }
  if (tag.is("Skip") && tag.end == tag.begin + 2 && is_particle(tokens_[tag.begin], tokens_[tag.begin + 1]))
    return !std::ranges::contains(tokens_, "break", &Token::stem);
  if (tag.end != tag.begin + 1) return false;
  const Token& word = tokens_[tag.begin];
  const std::string_view before = tag.begin > 0 ? std::string_view(tokens_[tag.begin - 1].text) : "";
  const bool inside = tag.begin > 0 && tokens_[tag.begin - 1].kind != Token::Kind::Mark;
  const auto is_capital = [](const Token& each) {
    return each.capital || each.text.size() < 4 || each.kind != Token::Kind::Word;
  };
  const bool proper = word.capital && inside && !std::ranges::all_of(tokens_, is_capital);
  const bool is_value = lexicon_.values.contains(word.singular);
  // An opening "when" asks for a date.
  if (word.text == "when" && tag.is("Skip"))
    return tag.begin == 0 && tag.end < tokens_.size() && english_.can_be(tokens_[1].text, "Skip") &&
           tokens_[1].text != "the" && tokens_[1].text != "we";
  if (word.text == "running" && tag.is("Soft")) return !english_.can_be(before, "Skip");
  if (is_out_of_place(tag)) return true;
  // "SAT" is no verb.
  if (tag.is("Soft") && (tag.sense == "relates" || tag.sense == "done")) return proper || is_no_verb(tag.begin);
  if (tag.is("Verb"))
    return !word.plural && word.text != "new" && english_.listed("origin", word.stem) && is_no_verb(tag.begin) &&
           (tag.end == tokens_.size() || !english_.can_be(tokens_[tag.end].text, "Unit"));
  // A polite word that the view has in a name is polite only at the start of a sentence.
  if (tag.is("Skip"))
    return tag.sense == "plain" && word.text.size() > 3 && inside && lexicon_.name_words.contains(word.singular) &&
           !english_.can_be(before, "Skip");
  // What we booked, or what was opened, need not be booked or open still.
  if (tag.is("Value") && word.past && before == "we" && english_.listed("origin", word.stem)) return true;
  // "Each state" is about the dimension, though some other has the value "state".
  if (tag.is("Value"))
    return !word.capital && (before == "each" || before == "per" || before == "by") &&
           std::ranges::contains(named_, std::pair(tag.begin, tag.end));
  if (tag.is("Operator")) return proper && is_value;
  // "Annual subscriptions" are those with that value.
  if (tag.is("Every")) {
    const auto has_value = [&](const Lexicon::Naming& noun) {
      return noun.member == kNone &&
             std::ranges::any_of(look_up(lexicon_.values, word.singular), [&](const auto& datum) {
               return lexicon_.profile.reaches(noun.table, lexicon_.profile.table_of(datum.dimension));
             });
    };
    return tag.end < tokens_.size() && std::ranges::any_of(look_up(lexicon_.names, tokens_[tag.end].stem), has_value);
  }
  // "Were declined" is the status, and "moved" is about the date of a move.
  const bool is_verb = (word.past && is_value) || lexicon_.date_cues.contains(word.stem);
  const bool is_name =
      english_.listed("grouping", std::string(before)) && std::ranges::contains(named_, std::pair(tag.begin, tag.end));
  const bool is_noun = is_name || (is_value && (proper || english_.listed("nominal", english_.stem(before))));
  return (tag.is("Change") || tag.is("Trend")) && (is_verb || is_noun);
}

void Tagger::drop_misleading_tags() {
  tags_ =
      tags_ | std::views::filter([&](const Phrase& tag) { return !misleads(tag); }) | std::ranges::to<std::vector>();
}

// Nothing of "everything but" or "running total" is skipped, nor the "under" of "under 500".
void Tagger::keep_operators_whole() {
  std::vector<std::pair<std::size_t, std::size_t>> operators;
  for (const Phrase& tag : tags_) {
    const bool amount =
        tag.end < tokens_.size() &&
        ((tokens_[tag.end].kind == Token::Kind::Number && !tokens_[tag.end].year) ||
         english_.can_be(tokens_[tag.end].text, "Money") || english_.can_be(tokens_[tag.end].text, "Number"));
    const bool phrase =
        tag.end - tag.begin > 1 &&
        (tag.is("AsOf") || tag.is("Sort") || (tag.is("Change") && tokens_[tag.begin].text == "their") ||
         tag.is("Not") || tag.is("AllTime") || tag.is("Running") || tag.is("Lag") || tag.is("Direction"));
    const bool edits =
        tag.is("Again") && tag.sense != "it" && tag.end - tag.begin > 1 && context_.situation.previous != nullptr;
    if (phrase || edits || (tag.is("Compare") && amount && tag.sense != "="))
      operators.emplace_back(tag.begin, tag.end);
  }
  std::erase_if(tags_, [&](const Phrase& tag) {
    const auto holds = [&](const auto& span) { return span.first <= tag.begin && tag.end <= span.second; };
    return (tag.is("Skip") || tag.is("Soft") || tag.is("Ranked")) && std::ranges::any_of(operators, holds);
  });
}

}  // namespace glossa::reader
