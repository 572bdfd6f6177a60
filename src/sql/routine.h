#pragma once

#include "sql/bind.h"

namespace glossa::sql {

// The engine's function that hands rows back to Glossa.
inline constexpr std::string_view kCallback = "glossa_compute";

// A function that is not in the function table. Either it has a body, which the binder writes out in place of the
// call, or the engine calls back for it.
struct Routine {
  struct Parameter {
    std::string name;
    Type type;
    ExprPtr otherwise;  // null if the argument is required
  };

  std::string name;
  std::vector<Parameter> parameters;
  Type result;
  Columns columns;  // in place of `result`, of a table function

  QueryPtr body;
  // Runs `work` with the resolver of the body's names.
  std::function<void(const std::function<void(Resolver&)>& work)> inside;

  // In place of a table function's body: its rows, not bound, for these bound arguments. One that is left out is null.
  std::function<QueryPtr(const std::vector<ExprPtr>& arguments)> rows;

  // Without a body: authorizes a call with these bound arguments, and gives the text that the engine passes back.
  std::function<std::string(const std::vector<ExprPtr>& arguments)> callback;
};

// For people: "(ID VARCHAR, [DEPTH NUMBER(38,0)])".
std::string show_parameters(const Routine& routine);

// Whether the engine would call back while it runs this bound query, whose result then depends on more than tables.
bool calls_back(const Query& bound);

// `name => value`, among the arguments of a call.
inline constexpr std::string_view kNamedArgument = "=>";

}  // namespace glossa::sql
