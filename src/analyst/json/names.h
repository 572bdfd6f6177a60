#pragma once

// From what a model typed to the view's members and the data's values.

#include "analyst/source.h"

namespace glossa::analyst {

// A member, or else a table.
struct Field {
  semantic::MemberId member = semantic::kNone;
  semantic::TableId table = semantic::kNone;

  bool operator==(const Field&) const = default;
};

// By "table.member", or by a table's name, or by a member's name or synonym that no other has; in any case. "table.*"
// is the table even if a member has its name. Of members with one name, those of the `preferred` kind are meant.
// An Error lists the nearest names.
Field find_field(const semantic::View& view, std::string_view name, semantic::Member::Kind preferred);
// A name that finds it.
std::string field_label(const semantic::View& view, Field field);

// Each spelling that a text member's data has for each of `texts`: itself, else those that differ only in case and
// accents. If one has none, an Error that lists the nearest values.
std::vector<Value> spellings(const ViewSource& source, semantic::MemberId member, const std::vector<Value>& texts);

// The days of "2026", "2026-03" or "2026-03-15".
std::optional<semantic::Period> days_of(std::string_view text);

}  // namespace glossa::analyst
