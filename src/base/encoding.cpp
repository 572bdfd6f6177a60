#include "base/encoding.h"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace glossa {

std::string_view marked_encoding(std::string_view start) {
  using std::string_view_literals::operator""sv;
  if (start.starts_with("\xEF\xBB\xBF")) return "utf-8";
  if (start.starts_with("\xFF\xFE\0\0"sv) || start.starts_with("\0\0\xFE\xFF"sv)) return "utf-32";
  return start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF") ? "utf-16" : "";
}

Utf8Decoder::Utf8Decoder(std::string encoding) : encoding_(std::move(encoding)), converter_(nullptr, iconv_close) {
  iconv_t opened = iconv_open("UTF-8", equals_ignoring_case(encoding_, "latin-1") ? "WINDOWS-1252" : encoding_.c_str());
  if (reinterpret_cast<std::intptr_t>(opened) == -1) {
    throw invalid(fmt::format("there is no encoding '{}'", printable(encoding_)))
        .hint("some are utf-8, utf-16le, latin-1, windows-1250, windows-1251, shift_jis and gbk");
  }
  converter_.reset(opened);
}

std::string Utf8Decoder::decode(std::string_view piece) {
  constexpr std::size_t kMostBytesForOne = 4;
  pending_ += piece;
  std::string text(pending_.size() * kMostBytesForOne, '\0');
  char* from = pending_.data();
  char* to = text.data();
  std::size_t unread = pending_.size();
  std::size_t room = text.size();
  const bool stopped = iconv(converter_.get(), &from, &unread, &to, &room) == static_cast<std::size_t>(-1);
  const bool illegal = stopped && (errno == EILSEQ || piece.empty());
  text.resize(text.size() - room);
  line_ += std::ranges::count(text, '\n');
  if (illegal) throw invalid(fmt::format("line {} is not {} text", line_, encoding_));
  pending_.erase(0, pending_.size() - unread);
  return text;
}

}  // namespace glossa
