#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/file.h"
#include "engines/data_file.h"

namespace glossa::engines {

// A file beside the engine's scratch folder. It has no name, so it is gone when it is closed, even by a crash.
class ScratchFile {
 public:
  explicit ScratchFile(const DuckDb& engine);

  void write(std::string_view bytes);
  std::uint64_t size() const { return size_; }
  std::string read(std::uint64_t offset, std::size_t length);
  // By which this process can open all that was written so far.
  std::string path();

 private:
  void flush();

  File file_;
  std::string buffer_;
  std::uint64_t size_ = 0;
};

// A text file as DuckDB's readers need it: in UTF-8 without a byte order mark, and with one kind of line ending.
// That is the file itself, or a copy that lasts as long as this does.
struct PlainText {
  std::string path;
  std::shared_ptr<ScratchFile> copy;
  std::int64_t lines = -1;  // if they were counted
};

PlainText as_plain_text(const DuckDb& engine, const DataFile& file);

}  // namespace glossa::engines
