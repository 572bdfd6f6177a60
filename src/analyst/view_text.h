#pragma once

// A view as a model is to see it. Nothing private is in it.

#include <set>

#include "analyst/source.h"

namespace glossa::analyst {

// In lower case unless that would change it: "orders.net_revenue".
std::string table_label(const semantic::View& view, semantic::TableId table);
std::string member_label(const semantic::View& view, semantic::MemberId member);

// Whether a model may know of it and name it.
bool is_offered(const semantic::Member& member);

struct ViewPart {
  // Nothing for all. Every table is named whatever is chosen, with a count of the members left out.
  std::optional<std::set<semantic::MemberId>> members;
  bool instructions = true;  // the view's free-text rules
};

// Tables with what they refer to, then a line for each member: kind, type, synonyms, description, the formula of a
// metric or filter, and the values of a text dimension that has few.
std::string describe_view(const ViewSource& source, const ViewPart& part = {});

// Up to `count` public members that share words with `text`, best first.
std::vector<semantic::MemberId> members_about(const semantic::View& view, std::string_view text, std::size_t count);

struct FoundValue {
  semantic::MemberId dimension = semantic::kNone;
  std::string value;
  int distance = 0;  // 0 if only case and accents differ from what was sought
};

// The values of a text dimension that equal, hold or nearly spell `text`, closest first. "" finds them all, in order.
std::vector<FoundValue> find_values(const ViewSource& source, semantic::MemberId dimension, std::string_view text,
                                    std::size_t limit);

}  // namespace glossa::analyst
