// The SYSTEM$..._ONTOLOGY_... functions. Each returns JSON text, and a refusal is a value too.

#include <fmt/format.h>

#include "base/json.h"
#include "ontology/review.h"
#include "session/context.h"

namespace glossa::session {
namespace {

using ontology::Node;
using ontology::Prefer;
using ontology::Status;

// One call of one function.
struct Call {
  Context& context;
  const std::vector<Value>& arguments;

  // "" if it is left out or NULL.
  std::string text(std::size_t at) const {
    return at < arguments.size() && !is_null(arguments[at]) ? to_text(arguments[at]) : "";
  }
  Yaml json(std::size_t at) const {
    const std::string written = text(at);
    if (written.empty()) return {};
    const Json parsed = parse_json(written);
    if (parsed.is_discarded()) throw invalid(fmt::format("argument {} is not valid JSON", at + 1));
    return parse_yaml({"argument", dump(parsed)});
  }
  Status status(std::size_t at) const {
    return text(at).empty() ? Status::Active : ontology::parse_status(text(at), {});
  }
  Node node(Prefer prefer) const { return ontology::find_node(context.access(), text(0), prefer); }
  const catalog::Object& domain() const { return ontology::find_domain(context.access(), text(0)); }
  ontology::Steward steward() const { return {context.edit(), context.access()}; }

