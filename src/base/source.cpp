#include "base/source.h"

#include <atomic>

namespace glossa {

Source::Source(std::string name, std::string text) : name_(std::move(name)), text_(std::move(text)) {
  static std::atomic<std::uint32_t> last_id;
  while (id_ == 0) id_ = ++last_id;
  if (text_.starts_with("\xEF\xBB\xBF")) text_.erase(0, 3);
}

Source Source::fragment(std::string text, Span origin) const {
  if (!origin) return {name_, std::move(text)};
  Source part;
  part.name_ = name_;
  part.id_ = origin.source;
  part.origin_ = origin;
  part.verbatim_ = false;
  if (verbatim_ && origin.source == id_ && origin.begin >= origin_.begin) {
    const std::size_t start = std::min<std::size_t>(origin.begin - origin_.begin, text_.size());
    const std::size_t at = std::string_view(text_).substr(start, origin.end - origin.begin).find(text);
    if (at != std::string_view::npos) {
      part.origin_ = span(start + at, start + at + text.size());
      part.verbatim_ = true;
    }
  }
  part.text_ = std::move(text);
  return part;
}

Span Source::span(std::size_t begin, std::size_t end) const {
  if (!verbatim_) return origin_;
  return {id_, static_cast<std::uint32_t>(origin_.begin + begin), static_cast<std::uint32_t>(origin_.begin + end)};
}

}  // namespace glossa
