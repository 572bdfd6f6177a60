#pragma once

#include "base/versioned_cache.h"
#include "catalog/catalog.h"
#include "catalog/memo.h"
#include "engines/embedded.h"
#include "ontology/meaning.h"
#include "semantic/view.h"
#include "session/registry.h"

namespace glossa::engines {
class RemotePool;
}

namespace glossa::session {

// What all sessions on one home share. Thread-safe once the registry is complete.
struct Services {
  // The folder, and `tables` inside it, must exist.
  explicit Services(const std::string& home);

  // Deletes the data files that no snapshot needs, unless someone may still be using them.
  void sweep();

  std::string folder;  // of the home
  catalog::Catalog catalog;
  catalog::Memo memo;
  engines::Embedded engine;
  std::shared_ptr<engines::RemotePool> remotes;
  Registry registry = built_in_statements();
  ontology::Library ontology{catalog};
  ontology::Meanings meanings{folder};
  // By the snapshot's version.
  VersionedCache<catalog::Id, semantic::View> semantic_views;
  VersionedCache<std::string, Columns> table_columns;    // by the body of the table's object
  VersionedCache<std::string, std::int64_t> key_counts;  // in front of `memo`; the keys name data files
  VersionedCache<catalog::Kind, std::size_t> object_counts;
};

}  // namespace glossa::session
