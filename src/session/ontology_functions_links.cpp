// The functions of relationships and representations. Snowflake calls the latter associations, and assets.

#include <algorithm>

#include "base/text.h"
#include "session/ontology.h"
#include "session/ontology_functions.h"

namespace glossa::session {
namespace {

using Call = OntologyCall;
using ontology::Link;
using ontology::Node;
using ontology::Prefer;
using ontology::Relationship;
using ontology::Representation;
using ontology::Status;

Node approved_node(const Call& call, const std::string& reference) {
  Node node = ontology::find_node(call.access(), reference, Prefer::Published);
  if (node.status != Status::Draft) return node;
  throw invalid("Term not found: " + reference).hint("it is still a draft: approve it first");
}

// One of the two sorts of link: how a call or an item of a batch names one.
struct Sort {
  std::string noun;
  bool is_relationship;

  // With `approved`, as for a new link, both ends must be.
  Link link(const Call& call, const std::vector<std::string>& ends, const Yaml& reference, bool approved) const {
    const auto node = [&](const std::string& name) {
      return approved ? approved_node(call, name) : ontology::find_node(call.access(), name, Prefer::Published);
    };
    Link link{.node = node(ends[0]).id};
    if (is_relationship) {
      link.to = Relationship{ontology::parse_relation(ends[2], {}), node(ends[1]).id, ends[3]};
    } else {
      Representation representation = ontology::read_representation(reference, call.context.caller().current.name());
      ontology::set_role(representation, ends[2], {});
      link.to = std::move(representation);
    }
    return link;
  }
  Link from_arguments(const Call& call, bool approved) const {
    return link(call, {call.text(0), call.text(1), call.text(2), call.text(3)}, is_relationship ? Yaml() : call.json(1),
                approved);
  }

  // The stored links that a call or an item names. A scalar item is an id.
  std::vector<Link> named(const Call& call) const {
    return ontology::readable_twins(call.access(), from_arguments(call, false));
  }
  std::vector<Link> named(const Call& call, const Yaml& item) const {
    if (item.kind == Yaml::Kind::Scalar) return {ontology::find_link(call.access(), item.text())};
    const std::string node = item.require(is_relationship ? "source" : "term").text();
    return ontology::readable_twins(call.access(),
                                    link(call, {node, item.text("target"), item.text("type"), ""}, item, false));
  }

  bool holds(const Link& link) const { return (link.relationship() != nullptr) == is_relationship; }

  // Of several drafts, one that the role may approve where the author may not.
  Link with_status(const Call& call, const std::vector<Link>& links, Status status) const {
    const Link* found = nullptr;
    for (const Link& link : links) {
      if (holds(link) && link.status == status && (found == nullptr || found->author == call.access().role()))
        found = &link;
    }
    if (found != nullptr) return *found;
    throw Error(ErrorKind::NotFound, noun + (status == Status::Draft ? " draft not found" : " not found"));
  }

