#pragma once

#include <fstream>

#include "reader/reader.h"
#include "semantic/definitions.h"

namespace glossa::reader {

inline std::string read_file(const char* path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

inline const Vocabulary& hire() {
  static const Vocabulary vocabulary(
      std::make_shared<const semantic::View>(semantic::definitions::load(read_file("tests/reader/hire.yaml"))), {});
  return vocabulary;
}

// A Wednesday.
inline Situation today() { return {.today = *Date::of(2026, 11, 18)}; }

}  // namespace glossa::reader
