// There is no dictionary to tell a typo from a real word that the view lacks, so only the plainest are corrected.

#include <algorithm>

#include "reader/english.h"
#include "reader/tagger.h"

namespace glossa::reader {
namespace {

constexpr std::size_t kLongestWord = 24;

struct Edit {
  std::string word;
  bool slip = false;  // of a kind that seldom turns one real word into another
};

// The first letter is never in doubt, and the shorter the word, the fewer kinds of edit are tried.
std::vector<Edit> edits_of(const std::string& word) {
  std::vector<Edit> edits;
  const std::size_t size = word.size();
  for (std::size_t at = 1; at <= size; ++at) {
    const std::string head = word.substr(0, at);
    if (at + 1 < size) edits.push_back({head + word[at + 1] + word[at] + word.substr(at + 2), true});
    if (size < 5) continue;
    const bool doubled = at < size && word[at] == word[at - 1];
    if (doubled || (at + 1 < size && size > 5)) edits.push_back({head + word.substr(at + 1), doubled});
    for (char letter = 'a'; letter <= 'z'; ++letter) {
      if (at < size || size > 5) edits.push_back({head + letter + word.substr(at), at < size});
      if (at + 1 < size && size > 6 && letter != word[at]) edits.push_back({head + letter + word.substr(at + 1)});
    }
  }
  return edits;
}

bool in_values(const Lexicon& lexicon, const std::string& singular) {
  return lexicon.values.contains(singular) || lexicon.value_words.contains(singular);
}

bool is_known(const Token& token, const Lexicon& lexicon) {
  const English& english = English::get();
  return english.knows(token.text) || english.listed("real", token.singular) || english.listed("origin", token.stem) ||
         lexicon.stems.contains(token.stem) || lexicon.verbs.contains(token.stem) ||
         lexicon.value_stems.contains(token.stem) || in_values(lexicon, token.singular);
}

void correct(Token& token, const Lexicon& lexicon) {
  const English& english = English::get();
  std::optional<Edit> best;
  bool best_is_name = false;
  for (Edit& edit : edits_of(token.text)) {
    edit.word = edit.word.size() > 5 ? std::string(english.spelling(edit.word)) : edit.word;
    const std::string singular = edit.word.ends_with('s') ? english.singular(edit.word) : edit.word;
    // Mistaking a word for one that is skipped would drop it.
    const bool skipped = english.can_be(edit.word, "Soft") || (english.can_be(edit.word, "Skip") && !edit.slip);
    const bool name = lexicon.name_words.contains(singular) || (english.knows(edit.word) && !skipped && edit.slip);
    if (!name && !in_values(lexicon, singular)) continue;
    if (best && english.stem(best->word) != english.stem(edit.word)) return;
    if (!best || edit.slip) best = std::move(edit);
    best_is_name = best_is_name || name;
  }
  if (!best) return;
  token.spell(best->word);
  token.corrected = true;
  token.doubtful = !best_is_name && !best->slip;
}

// "Takings" for revenue, where the view has no takings. "Net income" is not net revenue.
bool reword(Token& token, const Token* before, const Lexicon& lexicon) {
  const English& english = English::get();
  if (lexicon.name_words.contains(token.singular) || in_values(lexicon, token.singular)) return false;
  for (const English::Group& group : english.alike()) {
    if (std::ranges::none_of(group,
                             [&](std::string_view word) { return word == token.text || word == token.singular; }))
      continue;
    const auto known = std::ranges::find_if(
        group, [&](std::string_view word) { return lexicon.name_words.contains(english.singular(word)); });
    const bool qualified = before != nullptr && (before->text == "net" || before->text == "gross");
    if (known == group.end() || qualified || english.knows(token.text)) return false;
    const bool plural = token.plural;
    token.spell(*known);
    token.plural = plural;
    token.reworded = true;
    return true;
  }
  return false;
}

// "How old" asks for the age, and what "stock is worth" for the stock value, where the view has such names.
bool name_quality(Token& token, const Token& before, const Lexicon& lexicon) {
  const English& english = English::get();
  const std::string noun(english.sense_as(token.text, "Asks"));
  if (noun.empty() || !lexicon.names.contains((before.text == "how" ? "" : before.stem + " ") + english.stem(noun)))
    return false;
  token.spell(noun);
  token.reworded = true;
  return true;
}

}  // namespace

void correct_typos(Tokens& tokens, const Lexicon& lexicon) {
  // A question with more unknown words than this is about something else.
  int tries = 4;
  for (Token& token : tokens) {
    const Token* before = &token == tokens.data() ? nullptr : &token - 1;
    if ((before != nullptr && name_quality(token, *before, lexicon)) || reword(token, before, lexicon)) continue;
    const bool letters = std::ranges::all_of(token.text, [](char c) { return c >= 'a' && c <= 'z'; });
    if (!letters || token.text.size() < 4 || token.text.size() > kLongestWord || is_known(token, lexicon)) continue;
    if (tries-- > 0) correct(token, lexicon);
  }
}

}  // namespace glossa::reader