  // The items that a batch lists or, if it lists none, the ids of all links with this status that its filter admits.
  std::vector<Yaml> items(const Call& call, Status status) const {
    const Yaml given = call.json(0);
    if (given.kind == Yaml::Kind::List && !given.children.empty()) return given.children;
    if (given.kind != Yaml::Kind::List) given.allow_only({"domainFilter"});
    const auto domains = call.domains(given.kind == Yaml::Kind::Map ? given.text("domainFilter") : "");
    const catalog::Snapshot& snapshot = call.context.snapshot();
    std::vector<Yaml> ids;
    for (const Link& link : ontology::readable_links(call.access())) {
      if (!holds(link) || link.status != status ||
          !std::ranges::contains(domains, &snapshot.at(snapshot.at(link.node).parent)))
        continue;
      ids.push_back({.kind = Yaml::Kind::Scalar, .scalar = std::to_string(link.id)});
    }
    return ids;
  }
};

const Sort kRelationships{"Relationship", true};
const Sort kAssociations{"Association", false};

Json receipt(const Call& call, const Link& link) {
  Json json = to_json(call.context, link);
  if (const Relationship* edge = link.relationship()) {
    const auto node = [&](catalog::Id id) {
      return ontology::read_node(call.context.snapshot(), call.context.snapshot().at(id));
    };
    if (const std::string odd = mismatch(node(link.node), edge->type, node(edge->target)); !odd.empty())
      json["warning"] = odd;
  }
  return json;
}

Json approve(const Call& call, const Sort& sort, const std::vector<Link>& links) {
  const bool waiting = std::ranges::contains(links, Status::Draft, &Link::status);
  if (!waiting && std::ranges::contains(links, Status::Active, &Link::status)) return "it is approved already";
  return receipt(call, call.steward().approve(sort.with_status(call, links, Status::Draft)));
}

Json remove(const Call& call, const Sort& sort, const std::vector<Link>& links, Status status) {
  const Link link = sort.with_status(call, links, status);
  if (status != Status::Draft) return to_json(call.context, call.steward().remove(link));
  call.steward().remove(link);
  return {{"suggestionId", std::to_string(link.id)}, {"state", "DELETED"}};
}

Json list_drafts(const Call& call, const Sort& sort) {
  Json drafts = Json::array();
  for (const Link& link : call.text(0).empty()
                              ? ontology::readable_links(call.access())
                              : ontology::readable_links(call.access(), call.node(Prefer::Published).id)) {
    if (sort.holds(link) && link.status == Status::Draft) drafts.push_back(to_json(call.context, link));
  }
  return {{lower(sort.noun) + "Drafts", drafts}, {"count", drafts.size()}};
}

Json list_assets(const Call& call) {
  Json assets = Json::array();
  for (const Link& link : ontology::readable_links(call.access(), call.node(Prefer::Published).id)) {
    if (link.representation() == nullptr || link.status != Status::Active) continue;
    if (call.text(1).empty() || equals_ignoring_case(call.text(1), show(link.representation()->kind))) {
      assets.push_back(to_json(call.context, link));
    }
  }
  return {{"assets", assets}, {"count", assets.size()}};
}

// `drafted` is what DRAFT and APPROVE call this sort.
std::vector<OntologyFunction> functions_of(const Sort& sort, const std::string& drafted) {
  const std::string word = upper(sort.noun);
  const std::size_t ends = sort.is_relationship ? 3 : 2;
  const auto remove_all = [&sort](Status status) {
    return [&sort, status](const Call& call) {
      return call.batch("deleted", sort.items(call, status),
                        [&](const Yaml& item) { return remove(call, sort, sort.named(call, item), status); });
    };
  };
  return {
      {"DRAFT_{}_" + drafted, ends, ends + 1,
       [&sort](const Call& call) { return receipt(call, call.steward().draft(sort.from_arguments(call, true))); }},
      {"CREATE_{}_" + word, ends, ends + 2,
       [&sort](const Call& call) { return receipt(call, call.steward().publish(sort.from_arguments(call, true))); }},
      {"APPROVE_{}_" + drafted, ends, ends,
       [&sort](const Call& call) {
         const std::vector<Link> links = sort.named(call);
         const Json result = approve(call, sort, links);
         return result.is_string() ? receipt(call, sort.with_status(call, links, Status::Active)) : result;
       }},
      {"APPROVE_ALL_{}_" + drafted + "S", 0, 1,
       [&sort](const Call& call) {
         return call.batch("approved", sort.items(call, Status::Draft),
                           [&](const Yaml& item) { return approve(call, sort, sort.named(call, item)); });
       }},
      {"DELETE_{}_" + word, ends, ends,
       [&sort](const Call& call) { return remove(call, sort, sort.named(call), Status::Active); }},
      {"DELETE_{}_" + word + "_DRAFT", 1, 1,
       [&sort](const Call& call) {
         return remove(call, sort, {ontology::find_link(call.access(), call.text(0))}, Status::Draft);
       }},
      {"DELETE_ALL_{}_" + word + "S", 0, 1, remove_all(Status::Active)},
      {"DELETE_ALL_{}_" + word + "_DRAFTS", 0, 1, remove_all(Status::Draft)},
      {"GET_{}_" + word + "_DRAFTS", 0, 1, [&sort](const Call& call) { return list_drafts(call, sort); }},
  };
}

}  // namespace

Json to_json(Context& context, const Link& link) {
  const std::string id = std::to_string(link.id);
  const std::string& name = context.snapshot().at(link.node).name;
  const bool is_draft = link.status == Status::Draft;
  Json json;
  if (const Relationship* edge = link.relationship()) {
    json = {{is_draft ? "relationshipDraftId" : "relationshipId", id},
            {"sourceTermId", std::to_string(link.node)},
            {"sourceTermName", name},
            {"targetTermId", std::to_string(edge->target)},
            {"targetTermName", context.snapshot().at(edge->target).name},
            {"relationshipType", info(edge->type).word},
            {"label", edge->label}};
  } else {
    const Representation& one = *link.representation();
    json = {{is_draft ? "associationDraftId" : "associationId", id},
            {"termId", std::to_string(link.node)},
            {"termName", name},
            {"refType", show(one.kind)},
            {"objectType", show(one.kind)},
            {"objectName", one.object.last()},
            {"fqn", show_object(one)},
            {"entityQualifier", one.table},
            {"dimensionName", one.field},
            {"associationRole", one.role},
            {"validity", validity(context, one)}};
  }
  json["state"] = json["status"] = link.status == Status::Active ? "APPROVED" : show(link.status);
  return json;
}

std::vector<OntologyFunction> link_functions() {
  std::vector<OntologyFunction> all = functions_of(kRelationships, "RELATIONSHIP");
  all.append_range(functions_of(kAssociations, "ASSET"));
  all.push_back({"GET_{}_TERM_ASSETS", 1, 2, list_assets});
  return all;
}

}  // namespace glossa::session
