#pragma once

#include <cstdint>
#include <string>

namespace glossa::app {

struct BackupContents {
  std::size_t table_files = 0;
  std::size_t secrets = 0;
  bool has_key = false;  // to the secrets, which may be kept outside the home
};

// Writes a home into one file, holding up no reader or writer. The file appears whole or not at all, and takes the
// place of another only with `replace`.
BackupContents back_up(const std::string& home, const std::string& file, bool replace);

// Makes a home of a backup. Its folder must be new or empty, and stays so unless the backup proves whole.
BackupContents restore(const std::string& file, const std::string& home);

}  // namespace glossa::app
