#pragma once

#include "catalog/catalog.h"

namespace glossa::session {

// Gives a new object what was granted ON FUTURE objects of its kind: in its schema if there are such grants, else in
// its database.
void apply_future_grants(catalog::Transaction& transaction, const catalog::Object& object);

}  // namespace glossa::session
