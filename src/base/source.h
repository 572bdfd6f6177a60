#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace glossa {

// A range of bytes in one Source. It owns nothing, so it may outlive the text. A default Span points nowhere.
struct Span {
  std::uint32_t source = 0;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  explicit operator bool() const { return source != 0; }
  // From the start of this span to the end of `last`.
  Span through(Span last) const { return last.source == source ? Span{source, begin, last.end} : *this; }
};

// Text that a user wrote, and the name that errors call it by.
class Source {
 public:
  // Drops a leading byte order mark.
  Source(std::string name, std::string text);

  // Text that was written inside this one at `origin`: a YAML scalar, a SQL string. Its spans point into the
  // outermost source, exactly where quoting and folding allow, else at all of `origin`.
  Source fragment(std::string text, Span origin) const;

  const std::string& name() const { return name_; }
  const std::string& text() const { return text_; }

  // The span of bytes [begin, end) of text().
  Span span(std::size_t begin, std::size_t end) const;
  // Whether `span` counts bytes of this very text, which is never so for a fragment.
  bool owns(Span span) const { return !origin_ && span.source == id_; }

 private:
  Source() = default;

  std::string name_;
  std::string text_;
  std::uint32_t id_ = 0;
  Span origin_;           // of a fragment
  bool verbatim_ = true;  // whether text_ stands at origin_ byte for byte
};

}  // namespace glossa
