#pragma once

// The words, the storage and the rules of relationships and representations.

#include <optional>
#include <span>

#include "ontology/node.h"

namespace glossa::ontology {

struct RelationInfo {
  Relation type;
  std::string_view word;      // DERIVES
  std::string_view forward;   // "source ... target"
  std::string_view backward;  // "target ... source"
  // The kinds that the ends usually have.
  std::optional<NodeKind> source;
  std::optional<NodeKind> target;

  bool symmetric() const { return forward == backward; }
};

std::span<const RelationInfo> relations();
const RelationInfo& info(Relation type);
Relation parse_relation(std::string_view word, Span place);
// Why the type is an odd one between these two; "" if it is not. A TERM fits anywhere.
std::string mismatch(const Node& source, Relation type, const Node& target);

std::string_view show(Representation::Kind kind);
std::string show_object(const Representation& representation);
// TABLE.MEMBER, a bare name, or "".
std::string show_field(const Representation& representation);
// "SHOP.MART.SALES (ORDERS.REVENUE)".
std::string show(const Representation& representation);
// "Finance.Refunds DERIVES Finance.Net Revenue".
std::string show(const Link& link);

// From the functions' reference JSON or the keys of the YAML file, beside which `status` may stand. A short name is
// completed from `home`, a database and a schema.
Representation read_representation(const Yaml& fields, const Name& home);
// An empty `word` gives the usual role for its kind.
void set_role(Representation& representation, std::string_view word, Span place);

// The table, view or semantic view, if it exists for this role.
const catalog::Object* represented_object(const catalog::Access& access, const Representation& representation);

// Both ends must be in the snapshot. Links with the same ends and type have the same object name.
Link read_link(const catalog::Snapshot& snapshot, const catalog::Object& object);
catalog::Object to_object(const Link& link);

}  // namespace glossa::ontology
