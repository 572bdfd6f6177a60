#pragma once

// What the log is told of a run besides its events.

#include "app/home.h"

namespace glossa::app {

// Who asks whom. `target` is the stored agent or view, if there is one and the caller sees it; else the log has the
// name as it was given.
turns::Provenance provenance_of(const session::Context& context, const Run& run, const catalog::Object* target);

// Adds what the turn has used.
void add_sources(session::Context& context, const agent::Specification& specification, const turns::Turn& turn,
                 turns::Provenance& provenance);

}  // namespace glossa::app
