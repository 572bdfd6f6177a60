#pragma once

// Evals as a home runs them, and the statements of evals and of the stewards' queue.

#include "app/home.h"
#include "evals/run.h"

namespace glossa::app {

// Against `against` if it names anything, else the suite's own target, else as for any question. A name may be cut
// short as in Target; an agent's may then also be an external agent's.
evals::Run run_eval(Home& home, session::Context& context, const evals::Suite& suite, const evals::Target& against,
                    const evals::Progress& progress = {});
// The same target, by its full name and its true kind.
evals::Target find_eval_target(const session::Context& context, evals::Target target);

void add_eval_statements(session::Registry& registry, Home& home);

}  // namespace glossa::app
