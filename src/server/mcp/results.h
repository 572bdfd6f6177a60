#pragma once

// What tools answer with. All of it lands in a model's context, so it is bounded, and says when it is cut.

#include "server/mcp/tool.h"
#include "turns/event.h"

namespace glossa::server::mcp {

inline constexpr std::size_t kMaxResultBytes = 60'000;
inline constexpr std::int64_t kUsualRows = 100;
inline constexpr std::int64_t kMaxRows = 1000;

// The argument max_rows, and its value.
Json max_rows_property();
std::int64_t max_rows(const Json& arguments);

// Adds "columns" and as many "rows" as fit, up to `most`; and "truncated", a sentence, if that is not all.
// `complete` says whether `rows` is the whole result, so that their number can be told.
void add_rows(Json& content, const ResultSet& rows, std::int64_t most, bool complete = true);
// As `glossa ask --format json` has it, without what is empty.
Tool::Result turn_result(const turns::Turn& turn, std::int64_t most_rows);
Json without_empty(const Json& object);

// The result of tools/call.
Json call_result(const Tool::Result& result);

}  // namespace glossa::server::mcp
