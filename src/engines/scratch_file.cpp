#include "engines/scratch_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "base/encoding.h"
#include "base/new_file.h"
#include "base/text.h"

namespace glossa::engines {
namespace {

constexpr std::size_t kPieceBytes = 1 << 18;

// Nothing if they end in different ways.
std::optional<std::int64_t> count_lines(const std::string& path) {
  const File file(path, O_RDONLY);
  std::string buffer(kPieceBytes, '\0');
  std::int64_t returns = 0;
  std::int64_t feeds = 0;
  bool ended = true;
  for (std::string_view piece; !(piece = file.read(buffer)).empty();) {
    returns += piece.contains('\r') ? std::ranges::count(piece, '\r') : 0;
    feeds += std::ranges::count(piece, '\n');
    ended = piece.ends_with('\n') || piece.ends_with('\r');
  }
  if (returns > 0 && feeds > 0 && returns != feeds) return std::nullopt;
  return std::max(returns, feeds) + (ended ? 0 : 1);
}

std::shared_ptr<ScratchFile> plain_copy(const DuckDb& engine, const DataFile& file, const std::string& encoding) {
  const auto copy = std::make_shared<ScratchFile>(engine);
  const File original(file.path, O_RDONLY);
  Utf8Decoder decoder(encoding);
  std::string buffer(kPieceBytes, '\0');
  char previous = 0;
  for (bool ended = false; !ended;) {
    if (file.cancelled.stop_requested()) throw cancellation();
    const std::string_view piece = original.read(buffer);
    ended = piece.empty();
    std::string text = decoder.decode(piece);
    if (copy->size() == 0 && marked_encoding(text) == "utf-8") text.erase(0, 3);
    std::size_t kept = 0;
    for (const char byte : text) {
      if (byte != '\n' || previous != '\r') text[kept++] = byte == '\r' ? '\n' : byte;
      previous = byte;
    }
    copy->write({text.data(), kept});
  }
  return copy;
}

}  // namespace

ScratchFile::ScratchFile(const DuckDb& engine) : file_(nameless_file(engine.scratch() + ".part")) {}

void ScratchFile::write(std::string_view bytes) {
  buffer_ += bytes;
  size_ += bytes.size();
  if (buffer_.size() >= kPieceBytes) flush();
}

void ScratchFile::flush() {
  for (std::string_view left = buffer_; !left.empty();) {
    const auto written = ::write(file_.descriptor(), left.data(), left.size());
    file_.check(written, "write");
    left.remove_prefix(written);
  }
  buffer_.clear();
}

std::string ScratchFile::read(std::uint64_t offset, std::size_t length) {
  flush();
  std::string bytes(length, '\0');
  file_.check(::pread(file_.descriptor(), bytes.data(), length, static_cast<off_t>(offset)), "read");
  return bytes;
}

std::string ScratchFile::path() {
  flush();
  return fmt::format("/dev/fd/{}", file_.descriptor());
}

PlainText as_plain_text(const DuckDb& engine, const DataFile& file) {
  std::string buffer(4, '\0');
  const std::string_view start = File(file.path, O_RDONLY).read(buffer);
  if (start.empty()) throw invalid("the file is empty");
  const std::string_view marked = marked_encoding(start);
  const bool named = !file.encoding.empty() && lower(file.encoding) != "utf-8";
  if (file.path.ends_with(".gz")) {
    if (named) throw unsupported("--encoding for a compressed file").hint("unpack it first");
    return {file.path};
  }
  if (marked.empty() && !named && start.contains('\0')) {
    throw invalid("it is not UTF-8 text").hint("if it is UTF-16, pass --encoding utf-16le or --encoding utf-16be");
  }
  if (const auto lines = marked.empty() && !named ? count_lines(file.path) : std::nullopt)
    return {.path = file.path, .lines = *lines};
  // Without a mark, UTF-16 is what Windows writes.
  const std::string unmarked = !named ? "utf-8" : lower(file.encoding) == "utf-16" ? "utf-16le" : file.encoding;
  try {
    const auto copy = plain_copy(engine, file, marked.empty() ? unmarked : std::string(marked));
    return {copy->path(), copy, count_lines(copy->path()).value_or(-1)};
  } catch (Error& error) {
    if (error.kind() != ErrorKind::Invalid || !error.hint().empty()) throw;
    throw std::move(error).hint("save it as UTF-8, or name its encoding, as in --encoding latin-1");
  }
}

}  // namespace glossa::engines
