#pragma once

// Functions beyond the function table: those that Glossa computes for the engine, and those that CREATE FUNCTION makes.

#include <chrono>

#include "base/json.h"
#include "session/context.h"

namespace glossa::session {

// On whose behalf, and for how long, a function is computed.
struct Invocation {
  const Context& context;
  const catalog::Access& access;  // the caller's; inside a view or a function, its owner's
  std::chrono::steady_clock::time_point deadline;
  std::stop_token cancelled;
  std::function<void(const Warning&)> warn;  // thread-safe
};

// A function that the engine calls back for, row by row. A statement computes it once for each distinct list of
// arguments, and nothing keeps a result beyond the statement.
struct ComputedFunction {
  struct Parameter {
    std::string name;
    Type type;              // the argument is cast to it
    bool optional = false;  // NULL if left out
  };

  std::vector<Parameter> parameters;
  Type result;          // VARIANT, OBJECT or ARRAY
  int concurrency = 1;  // rows computed at a time
  // `arguments` has one element for each parameter. Null stands for NULL, in the result too. It runs on the engine's
  // threads, several at once, and authorizes for `access` whatever it uses. An Error fails the statement.
  std::function<Json(const Invocation&, const Json& arguments)> run;
  // If set, it is called when a statement is bound, with the literal arguments and null for the others, so that a
  // missing right is an Error even where no row asks for the function.
  std::function<void(const Context&, const catalog::Access&, const Json& literals)> authorize;
};

void add_computed_function(Registry& registry, const std::string& name, ComputedFunction function);

// How a stored function is called. Find one with Context::find(Kind::Function, name, "USAGE").
struct Signature {
  struct Parameter {
    std::string name;
    Type type;
    std::string otherwise;  // the SQL after DEFAULT, or "" if the argument is required
  };

  std::vector<Parameter> parameters;
  Type result;
  Columns columns;  // in place of `result`, of a table function
};

Signature signature_of(const catalog::Object& function);

// Calls a stored function as the caller, who needs USAGE on it, once for each object of arguments and all in one
// statement, so that computed functions inside it run concurrently. Keys name parameters, ignoring case, and every
// object has the same keys. Gives one result for each call; a table function's is an array of objects.
std::vector<Json> call_function(Context& context, const catalog::Object& function, const std::vector<Json>& calls);

}  // namespace glossa::session
