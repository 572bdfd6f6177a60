#pragma once

#include <string>
#include <variant>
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

enum class Relation {
  IsA,
  HasVariant,
  HasPart,
  Derives,
  Measures,
  IdentifiedBy,
  Classifies,
  AppliesTo,
  Scopes,
  EquivalentTo,
  RelatedTo,
  Custom,
};

struct Relationship {
  Relation type = Relation::RelatedTo;
  catalog::Id target = 0;
  std::string label;
  std::string target_name;  // domain.node
};

// An object, or a part of one, that implements or describes a node.
struct Representation {
  enum class Kind { Table, View, Column, SemanticView, Dashboard, Function };

  Kind kind = Kind::Table;
  Name object;        // in full; a dashboard's has one part
  std::string table;  // the logical table of `field`, if it was named
  std::string field;  // a column, or a member of a semantic view; may be empty
  std::string role;   // IMPLEMENTS, DESCRIBES and so on
};

// What leads from a node to another, or to an object. One that was approved stays, deprecated, when it is deleted.
struct Link {
  catalog::Id id = 0;
  catalog::Id node = 0;
  std::string node_name;  // domain.node
  Status status = Status::Draft;
  catalog::Id author = 0;
  std::variant<Relationship, Representation> to;
  catalog::Id writer = 0;  // of a draft; see Node::writers

  const Relationship* relationship() const { return std::get_if<Relationship>(&to); }
  const Representation* representation() const { return std::get_if<Representation>(&to); }
};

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
  Timestamp created;
  Timestamp modified;

  // Of a draft: everyone who wrote some of it, as a user or, if not signed in, as a role; and if it is an edit, the
  // node and the fields that it changes.
  std::vector<catalog::Id> writers;
  catalog::Id edits = 0;
  std::vector<std::string> edited_fields;

  std::vector<Link> links;  // only on what Glossary::with_links() gives

  // domain.node
  std::string qualified() const { return domain + "." + name; }
  // The fields of the text that differ, as the functions spell them.
  std::vector<std::string> differences(const Node& other) const;
  // Whether the two say the same, whatever their status.
  bool reads_as(const Node& other) const { return differences(other).empty(); }
  void take(const Node& other, const std::vector<std::string>& fields);
  // Throws if it has no name, or a field that its kind cannot have.
  void check(Span place = {}) const;
};

Node read_node(const catalog::Snapshot& snapshot, const catalog::Object& object);
catalog::Object to_object(const Node& node);
// Of a stored node or link, at a small part of the cost of reading it.
Status stored_status(const catalog::Object& object);

struct Domain {
  catalog::Id id = 0;
  std::string name;  // unique in the account, for a subdomain too
  std::string description;
  catalog::Id parent = 0;              // grants on it do not reach this one
  bool separate_approver = false;      // whether a draft must be approved by someone who did not write it
  std::vector<std::string> locations;  // DB or DB.SCHEMA: the drift report places semantic views there in this domain
};

Domain read_domain(const catalog::Object& object);
// Fills the comment and body.
void write_domain(const Domain& domain, catalog::Object& object);

// Sets the fields that `fields` names, in the functions' spelling or the YAML file's, and checks the result.
// Keys in `others` are the caller's to read; any other key is an Error.
void set_fields(Node& node, const Yaml& fields, std::vector<std::string> others);

}  // namespace glossa::ontology
