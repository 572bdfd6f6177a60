#include <fmt/format.h>

#include <optional>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "ontology/review.h"

namespace glossa::ontology {

using catalog::Kind;
using catalog::Object;

const Object& Steward::create_domain(std::string_view name, std::string description) {
  const catalog::Snapshot& snapshot = access_.snapshot();
  if (!access_.has(snapshot.at(catalog::kAccount), "CREATE ONTOLOGY DOMAIN")) {
    throw Error(ErrorKind::Denied,
                fmt::format("Insufficient privileges to create the domain '{}': it takes CREATE ONTOLOGY DOMAIN on the "
                            "account",
                            name));
  }
  name = trim(name);
  if (words(name).empty() || name.contains('.') || name.size() > 255) {
    throw invalid("a domain's name needs a word, and may have no dot and at most 255 bytes");
  }
  if (snapshot.find(catalog::kAccount, Kind::Domain, name) != nullptr) {
    throw invalid(fmt::format("Domain already exists: {}", name));
  }
  return transaction_.put(Object{
      .kind = Kind::Domain, .name = std::string(name), .owner = access_.role(), .comment = std::move(description)});
}

const Object& Steward::ensure_domain(std::string_view name, const std::string& description) {
  const Object* existing = access_.snapshot().find(catalog::kAccount, Kind::Domain, trim(name));
  if (existing == nullptr || level(access_, *existing) == Level::None) return create_domain(name, description);
  if (level(access_, *existing) < Level::Modify) return *existing;
  Object domain = *existing;
  if (!description.empty()) domain.comment = description;
  return transaction_.put(std::move(domain));
}

void Steward::delete_domain(const Object& domain) {
  require(domain.id, Level::Own, "delete");
  if (!access_.snapshot().children(domain.id).empty()) {
    throw invalid(fmt::format("the domain '{}' still holds nodes or drafts: delete them first", domain.name));
  }
  transaction_.remove(domain.id);
}

Node Steward::draft(Node node) {
  require(node.domain_id, Level::Suggest, "draft in");
  node.id = 0;
  node.status = Status::Draft;
  node.author = access_.role();
  require_free_name(node);
  return store(node);
}

Node Steward::approve(Node node, Status status) {
  require(node.domain_id, Level::Modify, "approve in");
  if (status == Status::Draft) throw invalid("a node is approved as ACTIVE or DEPRECATED, not as DRAFT");
  node.status = status;
  require_free_name(node);
  if (node.edits == 0) return store(node);

  const Object& live = access_.snapshot().at(node.edits);
  transaction_.remove(node.id);
  node.id = std::exchange(node.edits, 0);
  node.author = live.owner;
  node.created = live.created;
  return store(node);
}

Node Steward::update(const Node& changed) {
  const Node stored = read_node(access_.snapshot(), access_.snapshot().at(changed.id));
  if (changed.status != stored.status && changed.status != Status::Draft) return approve(changed, changed.status);
  require_author_or_modify(stored, "edit in");
  require_free_name(changed);
  return store(changed);
}

void Steward::remove(const Node& node) {
  require_author_or_modify(node, "delete in");
  for (const Object* object : access_.snapshot().children(node.domain_id)) {
    if (read_node(access_.snapshot(), *object).edits == node.id) transaction_.remove(object->id);
  }
  transaction_.remove(node.id);
}

Node Steward::ensure(Node wanted) {
  const Level may = level(access_, access_.snapshot().at(wanted.domain_id));
  std::optional<Node> live;
  std::optional<Node> own_draft;
  for (const Node& other : namesakes(wanted)) {
    if (other.status != Status::Draft) live = other;
    if (other.status == Status::Draft && other.author == access_.role()) own_draft = other;
  }
  const auto in_place_of = [&](const Node& old) {
    wanted.id = old.id;
    wanted.author = old.author;
    wanted.created = old.created;
    return store(wanted);
  };

  const bool publish = may >= Level::Modify && wanted.status != Status::Draft;
  if (publish && live) return in_place_of(*live);
  if (publish && own_draft) return in_place_of(*own_draft);
  if (publish) {
    wanted.author = access_.role();
    return store(wanted);
  }
  if (live && live->reads_as(wanted)) {
    if (live->status != wanted.status && wanted.status != Status::Draft) {
      require(wanted.domain_id, Level::Modify, "change a status in");
    }
    transaction_.keep(live->id);
    return *live;
  }
  require(wanted.domain_id, Level::Suggest, "draft in");
  if (live) transaction_.keep(live->id);
  wanted.status = Status::Draft;
  wanted.edits = live ? live->id : 0;
  return own_draft ? in_place_of(*own_draft) : draft(wanted);
}

void Steward::require(catalog::Id domain, Level needed, std::string_view action) const {
  const Object& object = access_.snapshot().at(domain);
  if (level(access_, object) >= needed) return;
  const char* privilege = needed == Level::Own ? "OWNERSHIP" : needed == Level::Modify ? "MODIFY" : "SUGGEST";
  throw Error(ErrorKind::Denied, fmt::format("Insufficient privileges to {} the domain '{}': it takes {}", action,
                                             object.name, privilege));
}

void Steward::require_author_or_modify(const Node& node, std::string_view action) const {
  const bool own_draft = node.status == Status::Draft && node.author == access_.role();
  require(node.domain_id, own_draft ? Level::Suggest : Level::Modify, action);
}

std::vector<Node> Steward::namesakes(const Node& node) const {
  std::vector<Node> found = readable_namesakes(access_, node.domain_id, node.name);
  std::erase_if(found, [&](const Node& other) { return other.id == node.id || fold(other.scope) != fold(node.scope); });
  return found;
}

// Drafts by different roles may share a name, since one may be hidden from the other; only one can be published.
void Steward::require_free_name(const Node& node) const {
  for (const Node& other : namesakes(node)) {
    const bool twice = node.status == Status::Draft && other.author == node.author;
    if (other.status == Status::Draft ? !twice : other.id == node.edits) continue;
    throw invalid(fmt::format("Term already exists: {} ({})", other.qualified(), show(other.status)));
  }
}

Node Steward::store(const Node& node) {
  Object object = to_object(node);
  if (node.id != 0) object.origin = access_.snapshot().at(node.id).origin;
  return read_node(access_.snapshot(), transaction_.put(std::move(object)));
}

}  // namespace glossa::ontology
