#include "agent/meaning_question.h"

#include <algorithm>
#include <set>

#include "agent/english.h"
#include "base/text.h"

namespace glossa::agent {
namespace {

std::vector<std::string> section(std::string_view heading) { return english_section("meaning.txt", heading); }

std::vector<std::vector<Word>> patterns_in(const char* heading) {
  std::vector<std::vector<Word>> patterns;
  for (const std::string& line : section(heading)) patterns.push_back(words(line));
  return patterns;
}

struct English {
  std::vector<std::string> explicit_cues = section("[explicit]");
  std::vector<std::string> possible_cues = section("[possible]");
  std::vector<std::string> bare_frames = section("[bare]");
  std::vector<std::string> links = section("[links]");
  std::vector<std::string> filler = section("[filler]");
  std::vector<std::string> asides = section("[asides]");
  std::vector<std::pair<Aspect, std::vector<std::vector<Word>>>> patterns = {
      {Aspect::Inputs, patterns_in("[inputs]")},     {Aspect::Dependents, patterns_in("[dependents]")},
      {Aspect::Policies, patterns_in("[policies]")}, {Aspect::Governed, patterns_in("[governed]")},
      {Aspect::Places, patterns_in("[places]")},     {Aspect::Relationships, patterns_in("[relationships]")}};
};

const English& english() {
  static const English kEnglish;
  return kEnglish;
}

// Whether the cue's words stand in `frame` in that order.
bool has_cue(const std::vector<std::string>& frame, const std::string& cue) {
  auto at = frame.begin();
  for (const Word& word : words(cue)) {
    at = std::find(at, frame.end(), word.text);
    if (at == frame.end()) return false;
    ++at;
  }
  return true;
}

bool is_frame_word(const std::string& word) {
  static const std::set<std::string> kWords = [] {
    std::set<std::string> all;
    for (const auto* list : {&english().explicit_cues, &english().possible_cues, &english().links, &english().filler}) {
      for (const std::string& entry : *list) {
        for (const Word& part : words(entry)) all.insert(part.text);
      }
    }
    return all;
  }();
  return kWords.contains(word);
}

// Words that are not the question's frame, with nothing but spaces between them.
struct Run {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::vector<const ontology::Node*> nodes;
  bool linked = false;  // only words such as "of" stand between it and the run before
};

std::vector<Run> find_runs(std::string_view question, const std::vector<ontology::Mention>& mentions,
                           std::vector<std::string>& frame) {
  std::vector<Run> runs;
  bool adjacent = false;
  bool linked = false;
  for (const Word& word : words(question)) {
    const bool mentioned = std::ranges::any_of(mentions, [&](const ontology::Mention& mention) {
      return mention.begin <= word.begin && word.end <= mention.end;
    });
    if (!mentioned && is_frame_word(word.text)) {
      frame.push_back(word.text);
      linked = (adjacent || linked) && std::ranges::contains(english().links, word.text);
      adjacent = false;
      continue;
    }
    if (!adjacent ||
        question.substr(runs.back().end, word.begin - runs.back().end).find_first_of(",;?") != question.npos) {
      runs.push_back({.begin = word.begin, .linked = linked && !adjacent});
    }
    runs.back().end = word.end;
    adjacent = true;
  }
  for (Run& run : runs) {
    for (const ontology::Mention& mention : mentions) {
      if (mention.begin == run.begin && mention.end == run.end) run.nodes = mention.nodes;
    }
  }
  return runs;
}

// "How does Finance define X": a run that names a domain of another run's nodes narrows them to it.
bool narrows(std::string_view phrase, std::vector<Run>& runs) {
  const auto elsewhere = [&](const ontology::Node* node) { return fold(node->domain) != fold(phrase); };
  bool used = false;
  for (Run& run : runs) {
    if (std::ranges::all_of(run.nodes, elsewhere)) continue;
    std::erase_if(run.nodes, elsewhere);
    used = true;
  }
  return used;
}

// Matches a question against one pattern, from both ends towards the X in it.
class PatternMatch {
 public:
  PatternMatch(std::string_view question, const std::vector<ontology::Mention>& mentions)
      : question_(question), mentions_(mentions), all_(words(question)) {}

