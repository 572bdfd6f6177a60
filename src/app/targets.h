#pragma once

// From the Target of a run to what answers it, with the rights that asking takes.

#include "app/home.h"

namespace glossa::app {

const catalog::Object& find_target(const session::Context& context, const Target& target);
// What a refused run was put to, if the caller sees it.
const catalog::Object* visible_target(const session::Context& context, const Target& target);

struct Respondent {
  const catalog::Object* object = nullptr;  // if it is stored
  agent::Specification specification;
};

// A semantic view is asked as an agent with no other tool would ask it.
Respondent find_respondent(const session::Context& context, const Target& target);

// Throws unless the caller can use each of its Analyst tools and MCP servers. An agent's error lists all that fail.
void require_tools(session::Context& context, const agent::Specification& specification, analyst::ValueIndexes& indexes,
                   bool is_agent);

}  // namespace glossa::app
