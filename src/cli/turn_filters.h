#pragma once

// The options that narrow a reading of the turn log.

#include "cli/command_line.h"
#include "monitor/filters.h"

namespace glossa::cli {

// `take` may throw, which is then wrong usage.
void add_checked_option(Command command, const monitor::FilterKey& about,
                        const std::function<void(const std::string&)>& take);
// Those of these names, or all of them.
void add_turn_filters(Command command, turns::Filter& filter, const std::set<std::string>& only = {});

}  // namespace glossa::cli
