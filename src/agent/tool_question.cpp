#include "agent/tool_question.h"

#include <algorithm>
#include <span>

#include "agent/english.h"
#include "base/text.h"

namespace glossa::agent {
namespace {

using Texts = std::vector<std::string>;
using Words = std::span<const Word>;

constexpr std::size_t kMaxAskedWords = 6;

Texts section(std::string_view heading) { return english_section("tools.txt", heading); }

struct English {
  Texts openings = section("[openings]");
  Texts frames = section("[frames]");
  Texts follow_ups = section("[follow-ups]");
  Texts places = section("[frames of places]");
  Texts overlaps = section("[overlaps]");
  Texts verb_endings = section("[verb endings]");
  Texts doer_endings = section("[doer endings]");
  Texts distributors = section("[distributors]");
  Texts tool_verbs = section("[verbs of tools]");
  Texts finder_verbs = section("[verbs of finders]");
  Texts finder_arguments = section("[arguments of finders]");
  Texts labels = section("[labels]");
};

const English& english() {
  static const English kEnglish;
  return kEnglish;
}

bool includes(const Texts& all, const Texts& some) {
  return std::ranges::all_of(some, [&](const std::string& word) { return std::ranges::contains(all, word); });
}

// getOpenTickets has three words.
Texts name_stems(const std::string& name) {
  std::string spaced;
  for (const char c : name) {
    if (!spaced.empty() && c >= 'A' && c <= 'Z' && spaced.back() >= 'a' && spaced.back() <= 'z') spaced += ' ';
    spaced += c;
  }
  return stems(spaced);
}

// The ways in which one frame fits the words from some point to the end.
class Fitting {
 public:
  Fitting(const std::string& question, const std::string& frame, std::vector<ToolQuestion>& found)
      : question_(question), frame_(frame), parts_(words(frame)), found_(found) {}

  void fit(Words rest, std::size_t index = 0) {
    if (index == parts_.size()) {
      if (rest.empty()) accept();
      return;
    }
    const char slot = frame_[parts_[index].begin];
    if (slot != 'A' && slot != 'S' && slot != 'V') {
      if (!rest.empty() && rest.front().text == parts_[index].text) fit(rest.subspan(1), index + 1);
      return;
    }
    const std::size_t most = std::min(rest.size(), slot == 'V' ? 1 : slot == 'A' ? kMaxAskedWords : rest.size());
    for (std::size_t count = 1; count <= most; ++count) {
      (slot == 'S' ? subject_ : asked_) = rest.first(count);
      is_verb_ |= slot == 'V';
      fit(rest.subspan(count), index + 1);
    }
  }

 private:
  // With the marks that cling to its ends, such as those of "-5%" and "C++", but not the question's own.
  std::string typed(Words span) const {
    constexpr std::string_view kMarks = "+-%#)($<>=";
    std::size_t begin = span.front().begin;
    std::size_t end = span.back().end;
    while (begin > 0 && kMarks.contains(question_[begin - 1])) --begin;
    while (end < question_.size() && kMarks.contains(question_[end])) ++end;
    return question_.substr(begin, end - begin);
  }

  void accept() {
    Words subject = subject_;
    for (const std::string& distributor : english().distributors) {
      const std::vector<Word> lead = words(distributor);
      if (subject.size() > lead.size() &&
          std::ranges::equal(subject.first(lead.size()), lead, {}, &Word::text, &Word::text)) {
        subject = subject.subspan(lead.size());
      }
    }
    if (!is_verb_)
      return found_.push_back({asked_.empty() ? "" : typed(asked_), typed(subject), false,
                               std::ranges::contains(english().places, frame_)});
    const std::string& verb = asked_.front().text;
    for (const std::string& ending : english().verb_endings) {
      if (!verb.ends_with(ending)) continue;
      for (const std::string& doer : english().doer_endings) {
        found_.push_back({verb.substr(0, verb.size() - ending.size()) + doer, typed(subject), true});
      }
    }
  }

  const std::string& question_;
  const std::string& frame_;
  std::vector<Word> parts_;
  std::vector<ToolQuestion>& found_;
  Words asked_;
  Words subject_;
  bool is_verb_ = false;
};

}  // namespace

Texts stems(std::string_view text) {
  Texts all;
  for (const Word& word : words(text)) all.push_back(singular(word.text));
  return all;
}

std::vector<ToolQuestion> read_tool_questions(const std::string& question) {
  constexpr std::size_t kMaxWords = 60;
  const std::vector<Word> all = words(question);
  std::vector<ToolQuestion> found;
  if (all.size() > kMaxWords) return found;
  const auto opening =
      std::ranges::find_if(all, [](const Word& word) { return !std::ranges::contains(english().openings, word.text); });
  // A word that may open a question may also start its frame, or a name.
  for (auto skipped = opening - all.begin(); skipped >= 0; --skipped) {
    for (const std::string& frame : english().frames) Fitting(question, frame, found).fit(Words(all).subspan(skipped));
  }
  return found;
}

std::string new_subject(const std::string& reply) {
  const std::vector<Word> all = words(reply);
  std::vector<ToolQuestion> found;
  for (const std::string& frame : english().follow_ups) Fitting(reply, frame, found).fit(all);
  return found.empty() ? "" : found.front().subject;
}

bool asks_for_overlap(const std::string& subject) {
  return std::ranges::find_first_of(english().overlaps, stems(subject)) != english().overlaps.end();
}

Texts topic_of(const std::string& tool, const Texts& arguments) {
  Texts said = english().tool_verbs;
  for (const std::string& argument : arguments) said.append_range(name_stems(argument));
  Texts topic = name_stems(tool);
  std::erase_if(topic, [&](const std::string& word) { return std::ranges::contains(said, word); });
  return topic;
}

bool name_covers(const std::string& tool, const Texts& arguments, const std::string& asked) {
  const Texts topic = topic_of(tool, arguments);
  return !topic.empty() && includes(stems(asked), topic) && includes(topic, stems(asked));
}

bool is_finder(const std::string& tool, const std::string& argument, const std::string& key) {
  const Texts topic = topic_of(tool, english().finder_arguments);
  const Texts sought = name_stems(argument);
  return std::ranges::find_first_of(english().finder_verbs, name_stems(tool)) != english().finder_verbs.end() &&
         !sought.empty() && std::ranges::contains(english().finder_arguments, sought.back()) && !topic.empty() &&
         includes(name_stems(key), topic);
}

bool is_label(const std::string& field) {
  const Texts all = name_stems(field);
  return !all.empty() && std::ranges::contains(english().labels, all.back());
}

}  // namespace glossa::agent
