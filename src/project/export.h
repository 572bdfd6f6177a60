#pragma once

// The catalog as the files that apply() reads.

#include "session/context.h"

namespace glossa::project {

// The first line of a YAML file may say which schema is current for it, or that it waits for all other definitions.
inline constexpr std::string_view kSchemaMark = "# glossa schema: ";
inline constexpr std::string_view kLastMark = "# glossa apply: last\n";

struct ExportedFile {
  std::string path;  // relative, and safe on any file system
  std::string text;
  catalog::Id object = 0;  // that it defines, with what that holds if it is a table, a view or a domain; 0 for none
};

// Whether the caller may read the whole definition: as its owner, or as whoever opened the home's folder with no role
// chosen, who could take any role.
bool may_export(const session::Context& context, const catalog::Object& object);

// The statements that define an object, or YAML for a semantic view, the same however they were first written. It is ""
// for what has none of its own, such as a built-in role. It holds no secret, and checks no right.
std::string definition_of(const session::Registry& registry, const catalog::Snapshot& snapshot,
                          const catalog::Object& object);

// A file for each object that the caller may export, by path. With `stems`, only those whose files are so named, up
// to the first dot.
std::vector<ExportedFile> export_objects(session::Context& context, const std::set<std::string>* stems = nullptr);
std::string stem_of(std::string_view path);
// Those and the grants, with a warning for each kind of thing that is left out.
std::vector<ExportedFile> export_catalog(session::Context& context);
// Writes them into a folder that is new or empty. With `replace` it may hold an earlier export, and then holds this
// one.
void write_export(const std::vector<ExportedFile>& files, const std::string& folder, bool replace);

}  // namespace glossa::project