  // The readable nodes of the named domain, or of all for "", that are drafts or that are approved.
  std::vector<Node> nodes(const std::string& domain, Status wanted) const {
    std::vector<Node> found;
    for (const catalog::Object* one : domain.empty() ? ontology::readable_domains(context.access())
                                                     : std::vector{&ontology::find_domain(context.access(), domain)}) {
      found.append_range(ontology::readable_nodes(context.access(), *one));
    }
    std::erase_if(found, [&](const Node& node) { return node.status != wanted; });
    return found;
  }
};

Json to_json(const catalog::Object& domain) {
  return {{"domainId", std::to_string(domain.id)},
          {"name", domain.name},
          {"description", domain.comment},
          {"path", "Business Ontology > " + domain.name}};
}

Json fields(const Node& node) {
  return {{"name", node.name},
          {"description", node.definition},
          {"itemKind", show(node.kind)},
          {"status", show(node.status)},
          {"scope", node.scope},
          {"synonyms", node.synonyms},
          {"formula", node.formula},
          {"exclusions", node.exclusions},
          {"formulaSource", node.formula_source}};
}

Json to_json(const Node& node) {
  Json json = {
      {"termId", std::to_string(node.id)}, {"domain", node.domain}, {"domainId", std::to_string(node.domain_id)}};
  json.update(fields(node));
  json["createdOn"] = node.created.micros / 1000;
  return json;
}

Json receipt(const Node& node, const char* key, Json value) {
  return {{"termId", std::to_string(node.id)}, {"termName", node.name}, {key, std::move(value)}};
}

Json listed(const std::vector<Node>& nodes) {
  Json terms = Json::array();
  for (const Node& node : nodes) terms.push_back(to_json(node));
  return {{"terms", terms}, {"count", nodes.size()}};
}

Json delete_domain(const Call& call) {
  const catalog::Object& domain = call.domain();
  Json result = {{"domainId", std::to_string(domain.id)}, {"domainName", domain.name}, {"state", "DELETED"}};
  call.steward().delete_domain(domain);
  return result;
}

Json draft_term(const Call& call) {
  const Yaml written = call.json(0);
  Node node;
  ontology::set_fields(node, written, {"domainId", "domainName"});
  const Yaml& domain =
      written.find("domainId") != nullptr ? written.require("domainId") : written.require("domainName");
  node.domain_id = ontology::find_domain(call.context.access(), domain.text()).id;
  return receipt(call.steward().draft(node), "state", "DRAFT");
}

Json draft_update(const Call& call) {
  Node node = call.node(Prefer::Published);
  if (node.status == Status::Draft) throw invalid(node.qualified() + " is still a draft: update it instead");
  ontology::set_fields(node, call.json(1), {});
  node.edits = node.id;
  return receipt(call.steward().draft(node), "state", "DRAFT");
}

Json approve_term(const Call& call) {
  const Node node = call.steward().approve(call.node(Prefer::Draft), call.status(1));
  return receipt(node, "status", show(node.status));
}

Json approve_all(const Call& call) {
  const Yaml filter = call.json(2);
  filter.allow_only({"domain"});
  const Yaml named = call.json(0);
  std::vector<std::string> requested;
  for (const Yaml& item : named.items()) requested.push_back(item.text());
  if (requested.empty()) {
    for (const Node& node : call.nodes(filter.text("domain"), Status::Draft))
      requested.push_back(std::to_string(node.id));
  }
  const Status status = call.status(1);
  std::map<std::string, int> counts;
  Json results = Json::array();
  for (const std::string& reference : requested) {
    Json result = {{"requested", reference}};
    try {
      const Node node = ontology::find_node(call.context.access(), reference, Prefer::Draft);
      result.update(node.status == Status::Draft ? receipt(call.steward().approve(node, status), "status", "APPROVED")
                                                 : Json{{"status", "SKIPPED"}, {"reason", "it is not a draft"}});
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Failed) throw;
      result.update({{"status", "FAILED"}, {"error", error.message()}});
    }
    ++counts[result["status"]];
    results.push_back(std::move(result));
  }
  return {{"approved", counts["APPROVED"]},
          {"failed", counts["FAILED"]},
          {"skipped", counts["SKIPPED"]},
          {"truncated", false},
          {"results", results}};
}

Json update_term(const Call& call) {
  const Node before = call.node(Prefer::Published);
  Node node = before;
  ontology::set_fields(node, call.json(1), {});
  Json changed = Json::array();
  for (const Json& change : Json::diff(fields(before), fields(node))) {
    const std::string path = change["path"];
    const std::string field = path.substr(1, path.find('/', 1) - 1);
    if (changed.empty() || changed.back() != field) changed.push_back(field);
  }
  return receipt(call.steward().update(node), "changedFields", changed);
}

Json delete_term(const Call& call, Prefer prefer) {
  const Node node = call.node(prefer);
  if (prefer == Prefer::Draft && node.status != Status::Draft) throw invalid(node.qualified() + " has no draft");
  call.steward().remove(node);
  return receipt(node, "state", "DELETED");
}

Json get_term(const Call& call) {
  const Node node = call.node(Prefer::Published);
  Json json = to_json(node);
  json["domain"] = to_json(call.context.snapshot().at(node.domain_id));
  return json;
}

Json summary(const Call& call) {
  Json domains = Json::array();
  std::size_t terms = 0;
  for (const catalog::Object* domain : ontology::readable_domains(call.context.access())) {
    const std::size_t approved = call.nodes(domain->name, Status::Active).size();
    terms += approved;
    domains.push_back({{"domainId", std::to_string(domain->id)},
                       {"name", domain->name},
                       {"termCount", approved},
                       {"draftCount", call.nodes(domain->name, Status::Draft).size()}});
  }
  return {{"termCount", terms}, {"domainCount", domains.size()}, {"domains", domains}};
}

struct Entry {
  const char* name;  // {} is ONTOLOGY or GLOSSARY
  std::size_t least_arguments;
  std::size_t most_arguments;
  Json (*run)(const Call&);
};

const std::vector<Entry> kFunctions = {
    {"CREATE_{}_DOMAIN", 1, 2,
     [](const Call& call) { return to_json(call.steward().create_domain(call.text(0), call.text(1))); }},
    {"GET_{}_DOMAIN", 1, 1, [](const Call& call) { return to_json(call.domain()); }},
    {"DELETE_{}_DOMAIN", 1, 1, delete_domain},
    {"DRAFT_{}_TERM", 1, 1, draft_term},
    {"DRAFT_{}_TERM_UPDATE", 2, 2, draft_update},
    {"APPROVE_{}_TERM", 1, 2, approve_term},
    {"APPROVE_ALL_{}_TERMS", 0, 3, approve_all},
    {"UPDATE_{}_TERM", 2, 2, update_term},
    {"DELETE_{}_TERM", 1, 1, [](const Call& call) { return delete_term(call, Prefer::Published); }},
    {"DELETE_{}_TERM_DRAFT", 1, 1, [](const Call& call) { return delete_term(call, Prefer::Draft); }},
    {"GET_{}_TERM", 1, 1, get_term},
    {"GET_{}_TERM_LIST", 0, 1, [](const Call& call) { return listed(call.nodes(call.text(0), Status::Active)); }},
    {"GET_{}_TERM_DRAFTS", 0, 1, [](const Call& call) { return listed(call.nodes(call.text(0), Status::Draft)); }},
    {"GET_{}_SUMMARY", 0, 0, summary},
};

Value respond(const Entry& entry, const Call& call) {
  try {
    Json result = entry.run(call);
    result["error"] = false;
    return dump(result);
  } catch (const Error& error) {
    // `apply` is all or nothing, so there a refusal fails the statement.
    if (error.kind() == ErrorKind::Failed || call.context.mode() == Context::Mode::Apply) throw;
    return dump(
        {{"error", true}, {"errorMessage", error.message() + (error.hint().empty() ? "" : "; " + error.hint())}});
  }
}

}  // namespace

void add_ontology_functions(Registry& registry) {
  for (const Entry& entry : kFunctions) {
    const auto run = [&entry](Context& context, const std::vector<Value>& arguments, const sql::Expr& call) {
      try {
        return respond(entry, {context, arguments});
      } catch (const Error& error) {
        throw Error(error.kind(), error.message()).at(call.span).hint(error.hint());
      }
    };
    for (const char* spelling : {"ONTOLOGY", "GLOSSARY"}) {
      registry.functions["SYSTEM$" + fmt::format(fmt::runtime(entry.name), spelling)] = {
          entry.least_arguments, entry.most_arguments, !std::string_view(entry.name).starts_with("GET_"), run};
    }
  }
}

}  // namespace glossa::session
