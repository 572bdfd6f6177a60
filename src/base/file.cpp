#include "base/file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "base/encoding.h"
#include "base/error.h"

namespace glossa {

File::File(std::string path, int flags)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), flags | O_CLOEXEC, 0600)) {
  check(descriptor_, "open");
}

File::File(File&& other) noexcept : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(path_, other.path_);
  std::swap(descriptor_, other.descriptor_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void File::sync() const { check(::fsync(descriptor_), "write"); }

std::string_view File::read(std::string& buffer) const {
  const auto count = ::read(descriptor_, buffer.data(), buffer.size());
  check(count, "read");
  return {buffer.data(), static_cast<std::size_t>(count)};
}

void File::check(long result, const char* action) const {
  if (result >= 0) return;
  throw Error(ErrorKind::Failed,
              fmt::format("cannot {} {}: {}", action, path_, std::generic_category().message(errno)));
}

Source read_source(const std::string& path) {
  const File file(path, O_RDONLY);
  std::string text;
  std::string buffer(1 << 16, '\0');
  for (std::string_view piece; !(piece = file.read(buffer)).empty();) {
    text += piece;
    if (text.size() > kMaxSourceBytes) {
      throw Error(ErrorKind::Limit, fmt::format("{} is larger than {} MiB", path, kMaxSourceBytes >> 20));
    }
  }
  if (const std::string_view encoding = marked_encoding(text); !encoding.empty() && encoding != "utf-8") {
    Utf8Decoder decoder{std::string(encoding)};
    try {
      text = decoder.decode(text);
      decoder.decode("");
    } catch (const Error& error) {
      throw invalid(fmt::format("{}: {}", path, error.message())).hint("save the file as UTF-8");
    }
  }
  if (!text.contains('\n')) std::ranges::replace(text, '\r', '\n');  // as old Macs end lines
  return {path, std::move(text)};
}

}  // namespace glossa
