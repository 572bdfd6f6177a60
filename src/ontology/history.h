#pragma once

// Who changed what, and when.

#include "ontology/review.h"

namespace glossa::ontology {

struct Change {
  using State = std::variant<std::monostate, Node, Link>;

  std::string type;  // CREATED, UPDATED, STATUS_CHANGED, DELETED or RESTORED
  std::string user;  // "" for whoever opened the home's folder
  std::string role;
  Timestamp at;
  State before;
  State after;
};

// The history of a node also holds that of its edits and of the links from it.
catalog::Id history_holder(const catalog::Object& node_or_link);

// Notes that a node or a link went from `before` to `after`, either of which may be null. A node's deletion keeps its
// links, so it is noted before they go.
void record(catalog::Transaction& transaction, const catalog::Access& access, const catalog::Object* user,
            const catalog::Object* before, const catalog::Object* after, bool restored = false);

// Makes a link one of those that come back with a node that is deleted now.
void leave_for_restore(catalog::Transaction& transaction, catalog::Id node, const catalog::Object& link);

// Oldest first, without what the role may not see.
std::vector<Change> history(catalog::Catalog& catalog, const catalog::Access& access, catalog::Id node);

struct Deleted {
  catalog::Object node;
  std::vector<catalog::Object> links;
};

// By id, `domain.node` or a bare name: the latest such node that the role could read. Nothing if there is none.
std::optional<Deleted> find_deleted(catalog::Catalog& catalog, const catalog::Access& access,
                                    std::string_view reference);

}  // namespace glossa::ontology
