#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/number.h"
#include "base/text.h"
#include "ontology/review.h"

namespace glossa::ontology {
namespace {

using catalog::Access;
using catalog::Kind;
using catalog::Object;

const Object* with_id(const Access& access, Kind kind, std::string_view text) {
  const auto id = parse_number<catalog::Id>(text);
  const Object* object = id ? access.snapshot().find(*id) : nullptr;
  return object != nullptr && object->kind == kind ? object : nullptr;
}

std::vector<Node> readable(const Access& access, const std::vector<const Object*>& objects) {
  std::vector<Node> nodes;
  for (const Object* object : objects) {
    Node node = read_node(access.snapshot(), *object);
    if (sees(access, node)) nodes.push_back(std::move(node));
  }
  return nodes;
}

bool sees_status(const Access& access, Level may, Status status, catalog::Id author) {
  if (status != Status::Draft) return may != Level::None;
  return may >= Level::Modify || (may == Level::Suggest && author == access.role());
}

// An end of an approved link may have gone back to being a draft.
bool sees_end(const Access& access, catalog::Id id) {
  const Object* object = access.snapshot().find(id);
  return object != nullptr && sees_status(access, level(access, access.snapshot().at(object->parent)),
                                          stored_status(*object), object->owner);
}

}  // namespace

bool sees(const Access& access, const Node& node) {
  return sees_status(access, level(access, access.snapshot().at(node.domain_id)), node.status, node.author);
}

bool sees(const Access& access, const Link& link) {
  const catalog::Snapshot& snapshot = access.snapshot();
  if (!sees_end(access, link.node)) return false;
  const Level may = level(access, snapshot.at(snapshot.at(link.node).parent));
  if (!sees_status(access, may, link.status, link.author)) return false;
  if (const Relationship* relationship = link.relationship()) return sees_end(access, relationship->target);
  const Representation& representation = *link.representation();
  return may >= Level::Modify || link.author == access.role() ||
         representation.kind == Representation::Kind::Dashboard ||
         represented_object(access, representation) != nullptr;
}

std::vector<Link> readable_links(const Access& access, catalog::Id node) {
  std::vector<const Object*> objects = access.snapshot().children(node);
  objects.append_range(access.snapshot().dependents(node));
  std::ranges::sort(objects, {}, &Object::id);
  std::vector<Link> links;
  for (const Object* object : objects) {
    if (object->kind != Kind::Link) continue;
    if (Link link = read_link(access.snapshot(), *object); sees(access, link)) links.push_back(std::move(link));
  }
  return links;
}

std::vector<Link> readable_links(const Access& access) {
  std::vector<Link> links;
  for (const Object* object : access.snapshot().all(Kind::Link)) {
    if (Link link = read_link(access.snapshot(), *object); sees(access, link)) links.push_back(std::move(link));
  }
  return links;
}

std::vector<const Object*> stored_link_drafts(const Access& access) {
  std::vector<const Object*> drafts = access.snapshot().all(Kind::Link);
  std::erase_if(drafts, [&](const Object* object) {
    return stored_status(*object) != Status::Draft || !sees(access, read_link(access.snapshot(), *object));
  });
  return drafts;
}

std::vector<Link> readable_twins(const Access& access, const Link& link) {
  std::vector<const Object*> objects = access.snapshot().find_all(link.node, Kind::Link, to_object(link).name);
  if (const Relationship* one = link.relationship(); one != nullptr && info(one->type).symmetric()) {
    const Link reverse{.node = one->target, .to = Relationship{one->type, link.node}};
    objects.append_range(access.snapshot().find_all(reverse.node, Kind::Link, to_object(reverse).name));
  }
  std::vector<Link> twins;
  for (const Object* object : objects) {
    Link twin = read_link(access.snapshot(), *object);
    const std::string& table = twin.representation() != nullptr ? twin.representation()->table : "";
    const std::string& wanted = link.representation() != nullptr ? link.representation()->table : "";
    if ((table == wanted || table.empty() || wanted.empty()) && sees(access, twin)) twins.push_back(std::move(twin));
  }
  return twins;
}

Link find_link(const Access& access, std::string_view id) {
  if (const Object* object = with_id(access, Kind::Link, id)) {
    if (Link link = read_link(access.snapshot(), *object); sees(access, link)) return link;
  }
  throw Error(ErrorKind::NotFound, fmt::format("Draft not found: {}", id));
}

std::vector<const Object*> lineage(const Access& access, const Object& domain) {
  std::vector<const Object*> path;
  for (const Object* step = &domain; step != nullptr; step = access.snapshot().find(read_domain(*step).parent)) {
    if (level(access, *step) != Level::None) path.insert(path.begin(), step);
  }
  return path;
}

Level level(const Access& access, const Object& domain) {
  if (access.owns(domain)) return Level::Own;
  if (access.has(domain, "MODIFY")) return Level::Modify;
  if (access.has(domain, "SUGGEST")) return Level::Suggest;
  return access.has(domain, "READ") ? Level::Read : Level::None;
}

std::vector<const Object*> readable_domains(const Access& access) {
  std::vector<const Object*> domains = access.snapshot().children(catalog::kAccount);
  std::erase_if(domains, [&](const Object* object) {
    return object->kind != Kind::Domain || level(access, *object) == Level::None;
  });
  return domains;
}

const Object& find_domain(const Access& access, std::string_view reference) {
  for (const Object* domain : {access.snapshot().find(catalog::kAccount, Kind::Domain, trim(reference)),
                               with_id(access, Kind::Domain, reference)}) {
    if (domain != nullptr && level(access, *domain) != Level::None) return *domain;
  }
  throw Error(ErrorKind::NotFound, fmt::format("Domain not found: {}", reference));
}

std::vector<Node> readable_nodes(const Access& access, const Object& domain) {
  return readable(access, access.snapshot().children(domain.id));
}

std::vector<const Object*> stored_nodes(const Access& access, const Object& domain, Status status) {
  const Level may = level(access, domain);
  std::vector<const Object*> objects = access.snapshot().children(domain.id);
  std::erase_if(objects, [&](const Object* object) {
    return stored_status(*object) != status || !sees_status(access, may, status, object->owner);
  });
  return objects;
}

std::vector<Node> readable_namesakes(const Access& access, catalog::Id domain, std::string_view name) {
  return readable(access, access.snapshot().find_all(domain, Kind::Node, trim(name)));
}

Node find_node(const Access& access, std::string_view reference, Prefer prefer, std::string_view scope) {
  std::vector<Node> found;
  if (const Object* object = with_id(access, Kind::Node, reference)) found = readable(access, {object});
  if (const std::size_t dot = reference.find('.'); dot != reference.npos) {
    const Object* domain = access.snapshot().find(catalog::kAccount, Kind::Domain, reference.substr(0, dot));
    if (domain != nullptr) found = readable_namesakes(access, domain->id, reference.substr(dot + 1));
  }
  if (found.empty()) {
    for (const Object* domain : readable_domains(access)) {
      found.append_range(readable_namesakes(access, domain->id, reference));
    }
  }
  const auto other_scope = [&](const Node& node) { return fold(node.scope) != fold(scope); };
  const auto elsewhere = [&](const Node& node) { return node.domain_id != found.front().domain_id; };
  if (!scope.empty() || (std::ranges::none_of(found, elsewhere) && !std::ranges::all_of(found, other_scope))) {
    std::erase_if(found, other_scope);
  }
  if (found.empty()) throw Error(ErrorKind::NotFound, fmt::format("Term not found: {}", reference));

  const auto unwanted = [&](const Node& node) { return (node.status == Status::Draft) != (prefer == Prefer::Draft); };
  const bool one_domain = found.front().domain_id == found.back().domain_id;
  if (one_domain && !std::ranges::all_of(found, unwanted)) std::erase_if(found, unwanted);
  if (found.size() == 1) return found.front();

  std::vector<std::string> choices;
  choices.reserve(found.size());
  for (const Node& node : found) choices.push_back(fmt::format("{} (termId {})", node.qualified(), node.id));
  throw invalid(fmt::format("'{}' is ambiguous: it may be {}", reference, enumerate(choices, "or")));
}

}  // namespace glossa::ontology
