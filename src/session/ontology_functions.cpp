// The functions of domains and nodes, which Snowflake calls terms here.

#include "session/ontology_functions.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/number.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "ontology/file.h"
#include "ontology/history.h"

namespace glossa::session {
namespace {

using Call = OntologyCall;
using catalog::Object;
using ontology::Link;
using ontology::Node;
using ontology::Prefer;
using ontology::Status;

const Object& domain_of(const Call& call) { return ontology::find_domain(call.access(), call.text(0)); }
Status status_of(const Call& call) {
  return call.text(1).empty() ? Status::Active : ontology::parse_status(call.text(1), {});
}

std::vector<Node> nodes_of(const Call& call, const std::string& domain, Status status) {
  std::vector<Node> found;
  for (const Object* one : call.domains(domain)) found.append_range(ontology::readable_nodes(call.access(), *one));
  std::erase_if(found, [&](const Node& node) { return node.status != status; });
  return found;
}

Json receipt(const Node& node, const char* key, Json value) {
  return {{"termId", std::to_string(node.id)}, {"termName", node.name}, {key, std::move(value)}};
}

Json listed(const std::vector<Node>& nodes, const char* key = "terms") {
  Json terms = Json::array();
  for (const Node& node : nodes) terms.push_back(node_json(node));
  return {{key, terms}, {"count", nodes.size()}};
}

// Under `apply`, a call that makes something makes sure of it, so that a script can be applied again.
bool is_applied(const Call& call) { return call.context.mode() == Context::Mode::Apply; }

Json create_domain(const Call& call) {
  const Object* existing = call.context.snapshot().find(catalog::kAccount, catalog::Kind::Domain, trim(call.text(0)));
  if (is_applied(call) && existing != nullptr && ontology::level(call.access(), *existing) != ontology::Level::None) {
    ontology::Domain domain = ontology::read_domain(*existing);
    if (!call.text(1).empty()) domain.description = call.text(1);
    return domain_json(call, call.steward().update_domain(domain));
  }
  const catalog::Id parent = call.text(2).empty() ? 0 : ontology::find_domain(call.access(), call.text(2)).id;
  return domain_json(call, call.steward().create_domain({0, call.text(0), call.text(1), parent}));
}

Json update_domain(const Call& call) {
  ontology::Domain domain = ontology::read_domain(domain_of(call));
  const Yaml patch = call.json(1);
  patch.allow_only({"description", "separateApprover", "locations"});
  ontology::set_fields(domain, patch);
  return domain_json(call, call.steward().update_domain(domain));
}

Json delete_domain(const Call& call) {
  const Object& domain = domain_of(call);
  Json result = {{"domainId", std::to_string(domain.id)}, {"domainName", domain.name}, {"state", "DELETED"}};
  call.steward().delete_domain(domain);
  return result;
}

Json put_draft(const Call& call, Node node) {
  if (!is_applied(call)) return receipt(call.steward().draft(node), "state", "DRAFT");
  node.id = node.edits = 0;
  node.status = Status::Draft;
  node = call.steward().ensure(node);
  return receipt(node, "state", show(node.status));
}

// An applied script that states a node's text does not approve an edit of it that someone made since.
Node to_approve(const Call& call, const std::string& reference) {
  Node node = ontology::find_node(call.access(), reference, Prefer::Draft);
  const auto stated = [&](catalog::Id id) { return call.context.edit().touched(call.context.snapshot().at(id)); };
  if (!is_applied(call) || node.edits == 0 || stated(node.id) || !stated(node.edits)) return node;
  return ontology::read_node(call.context.snapshot(), call.context.snapshot().at(node.edits));
}

Json draft_term(const Call& call) {
  const Yaml written = call.json(0);
  Node node;
  ontology::set_fields(node, written, {"domainId", "domainName"});
  const Yaml& domain =
      written.find("domainId") != nullptr ? written.require("domainId") : written.require("domainName");
  node.domain_id = ontology::find_domain(call.access(), domain.text()).id;
  return put_draft(call, node);
}

Json draft_update(const Call& call) {
  Node node = call.node(Prefer::Published);
  if (node.status == Status::Draft) throw invalid(node.qualified() + " is still a draft: update it instead");
  ontology::set_fields(node, call.json(1), {});
  node.edits = node.id;
  return put_draft(call, node);
}

Json approve_term(const Call& call) {
  const Node node = call.steward().approve(to_approve(call, call.text(0)), status_of(call));
  return receipt(node, "status", show(node.status));
}

std::vector<Yaml> ids_of(const std::vector<Node>& nodes) {
  std::vector<Yaml> ids;
  ids.reserve(nodes.size());
  for (const Node& node : nodes) ids.push_back({.kind = Yaml::Kind::Scalar, .scalar = std::to_string(node.id)});
  return ids;
}

Json approve_all(const Call& call) {
  const Yaml filter = call.json(2);
  filter.allow_only({"domain", "sessionId"});
  std::vector<Yaml> items = call.json(0).items();
  if (items.empty()) {
    std::vector<Node> drafts = nodes_of(call, filter.text("domain"), Status::Draft);
    // Each command is a session of its own, so the role's drafts stand for the session's.
    std::erase_if(drafts, [&](const Node& node) {
      return filter.find("sessionId") != nullptr && node.author != call.access().role();
    });
    items = ids_of(drafts);
  }
  const Status status = status_of(call);
  return call.batch("approved", items, [&](const Yaml& item) {
    const Node node = to_approve(call, item.text());
    return node.status == Status::Draft ? receipt(call.steward().approve(node, status), "status", "APPROVED")
                                        : Json("it is not a draft");
  });
}

Json update_term(const Call& call) {
  const Node before = call.node(Prefer::Published);
  Node node = before;
  ontology::set_fields(node, call.json(1), {});
  std::vector<std::string> changed = node.differences(before);
  if (node.status != before.status) changed.emplace_back("status");
  return receipt(call.steward().update(node), "changedFields", changed);
}

Json delete_term(const Call& call, const std::string& reference, Prefer prefer) {
  const Node node = ontology::find_node(call.access(), reference, prefer);
  if (prefer == Prefer::Draft && node.status != Status::Draft) throw invalid(node.qualified() + " has no draft");
  call.steward().remove(node);
  return receipt(node, "state", "DELETED");
}

Json delete_all(const Call& call, Prefer prefer) {
  const Yaml given = call.json(0);
  std::vector<Yaml> items = given.kind == Yaml::Kind::List ? given.children : std::vector<Yaml>();
  if (items.empty()) {
    if (given.kind != Yaml::Kind::List) given.allow_only({"domainFilter"});
    const std::string domain = given.kind == Yaml::Kind::Map ? given.text("domainFilter") : "";
    items = ids_of(nodes_of(call, domain, prefer == Prefer::Draft ? Status::Draft : Status::Active));
    if (prefer != Prefer::Draft) items.append_range(ids_of(nodes_of(call, domain, Status::Deprecated)));
  }
  return call.batch("deleted", items, [&](const Yaml& item) { return delete_term(call, item.text(), prefer); });
}

Json restore_term(const Call& call) {
  const auto deleted = ontology::find_deleted(call.context.services().catalog, call.access(), call.text(0));
  if (!deleted) throw Error(ErrorKind::NotFound, "No deleted term found: " + call.text(0));
  const Node node = call.steward().restore(deleted->node, deleted->links);
  return receipt(node, "status", show(node.status));
}

Json get_term(const Call& call) {
  const catalog::Snapshot& snapshot = call.context.snapshot();
  const Node node = call.node(Prefer::Published);
  Json json = node_json(node);
  json["domain"] = domain_json(call, snapshot.at(node.domain_id));
  for (const char* key : {"owners", "stewards", "contacts", "representedAs"}) json[key] = Json::array();
  Json edges = Json::array();
  std::map<catalog::Id, Node> neighbours;
  for (const Link& link : ontology::readable_links(call.access(), node.id)) {
    if (link.status == Status::Draft || (link.representation() != nullptr && link.status != Status::Active)) continue;
    (link.representation() != nullptr ? json["representedAs"] : edges).push_back(to_json(call.context, link));
    if (link.representation() != nullptr) continue;
    edges.back()["direction"] = link.node == node.id ? "DOWNSTREAM" : "UPSTREAM";
    const catalog::Id other = link.node == node.id ? link.relationship()->target : link.node;
    neighbours.emplace(other, ontology::read_node(snapshot, snapshot.at(other)));
  }
  json["relationships"] = {{"nodes", Json::array()}, {"edges", edges}};
  for (const auto& [id, neighbour] : neighbours) json["relationships"]["nodes"].push_back(node_json(neighbour));
  return json;
}

std::size_t count_at(const Call& call, std::size_t at, std::size_t otherwise) {
  const std::string digits = call.text(at);
  if (digits.empty()) return otherwise;
  if (const auto count = parse_number<std::size_t>(digits)) return *count;
  throw invalid(fmt::format("argument {} must be a whole number", at + 1));
}

Json list_terms(const Call& call) {
  std::vector<Node> nodes = nodes_of(call, call.text(0), Status::Active);
  std::erase_if(nodes,
                [&](const Node& node) { return !call.text(2).empty() && fold(node.scope) != fold(call.text(2)); });
  const std::string order = upper(call.text(1));
  if (order == "TERM") {
    std::ranges::stable_sort(nodes, {}, [](const Node& node) { return fold(node.name); });
  } else if (order == "UPDATED") {
    std::ranges::stable_sort(nodes, std::greater(), &Node::modified);
  } else if (!order.empty() && order != "DOMAIN") {
    throw invalid("unknown order '" + call.text(1) + "'").hint("use DOMAIN, TERM or UPDATED");
  }
  nodes.erase(nodes.begin(), nodes.begin() + std::min(count_at(call, 4, 0), nodes.size()));
  nodes.resize(std::min(count_at(call, 3, nodes.size()), nodes.size()));
  return listed(nodes);
}

Json list_scopes(const Call& call) {
  std::vector<Node> nodes;
  for (const Object* domain : call.domains(call.text(1))) {
    nodes.append_range(ontology::readable_namesakes(call.access(), domain->id, call.text(0)));
  }
  return listed(nodes, "variants");
}

Json list_history(const Call& call) {
  catalog::Catalog& catalog = call.context.services().catalog;
  catalog::Id id = 0;
  try {
    id = call.node(Prefer::Published).id;
  } catch (const Error& error) {
    const auto deleted = error.kind() == ErrorKind::NotFound
                             ? ontology::find_deleted(catalog, call.access(), call.text(0))
                             : std::nullopt;
    if (!deleted) throw;
    id = deleted->node.id;
  }
  const std::vector<std::string> kinds = call.json(1).texts("kinds");
  const Overloaded value{[](std::monostate) { return Json(); }, [](const Node& node) { return node_json(node); },
                         [&](const Link& link) { return to_json(call.context, link); }};
  Json events = Json::array();
  for (const ontology::Change& change : ontology::history(catalog, call.access(), id)) {
    const Link* link = std::get_if<Link>(change.after.index() != 0 ? &change.after : &change.before);
    const std::string kind = link == nullptr                   ? "ITEM"
                             : link->relationship() != nullptr ? "RELATIONSHIP"
                                                               : "ASSOCIATION";
    if (!kinds.empty() && !std::ranges::contains(kinds, kind, upper)) continue;
    events.push_back({{"createdOn", change.at.micros / 1000},
                      {"kind", kind},
                      {"changeType", change.type},
                      {"changedBy", change.user.empty() ? "ADMIN" : change.user},
                      {"changedByRole", change.role},
                      {"beforeValue", std::visit(value, change.before)},
                      {"afterValue", std::visit(value, change.after)}});
  }
  return {{"events", events}, {"count", events.size()}};
}

// The nodes and links of one status in some domains, and the nodes that those links lead to.
Json graph(const Call& call, const std::string& domain, Status status) {
  const catalog::Snapshot& snapshot = call.context.snapshot();
  const std::vector<const Object*> domains = call.domains(domain);
  std::map<catalog::Id, Node> nodes;
  for (Node& node : nodes_of(call, domain, status)) nodes.emplace(node.id, std::move(node));
  Json json = {{"domains", Json::array()},
               {"terms", Json::array()},
               {"relationships", Json::array()},
               {"associations", Json::array()}};
  for (const Link& link : ontology::readable_links(call.access())) {
    if (link.status != status) continue;
    std::vector<Node> ends = {ontology::read_node(snapshot, snapshot.at(link.node))};
    if (link.relationship() != nullptr)
      ends.push_back(ontology::read_node(snapshot, snapshot.at(link.relationship()->target)));
    const auto inside = [&](const Node& end) { return std::ranges::contains(domains, end.domain_id, &Object::id); };
    const auto retired = [&](const Node& end) { return status == Status::Active && end.status != status; };
    if (std::ranges::none_of(ends, inside) || std::ranges::any_of(ends, retired)) continue;
    json[ends.size() > 1 ? "relationships" : "associations"].push_back(to_json(call.context, link));
    for (Node& end : ends) nodes.emplace(end.id, std::move(end));
  }
  for (const Object* one : domains) json["domains"].push_back(domain_json(call, *one));
  for (const auto& [id, node] : nodes) json["terms"].push_back(node_json(node));
  Json counts;
  for (const auto& [key, items] : json.items()) counts[key] = items.size();
  json["counts"] = counts;
  return json;
}

const std::vector<OntologyFunction> kFunctions = {
    {"CREATE_{}_DOMAIN", 1, 3, create_domain},
    {"GET_{}_DOMAIN", 1, 1, [](const Call& call) { return domain_json(call, domain_of(call)); }},
    {"UPDATE_{}_DOMAIN", 2, 2, update_domain},
    {"DELETE_{}_DOMAIN", 1, 1, delete_domain},
    {"DRAFT_{}_TERM", 1, 1, draft_term},
    {"DRAFT_{}_TERM_UPDATE", 2, 2, draft_update},
    {"APPROVE_{}_TERM", 1, 2, approve_term},
    {"APPROVE_ALL_{}_TERMS", 0, 3, approve_all},
    {"UPDATE_{}_TERM", 2, 2, update_term},
    {"DELETE_{}_TERM", 1, 1, [](const Call& call) { return delete_term(call, call.text(0), Prefer::Published); }},
    {"DELETE_{}_TERM_DRAFT", 1, 1, [](const Call& call) { return delete_term(call, call.text(0), Prefer::Draft); }},
    {"DELETE_ALL_{}_TERMS", 0, 1, [](const Call& call) { return delete_all(call, Prefer::Published); }},
    {"DELETE_ALL_{}_TERM_DRAFTS", 0, 1, [](const Call& call) { return delete_all(call, Prefer::Draft); }},
    {"RESTORE_{}_TERM", 1, 1, restore_term},
    {"GET_{}_TERM", 1, 1, get_term},
    {"GET_{}_TERM_LIST", 0, 5, list_terms},
    {"GET_{}_TERM_DRAFTS", 0, 1, [](const Call& call) { return listed(nodes_of(call, call.text(0), Status::Draft)); }},
    {"GET_{}_TERM_SCOPES", 1, 2, list_scopes},
    {"GET_{}_TERM_HISTORY", 1, 2, list_history},
    {"GET_{}_GRAPH", 0, 1,
     [](const Call& call) {
       return graph(call, call.text(0).starts_with('{') ? call.json(0).text("domainName") : call.text(0),
                    Status::Active);
     }},
    {"GET_{}_DRAFT_GRAPH", 0, 0, [](const Call& call) { return graph(call, "", Status::Draft); }},
    {"EMBED_{}", 0, 0, [](const Call& call) { return Json{{"embedded", embed_nodes(call.context, {})}}; }},
    {"GET_{}_YAML", 0, 1,
     [](const Call& call) { return Json{{"yaml", ontology::print_file(call.access(), call.domains(call.text(0)))}}; }},
};

// `apply` is all or nothing, so there a refusal fails the statement.
bool fails_statement(const Context& context, const Error& error) {
  return error.kind() == ErrorKind::Failed || context.mode() == Context::Mode::Apply;
}

// An unset variable in a script must not widen a deletion to everything.
void require_selection(const Call& call) {
  if (call.arguments.empty()) return;
  const Yaml given = call.json(0);
  const bool selects = given.kind == Yaml::Kind::Map ? given.children.empty() || !given.text("domainFilter").empty()
                                                     : !given.children.empty();
  if (!selects)
    throw invalid("the argument names no item and no domainFilter").hint("to delete in every domain, pass none");
}

std::string refusal(const Error& error) { return error.message() + (error.hint().empty() ? "" : "; " + error.hint()); }

}  // namespace

Json domain_json(const Call& call, const Object& object) {
  const ontology::Domain domain = ontology::read_domain(object);
  std::string path = "Business Ontology";
  for (const Object* step : ontology::lineage(call.access(), object)) path += " > " + step->name;
  return {{"domainId", std::to_string(domain.id)},
          {"name", domain.name},
          {"description", domain.description},
          {"path", path},
          {"separateApprover", domain.separate_approver},
          {"locations", domain.locations}};
}

Json node_json(const Node& node) {
  Json json = {{"termId", std::to_string(node.id)},
               {"domain", node.domain},
               {"domainId", std::to_string(node.domain_id)},
               {"name", node.name},
               {"description", node.definition},
               {"itemKind", show(node.kind)},
               {"status", show(node.status)},
               {"scope", node.scope},
               {"synonyms", node.synonyms},
               {"formula", node.formula},
               {"exclusions", node.exclusions},
               {"formulaSource", node.formula_source},
               {"createdOn", node.created.micros / 1000},
               {"lastModifiedOn", node.modified.micros / 1000}};
  if (node.edits != 0)
    json.update({{"editsTermId", std::to_string(node.edits)}, {"changedFields", node.edited_fields}});
  return json;
}

std::string OntologyCall::text(std::size_t at) const {
  return at < arguments.size() && !is_null(arguments[at]) ? to_text(arguments[at]) : "";
}

Yaml OntologyCall::json(std::size_t at) const {
  const std::string written = text(at);
  if (written.empty()) return {};
  const Json parsed = parse_json(written);
  if (parsed.is_discarded()) throw invalid(fmt::format("argument {} is not valid JSON", at + 1));
  return parse_yaml({"argument", dump(parsed)});
}

std::vector<const Object*> OntologyCall::domains(const std::string& name) const {
  return name.empty() ? ontology::readable_domains(access()) : std::vector{&ontology::find_domain(access(), name)};
}

Json OntologyCall::batch(const std::string& done, const std::vector<Yaml>& items,
                         const std::function<Json(const Yaml&)>& act) const {
  std::map<std::string, int> counts;
  Json results = Json::array();
  for (const Yaml& item : items) {
    Json result = {{"requested", item.kind == Yaml::Kind::Scalar ? Json(item.scalar) : glossa::to_json(item)}};
    try {
      const Json outcome = act(item);
      result.update(outcome.is_string() ? Json{{"reason", outcome}} : outcome);
      result["status"] = outcome.is_string() ? "SKIPPED" : upper(done);
    } catch (const Error& error) {
      if (fails_statement(context, error)) throw;
      result.update({{"status", "FAILED"}, {"error", refusal(error)}});
    }
    ++counts[result["status"]];
    results.push_back(std::move(result));
  }
  return {{done, counts[upper(done)]},
          {"failed", counts["FAILED"]},
          {"skipped", counts["SKIPPED"]},
          {"truncated", false},
          {"results", results}};
}

void add_ontology_function(Registry& registry, const OntologyFunction& function) {
  const auto run = [function](Context& context, const std::vector<Value>& arguments, const sql::Expr& call) -> Value {
    try {
      if (function.name.starts_with("DELETE_ALL_")) require_selection({context, arguments});
      Json result = function.run({context, arguments});
      result["error"] = false;
      return dump(result);
    } catch (const Error& error) {
      if (fails_statement(context, error)) throw Error(error.kind(), error.message()).at(call.span).hint(error.hint());
      return dump({{"error", true}, {"errorMessage", refusal(error)}});
    }
  };
  const bool writes = !function.name.starts_with("GET_") && !function.name.starts_with("EMBED_");
  for (const char* spelling : {"ONTOLOGY", "GLOSSARY"}) {
    registry.functions["SYSTEM$" + fmt::format(fmt::runtime(function.name), spelling)] = {
        function.least_arguments, function.most_arguments, writes, run};
  }
}

void add_ontology_functions(Registry& registry) {
  for (const OntologyFunction& function : kFunctions) add_ontology_function(registry, function);
  for (const OntologyFunction& function : link_functions()) add_ontology_function(registry, function);
  for (const OntologyFunction& function : browsing_functions()) add_ontology_function(registry, function);
}

}  // namespace glossa::session
