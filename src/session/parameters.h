#pragma once

// What ALTER SESSION sets.

#include "session/context.h"

namespace glossa::session {

// Whether the name, in upper case, is of a parameter that a session may set.
bool is_parameter(const std::string& name);
// A value that the parameter cannot have is an Error.
void set_parameter(Caller& caller, const std::string& name, const std::string& value, Span place = {});
// "" and 0 if it is not set.
std::string parameter(const Caller& caller, const std::string& name);
int number_parameter(const Caller& caller, const std::string& name);

void add_session_statements(Registry& registry);

}  // namespace glossa::session
