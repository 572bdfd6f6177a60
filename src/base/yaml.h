#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/source.h"

namespace glossa {

inline constexpr std::size_t kMaxYamlBytes = std::size_t{64} << 20;
inline constexpr std::size_t kMaxYamlDepth = 64;
// Aliases may repeat this many bytes of a document.
inline constexpr std::size_t kMaxYamlAliasBytes = std::size_t{16} << 20;

// A node of a YAML or JSON document, with its place. Scalars stay the text that was written: no types are guessed.
// The accessors throw an Error at the node when it has another shape.
struct Yaml {
  enum class Kind { Null, Scalar, List, Map };

  Kind kind = Kind::Null;
  Span span;
  std::string key;  // of a map's entry
  Span key_span;
  std::string scalar;
  bool quoted = false;
  std::vector<Yaml> children;

  // Null counts as "", as an empty list and as an empty map.
  const std::string& text() const;
  const std::vector<Yaml>& items() const;
  const std::vector<Yaml>& entries() const;
  bool flag() const;

  // Null if the key is absent or has no value.
  const Yaml* find(std::string_view name) const;
  const Yaml& require(std::string_view name) const;
  // "" or nothing if the key is absent. For texts(), one scalar counts as a list of one.
  std::string text(std::string_view name) const;
  std::vector<std::string> texts(std::string_view name) const;
  const std::vector<Yaml>& items(std::string_view name) const;

  // Refuses any other key, suggesting the nearest of these.
  void allow_only(const std::vector<std::string>& names) const;
};

// Reads the one document in `source`, with aliases and merge keys expanded. A repeated key is an error.
Yaml parse_yaml(const Source& source);

}  // namespace glossa
