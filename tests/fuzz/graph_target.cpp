// libFuzzer's entry for the graph's properties. The build names one in GLOSSA_PROPERTY.

#include <cstdint>

#include "fuzz/graph_properties.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  glossa::fuzz::GLOSSA_PROPERTY(std::string(data, data + size));
  return 0;
}
