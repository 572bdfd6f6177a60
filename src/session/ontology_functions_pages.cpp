// The functions behind pages of nodes and the review queue. They read only the nodes that they return, so they stay
// quick in a large ontology.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <set>

#include "base/number.h"
#include "base/text.h"
#include "ontology/history.h"
#include "session/ontology_functions.h"

namespace glossa::session {
namespace {

using Call = OntologyCall;
using catalog::Object;
using ontology::Link;
using ontology::Node;
using ontology::Status;
using Stored = std::vector<const Object*>;

constexpr std::size_t kUsualPageOfNodes = 100;
constexpr std::size_t kLargestPageOfNodes = 1000;

std::size_t page_option(const Yaml& options, std::string_view key, std::size_t otherwise) {
  const std::string digits = options.text(key);
  if (digits.empty()) return otherwise;
  if (const auto count = parse_number<std::size_t>(digits)) return *count;
  throw invalid(fmt::format("'{}' must be a whole number", key));
}

Stored page_within(const Stored& all, const Yaml& options) {
  const std::size_t limit = page_option(options, "limit", kUsualPageOfNodes);
  if (limit > kLargestPageOfNodes)
    throw Error(ErrorKind::Limit, fmt::format("a page has at most {} items", kLargestPageOfNodes));
  const std::size_t first = std::min(page_option(options, "offset", 0), all.size());
  return {all.data() + first, all.data() + std::min(first + limit, all.size())};
}

Stored stored_in(const Call& call, const Stored& domains, Status status) {
  Stored found;
  for (const Object* domain : domains) found.append_range(ontology::stored_nodes(call.access(), *domain, status));
  return found;
}

// Names that hold the text come first, so that half a word finds something; within that, the search's order holds.
Stored matching_query(const Call& call, const ontology::Glossary& glossary, const Stored& candidates, Status status,
                      const std::string& query) {
  Stored found;
  if (status == Status::Active) {
    for (const Node* node : search_nodes(call.context, glossary, query, kLargestPageOfNodes))
      found.push_back(&call.context.snapshot().at(node->id));
  }
  const std::set<const Object*> ranked(found.begin(), found.end());
  const auto holds_text = [typed = fold(query)](const Object* node) { return fold(node->name).contains(typed); };
  for (const Object* node : candidates) {
    if (holds_text(node) && !ranked.contains(node)) found.push_back(node);
  }
  std::ranges::stable_partition(found, holds_text);
  return found;
}

Json page_of_terms(const Call& call) {
  const Yaml options = call.json(0);
  options.allow_only({"query", "domain", "itemKind", "status", "limit", "offset"});
  const catalog::Snapshot& snapshot = call.context.snapshot();
  const Status status =
      options.text("status").empty() ? Status::Active : ontology::parse_status(options.text("status"), {});
  const Stored domains = call.domains(options.text("domain"));
  const ontology::Glossary glossary =
      open_glossary(call.context, domains | std::views::transform(&Object::id) | std::ranges::to<std::set>());

  Stored found = stored_in(call, domains, status);
  if (status == Status::Draft) std::erase_if(found, [](const Object* draft) { return draft->subject != 0; });
  if (const std::string query(trim(options.text("query"))); !query.empty())
    found = matching_query(call, glossary, found, status, query);
  if (!options.text("itemKind").empty()) {
    std::erase_if(found, [&, kind = ontology::parse_kind(options.text("itemKind"), {})](const Object* object) {
      const Node* approved = glossary.find(object->id);
      return (approved != nullptr ? approved->kind : ontology::read_node(snapshot, *object).kind) != kind;
    });
  }
  Json terms = Json::array();
  for (const Object* object : page_within(found, options))
    terms.push_back(node_json(ontology::read_node(snapshot, *object)));
  return {{"terms", terms}, {"total", found.size()}};
}

const Object& domain_of_link(const catalog::Snapshot& snapshot, const Object& link) {
  return snapshot.at(snapshot.at(link.parent).parent);
}

Json review_card(const Call& call, const Object& draft) {
  const catalog::Snapshot& snapshot = call.context.snapshot();
  const Object* user = snapshot.find(catalog::kAccount, catalog::Kind::User, call.context.caller().user);
  const Object* role = snapshot.find(draft.owner);
  Json card = {{"draftId", std::to_string(draft.id)},
               {"createdOn", draft.created.micros / 1000},
               {"role", role != nullptr ? role->name : ""},
               {"users", Json::array()},
               {"beforeValue", nullptr}};
  std::vector<catalog::Id> writers;
  if (draft.kind == catalog::Kind::Link) {
    const Link link = ontology::read_link(snapshot, draft);
    writers = {link.writer};
    card.update({{"kind", link.relationship() != nullptr ? "RELATIONSHIP" : "ASSOCIATION"},
                 {"domain", domain_of_link(snapshot, draft).name},
                 {"afterValue", to_json(call.context, link)},
                 {"mayApprove", ontology::may_approve(call.access(), user, link)}});
  } else {
    const Node node = ontology::read_node(snapshot, draft);
    writers = node.writers;
    Node after = node;
    if (node.edits != 0) {
      after = ontology::read_node(snapshot, snapshot.at(node.edits));
      if (!ontology::sees(call.access(), after)) after = node;
      card["beforeValue"] = node_json(after);
      after.take(node, node.edited_fields);
    }
    card.update({{"kind", "ITEM"},
                 {"domain", node.domain},
                 {"afterValue", node_json(after)},
                 {"mayApprove", ontology::may_approve(call.access(), user, node)}});
  }
  for (const catalog::Id id : writers) {
    const Object* writer = snapshot.find(id);
    if (writer != nullptr && writer->kind == catalog::Kind::User) card["users"].push_back(writer->name);
  }
  return card;
}

// Nodes come first, as a link can be approved only after its ends.
Stored waiting_drafts(const Call& call, const std::string& domain) {
  const catalog::Snapshot& snapshot = call.context.snapshot();
  const Stored domains = call.domains(domain);
  Stored drafts = stored_in(call, domains, Status::Draft);
  std::ranges::sort(drafts, {}, &Object::id);
  for (const Object* link : ontology::stored_link_drafts(call.access())) {
    if (std::ranges::contains(domains, &domain_of_link(snapshot, *link))) drafts.push_back(link);
  }
  return drafts;
}

Json review_queue(const Call& call) {
  const Yaml options = call.json(0);
  options.allow_only({"domain", "term", "limit", "offset"});
  Stored drafts = waiting_drafts(call, options.text("domain"));
  if (!options.text("term").empty()) {
    const catalog::Id id = ontology::find_node(call.access(), options.text("term"), ontology::Prefer::Published).id;
    std::erase_if(drafts, [&](const Object* one) { return one->id != id && one->parent != id && one->subject != id; });
  }
  Json cards = Json::array();
  for (const Object* draft : page_within(drafts, options)) cards.push_back(review_card(call, *draft));
  return {{"drafts", cards}, {"total", drafts.size()}, {"version", call.context.snapshot().version()}};
}

// A queue may stand open for hours while writers go on editing, so what has changed since it was read is refused.
Json approve_queue(const Call& call) {
  const Yaml options = call.json(0);
  options.allow_only({"version", "domain", "draftId"});
  const auto read_at = parse_number<std::int64_t>(options.require("version").text());
  if (!read_at) throw invalid("'version' must be a whole number");
  const catalog::Snapshot& snapshot = call.context.snapshot();
  const auto changed =
      call.context.services().catalog.changed_between(*read_at, snapshot.version()) | std::ranges::to<std::set>();
  std::vector<Yaml> ids;
  for (const Object* draft : waiting_drafts(call, options.text("domain"))) {
    const std::string id = std::to_string(draft->id);
    if (options.find("draftId") == nullptr || options.text("draftId") == id)
      ids.push_back({.kind = Yaml::Kind::Scalar, .scalar = id});
  }
  if (ids.empty() && options.find("draftId") != nullptr) throw Error(ErrorKind::NotFound, "Draft not found");
  return call.batch("approved", ids, [&](const Yaml& id) -> Json {
    const Object* draft = snapshot.find(*parse_number<catalog::Id>(id.scalar));
    if (draft == nullptr) return "another draft said the same";
    const Object& node = snapshot.at(ontology::history_holder(*draft));
    if (changed.contains(node.id)) throw invalid(node.name + " was changed meanwhile: look at its drafts again");
    if (draft->kind == catalog::Kind::Link) {
      call.steward().approve(ontology::read_link(snapshot, *draft));
    } else {
      call.steward().approve(ontology::read_node(snapshot, *draft), Status::Active);
    }
    return Json::object();
  });
}

Json list_domains(const Call& call) {
  constexpr std::array kPrivileges = {"", "READ", "SUGGEST", "MODIFY", "OWNERSHIP"};  // by Level
  const catalog::Snapshot& snapshot = call.context.snapshot();
  std::map<catalog::Id, std::size_t> link_drafts;
  for (const Object* link : ontology::stored_link_drafts(call.access()))
    ++link_drafts[domain_of_link(snapshot, *link).id];
  Json domains = Json::array();
  for (const Object* domain : call.domains("")) {
    const auto count = [&](Status status) { return ontology::stored_nodes(call.access(), *domain, status).size(); };
    domains.push_back(domain_json(call, *domain));
    domains.back().update(
        {{"privilege", kPrivileges.at(static_cast<std::size_t>(ontology::level(call.access(), *domain)))},
         {"termCount", count(Status::Active)},
         {"draftCount", count(Status::Draft) + link_drafts[domain->id]}});
  }
  return {{"domains", domains},
          {"mayCreate", call.access().has(snapshot.at(catalog::kAccount), "CREATE ONTOLOGY DOMAIN")}};
}

Json summarise_domains(const Call& call) {
  const catalog::Snapshot& snapshot = call.context.snapshot();
  std::map<catalog::Id, std::map<std::string, std::size_t>> counts;  // by domain; 0 for all
  const auto count = [&](catalog::Id domain, Status status, const char* key, std::size_t more) {
    if (status == Status::Deprecated) return;
    for (const catalog::Id id : {domain, catalog::Id{0}})
      counts[id][status == Status::Draft ? "draftCount" : key] += more;
  };
  for (const Object* domain : call.domains("")) {
    for (const Status status : {Status::Active, Status::Draft})
      count(domain->id, status, "termCount", ontology::stored_nodes(call.access(), *domain, status).size());
  }
  for (const Link& link : ontology::readable_links(call.access())) {
    count(snapshot.at(link.node).parent, link.status,
          link.relationship() != nullptr ? "relationshipCount" : "associationCount", 1);
  }
  const auto with_counts = [&](Json json, catalog::Id id) {
    for (const char* key : {"termCount", "relationshipCount", "associationCount", "draftCount"})
      json[key] = counts[id][key];
    return json;
  };
  Json domains = Json::array();
  for (const Object* one : call.domains(""))
    domains.push_back(with_counts({{"domainId", std::to_string(one->id)}, {"name", one->name}}, one->id));
  Json json = with_counts({}, 0);
  json.update({{"domainCount", domains.size()}, {"truncation", {{"relationships", false}}}, {"domains", domains}});
  return json;
}

}  // namespace

std::vector<OntologyFunction> browsing_functions() {
  return {{"GET_{}_DOMAIN_LIST", 0, 0, list_domains},
          {"GET_{}_TERM_PAGE", 0, 1, page_of_terms},
          {"GET_{}_REVIEW_QUEUE", 0, 1, review_queue},
          {"APPROVE_{}_REVIEW_QUEUE", 1, 1, approve_queue},
          {"GET_{}_SUMMARY", 0, 0, summarise_domains}};
}

}  // namespace glossa::session
