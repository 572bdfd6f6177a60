#pragma once

#include "session/context.h"
#include "sql/routine.h"

namespace glossa::session {

// Of the results that a computed function gives for one batch of rows, and of those that a statement keeps for reuse.
inline constexpr std::size_t kMaxComputedBytes = std::size_t{256} << 20;

// The computed function of that name, to be run with these rights. Null if there is none.
std::shared_ptr<const sql::Routine> computed_routine(const Context& context, const catalog::Access& access,
                                                     const std::string& name);
// Adds what serves the calls of such routines in one statement.
engines::Settings with_callback(engines::Settings settings, Context& context);

}  // namespace glossa::session
