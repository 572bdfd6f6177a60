#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace glossa {

// "utf-8", "utf-16" or "utf-32" if the text starts with that byte order mark, else "".
std::string_view marked_encoding(std::string_view start);

// Turns text into UTF-8, piece by piece. Bytes that mean nothing in its encoding are an Error that names their line.
class Utf8Decoder {
 public:
  // `encoding` is any name that iconv knows, or latin-1, which stands for windows-1252 as it does in browsers.
  explicit Utf8Decoder(std::string encoding);

  // A piece may end inside a character. The empty piece ends the text.
  std::string decode(std::string_view piece);

 private:
  std::string encoding_;
  std::unique_ptr<void, int (*)(void*)> converter_;
  std::string pending_;
  std::size_t line_ = 1;
};

}  // namespace glossa
