#pragma once

#include "semantic/definition.h"
#include "semantic/definition/spellings.h"

namespace glossa::semantic {

// Adds the parts of a YAML view to a definition. The JSON of WITH EXTENSION has the same parts.
class YamlReader {
 public:
  YamlReader(const Source& source, Definition& definition) : source_(source), definition_(definition) {}

  void view(const Yaml& document);
  // `table` is null for a derived metric.
  void member(const Yaml& node, const MemberList& list, const Table* table);
  // What describes a member without changing its value. Keys that `node` lacks are left as they are.
  void hints(const Yaml& node, const Table* table, Member& member);
  // Verified queries and instructions, unless the view has the very same already.
  void guidance(const Yaml& document);

 private:
  void table(const Yaml& node);
  void base_table(const Yaml& node, Table& table);
  void keys(const Yaml& node, Table& table);
  void members(const Yaml& node, const Table& table);
  void metric_clauses(const Yaml& node, WrittenMember& metric);
  void variable(const Yaml& node);
  void relationship(const Yaml& node);
  WrittenRelationship::Target target(const Yaml& node);
  void verified_query(const Yaml& node);
  std::vector<Tag> tags(const Yaml& owner);
  Source fragment(const Yaml& node) const { return source_.fragment(node.text(), node.span); }

  const Source& source_;
  Definition& definition_;
};

}  // namespace glossa::semantic
