#pragma once

// What ALTER SESSION sets.

#include "session/context.h"

namespace glossa::session {

// `name` is in upper case. An unknown parameter, or a value that it cannot have, is an Error.
void set_parameter(Caller& caller, const std::string& name, const std::string& value, Span place = {});
// "" and 0 if it is not set.
std::string parameter(const Caller& caller, const std::string& name);
int number_parameter(const Caller& caller, const std::string& name);

void add_session_statements(Registry& registry);

}  // namespace glossa::session
