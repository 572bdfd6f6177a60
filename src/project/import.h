#pragma once

#include <nlohmann/json_fwd.hpp>

#include "project/load.h"

namespace glossa::project {

struct ImportOptions {
  std::string domain;         // for every node, in place of what the source says
  bool approve = false;       // publish, where the role may
  engines::DataFile reading;  // all but its path
};

// Drafts the nodes and links of other catalogs. A source is a file, or else the name of a table or semantic view.
// Nothing is deleted, and a second run changes nothing. The caller commits, or for a preview does not.
// Gives a row for each node and link: action, kind, name, source, note.
ResultSet import_ontology(session::Context& context, const std::vector<std::string>& sources,
                          const ImportOptions& options);

// The same for a file that came over the network, and for a name that is never taken for a file's. Each gives the
// rows as {"results": [{"action", ...}]}.
nlohmann::ordered_json import_upload(session::Context& context, const Upload& upload, const ImportOptions& options);
nlohmann::ordered_json import_object(session::Context& context, const std::string& name, const ImportOptions& options);

// SYSTEM$IMPORT_ONTOLOGY, which takes only names: a statement reads no file.
void add_import_function(session::Registry& registry);

}  // namespace glossa::project