  std::optional<MeaningQuestion::Subject> subject(const std::vector<Word>& parts) const {
    const auto x = std::ranges::find(parts, "x", &Word::text);
    const auto first = consume(all_.begin(), all_.end(), parts.begin(), x);
    if (!first) return std::nullopt;
    const auto last =
        consume(all_.rbegin(), std::reverse_iterator(*first), parts.rbegin(), std::reverse_iterator(x + 1));
    if (!last) return std::nullopt;
    const std::size_t begin = (*first)->begin;
    const std::size_t end = (*last)->end;
    MeaningQuestion::Subject found{std::string(question_.substr(begin, end - begin))};
    for (const ontology::Mention& mention : mentions_) {
      if (mention.begin == begin && mention.end == end) found.nodes = mention.nodes;
    }
    return found;
  }

 private:
  bool is_skipped(const Word& word) const {
    const auto covers = [&](const ontology::Mention& one) { return one.begin <= word.begin && word.end <= one.end; };
    const auto lists = [&](const auto* list) { return std::ranges::contains(*list, word.text); };
    return std::ranges::none_of(mentions_, covers) &&
           std::ranges::any_of(std::array{&english().filler, &english().links, &english().asides}, lists);
  }

  // The first word of the subject, past the wanted words and the filler around them.
  template <class Words>
  std::optional<Words> consume(Words at, const Words& end, Words wanted, const Words& last_wanted) const {
    for (; at != end; ++at) {
      if (wanted != last_wanted && singular(at->text) == singular(wanted->text)) {
        ++wanted;
      } else if (!is_skipped(*at)) {
        break;
      }
    }
    return at != end && wanted == last_wanted ? std::optional(at) : std::nullopt;
  }

  std::string_view question_;
  const std::vector<ontology::Mention>& mentions_;
  std::vector<Word> all_;
};

// The first pattern that leaves a node as its subject, else the first that fits at all.
std::optional<MeaningQuestion> read_graph_question(std::string_view question,
                                                   const std::vector<ontology::Mention>& mentions) {
  const PatternMatch match(question, mentions);
  std::optional<MeaningQuestion> unknown;
  for (const auto& [aspect, patterns] : english().patterns) {
    for (const std::vector<Word>& pattern : patterns) {
      const std::optional<MeaningQuestion::Subject> subject = match.subject(pattern);
      if (subject && !subject->nodes.empty()) return MeaningQuestion{{*subject}, aspect};
      if (subject && !unknown) unknown = {{*subject}, aspect};
    }
  }
  return unknown;
}

}  // namespace

bool MeaningQuestion::all_known() const {
  return std::ranges::none_of(subjects, [](const Subject& subject) { return subject.nodes.empty(); });
}

std::optional<MeaningQuestion> read_meaning_question(std::string_view question,
                                                     const std::vector<ontology::Mention>& mentions, bool assume) {
  std::optional<MeaningQuestion> about_links = read_graph_question(question, mentions);
  if (about_links && about_links->all_known()) return about_links;
  std::vector<std::string> frame;
  std::vector<Run> runs = find_runs(question, mentions, frame);
  const auto text_of = [&](const Run& run) { return question.substr(run.begin, run.end - run.begin); };
  for (std::size_t i = runs.size(); i-- > 0;) {
    const bool is_domain = runs[i].nodes.empty() && narrows(text_of(runs[i]), runs);
    if (!is_domain && runs[i].linked) runs[i - 1] = {runs[i - 1].begin, runs[i].end, {}, runs[i - 1].linked};
    if (is_domain || runs[i].linked) runs.erase(runs.begin() + static_cast<std::ptrdiff_t>(i));
  }
  if (runs.empty()) return about_links;

  MeaningQuestion meaning;
  for (const Run& run : runs) meaning.subjects.push_back({std::string(text_of(run)), run.nodes});
  const auto cued = [&](const std::string& cue) { return has_cue(frame, cue); };
  const auto is_whole_frame = [&](const std::string& cue) { return cued(cue) && words(cue).size() == frame.size(); };
  const bool certain = std::ranges::any_of(english().explicit_cues, cued);
  const bool possible = assume || std::ranges::any_of(english().possible_cues, cued) ||
                        std::ranges::any_of(english().bare_frames, is_whole_frame);
  if (std::ranges::any_of(frame, [](const std::string& word) { return word.starts_with("differ"); }))
    meaning.aspect = Aspect::Difference;
  return certain || (possible && meaning.all_known()) ? std::optional(meaning) : about_links;
}

}  // namespace glossa::agent
