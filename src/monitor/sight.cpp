#include "monitor/sight.h"

#include <algorithm>

#include "agent/grounds.h"
#include "ontology/review.h"
#include "session/clearance.h"
#include "turns/retention.h"

namespace glossa::monitor {

using catalog::Kind;
using catalog::Object;

bool views_all_turns(const catalog::Access& access) {
  return std::ranges::any_of(access.snapshot().all(Kind::ApplicationRole), [&](const Object* role) {
    return role->name.starts_with("CORTEX_ANALYST_REQUESTS_") && access.inherits(role->id);
  });
}

turns::Sight sight_of(const session::Context& context, const catalog::Access& access) {
  turns::Sight sight{.everything = views_all_turns(access),
                     .since = turns::expiry(context.account().turn_retention_days),
                     .clears = session::clearance_test(context)};
  for (const auto& [id, object] : context.snapshot().objects()) {
    const Kind kind = object.kind;
    if (kind == Kind::Role && access.inherits(id)) sight.roles.insert(id);
    if (kind == Kind::Domain && ontology::level(access, object) != ontology::Level::None) sight.domains.insert(id);
    const bool answers = kind == Kind::Agent || kind == Kind::SemanticView || kind == Kind::ExternalAgent;
    if (answers && (sight.everything || (access.has(object, "MONITOR") && access.sees(object))))
      sight.targets.insert(id);
  }
  return sight;
}

turns::Sight sight_of(const session::Context& context) {
  turns::Sight sight = sight_of(context, context.access());
  sight.owner = agent::owner_of(context);
  return sight;
}

}  // namespace glossa::monitor
