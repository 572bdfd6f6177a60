#include "agent/english.h"

#include <algorithm>

#include "base/embedded.h"
#include "base/text.h"

namespace glossa::agent {

std::span<const EmbeddedFile> english_files();

std::vector<std::string> english_section(std::string_view file, std::string_view heading) {
  std::string_view text = std::ranges::find(english_files(), file, &EmbeddedFile::path)->text;
  text.remove_prefix(text.find('\n', text.find(heading)));
  text = text.substr(0, text.find("\n["));
  std::vector<std::string> lines;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find_first_of(",\n");
    if (const std::string_view item = trim(text.substr(0, end)); !item.empty()) lines.emplace_back(item);
  }
  return lines;
}

}  // namespace glossa::agent
