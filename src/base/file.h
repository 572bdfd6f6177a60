#pragma once

#include <string>

#include "base/source.h"

namespace glossa {

// An open file descriptor. Failures are Errors that name the path.
class File {
 public:
  // `flags` are those of open(2).
  File(std::string path, int flags);
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  int descriptor() const { return descriptor_; }
  // Waits until the file, or the folder's list of files, is on disk.
  void sync() const;
  // The next bytes, up to the size of `buffer`; empty at the end.
  std::string_view read(std::string& buffer) const;
  // Throws unless `result`, of a system call on this file, tells of success.
  void check(long result, const char* action) const;

 private:
  std::string path_;
  int descriptor_ = -1;
};

inline constexpr std::size_t kMaxSourceBytes = std::size_t{256} << 20;

// A file of SQL, YAML or JSON Lines: UTF-8, unless a byte order mark says otherwise.
Source read_source(const std::string& path);

}  // namespace glossa
