#pragma once

// A view, function or remote database reads with its owner's rights. What came through one is shown again only while
// its owner still has them.

#include "base/json.h"
#include "session/context.h"

namespace glossa::session {

// The request went inside `lender`, with the rights of its owner.
void note_lender(Context& context, const catalog::Object& lender);
// Inside a stored object, `role` has read or called `used`.
void note_use(Context& context, catalog::Id role, const catalog::Object& used);

// An array with the lenders of each role, and what it used in them.
Json loans_of(Context& context);
// Whether whoever owns those lenders now may use the same. What has been dropped is not asked about.
bool loans_stand(const catalog::Snapshot& snapshot, const Json& loans);

}  // namespace glossa::session
