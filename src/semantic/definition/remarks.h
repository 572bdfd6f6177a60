#pragma once

#include "semantic/view.h"

namespace glossa::semantic {

// Checks what a view carries beside its tables and members: synonyms, tags, verified queries and settings.
void check_remarks(const View& view, Warnings& warnings);

// Snowflake's rules for these, which ALTER shares with CREATE.
void check_tags(const std::vector<Tag>& tags);
void check_staleness(std::int64_t seconds, Span span);

}  // namespace glossa::semantic
