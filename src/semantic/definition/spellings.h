#pragma once

// The words that YAML uses for a view's enums, for reading and printing alike.

#include <algorithm>
#include <array>
#include <string_view>

#include "base/text.h"
#include "semantic/view.h"

namespace glossa::semantic {

// A list of members in a YAML table.
struct MemberList {
  std::string_view key;
  Member::Kind kind;
  bool is_time = false;
};

inline constexpr std::array<MemberList, 5> kMemberLists{{
    {"dimensions", Member::Kind::Dimension},
    {"time_dimensions", Member::Kind::Dimension, true},
    {"facts", Member::Kind::Fact},
    {"metrics", Member::Kind::Metric},
    {"filters", Member::Kind::Filter},
}};

// By the value of the enum.
inline constexpr std::array<std::string_view, 7> kAggregationNames{"sum", "avg",   "median",        "min",
                                                                   "max", "count", "count_distinct"};
inline constexpr std::array<std::string_view, 5> kKindNames{"fact", "dimension", "metric", "filter", "variable"};

inline std::string_view name_of(Aggregation aggregation) { return kAggregationNames[static_cast<int>(aggregation)]; }
inline std::string_view name_of(Member::Kind kind) { return kKindNames[static_cast<int>(kind)]; }

// The list that holds a member of a table.
inline const MemberList& list_of(const Member& member) {
  return *std::ranges::find_if(
      kMemberLists, [&](const MemberList& list) { return list.kind == member.kind && list.is_time == member.is_time; });
}

// The YAML name that stands for an identifier.
inline std::string label_of(const std::string& identifier) {
  const bool stands_for_itself = identifier_from_label(trim(identifier)) == identifier;
  return stands_for_itself ? identifier : quote_identifier(identifier);
}

}  // namespace glossa::semantic
