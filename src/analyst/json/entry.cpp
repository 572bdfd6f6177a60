#include "analyst/json/entry.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "analyst/analysis_json.h"
#include "base/text.h"

namespace glossa::analyst {
namespace {

using Holds = Key::Holds;

constexpr std::size_t kMaxTextBytes = 2000;

bool is_empty(const Json& json) {
  if (json.is_object()) return std::ranges::all_of(json, is_empty);
  if (json.is_string()) return json.get_ref<const std::string&>().empty();
  return json.empty() || json == false || json == 0;
}

// Other names that models reach for, where only one thing can be meant.
std::string usual_word(const std::string& word) {
  static const std::map<std::string, std::string> kUsual = {
      {"value", "values"}, {"date", "dates"},  {"metric", "field"}, {"avg", "average"},    {"mean", "average"},
      {"minimum", "min"},  {"maximum", "max"}, {"==", "="},         {"desc", "descending"}};
  const auto found = kUsual.find(word);
  return found == kUsual.end() ? word : found->second;
}

bool fits(const Json& item, Holds holds) {
  switch (holds) {
    case Holds::Integer:
      return item.is_number_integer() && item > 0 && item <= std::numeric_limits<int>::max();
    case Holds::Flag:
      return item.is_boolean();
    case Holds::Values:
      return item.is_primitive() && !item.is_null();
    case Holds::Object:
    case Holds::Objects:
      return item.is_object() || item.is_string();
    default:
      return item.is_string();
  }
}

}  // namespace

Entry::Entry(const Json& json, Part part, std::string place) : part_(part), place_(std::move(place)) {
  const std::vector<Key>& keys = keys_of(part);
  std::vector<std::string> names;
  names.reserve(keys.size());
  for (const Key& key : keys) names.push_back(key.name);
  const std::string allowed = "its keys are " + enumerate(names);
  if (json.is_string() && !main_key(part).empty()) {
    take(*std::ranges::find(keys, main_key(part), &Key::name), json);
    return;
  }
  if (!json.is_object()) fail("it must be an object", allowed);
  for (const auto& [name, value] : json.items()) {
    const auto key = std::ranges::find(keys, usual_word(name), &Key::name);
    if (key == keys.end()) fail(fmt::format("there is no key {:?}", name.substr(0, kMaxTextBytes)), allowed);
    // Zero, false and "" are values to test for.
    if (key->holds == Holds::Values ? !value.empty() : !is_empty(value)) take(*key, value);
  }
}

void Entry::take(const Key& key, Json value) {
  constexpr std::array kExpected{"a text",
                                 "a whole number above zero",
                                 "true or false",
                                 "a list of texts",
                                 "a list of texts, numbers or booleans",
                                 "an object",
                                 "a list of objects"};
  if (json_.contains(key.name)) fail(key.name + " is given twice");
  const bool listed = key.holds == Holds::Texts || key.holds == Holds::Values || key.holds == Holds::Objects;
  Json items = listed && value.is_array() ? std::move(value) : Json::array({std::move(value)});
  if (const std::size_t most = key.holds == Holds::Values ? kMaxConditionValues : kMaxAnalysisParts;
      items.size() > most) {
    throw Error(ErrorKind::Limit, fmt::format("{} has more than {} items", key.name, most));
  }
  for (const Json& item : items) {
    if (!fits(item, key.holds)) {
      fail(fmt::format("{} must be {}", key.name, kExpected[std::to_underlying(key.holds)]),
           key.holds == Holds::Values ? R"(to test for NULL, use "op": "is_null")" : key.description);
    }
    if (item.is_string() && item.get_ref<const std::string&>().size() > kMaxTextBytes) {
      throw Error(ErrorKind::Limit, fmt::format("{} is longer than {} bytes", key.name, kMaxTextBytes));
    }
  }
  if (!key.choices.empty()) {
    const std::string word = usual_word(lower(items[0].get<std::string>()));
    if (!std::ranges::contains(key.choices, word)) {
      fail(fmt::format("{} cannot be {:?}", key.name, word), fmt::format("it is one of {:n}", key.choices));
    }
    items[0] = word;
  }
  json_[key.name] = listed || key.holds == Holds::Object ? std::move(items) : std::move(items[0]);
}

std::vector<Value> Entry::values() const {
  std::vector<Value> all;
  for (const Json& item : json_.value("values", Json::array())) {
    if (item.is_number()) {
      all.push_back(*number_in(dump(item)));
    } else {
      all.push_back(item.is_boolean() ? Value(item.get<bool>()) : Value(item.get<std::string>()));
    }
  }
  return all;
}

std::vector<Entry> Entry::entries(const char* name) const {
  const Key& key = *std::ranges::find(keys_of(part_), std::string_view(name), &Key::name);
  // The schema stops at one level of alternatives only because it cannot recurse.
  const Part part = key.part == Part::Alternative ? Part::Condition : key.part;
  std::vector<Entry> all;
  for (const Json& item : json_.value(name, Json::array())) {
    const std::string index = key.holds == Holds::Objects ? fmt::format("[{}]", all.size()) : "";
    all.emplace_back(item, part, (part_ == Part::Analysis ? "" : place_ + ".") + name + index);
  }
  return all;
}

void Entry::fail(const std::string& message, std::string hint) const {
  throw invalid(place_ + ": " + message).hint(std::move(hint));
}

void Entry::forbid(std::initializer_list<const char*> keys, std::string_view reason) const {
  for (const char* key : keys) {
    if (has(key)) fail(fmt::format("{} has no meaning {}", key, reason), "leave it out");
  }
}

std::vector<std::string> measure_names(const Json& json) {
  std::vector<std::string> names;
  for (const Entry& measure : Entry(json, Part::Analysis, "analysis").entries("measures")) {
    if (!measure.has("hidden")) names.push_back(measure.text("name"));
  }
  return names;
}

std::optional<Value> number_in(const std::string& text) {
  constexpr std::size_t kMaxDigits = 38;
  if (text.find_first_not_of("+-.0123456789eE") != std::string::npos) return std::nullopt;
  const Json number = parse_json(text);
  if (!number.is_number()) return std::nullopt;
  if (text.find_first_of("eE") != std::string::npos || text.size() > kMaxDigits) return number.get<double>();
  if (number.is_number_integer() && std::to_string(number.get<std::int64_t>()) == text)
    return number.get<std::int64_t>();
  return Decimal{text};
}

}  // namespace glossa::analyst
