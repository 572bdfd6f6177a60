#include "base/uuid.h"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cstdint>

#include "base/error.h"

namespace glossa {

std::string new_uuid() {
  std::array<std::uint16_t, 8> words{};
  if (getentropy(words.data(), sizeof words) != 0) throw Error(ErrorKind::Failed, "the system gave no random bytes");
  return fmt::format("{:04x}{:04x}-{:04x}-4{:03x}-{:04x}-{:04x}{:04x}{:04x}", words[0], words[1], words[2],
                     words[3] & 0xFFF, (words[4] & 0x3FFF) | 0x8000, words[5], words[6], words[7]);
}

}  // namespace glossa
