#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/text.h"
#include "ontology/review.h"

namespace glossa::ontology {
namespace {

using catalog::Access;
using catalog::Kind;
using catalog::Object;

const Object* with_id(const Access& access, Kind kind, std::string_view text) {
  catalog::Id id = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), id);
  const Object* object = parsed.ptr == text.data() + text.size() ? access.snapshot().find(id) : nullptr;
  return object != nullptr && object->kind == kind ? object : nullptr;
}

std::vector<Node> readable(const Access& access, const std::vector<const Object*>& objects) {
  std::vector<Node> nodes;
  for (const Object* object : objects) {
    const Level may = level(access, access.snapshot().at(object->parent));
    if (may == Level::None) continue;
    Node node = read_node(access.snapshot(), *object);
    const bool sees_draft = may >= Level::Modify || (may == Level::Suggest && node.author == access.role());
    if (node.status != Status::Draft || sees_draft) nodes.push_back(std::move(node));
  }
  return nodes;
}

}  // namespace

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

std::vector<Node> readable_namesakes(const Access& access, catalog::Id domain, std::string_view name) {
  return readable(access, access.snapshot().find_all(domain, Kind::Node, trim(name)));
}

Node find_node(const Access& access, std::string_view reference, Prefer prefer) {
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
