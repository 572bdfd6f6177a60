#pragma once

// Who may read, draft, approve and delete. Every change to the ontology goes through here, and each function checks
// everything before it writes.

#include "catalog/catalog.h"
#include "ontology/link.h"

namespace glossa::ontology {

// What a role may do in a domain. Each level includes those before it; USAGE alone is None.
enum class Level { None, Read, Suggest, Modify, Own };

Level level(const catalog::Access& access, const catalog::Object& domain);

// The domains that the role can read, by name.
std::vector<const catalog::Object*> readable_domains(const catalog::Access& access);
// By name or id. One that the role cannot read is not found.
const catalog::Object& find_domain(const catalog::Access& access, std::string_view reference);
// The domain and the readable ones above it, outermost first.
std::vector<const catalog::Object*> lineage(const catalog::Access& access, const catalog::Object& domain);

// A draft is seen by its author and by those who may approve it. A relationship is seen with both its ends, and a
// representation with its object; but those who maintain it see it always, to mend it.
bool sees(const catalog::Access& access, const Node& node);
bool sees(const catalog::Access& access, const Link& link);

// By name: approved and deprecated nodes, and the drafts that the role may see.
std::vector<Node> readable_nodes(const catalog::Access& access, const catalog::Object& domain);

// Those of one status, left unread, so that many can be counted and paged.
std::vector<const catalog::Object*> stored_nodes(const catalog::Access& access, const catalog::Object& domain,
                                                 Status status);

// The readable nodes of one name.
std::vector<Node> readable_namesakes(const catalog::Access& access, catalog::Id domain, std::string_view name);

// Which to take when a name stands for both a node and a draft.
enum class Prefer { Published, Draft };
// By id, `domain.node` or a name that only one domain has. Of several scopes, the one given, else the empty one.
Node find_node(const catalog::Access& access, std::string_view reference, Prefer prefer, std::string_view scope = "");

// Of every status, oldest first: from and to one node, or in the whole account.
std::vector<Link> readable_links(const catalog::Access& access, catalog::Id node);
std::vector<Link> readable_links(const catalog::Access& access);
// The drafts among the latter, left unread.
std::vector<const catalog::Object*> stored_link_drafts(const catalog::Access& access);
// The stored links that have the ends and the type of `link`.
std::vector<Link> readable_twins(const catalog::Access& access, const Link& link);
Link find_link(const catalog::Access& access, std::string_view id);

// Whether the role may approve a draft, acting for `user`, who is null for whoever opened the home's folder.
bool may_approve(const catalog::Access& access, const catalog::Object* user, const Node& draft);
bool may_approve(const catalog::Access& access, const catalog::Object* user, const Link& draft);

// Links are reviewed in the domain of the node that they start at. Their other end need only be readable.
class Steward {
 public:
  // `access` is over the transaction's snapshot. `user` is null for whoever opened the home's folder.
  Steward(catalog::Transaction& transaction, const catalog::Access& access, const catalog::Object* user)
      : transaction_(transaction), access_(access), user_(user) {}

  const catalog::Access& access() const { return access_; }
  // Whether what this role writes in the domain can take effect without another's approval.
  bool may_publish(catalog::Id domain) const;

  // With Domain::parent, a subdomain.
  const catalog::Object& create_domain(Domain domain);
  // Its name and parent stay.
  const catalog::Object& update_domain(const Domain& domain);
  void delete_domain(const catalog::Object& domain);

  // A new node, or with Node::edits a change that waits beside the live text.
  Node draft(Node node);
  // Gives a draft, or a published node, this status. An edit changes only the fields that it was drafted to.
  Node approve(Node node, Status status);
  // `changed` is a stored node with new fields.
  Node update(Node changed);
  // With its links and its draft edits.
  void remove(const Node& node);
  // Brings back a deleted node, and those of its links whose other end exists.
  Node restore(const catalog::Object& node, const std::vector<catalog::Object>& links);
  // Makes the domain hold `wanted` under its name and scope: as it is if the role may publish, else as a draft.
  Node ensure(Node wanted);

  // Each of these gives the link that is there already, if it says the same.
  Link draft(Link link);
  Link publish(Link link);
  Link ensure(const Link& wanted);
  Link approve(const Link& draft);
  // A draft goes; an approved link is left deprecated.
  Link remove(Link link);

 private:
  const catalog::Snapshot& snapshot() const { return access_.snapshot(); }
  catalog::Id writer() const { return user_ != nullptr ? user_->id : access_.role(); }
  Node stored_node(catalog::Id id) const { return read_node(snapshot(), snapshot().at(id)); }
  void require(catalog::Id domain, Level needed, std::string_view action) const;
  void require_publisher(catalog::Id domain, std::string_view action) const;
  void require_approver(catalog::Id domain, const std::vector<catalog::Id>& writers) const;
  void require_author_or_modify(catalog::Id domain, Status status, catalog::Id author, std::string_view action) const;
  void require_sound(const Link& link) const;
  // The readable nodes with the name and scope of `node`, other than itself.
  std::vector<Node> namesakes(const Node& node) const;
  void require_free_name(const Node& node) const;
  Node store(Node node);
  Link store(const Link& link);
  Link go_live(Link link);

  catalog::Transaction& transaction_;
  const catalog::Access& access_;
  const catalog::Object* user_;
};

}  // namespace glossa::ontology
