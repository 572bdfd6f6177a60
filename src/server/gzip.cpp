#include "server/gzip.h"

#include <libdeflate.h>

#include <algorithm>
#include <memory>

#include "base/error.h"

namespace glossa::server {

std::string gzip(std::string_view text) {
  constexpr int kFastest = 1;
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(kFastest), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  std::string packed(libdeflate_gzip_compress_bound(compressor.get(), text.size()), '\0');
  packed.resize(libdeflate_gzip_compress(compressor.get(), text.data(), text.size(), packed.data(), packed.size()));
  return packed;
}

std::optional<std::string> gunzip(std::string_view data, std::size_t most_bytes) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> decompressor(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!decompressor) throw std::bad_alloc();
  // The size that the data states cannot be trusted, so each attempt gets more room than the last.
  // Data that is cut short inflates to some rubbish before that is noticed, hence the slack.
  const std::size_t most_room = most_bytes + (32 << 10);
  std::string text;
  do {
    text.assign(std::min(4 * std::max(text.size(), data.size()) + 1, most_room), '\0');
    std::size_t read = 0;
    std::size_t made = 0;
    const auto result = libdeflate_gzip_decompress_ex(decompressor.get(), data.data(), data.size(), text.data(),
                                                      text.size(), &read, &made);
    if (result == LIBDEFLATE_INSUFFICIENT_SPACE) continue;
    if (result != LIBDEFLATE_SUCCESS || read != data.size())
      throw invalid("the request's body is not well-formed gzip");
    if (made > most_bytes) break;
    text.resize(made);
    return text;
  } while (text.size() < most_room);
  return std::nullopt;
}

}  // namespace glossa::server
