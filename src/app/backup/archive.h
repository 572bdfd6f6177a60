#pragma once

// A backup's container: a zip file, which any tool can list and whose checksums show damage.

#include <filesystem>
#include <functional>
#include <map>
#include <string>

namespace glossa::app {

// `files` leads from a name in the archive to the file that it is taken from. The archive is on disk on return.
void pack_backup(const std::map<std::string, std::filesystem::path>& files, const std::filesystem::path& archive);

// Writes its files into `folder`, and syncs them. It is an Error if the archive is damaged, is no backup, is of a
// newer format, or has a name that `belongs` refuses.
void unpack_backup(const std::string& archive, const std::filesystem::path& folder,
                   const std::function<bool(std::string_view)>& belongs);

}  // namespace glossa::app
