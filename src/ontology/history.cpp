#include "ontology/history.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/json.h"
#include "base/number.h"
#include "base/text.h"

namespace glossa::ontology {
namespace {

using catalog::Kind;
using catalog::Object;

Json pack(const Object* object) {
  if (object == nullptr) return {};
  return Json::array({object->id, object->kind == Kind::Link, object->parent, object->name, object->owner,
                      object->comment, object->body, object->created.micros, object->subject});
}

Object unpack(const Json& packed) {
  return {.id = packed.at(0),
          .kind = packed.at(1).get<bool>() ? Kind::Link : Kind::Node,
          .parent = packed.at(2),
          .name = packed.at(3),
          .owner = packed.at(4),
          .comment = packed.at(5),
          .body = packed.at(6),
          .created = {packed.at(7).get<std::int64_t>()},
          .subject = packed.at(8)};
}

std::string type_of_change(const Object* before, const Object* after) {
  if (before == nullptr || after == nullptr) return before == nullptr ? "CREATED" : "DELETED";
  return Json::parse(before->body).at("status") == Json::parse(after->body).at("status") ? "UPDATED" : "STATUS_CHANGED";
}

// Nothing if the role may not see it, or if what it hung on is gone.
Change::State state_of(const catalog::Access& access, const Json& packed) {
  if (packed.is_null()) return {};
  const catalog::Snapshot& snapshot = access.snapshot();
  const Object object = unpack(packed);
  if (snapshot.find(object.parent) == nullptr) return {};
  const auto if_seen = [&](auto state) {
    return sees(access, state) ? Change::State(std::move(state)) : Change::State();
  };
  if (object.kind == Kind::Node) return if_seen(read_node(snapshot, object));
  if (object.subject != 0 && snapshot.find(object.subject) == nullptr) return {};
  return if_seen(read_link(snapshot, object));
}

std::optional<Deleted> deleted_node(catalog::Catalog& catalog, const catalog::Access& access, catalog::Id id) {
  if (access.snapshot().find(id) != nullptr) return std::nullopt;
  std::vector<catalog::Event> events = catalog.history(id, access.snapshot().version());
  std::vector<Object> left;
  for (; !events.empty() && events.back().name.empty(); events.pop_back()) {
    left.push_back(unpack(Json::parse(events.back().body).at("link")));
  }
  if (events.empty()) return std::nullopt;
  const Json body = Json::parse(events.back().body);
  if (!body.contains("links") || !std::holds_alternative<Node>(state_of(access, body.at("before"))))
    return std::nullopt;
  Deleted deleted{unpack(body.at("before")), std::move(left)};
  for (const Json& link : body.at("links")) deleted.links.push_back(unpack(link));
  return deleted;
}

}  // namespace

catalog::Id history_holder(const Object& node_or_link) {
  if (node_or_link.kind == Kind::Link) return node_or_link.parent;
  return node_or_link.subject != 0 ? node_or_link.subject : node_or_link.id;
}

void record(catalog::Transaction& transaction, const catalog::Access& access, const Object* user, const Object* before,
            const Object* after, bool restored) {
  const catalog::Snapshot& snapshot = access.snapshot();
  const Object& object = after != nullptr ? *after : *before;
  const catalog::Id node = history_holder(object);
  Json body = {{"type", restored ? "RESTORED" : type_of_change(before, after)},
               {"before", pack(before)},
               {"after", pack(after)}};
  if (user != nullptr) body["user"] = user->name;
  if (after == nullptr && node == object.id) {
    std::vector<const Object*> attached = snapshot.children(node);
    attached.append_range(snapshot.dependents(node));
    body["links"] = Json::array();
    for (const Object* one : attached) {
      if (one->kind == Kind::Link) body["links"].push_back(pack(one));
    }
  }
  transaction.record({node, snapshot.at(node).name, snapshot.at(access.role()).name, dump(body)});
}

// An event with no name, which history() passes over.
void leave_for_restore(catalog::Transaction& transaction, catalog::Id node, const Object& link) {
  transaction.record({node, "", "", dump({{"link", pack(&link)}})});
}

std::vector<Change> history(catalog::Catalog& catalog, const catalog::Access& access, catalog::Id node) {
  std::vector<Change> changes;
  for (const catalog::Event& event : catalog.history(node, access.snapshot().version())) {
    if (event.name.empty()) continue;
    const Json body = Json::parse(event.body);
    Change change{body.at("type"),
                  body.value("user", ""),
                  event.role,
                  event.at,
                  state_of(access, body.at("before")),
                  state_of(access, body.at("after"))};
    if (change.before.index() != 0 || change.after.index() != 0) changes.push_back(std::move(change));
  }
  return changes;
}

std::optional<Deleted> find_deleted(catalog::Catalog& catalog, const catalog::Access& access,
                                    std::string_view reference) {
  if (const auto id = parse_number<catalog::Id>(reference)) {
    if (auto found = deleted_node(catalog, access, *id)) return found;
  }
  const std::size_t dot = reference.find('.');
  const Object* domain = dot == reference.npos
                             ? nullptr
                             : access.snapshot().find(catalog::kAccount, Kind::Domain, reference.substr(0, dot));
  if (domain != nullptr && level(access, *domain) == Level::None) domain = nullptr;
  std::optional<Deleted> latest;
  for (const catalog::Id candidate :
       catalog.once_named(trim(domain != nullptr ? reference.substr(dot + 1) : reference))) {
    std::optional<Deleted> found = deleted_node(catalog, access, candidate);
    if (!found || (domain != nullptr && found->node.parent != domain->id)) continue;
    if (latest && latest->node.parent != found->node.parent) {
      throw invalid(fmt::format("'{}' is ambiguous: more than one domain had it", reference)).hint("write domain.node");
    }
    latest = std::move(found);
  }
  return latest;
}

}  // namespace glossa::ontology
