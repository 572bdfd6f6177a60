#pragma once

// Who may read, draft, approve and delete. Every change to the ontology goes through here, and each function checks
// everything before it writes.

#include "catalog/catalog.h"
#include "ontology/node.h"

namespace glossa::ontology {

// What a role may do in a domain. Each level includes those before it; USAGE alone is None.
enum class Level { None, Read, Suggest, Modify, Own };

Level level(const catalog::Access& access, const catalog::Object& domain);

// The domains that the role can read, by name.
std::vector<const catalog::Object*> readable_domains(const catalog::Access& access);
// By name or id. One that the role cannot read is not found.
const catalog::Object& find_domain(const catalog::Access& access, std::string_view reference);
// By name: approved and deprecated nodes, and the drafts that the role may see.
std::vector<Node> readable_nodes(const catalog::Access& access, const catalog::Object& domain);

// The same, of one name.
std::vector<Node> readable_namesakes(const catalog::Access& access, catalog::Id domain, std::string_view name);

// Which to take when a name stands for both a node and a draft.
enum class Prefer { Published, Draft };
// By id, `domain.node` or a name that only one domain has.
Node find_node(const catalog::Access& access, std::string_view reference, Prefer prefer);

class Steward {
 public:
  // `access` is over the transaction's snapshot.
  Steward(catalog::Transaction& transaction, const catalog::Access& access)
      : transaction_(transaction), access_(access) {}

  const catalog::Object& create_domain(std::string_view name, std::string description);
  // Creates it, or changes its description if the role may.
  const catalog::Object& ensure_domain(std::string_view name, const std::string& description);
  void delete_domain(const catalog::Object& domain);

  // A new node, or with Node::edits a change that waits beside the live text.
  Node draft(Node node);
  // Gives a draft, or a published node, this status.
  Node approve(Node node, Status status);
  // `changed` is a stored node with new fields.
  Node update(const Node& changed);
  void remove(const Node& node);
  // Makes the domain hold `wanted` under its name and scope: as it is if the role may approve, else as a draft.
  Node ensure(Node wanted);

 private:
  void require(catalog::Id domain, Level needed, std::string_view action) const;
  void require_author_or_modify(const Node& node, std::string_view action) const;
  // The readable nodes with the name and scope of `node`, other than itself.
  std::vector<Node> namesakes(const Node& node) const;
  void require_free_name(const Node& node) const;
  Node store(const Node& node);

  catalog::Transaction& transaction_;
  const catalog::Access& access_;
};

// Makes the ontology hold what a YAML file says: one domain with its `nodes`, or a list of `domains`.
// Returns how many nodes became drafts only because the role may not approve them.
int apply_file(Steward& steward, const Yaml& document);
// Throws what apply_file() would for a malformed file.
void check_file(const Yaml& document);

}  // namespace glossa::ontology
