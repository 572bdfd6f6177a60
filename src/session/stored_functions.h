#pragma once

#include "session/context.h"
#include "sql/routine.h"

namespace glossa::session {

inline constexpr std::size_t kMaxParameters = 500;

// A stored function as the binder takes it, but for `inside`.
sql::Routine stored_routine(const catalog::Object& function);

// Binds a query whose one function is `routine`, by whatever name, to check a body that is not stored yet.
void bind_call(sql::Routine routine, sql::Query call);

// Reads the name of an existing object. A function's may be followed by its parameters' types; if they are not its
// own, the name is one that nothing has.
Name read_object_name(const Context& context, sql::Parser& parser, catalog::Kind kind);

}  // namespace glossa::session
