#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "ontology/history.h"

namespace glossa::ontology {
namespace {

using catalog::Kind;
using catalog::Object;

Error needs_another(const Object& domain, const char* hint) {
  return Error(ErrorKind::Denied,
               fmt::format("In the domain '{}', a change must be approved by a user or role that did not write it",
                           domain.name))
      .hint(hint);
}

// The domain of a relationship's target if it wants a separate approver, as a link into it then does too; else null.
const Object* strict_target(const catalog::Snapshot& snapshot, const Link& link) {
  if (link.relationship() == nullptr) return nullptr;
  const Object& domain = snapshot.at(snapshot.at(link.relationship()->target).parent);
  return read_domain(domain).separate_approver ? &domain : nullptr;
}

// The same but for status and author.
bool says_the_same(const Link& a, const Link& b) {
  if (const Relationship* edge = a.relationship()) return edge->label == b.relationship()->label;
  return a.representation()->role == b.representation()->role;
}

bool is_among(const std::vector<catalog::Id>& writers, const catalog::Access& access, const Object* user) {
  return std::ranges::contains(writers, access.role()) || (user != nullptr && std::ranges::contains(writers, user->id));
}

bool may_approve_in(const catalog::Access& access, const Object& domain, bool wrote_it) {
  return level(access, domain) >= Level::Modify && (!wrote_it || !read_domain(domain).separate_approver);
}

}  // namespace

bool may_approve(const catalog::Access& access, const Object* user, const Node& draft) {
  return may_approve_in(access, access.snapshot().at(draft.domain_id), is_among(draft.writers, access, user));
}

bool may_approve(const catalog::Access& access, const Object* user, const Link& draft) {
  const catalog::Snapshot& snapshot = access.snapshot();
  const bool wrote_it = is_among({draft.writer}, access, user);
  return may_approve_in(access, snapshot.at(snapshot.at(draft.node).parent), wrote_it) &&
         (!wrote_it || strict_target(snapshot, draft) == nullptr);
}

bool Steward::may_publish(catalog::Id domain) const { return may_approve_in(access_, snapshot().at(domain), true); }

const Object& Steward::create_domain(Domain domain) {
  domain.name = std::string(trim(domain.name));
  if (domain.parent != 0) {
    require(domain.parent, Level::Modify, "create a subdomain of");
  } else if (!access_.has(snapshot().at(catalog::kAccount), "CREATE ONTOLOGY DOMAIN")) {
    throw Error(
        ErrorKind::Denied,
        fmt::format("Insufficient privileges to create the domain '{}': it takes CREATE ONTOLOGY DOMAIN on the account",
                    domain.name));
  }
  if (words(domain.name).empty() || domain.name.contains('.') || domain.name.size() > 255) {
    throw invalid("a domain's name needs a word, and may have no dot and at most 255 bytes");
  }
  if (snapshot().find(catalog::kAccount, Kind::Domain, domain.name) != nullptr) {
    throw invalid(fmt::format("Domain already exists: {}", domain.name));
  }
  Object object{.kind = Kind::Domain, .name = domain.name, .owner = access_.role()};
  write_domain(domain, object);
  return transaction_.put(std::move(object));
}

const Object& Steward::update_domain(const Domain& domain) {
  Object object = snapshot().at(domain.id);
  Domain stored = read_domain(object);
  if (stored.separate_approver != domain.separate_approver) require(domain.id, Level::Own, "change the review rule of");
  if (stored.description != domain.description || stored.locations != domain.locations)
    require(domain.id, Level::Modify, "change");
  if (level(access_, object) < Level::Modify) return snapshot().at(domain.id);
  Domain changed = domain;
  changed.parent = stored.parent;
  write_domain(changed, object);
  return transaction_.put(std::move(object));
}

void Steward::delete_domain(const Object& domain) {
  require(domain.id, Level::Own, "delete");
  if (!snapshot().children(domain.id).empty()) {
    throw invalid(fmt::format("the domain '{}' still holds nodes or drafts: delete them first", domain.name));
  }
  for (const Object* other : readable_domains(access_)) {
    if (read_domain(*other).parent != domain.id) continue;
    throw invalid(
        fmt::format("the domain '{}' still has the subdomain '{}': delete that first", domain.name, other->name));
  }
  transaction_.remove(domain.id);
}

Node Steward::draft(Node node) {
  require(node.domain_id, Level::Suggest, "draft in");
  node.id = 0;
  node.status = Status::Draft;
  node.author = access_.role();
  node.writers = {writer()};
  node.edited_fields = node.edits != 0 ? node.differences(stored_node(node.edits)) : std::vector<std::string>();
  if (node.edits != 0 && node.edited_fields.empty()) throw invalid("the edit changes no text of " + node.qualified());
  require_free_name(node);
  return store(std::move(node));
}

Node Steward::approve(Node node, Status status) {
  require_approver(node.domain_id, node.writers);
  if (status == Status::Draft) throw invalid("a node is approved as ACTIVE or DEPRECATED, not as DRAFT");
  const Node card = node;
  if (card.edits != 0) {
    node = stored_node(card.edits);
    node.take(card, card.edited_fields);
    node.check();
  }
  if (card.edits == 0 || status != Status::Active) node.status = status;
  node.writers.clear();
  require_free_name(node);
  if (card.edits != 0) transaction_.remove(card.id);
  return store(std::move(node));
}

Node Steward::update(Node changed) {
  const Node stored = stored_node(changed.id);
  const bool rewritten = !changed.reads_as(stored);
  require_author_or_modify(stored.domain_id, stored.status, stored.author, "edit in");
  if (rewritten && stored.status != Status::Draft) require_publisher(stored.domain_id, "edit in");
  if (rewritten && stored.status == Status::Draft) {
    if (!std::ranges::contains(changed.writers, writer())) changed.writers.push_back(writer());
    if (changed.edits != 0) changed.edited_fields.append_range(changed.differences(stored));
  }
  if (changed.status != stored.status && changed.status != Status::Draft) return approve(changed, changed.status);
  require_free_name(changed);
  return store(std::move(changed));
}

void Steward::remove(const Node& node) {
  require_author_or_modify(node.domain_id, node.status, node.author, "delete in");
  record(transaction_, access_, user_, &snapshot().at(node.id), nullptr);
  transaction_.remove(node.id);
}

Node Steward::restore(const Object& node, const std::vector<Object>& links) {
  require(node.parent, Level::Modify, "restore in");
  require_free_name(read_node(snapshot(), node));
  const auto put_back = [&](Object object) -> const Object& {
    if (snapshot().find(object.owner) == nullptr) object.owner = access_.role();
    return transaction_.put(std::move(object));
  };
  record(transaction_, access_, user_, nullptr, &put_back(node), true);
  for (const Object& link : links) {
    const catalog::Id other = link.parent == node.id ? link.subject : link.parent;
    if (other == 0 || snapshot().find(other) != nullptr) {
      put_back(link);
    } else {
      leave_for_restore(transaction_, other, link);
    }
  }
  return stored_node(node.id);
}

Node Steward::ensure(Node wanted) {
  std::optional<Node> live;
  std::optional<Node> own_draft;
  std::optional<Node> same_draft;
  for (const Node& other : namesakes(wanted)) {
    if (other.status != Status::Draft) live = other;
    if (other.status == Status::Draft && other.author == access_.role()) own_draft = other;
    if (other.status == Status::Draft && other.reads_as(wanted)) same_draft = other;
  }
  const auto in_place_of = [&](const Node& old) {
    wanted.id = old.id;
    wanted.author = old.author;
    return store(wanted);
  };

  if (may_publish(wanted.domain_id) && wanted.status != Status::Draft) {
    wanted.author = access_.role();
    return live ? in_place_of(*live) : own_draft ? in_place_of(*own_draft) : store(wanted);
  }
  if (live) transaction_.keep(live->id);
  if (live && live->reads_as(wanted)) {
    return live->status == wanted.status || wanted.status == Status::Draft ? *live : approve(*live, wanted.status);
  }
  require(wanted.domain_id, Level::Suggest, "draft in");
  if (same_draft) {
    transaction_.keep(same_draft->id);
    return *same_draft;
  }
  wanted.edits = live ? live->id : 0;
  if (!own_draft) return draft(wanted);
  wanted.status = Status::Draft;
  wanted.writers = own_draft->writers;
  if (!std::ranges::contains(wanted.writers, writer())) wanted.writers.push_back(writer());
  if (live) wanted.edited_fields = wanted.differences(*live);
  return in_place_of(*own_draft);
}

Link Steward::draft(Link link) {
  require_sound(link);
  link.status = Status::Draft;
  link.writer = writer();
  link.author = access_.role();
  for (const Link& twin : readable_twins(access_, link)) {
    if (twin.status != Status::Deprecated && says_the_same(twin, link)) {
      transaction_.keep(twin.id);
      return twin;
    }
    if (twin.status == Status::Draft && twin.author == link.author && twin.node == link.node) link.id = twin.id;
  }
  require(snapshot().at(link.node).parent, Level::Suggest, "draft in");
  return store(link);
}

Link Steward::publish(Link link) {
  require_sound(link);
  require_publisher(snapshot().at(link.node).parent, "approve in");
  if (const Object* strict = strict_target(snapshot(), link)) throw needs_another(*strict, "make it a draft");
  link.author = access_.role();
  for (const Link& twin : readable_twins(access_, link)) {
    if (twin.status == Status::Draft && twin.author == link.author && twin.node == link.node) link.id = twin.id;
  }
  return go_live(std::move(link));
}

Link Steward::ensure(const Link& wanted) {
  const auto is_draft = [&](catalog::Id node) { return node != 0 && stored_node(node).status == Status::Draft; };
  const bool waits = wanted.status == Status::Draft || is_draft(wanted.node) || is_draft(to_object(wanted).subject) ||
                     strict_target(snapshot(), wanted) != nullptr;
  return !waits && may_publish(snapshot().at(wanted.node).parent) ? publish(wanted) : draft(wanted);
}

Link Steward::approve(const Link& draft) {
  require_approver(snapshot().at(draft.node).parent, {draft.writer});
  const Object* strict = strict_target(snapshot(), draft);
  if (strict != nullptr && is_among({draft.writer}, access_, user_)) {
    throw needs_another(*strict, "ask someone else who has MODIFY");
  }
  return go_live(draft);
}

Link Steward::remove(Link link) {
  require_author_or_modify(snapshot().at(link.node).parent, link.status, link.author, "delete in");
  if (link.status != Status::Draft) {
    link.status = Status::Deprecated;
    return store(link);
  }
  record(transaction_, access_, user_, &snapshot().at(link.id), nullptr);
  transaction_.remove(link.id);
  return link;
}

// It takes the place of the approved or deprecated link with its ends, if there is one.
Link Steward::go_live(Link link) {
  for (const catalog::Id end : {link.node, to_object(link).subject}) {
    if (end == 0 || stored_node(end).status != Status::Draft) continue;
    throw invalid("Term not found: " + stored_node(end).qualified()).hint("it is still a draft: approve it first");
  }
  link.status = Status::Active;
  for (const Link& twin : readable_twins(access_, link)) {
    if (twin.status == Status::Draft) continue;
    if (twin.node != link.node && twin.status == Status::Deprecated) continue;
    if (link.id != 0) transaction_.remove(link.id);
    if (twin.node != link.node) return twin;
    link.id = twin.id;
    link.author = twin.author;
    break;
  }
  return store(link);
}

void Steward::require(catalog::Id domain, Level needed, std::string_view action) const {
  const Object& object = snapshot().at(domain);
  if (level(access_, object) >= needed) return;
  const char* privilege = needed == Level::Own ? "OWNERSHIP" : needed == Level::Modify ? "MODIFY" : "SUGGEST";
  throw Error(ErrorKind::Denied, fmt::format("Insufficient privileges to {} the domain '{}': it takes {}", action,
                                             object.name, privilege));
}

void Steward::require_publisher(catalog::Id domain, std::string_view action) const {
  require(domain, Level::Modify, action);
  if (!may_publish(domain)) throw needs_another(snapshot().at(domain), "make it a draft");
}

void Steward::require_approver(catalog::Id domain, const std::vector<catalog::Id>& writers) const {
  require(domain, Level::Modify, "approve in");
  if (!may_approve_in(access_, snapshot().at(domain), is_among(writers, access_, user_))) {
    throw needs_another(snapshot().at(domain), "ask someone else who has MODIFY");
  }
}

void Steward::require_author_or_modify(catalog::Id domain, Status status, catalog::Id author,
                                       std::string_view action) const {
  require(domain, status == Status::Draft && author == access_.role() ? Level::Suggest : Level::Modify, action);
}

void Steward::require_sound(const Link& link) const {
  const Relationship* edge = link.relationship();
  if (edge == nullptr) return;
  if (edge->target == link.node) throw invalid("a relationship joins two different nodes");
  if (edge->type == Relation::Custom && trim(edge->label).empty()) throw invalid("a CUSTOM relationship needs a label");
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

Node Steward::store(Node node) {
  std::optional<Object> before;
  node.created = node.modified = {};
  if (node.id != 0) {
    before = snapshot().at(node.id);
    const Node stored = stored_node(node.id);
    if (stored.reads_as(node) && stored.status == node.status) return read_node(snapshot(), transaction_.put(*before));
    node.created = stored.created;
    node.modified = Timestamp::now();
  }
  Object object = to_object(node);
  if (before) object.origin = before->origin;
  const Object& after = transaction_.put(std::move(object));
  record(transaction_, access_, user_, before ? &*before : nullptr, &after);
  return read_node(snapshot(), after);
}

Link Steward::store(const Link& link) {
  const std::optional<Object> before = link.id != 0 ? std::optional(snapshot().at(link.id)) : std::nullopt;
  Object object = to_object(link);
  if (before) std::tie(object.origin, object.created) = std::tie(before->origin, before->created);
  const Object& after = transaction_.put(std::move(object));
  if (!before || before->body != after.body) record(transaction_, access_, user_, before ? &*before : nullptr, &after);
  return read_link(snapshot(), after);
}

}  // namespace glossa::ontology
