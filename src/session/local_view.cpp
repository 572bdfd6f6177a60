#include "session/local_view.h"

#include <fmt/format.h>

#include "session/clearance.h"

namespace glossa::session {

std::optional<engines::TableFile> open_local_view(Context& context, const catalog::Access& access, bool direct,
                                                  const Name& name) {
  const auto& views = context.services().registry.local_views;
  if (name.parts[0] != "SNOWFLAKE" || name.parts[1] != "LOCAL") return std::nullopt;
  const auto view = views.find(name.last());
  engines::Feed::Opener rows = view != views.end() ? view->second->rows(context, access, direct) : nullptr;
  if (!rows) {
    throw Error(ErrorKind::NotFound, fmt::format("View '{}' does not exist or not authorized.", name.show()))
        .at(name.span)
        .code("002003")
        .hint(
            "there are TURNS_V1 and, with the application role SNOWFLAKE.CORTEX_ANALYST_REQUESTS_VIEWER, "
            "CORTEX_ANALYST_REQUESTS_V");
  }
  count_protected_as_read(context);
  const auto feed = std::make_shared<engines::Feed>(view->second->columns, std::move(rows));
  context.hold(feed);
  return engines::TableFile{feed->name(), view->second->columns};
}

}  // namespace glossa::session
