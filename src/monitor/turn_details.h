#pragma once

#include <nlohmann/json_fwd.hpp>

#include "session/context.h"
#include "turns/entries.h"

namespace glossa::monitor {

// Its outcome, or "running".
std::string outcome_word(const turns::Entry& entry);

// One turn that the caller sees, with its timeline and feedback.
nlohmann::ordered_json describe_turn(const session::Context& context, const turns::Log& log, std::int64_t id);

}  // namespace glossa::monitor
