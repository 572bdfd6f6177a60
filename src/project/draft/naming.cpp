#include "project/draft/naming.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <span>

#include "base/embedded.h"
#include "base/text.h"

namespace glossa::project {
std::span<const EmbeddedFile> english_files();
}

namespace glossa::project::draft {
namespace {

struct WordLists {
  std::map<std::string, std::set<std::string>, std::less<>> lists;  // by singular()
  std::map<std::string, std::string> spelt_out;
  std::map<std::string, std::string> singulars;
  std::set<std::string> all;

  WordLists() {
    for (const auto range : std::views::split(english_files().front().text, '\n')) {
      const std::string_view line(range);
      if (line.empty() || line.starts_with('#')) continue;
      const std::string list(line.substr(0, line.find(':')));
      for (const auto entry : std::views::split(trim(line.substr(list.size() + 1)), ' '))
        add(list, std::string_view(entry));
    }
  }

  void add(const std::string& list, std::string_view entry) {
    const std::string word(entry.substr(0, entry.find('=')));
    if (entry.contains('=')) (list == "short" ? spelt_out : singulars)[word] = entry.substr(word.size() + 1);
    lists[list].insert(singular(word));
    all.insert(singular(word));
  }
};

const WordLists& word_lists() {
  static const WordLists kLists;
  return kLists;
}

bool is_known(const std::string& word, const std::set<std::string>& nouns) {
  return word_lists().all.contains(singular(word)) || nouns.contains(singular(word));
}

// The fewest known words that `run` is made of; none if it is not.
Words known_pieces(const std::string& run, const std::set<std::string>& nouns) {
  constexpr std::size_t kLongestRun = 64;
  static const std::set<std::string> kSmall = {"id", "no", "is", "at", "on", "of", "in", "by"};
  if (run.size() > kLongestRun) return {};
  std::vector<Words> best(run.size() + 1);
  for (std::size_t end = 1; end <= run.size(); ++end) {
    for (std::size_t begin = 0; begin < end; ++begin) {
      const std::string piece = run.substr(begin, end - begin);
      const bool fits =
          piece.size() < 3 ? kSmall.contains(piece) : is_known(piece, nouns) && (piece != "age" || begin == 0);
      if (!fits || (begin > 0 && best[begin].empty())) continue;
      if (!best[end].empty() && best[end].size() <= best[begin].size() + 1) continue;
      best[end] = best[begin];
      best[end].push_back(piece);
    }
  }
  return best.back();
}

// The same, else any word and a usual ending, else the run whole.
Words pieces_of(const std::string& run, const std::set<std::string>& nouns) {
  if (is_known(run, nouns)) return {run};
  if (Words pieces = known_pieces(run, nouns); !pieces.empty()) return pieces;
  for (const std::string& end : word_lists().lists.at("ending")) {
    if (run.size() >= end.size() + 4 && run.ends_with(end)) return {run.substr(0, run.size() - end.size()), end};
  }
  return {run};
}

// Apart at punctuation and where the case changes, as in "orderDate".
Words runs_of(const std::string& name) {
  std::string spaced;
  for (const char c : name) {
    if (c >= 'A' && c <= 'Z' && !spaced.empty() && spaced.back() >= 'a' && spaced.back() <= 'z') spaced += ' ';
    spaced += c == '%' ? " percent " : c == '#' ? " number " : std::string(1, c);
  }
  Words runs;
  for (const Word& word : words(spaced)) runs.push_back(word.text);
  return runs;
}

// As SBCUST in SBCUSTID and SBCUSTNAME: without it, most names are made of known words, and with it few are.
void drop_glued_prefix(std::vector<Words>& names, const std::set<std::string>& nouns) {
  if (names.size() < 3 || std::ranges::any_of(names, [](const Words& name) { return name.size() != 1; })) return;
  std::size_t shared = names[0][0].size();
  for (const Words& name : names) {
    const auto differs = std::ranges::mismatch(name[0], names[0][0]).in1;
    shared = std::min({shared, static_cast<std::size_t>(differs - name[0].begin()), name[0].size() - 1});
  }
  const auto known_after = [&](std::size_t skipped) {
    return std::ranges::count_if(
        names, [&](const Words& name) { return !known_pieces(name[0].substr(skipped), nouns).empty(); });
  };
  if (shared == 0 || 2 * known_after(shared) < std::ssize(names) || known_after(shared) <= known_after(0)) return;
  for (Words& name : names) name[0].erase(0, shared);
}

// As L_ in L_QUANTITY: a few letters that are no word, before most of the names.
void drop_short_prefix(std::vector<Words>& names, const std::set<std::string>& nouns) {
  std::map<std::string, std::size_t> uses;
  for (const Words& name : names) {
    if (name.size() > 1 && name[0].size() <= 3 && name[0] != "is" && name[0] != "has" && !is_known(name[0], nouns))
      ++uses[name[0]];
  }
  for (Words& name : names) {
    if (name.size() > 1 && uses[name[0]] > 1 && 5 * uses[name[0]] >= 3 * names.size()) name.erase(name.begin());
  }
}

}  // namespace

bool is_listed(std::string_view list, std::string_view word) {
  return word_lists().lists.find(list)->second.contains(singular(word));
}

bool has_listed(std::string_view list, const Words& words) {
  return std::ranges::any_of(words, [&](const std::string& word) { return is_listed(list, word); });
}

bool ends_listed(std::string_view list, const Words& words) { return !words.empty() && is_listed(list, words.back()); }

bool is_common_word(const std::string& word) { return is_known(word, {}); }

std::vector<Words> read_names(const std::vector<std::string>& names, const std::set<std::string>& nouns) {
  std::vector<Words> runs;
  runs.reserve(names.size());
  for (const std::string& name : names) runs.push_back(runs_of(name));
  drop_glued_prefix(runs, nouns);
  drop_short_prefix(runs, nouns);
  std::vector<Words> all;
  for (const Words& name : runs) {
    Words& spelt = all.emplace_back();
    for (const std::string& run : name) {
      for (const std::string& word : pieces_of(run, nouns))
        spelt.push_back(word_lists().spelt_out.contains(word) ? word_lists().spelt_out.at(word) : word);
    }
    if (spelt.empty()) spelt.emplace_back("unnamed");
  }
  return all;
}

bool identifies(const Words& name) {
  const bool plural = singular(name.back()) != name.back() && name.back().ends_with('s');
  const bool ends_so = !plural && (ends_listed("surrogate", name) || ends_listed("identifier", name));
  return ends_so || name.front() == "id" || name.front() == "fk";
}

Words stem_of(Words name) {
  if (!identifies(name)) return name;
  if (name.front() == "id" || name.front() == "fk") name.erase(name.begin());
  if (ends_listed("surrogate", name) || ends_listed("identifier", name)) name.pop_back();
  return name;
}

Words one_of(Words noun) {
  if (noun.empty()) return noun;
  std::string& word = noun.back();
  const auto ends = [&](std::string_view end) { return word.size() > end.size() && word.ends_with(end); };
  if (word_lists().singulars.contains(word)) {
    word = word_lists().singulars.at(word);
  } else if (ends("ies")) {
    word.replace(word.size() - 3, 3, "y");
  } else if (ends("sses") || ends("xes") || ends("ches") || ends("shes")) {
    word.resize(word.size() - 2);
  } else if (ends("s") && !ends("ss") && !ends("us") && !ends("is")) {
    word.pop_back();
  }
  return noun;
}

bool ends_alike(const Words& words, const Words& end) {
  const auto same = [](const std::string& one, const std::string& other) { return one_of({one}) == one_of({other}); };
  return !end.empty() && end.size() <= words.size() && std::equal(end.rbegin(), end.rend(), words.rbegin(), same);
}

bool is_alike(const Words& one, const Words& other) { return one.size() == other.size() && ends_alike(one, other); }

std::string joined(const Words& words, std::string_view between) { return fmt::to_string(fmt::join(words, between)); }

}  // namespace glossa::project::draft
