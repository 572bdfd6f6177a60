#pragma once

#include <set>

#include "session/context.h"

namespace glossa::evals {

// The semantic models that the agent's suites ask about, as DB.SCHEMA.VIEW or @stage/path. Only suites that the caller
// sees count. A case that names no view is put to all of `agents_views`.
std::set<std::string> models_asked(const session::Context& context, const catalog::Object& agent,
                                   const std::vector<std::string>& agents_views);

}  // namespace glossa::evals
