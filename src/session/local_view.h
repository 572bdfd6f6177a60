#pragma once

#include "engines/feed.h"
#include "session/context.h"

namespace glossa::session {

// A view of SNOWFLAKE.LOCAL, whose rows come from outside the catalog and its tables.
struct LocalView {
  Columns columns;
  // The rows that `access` may see; null if the view does not exist for it. `direct` tells the caller's own statement
  // from the inside of a stored object, where `access` is its owner's.
  std::function<engines::Feed::Opener(const Context&, const catalog::Access& access, bool direct)> rows;
};

// The view of that full name, as a table that lasts as long as the request. Nothing if the name is of no such view.
std::optional<engines::TableFile> open_local_view(Context& context, const catalog::Access& access, bool direct,
                                                  const Name& name);

}  // namespace glossa::session
