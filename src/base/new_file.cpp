#include "base/new_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <fstream>

#include "base/error.h"

namespace glossa {

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  std::filesystem::create_directories(path.parent_path());
  if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush)) {
    throw Error(ErrorKind::Failed, "cannot write " + path.string());
  }
}

File nameless_file(const std::string& path) {
  File file(path, O_RDWR | O_CREAT | O_EXCL);
  file.check(::unlink(path.c_str()), "remove");
  return file;
}

}  // namespace glossa
