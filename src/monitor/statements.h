#pragma once

// Listing, opening, rating and reporting on turns, as the caller. The statements and the commands share these.

#include "session/context.h"
#include "turns/entries.h"

namespace glossa::monitor {

inline constexpr std::size_t kMaxListedTurns = 1000;

// The id of a turn, given to a function.
std::int64_t turn_argument(const Value& value);
// As the column `cursor` of a listing has it.
turns::Cursor parse_cursor(const std::string& text);

ResultSet list_turns(const session::Context& context, const turns::Log& log, const turns::Listing& listing);
// Only of a turn that the caller asked.
void rate_turn(const session::Context& context, turns::Log& log, std::int64_t id, bool positive,
               const std::string& message);
// Warns of turns that have no price.
ResultSet report_turns(session::Context& context, const turns::Log& log, const turns::Filter& filter,
                       const std::vector<std::string>& by);
// Deletes what has expired, and the turns of dropped external agents. Takes ownership of the account.
std::int64_t purge_turns(const session::Context& context, const turns::Log& log);

// For statements that change the log. They count as reading, so as not to hold the catalog's write lock for so long.
void refuse_to_apply(const session::Context& context, const std::string& what);

// `log` must outlive the registry's use.
void add_turn_statements(session::Registry& registry, turns::Log& log);

}  // namespace glossa::monitor
