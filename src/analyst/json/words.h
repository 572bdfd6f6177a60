#pragma once

// The words of the JSON form, for the schema, the reader and the writer alike.

#include <array>

#include "semantic/analysis.h"

namespace glossa::analyst {

template <class Meaning>
using Spelling = std::pair<std::string_view, Meaning>;

inline constexpr auto kAggregations = [] {
  using enum semantic::Aggregation;
  return std::to_array<Spelling<semantic::Aggregation>>({{"sum", Sum},
                                                         {"average", Average},
                                                         {"median", Median},
                                                         {"min", Minimum},
                                                         {"max", Maximum},
                                                         {"count", Count},
                                                         {"count_distinct", CountDistinct}});
}();

struct Computation {
  semantic::Measure::Kind kind;
  Grain grain = Grain::Year;
  bool operator==(const Computation&) const = default;
};

inline constexpr auto kComputations = [] {
  using enum semantic::Measure::Kind;
  return std::to_array<Spelling<Computation>>({{"add", {Sum}},
                                               {"subtract", {Difference}},
                                               {"ratio", {Ratio}},
                                               {"growth", {Growth}},
                                               {"share", {Share}},
                                               {"rank", {Rank}},
                                               {"group_average", {Mean}},
                                               {"running_total", {Running}},
                                               {"previous_day", {Earlier, Grain::Day}},
                                               {"previous_week", {Earlier, Grain::Week}},
                                               {"previous_month", {Earlier, Grain::Month}},
                                               {"previous_quarter", {Earlier, Grain::Quarter}},
                                               {"previous_year", {Earlier}}});
}();

struct Bucket {
  semantic::Group::Kind kind;
  Grain grain = Grain::Month;
  bool operator==(const Bucket&) const = default;
};

inline constexpr auto kBuckets = [] {
  using enum semantic::Group::Kind;
  return std::to_array<Spelling<Bucket>>({{"day", {Time, Grain::Day}},
                                          {"week", {Time, Grain::Week}},
                                          {"month", {Time}},
                                          {"quarter", {Time, Grain::Quarter}},
                                          {"year", {Time, Grain::Year}},
                                          {"weekday", {Weekday}},
                                          {"hour", {Hour}},
                                          {"month_of_year", {MonthOfYear}}});
}();

inline constexpr auto kComparisons = [] {
  using enum sql::Op;
  return std::to_array<Spelling<sql::Op>>({{"=", Equal},
                                           {"<>", NotEqual},
                                           {"!=", NotEqual},
                                           {"<", Less},
                                           {"<=", LessEqual},
                                           {">", Greater},
                                           {">=", GreaterEqual},
                                           {"between", Between}});
}();

inline constexpr auto kTests = [] {
  using enum semantic::Condition::Kind;
  return std::to_array<Spelling<semantic::Condition::Kind>>({{"in", OneOf},
                                                             {"is_null", Missing},
                                                             {"contains", Contains},
                                                             {"starts_with", StartsWith},
                                                             {"ends_with", EndsWith},
                                                             {"weekday", Weekdays}});
}();

template <class Meaning, std::size_t N>
std::optional<Meaning> meaning_of(const std::array<Spelling<Meaning>, N>& table, std::string_view word) {
  for (const auto& [spelt, meaning] : table) {
    if (spelt == word) return meaning;
  }
  return std::nullopt;
}

template <class Meaning, std::size_t N>
std::string word_for(const std::array<Spelling<Meaning>, N>& table, const Meaning& sought) {
  for (const auto& [spelt, meaning] : table) {
    if (meaning == sought) return std::string(spelt);
  }
  return "";
}

// The objects that the form is made of.
enum class Part { Analysis, Measure, Group, Condition, Alternative, Period, Threshold, Summary, Order };

struct Key {
  enum class Holds { Text, Integer, Flag, Texts, Values, Object, Objects };

  std::string name;
  Holds holds = Holds::Text;
  std::string description;
  Part part = Part::Analysis;        // of an Object or Objects
  std::vector<std::string> choices;  // of a Text; none if it is free
};

const std::vector<Key>& keys_of(Part part);
// The key that a bare text stands for, in place of the whole object; "" if there is none.
std::string_view main_key(Part part);

}  // namespace glossa::analyst
