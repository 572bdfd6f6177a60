#pragma once

// What ALTER SESSION, SET and SET_SYS_CONTEXT set.

#include "session/context.h"

namespace glossa::session {

// `name` is in upper case. An unknown parameter, or a value that it cannot have, is an Error.
void set_parameter(Caller& caller, const std::string& name, const std::string& value, Span place = {});
// "" and 0 if it is not set.
std::string parameter(const Caller& caller, const std::string& name);
int number_parameter(const Caller& caller, const std::string& name);

// An Error if the session has an attribute of that name already.
void set_attribute(Caller& caller, const std::string& name, const std::string& value);
// The caller within a run, whose variables become both attributes and session variables.
Caller for_run(Caller caller, const std::map<std::string, std::string>& variables);

void add_session_statements(Registry& registry);

}  // namespace glossa::session
