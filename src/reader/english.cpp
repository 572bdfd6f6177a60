#include "reader/english.h"

#include <algorithm>
#include <charconv>

#include "base/text.h"

namespace glossa::reader {
namespace {

English::Group split(std::string_view text, std::string_view separator) {
  English::Group parts;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    if (end > 0) parts.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + separator.size(), text.size()));
  }
  return parts;
}

English::Group lines_of(std::string_view path) {
  English::Group lines = split(std::ranges::find(english_files(), path, &EmbeddedFile::path)->text, "\n");
  std::erase_if(lines, [](std::string_view line) { return line.starts_with('#'); });
  return lines;
}

// "kind name: a | b"
struct Entry {
  std::string_view kind;
  std::string_view name;
  English::Group items;

  explicit Entry(std::string_view line) {
    const std::size_t colon = line.find(": ");
    const English::Group head = split(line.substr(0, colon), " ");
    kind = head[0];
    name = head.size() > 1 ? head[1] : "";
    items = split(line.substr(colon + 2), " | ");
  }
};

Exclusion read_exclusion(const Entry& entry) {
  std::string_view name = entry.name;
  const auto cut_at = [&](char mark) {
    const std::size_t at = name.find(mark);
    const std::string_view tail = at == std::string_view::npos ? "" : name.substr(at + 1);
    name = name.substr(0, at);
    return tail;
  };
  Exclusion made{.after = entry.kind == "after",
                 .of_words = !name.ends_with('+'),
                 .of_phrases = name.ends_with('+') || name.ends_with('*'),
                 .neighbours = entry.items};
  name.remove_suffix(made.of_phrases ? 1 : 0);
  made.word = cut_at('=');
  made.sense = cut_at('.');
  made.category = name;
  return made;
}

template <class Map>
std::string_view mapped(const Map& map, std::string_view key, std::string_view otherwise) {
  const auto found = map.find(key);
  return found == map.end() ? otherwise : found->second;
}

}  // namespace

const English& English::get() {
  static const English english;
  return english;
}

English::English() {
  senses_.reserve(2048);
  words_.reserve(2048);
  for (const std::string_view line : lines_of("words.txt")) {
    const Entry entry(line);
    for (const std::string_view phrase : entry.items) {
      senses_[phrase].push_back({entry.kind, entry.name});
      for (const std::string_view word : split(phrase, " ")) words_.insert(word);
    }
  }
  for (const std::string_view line : lines_of("columns.txt")) {
    const Entry entry(line);
    for (const std::string_view phrase : entry.items) column_senses_[phrase].push_back({entry.kind, entry.name});
  }
  for (const std::string_view line : lines_of("forms.txt")) {
    const Entry entry(line);
    add_form(entry.kind, entry.name, entry.items);
  }
  for (const std::string_view line : lines_of("grammar.txt")) add_rule(line);
  for (const std::string_view line : lines_of("neighbours.txt")) exclusions_.push_back(read_exclusion(Entry(line)));
}

void English::add_form(std::string_view kind, std::string_view name, const Group& words) {
  if (kind == "kin" || kind == "alike" || kind == "same") {
    (kind == "kin" ? kin_ : kind == "alike" ? alike_ : same_).push_back(words);
  } else if (kind == "code") {
    codes_.emplace_back(name, words);
  } else if (kind == "list") {
    // Real words are told apart letter by letter.
    for (const std::string_view word : words) lists_[name].insert(name == "real" ? singular(word) : stem(word));
  } else {
    for (const std::string_view word : words) forms_[kind][word] = name;
  }
}

void English::add_rule(std::string_view line) {
  const std::size_t colon = line.rfind(" : ");
  const Group left = split(line.substr(0, colon), " ");
  Group right = split(line.substr(colon + 3), " ");
  Rule rule{.category = left[0], .builder = right[0]};
  if (right.back().starts_with('@')) {
    std::from_chars(right.back().begin() + 1, right.back().end(), rule.cost);
    right.pop_back();
  }
  if (right.size() > 1) rule.argument = right[1];
  for (std::string_view element : std::span(left).subspan(2)) {
    const bool optional = element.ends_with('?');
    element.remove_suffix(optional ? 1 : 0);
    rule.elements.push_back({split(element, "|"), optional});
    words_.insert(rule.elements.back().choices.begin(), rule.elements.back().choices.end());
  }
  for (const std::string_view symbol : rule.elements[0].choices) starts_[symbol].push_back(rules_.size());
  rules_.push_back(std::move(rule));
}

std::span<const English::Sense> English::senses(std::string_view phrase) const {
  const auto found = senses_.find(phrase);
  return found == senses_.end() ? std::span<const Sense>() : found->second;
}

std::span<const English::Sense> English::column_senses(std::string_view phrase) const {
  const auto found = column_senses_.find(phrase);
  return found == column_senses_.end() ? std::span<const Sense>() : found->second;
}

bool English::can_be(std::string_view phrase, std::string_view category) const {
  return std::ranges::contains(senses(phrase), category, &Sense::category);
}

std::string_view English::sense_as(std::string_view phrase, std::string_view category) const {
  const std::span<const Sense> all = senses(phrase);
  const auto found = std::ranges::find(all, category, &Sense::category);
  return found == all.end() ? "" : found->sense;
}

std::span<const std::size_t> English::rules_starting_with(std::string_view symbol) const {
  const auto found = starts_.find(symbol);
  return found == starts_.end() ? std::span<const std::size_t>() : found->second;
}

std::string_view English::spelling(std::string_view word) const { return mapped(forms_.at("spelling"), word, word); }

std::string_view English::compound(std::string_view first_stem, std::string_view second) const {
  for (const auto& [pair, word] : forms_.at("compound")) {
    if (pair.substr(0, pair.find(' ')) == first_stem && pair.substr(pair.find(' ') + 1) == second) return word;
  }
  return {};
}

std::string English::singular(std::string_view word) const {
  if (word == "ids" || word == "ups") return std::string(word.substr(0, 2));
  return glossa::singular(mapped(forms_.at("plural"), word, word));
}

bool English::is_past(std::string_view word) const {
  return (word.size() > 3 && word.ends_with("ed") && !word.ends_with("eed")) || forms_.at("past").contains(word);
}

std::string English::stem(std::string_view word) const {
  const Mapping& families = forms_.at("stem");
  std::string text = singular(mapped(families, word, mapped(forms_.at("past"), word, word)));
  text = std::string(mapped(families, text, text));
  if (mapped(families, text, "") == text) return text;
  const auto drop = [&](std::string_view ending, std::size_t keep) {
    const bool can = text.size() >= ending.size() + keep && text.ends_with(ending);
    if (can) text.resize(text.size() - ending.size());
    return can;
  };
  if (drop("ied", 3)) text += 'y';
  if (text.ends_with("tion")) drop("ion", 5);
  if (!drop("ment", text.starts_with("depart") ? 9 : 3) && !drop("ing", 3) && !text.ends_with("eed")) drop("ed", 3);
  if (!text.ends_with("ee")) drop("e", 3);
  drop("at", 5);
  const std::size_t size = text.size();
  if (size > 3 && text[size - 1] == text[size - 2] && std::string_view("glmnprt").contains(text.back()))
    text.pop_back();
  return text;
}

}  // namespace glossa::reader
