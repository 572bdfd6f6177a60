#pragma once

// Which keys each map of a view's YAML may have.

#include "base/error.h"
#include "base/yaml.h"

namespace glossa::semantic {

enum class YamlPart {
  View,
  Table,
  BaseTable,
  Key,
  Constraint,
  Range,
  Fact,
  Dimension,
  Metric,
  Filter,
  Variable,
  SnapshotKey,
  SearchService,
  Relationship,
  RelationshipColumn,
  VerifiedQuery,
  Instructions,
  Tag,
  TagName,
};

// A key that looks meant to change the view, being misspelt or misplaced, is an Error. Any other stranger is a warning.
void check_keys(const Yaml& map, YamlPart part, Warnings& warnings);

// The position in `words` of the node's text, whatever its case.
std::size_t choose(const Yaml& node, const std::vector<std::string>& words);

}  // namespace glossa::semantic
