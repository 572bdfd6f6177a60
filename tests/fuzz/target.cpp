// libFuzzer's entry. The build names the property in GLOSSA_PROPERTY.

#include <cstdint>

#include "fuzz/properties.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  glossa::fuzz::GLOSSA_PROPERTY(std::string(data, data + size));
  return 0;
}
