#pragma once

#include "agent/specification.h"
#include "turns/log.h"

namespace glossa::agent {

// The built-in orchestrator. It enforces in code what Snowflake asks of a model in a prompt: look terms up before any
// data, cite what was found, invent nothing, ask about a name with two meanings, and say when a definition and the view
// disagree.
//
// `earlier` are the questions that this one may follow up on. They are read again under today's rights, and not run.
// The last event is a Reply, unless an Error is thrown.
void run(session::Context& context, const Specification& specification, analyst::ValueIndexes& indexes,
         const std::vector<turns::Question>& earlier, const std::string& question, const turns::Sink& emit);

}  // namespace glossa::agent
