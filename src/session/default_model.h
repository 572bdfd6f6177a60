#pragma once

#include "catalog/access.h"

namespace glossa::session {

// The connection that ALTER ACCOUNT SET DEFAULT_MODEL chose, if it still exists and the role has USAGE on it. It is
// kept by id, so that another role cannot draw everyone's questions by creating a connection of its name.
const catalog::Object* default_model(const catalog::Access& access);

}  // namespace glossa::session
