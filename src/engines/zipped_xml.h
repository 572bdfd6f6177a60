#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/error.h"

struct zip;

namespace glossa::engines {

// Of one document, unpacked.
inline constexpr std::size_t kMaxZippedXmlBytes = std::size_t{4} << 30;
inline constexpr std::size_t kMaxCellBytes = std::size_t{1} << 20;

Error cell_too_large();

// An element's start tag. Names are without their namespace prefix.
struct Tag {
  std::string_view name;
  const char** attributes = nullptr;

  // "" if the attribute is absent.
  std::string_view operator[](std::string_view attribute) const;
};

// A zip file of XML documents, which are read as streams.
class ZippedXml {
 public:
  struct Visitor {
    std::function<void(const Tag&)> start;
    // `text` is what stands between the end tag and the tag before it.
    std::function<void(std::string_view name, const std::string& text)> end;
  };

  explicit ZippedXml(const std::string& path);

  void read(const std::string& document, const Visitor& visitor) const;

 private:
  std::unique_ptr<zip, void (*)(zip*)> archive_;
};

}  // namespace glossa::engines
