#include "base/mcp.h"

#include <algorithm>

#include "base/base64.h"
#include "base/text.h"

namespace glossa::mcp {

std::string_view own_version() { return GLOSSA_VERSION; }

std::string encode_header(std::string_view text) {
  const bool plain = std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; }) && trim(text) == text &&
                     !(text.starts_with("=?base64?") && text.ends_with("?="));
  return plain ? std::string(text) : "=?base64?" + to_base64(text) + "?=";
}

}  // namespace glossa::mcp
