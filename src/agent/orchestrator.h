#pragma once

#include "agent/request.h"
#include "agent/specification.h"

namespace glossa::agent {

// Throws unless it is text that is neither empty nor too long.
void check_question(const std::string& question);

// The built-in orchestrator. It enforces in code what Snowflake asks of a model in a prompt: look terms up before any
// data, cite what was found, invent nothing, ask about a name with two meanings, and say when a definition and the view
// disagree. A model that the specification names orchestrates in its place, under the same rules; else the default
// model gets only what this one cannot do.
//
// The last event is a Reply, unless an Error is thrown.
void run(session::Context& context, const Specification& specification, analyst::ValueIndexes& indexes,
         const Request& request, const turns::Sink& emit);

}  // namespace glossa::agent
