#pragma once

#include <string>
#include <vector>

#include "base/yaml.h"
#include "catalog/access.h"

namespace glossa::ontology {

enum class NodeKind { Term, Metric, Entity, Dimension, Policy };
enum class Status { Draft, Active, Deprecated };

std::string_view show(NodeKind kind);
std::string_view show(Status status);
// Errors at `place` for a word that is neither a documented spelling nor an accepted one.
NodeKind parse_kind(std::string_view word, Span place);
Status parse_status(std::string_view word, Span place);

// One business concept. Its text is reference data: nothing here is ever run or obeyed as it stands.
struct Node {
  catalog::Id id = 0;
  catalog::Id domain_id = 0;
  std::string domain;
  std::string name;
  NodeKind kind = NodeKind::Term;
  Status status = Status::Draft;
  std::string definition;
  std::vector<std::string> synonyms;
  std::string scope;
  std::string formula;  // these three only on a metric
  std::vector<std::string> exclusions;
  std::string formula_source;
  catalog::Id author = 0;  // a role
  catalog::Id edits = 0;   // of a draft: the node that it changes once approved
  Timestamp created;

  // domain.node
  std::string qualified() const { return domain + "." + name; }
  // Whether the two say the same, whatever their status.
  bool reads_as(const Node& other) const;
};

Node read_node(const catalog::Snapshot& snapshot, const catalog::Object& object);
catalog::Object to_object(const Node& node);

// Sets the fields that `fields` names, in the functions' spelling or the YAML file's, and checks the result.
// Keys in `others` are the caller's to read; any other key is an Error.
void set_fields(Node& node, const Yaml& fields, std::vector<std::string> others);

}  // namespace glossa::ontology
