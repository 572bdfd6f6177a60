// The wrapping of RFC 1952 around Beast's DEFLATE.

#include "server/gzip.h"

#include <boost/beast/zlib/deflate_stream.hpp>
#include <boost/beast/zlib/inflate_stream.hpp>
#include <boost/crc.hpp>

#include "base/error.h"

namespace glossa::server {
namespace {

namespace zlib = boost::beast::zlib;
using namespace std::literals;

constexpr std::string_view kHeader = "\x1F\x8B\x08\0\0\0\0\0\0\xFF"sv;
constexpr std::size_t kMagicBytes = 3;
constexpr std::size_t kTrailerBytes = 8;
enum Flag { HeaderSum = 2, Extra = 4, FileName = 8, Comment = 16 };

Error malformed() { return invalid("the request's body is not well-formed gzip"); }

// The checksum and the size, each least byte first.
std::string trailer_of(std::string_view text) {
  boost::crc_32_type sum;
  sum.process_bytes(text.data(), text.size());
  std::string trailer;
  for (std::uint64_t both = sum.checksum() | text.size() << 32; trailer.size() < kTrailerBytes; both >>= 8) {
    trailer += static_cast<char>(both & 0xFF);
  }
  return trailer;
}

std::string_view after_header(std::string_view data) {
  const auto take = [&](std::size_t size) {
    if (size > data.size()) throw malformed();
    return std::exchange(data, data.substr(size)).substr(0, size);
  };
  const std::string_view header = take(kHeader.size());
  if (!header.starts_with(kHeader.substr(0, kMagicBytes))) throw malformed();
  const char flags = header[kMagicBytes];
  if ((flags & Extra) != 0) {
    const std::string_view size = take(2);
    take(static_cast<unsigned char>(size[0]) | static_cast<unsigned char>(size[1]) << 8);
  }
  for (const Flag text : {FileName, Comment}) {
    if ((flags & text) != 0) take(std::min(data.find('\0'), data.size()) + 1);
  }
  if ((flags & HeaderSum) != 0) take(2);
  return data;
}

}  // namespace

std::string gzip(std::string_view text) {
  zlib::deflate_stream stream;
  stream.reset(1, 15, 8, zlib::Strategy::normal);
  std::string packed(zlib::deflate_upper_bound(text.size()), '\0');
  zlib::z_params flow{
      .next_in = text.data(), .avail_in = text.size(), .next_out = packed.data(), .avail_out = packed.size()};
  boost::system::error_code state;
  stream.write(flow, zlib::Flush::finish, state);
  if (state != zlib::error::end_of_stream) throw Error(ErrorKind::Failed, "cannot compress: " + state.message());
  packed.resize(flow.total_out);
  return std::string(kHeader) + packed + trailer_of(text);
}

std::optional<std::string> gunzip(std::string_view data, std::size_t most_bytes) {
  data = after_header(data);
  zlib::inflate_stream stream;
  zlib::z_params flow{.next_in = data.data(), .avail_in = data.size()};
  std::string text;
  boost::system::error_code state;
  while (!state && flow.total_out <= most_bytes) {
    text.resize(std::min(2 * text.size() + data.size() + 1, most_bytes + 1));
    flow.next_out = text.data() + flow.total_out;
    flow.avail_out = text.size() - flow.total_out;
    stream.write(flow, zlib::Flush::sync, state);
  }
  if (flow.total_out > most_bytes) return std::nullopt;
  text.resize(flow.total_out);
  if (state != zlib::error::end_of_stream || !data.ends_with(trailer_of(text))) throw malformed();
  return text;
}

}  // namespace glossa::server
