// Text that is compared with other text, not parsed: replies, verified questions and a view's free-text rules.

#include "reader/replies.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "reader/english.h"
#include "reader/tagger.h"

namespace glossa::reader {
namespace {

// The words of a text, without the fixed phrases that `idle` passes.
Tokens words_without(std::string_view text, const std::function<bool(const English::Sense&)>& idle) {
  const Tokens tokens = tokenize(text);
  Tokens kept;
  for (std::size_t at = 0; at < tokens.size();) {
    std::size_t length = std::min(English::kLongestPhrase, tokens.size() - at);
    const auto senses = [&] {
      return English::get().senses(joined(std::span(tokens).subspan(at, length), &Token::text));
    };
    while (length > 0 && std::ranges::none_of(senses(), idle)) --length;
    if (length == 0) kept.push_back(tokens[at]);
    at += std::max<std::size_t>(length, 1);
  }
  return kept;
}

bool is_skipped(const English::Sense& sense) { return sense.category == "Skip"; }

bool is_courtesy(const English::Sense& sense) {
  constexpr std::array<std::string_view, 8> kSenses{"plain", "we", "article", "a", "stop", "show", "list", "which"};
  return is_skipped(sense) && std::ranges::contains(kSenses, sense.sense);
}

std::vector<std::string> sentences_of(std::string_view text) {
  std::vector<std::string> sentences;
  for (std::size_t begin = 0, at = 0; at <= text.size(); ++at) {
    const bool stop =
        at < text.size() && text[at] == '.' && (at + 1 == text.size() || text[at + 1] == ' ' || text[at + 1] == '\n');
    const bool item =
        at < text.size() && text[at] == '\n' && !(at + 1 < text.size() && text[at + 1] >= 'a' && text[at + 1] <= 'z');
    if (at < text.size() && !stop && !item) continue;
    const std::string_view sentence = trim(text.substr(begin, at - begin + (stop ? 1 : 0)));
    if (words(sentence).size() > 1) sentences.push_back(printable(sentence.substr(sentence.starts_with("- ") ? 2 : 0)));
    begin = at + 1;
  }
  return sentences;
}

// A rule is at stake if it tests rows that the analysis reads and does not test itself, or if it redefines one of the
// figures. A rule that names figures is about those alone.
bool is_at_stake(const std::string& rule, const Lexicon& lexicon, const semantic::Analysis& analysis) {
  const Situation situation;
  const Context context{lexicon, situation, rule, tokenize(rule)};
  const Profile& profile = lexicon.profile;
  const std::vector<MemberId> measured = semantic::measured_members(analysis);
  const std::vector<MemberId> others = semantic::other_members(analysis);
  std::vector<TableId> tables;
  for (const semantic::Measure& measure : analysis.measures) {
    for (const semantic::Measure* leaf : semantic::leaves(measure))
      tables.append_range(semantic::anchors(profile.view, *leaf));
  }
  for (const semantic::Group& group : analysis.groups) {
    if (analysis.measures.empty()) tables.push_back(profile.table_of(group.member));
  }
  const auto reads = [&](TableId table) {
    return table != kNone && std::ranges::any_of(tables, [&](TableId own) { return profile.reaches(own, table); });
  };
  const auto says = [&](std::string_view list) {
    return std::ranges::any_of(context.tokens,
                               [&](const Token& token) { return English::get().listed(list, token.stem); });
  };
  bool names_figure = false;
  bool names_ours = false;
  bool tests = false;
  bool names_field = false;
  bool names_table = false;
  bool spelt_out = false;
  bool names_date = false;
  for (const Phrase& phrase : tag(context)) {
    names_table = names_table || (phrase.is("Entity") && !phrase.verb && reads(phrase.table));
    if (phrase.member == kNone || phrase.doubtful || phrase.needs_name || phrase.weak) continue;
    if (phrase.is("DateField")) names_date = true;
    if (phrase.is("Measure") && !phrase.verb) {
      names_figure = true;
      names_ours = names_ours || std::ranges::any_of(measured, [&](MemberId id) {
                     return id == phrase.member || profile.is_built_on(id, phrase.member);
                   });
    } else if (reads(profile.table_of(phrase.member)) && !std::ranges::contains(measured, phrase.member)) {
      const bool handled = std::ranges::contains(others, phrase.member) &&
                           (phrase.is("DateField") ||
                            std::ranges::contains(analysis.conditions, phrase.member, &semantic::Condition::member));
      spelt_out = spelt_out || handled;
      tests = tests || (!handled && (phrase.is("Value") || phrase.is("Cond")));
      names_field = names_field || (!handled && !phrase.is("Value") && !phrase.is("Cond"));
    }
  }
  if (names_figure && !names_ours) return false;
  const bool dated = std::ranges::any_of(others, [&](MemberId id) { return profile.view.members[id].is_time; });
  if (names_date && !tests) return dated && names_field && !spelt_out;
  if (tests) return names_ours || says("restrictive");
  return says("restrictive") && !says("formatting") && !spelt_out && (names_field || names_ours || names_table);
}

// "The list", "how many", "the last one".
const Reading::Choice* chosen_by_kind(std::string_view reply, const Reading& asked) {
  const auto idle = [](const English::Sense& sense) {
    return is_skipped(sense) && sense.sense != "list" && sense.sense != "plain";
  };
  const std::string said = joined(tokenize(reply), &Token::singular);
  const std::string kept = said.starts_with("how ") ? said : joined(words_without(reply, idle), &Token::singular);
  const std::string_view kind = English::get().sense_as(kept, "Reply");
  if (kind.empty() || asked.choices.size() < 2) return nullptr;
  if (kind == "last") return &asked.choices.back();
  const auto fits = [&](const Reading::Choice& each) { return each.analysis.measures.empty() == (kind == "list"); };
  return std::ranges::count_if(asked.choices, fits) == 1 ? &*std::ranges::find_if(asked.choices, fits) : nullptr;
}

}  // namespace

const Reading::Choice* chosen_by(std::string_view reply, const Reading& asked) {
  const English& english = English::get();
  const auto is_assent = [](const English::Sense& sense) { return sense.category == "Assent"; };
  const auto idle = [&](const English::Sense& sense) {
    return is_skipped(sense) || is_assent(sense) || sense.category == "Choosing";
  };
  if (const Reading::Choice* choice = chosen_by_kind(reply, asked)) return choice;
  const Tokens said = words_without(reply, idle);
  if (said.empty()) {
    const bool assents = words_without(reply, is_assent).size() < tokenize(reply).size();
    return assents && asked.choices.size() == 1 ? asked.choices.data() : nullptr;
  }
  if (asked.about_rules) return nullptr;
  std::vector<const Reading::Choice*> fitting;
  for (std::size_t at = 0; at < asked.choices.size(); ++at) {
    const std::string number = std::to_string(at + 1);
    const auto is_its_place = [&](const English::Sense& sense) {
      return sense.category == "Ordinal" && sense.sense == number;
    };
    if (said.size() == 1 && (said[0].text == number || std::ranges::any_of(english.senses(said[0].text), is_its_place)))
      return &asked.choices[at];
    const Tokens label = tokenize(asked.choices[at].label);
    const auto in_label = [&](const Token& word) { return std::ranges::contains(label, word.stem, &Token::stem); };
    if (std::ranges::all_of(said, in_label)) fitting.push_back(&asked.choices[at]);
  }
  return fitting.size() == 1 && asked.choices.size() > 1 ? fitting[0] : nullptr;
}

bool same_meaning(std::string_view a, std::string_view b, const Vocabulary& vocabulary, const Situation& situation) {
  if (a.size() > kMaxQuestionBytes || b.size() > kMaxQuestionBytes) return false;
  const auto gist = [](std::string_view text) {
    const auto idle = [](const English::Sense& sense) { return is_courtesy(sense) || sense.sense == "verb"; };
    std::vector<std::string> kept;
    for (const Token& word : words_without(text, idle)) {
      if (word.text != ",") kept.push_back(word.text);
    }
    return kept;
  };
  if (!gist(a).empty() && gist(a) == gist(b)) return true;
  const Situation alone{.today = situation.today, .fiscal_first_month = situation.fiscal_first_month};
  const Reading first = read(a, vocabulary, alone);
  if (first.outcome != Reading::Outcome::Answer) return false;
  const Reading second = read(b, vocabulary, alone);
  return second.outcome == Reading::Outcome::Answer && first.analysis == second.analysis;
}

std::vector<std::string> rules_at_stake(const Vocabulary& vocabulary, const semantic::Analysis& analysis) {
  std::vector<std::string> rules = sentences_of(vocabulary.view().sql_instructions);
  rules.append_range(sentences_of(vocabulary.view().question_instructions));
  std::erase_if(rules, [&](const std::string& rule) { return !is_at_stake(rule, vocabulary.lexicon(), analysis); });
  return rules;
}

Reading ask_about_rules(Reading answer, const std::vector<std::string>& rules, const Vocabulary& vocabulary) {
  const std::string label = semantic::restate(vocabulary.view(), answer.analysis);
  answer.outcome = Reading::Outcome::Clarify;
  answer.about_rules = true;
  answer.choices = {{label, answer.analysis}};
  answer.message = fmt::format(
      "The view has a rule that I can't apply without a model: \"{}\"\n"
      "Ask again with the rule spelt out, or say \"answer anyway\" for {}.",
      fmt::join(rules, " "), label);
  return answer;
}

bool asks_for_examples(std::string_view question) {
  const auto is_help = [](const English::Sense& sense) { return sense.category == "Help"; };
  const auto idle = [&](const English::Sense& sense) { return is_help(sense) || is_skipped(sense); };
  return words_without(question, idle).empty() && words_without(question, is_help).size() < tokenize(question).size();
}

}  // namespace glossa::reader
