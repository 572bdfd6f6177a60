#include "project/import.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <ranges>

#include "base/text.h"
#include "project/candidates.h"
#include "project/files.h"
#include "session/clearance.h"
#include "session/ontology_functions.h"
#include "session/scope.h"
#include "session/semantic_views.h"
#include "session/tables.h"

namespace glossa::project {
namespace {

using catalog::Kind;
using ontology::Link;
using ontology::Node;
using ontology::Status;
using session::Context;

const std::string kFallbackDomain = "Core";

// Names match without case, accents or punctuation; but "Margin %" is not "Margin", nor C# C++.
std::string key_of(std::string_view name) {
  std::string key;
  for (const Word& word : words(name)) key += word.text + " ";
  for (const std::string_view sign : {"%", "#", "+", "$", "€", "£", "¥", "<", ">"}) {
    if (name.contains(sign)) key += sign;
  }
  return key;
}

std::string with_plain_spaces(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\u00A0";
  return text | std::views::split(kNoBreakSpace) | std::views::join_with(' ') | std::ranges::to<std::string>();
}

// On one line, with single plain spaces, as a name is typed.
std::string as_typed(std::string_view pasted) {
  std::string name;
  for (const char letter : printable(with_plain_spaces(pasted))) {
    if (letter != ' ' || !name.ends_with(' ')) name += letter;
  }
  return std::string(trim(name));
}

void tidy(Node& node) {
  for (std::string* name : {&node.name, &node.domain, &node.scope}) *name = as_typed(*name);
  for (std::string& synonym : node.synonyms) synonym = as_typed(synonym);
  for (std::string* text : {&node.definition, &node.formula}) *text = trim(with_plain_spaces(*text));
}

std::string parent_of(const Candidate& candidate) {
  const auto edge = std::ranges::find_if(candidate.edges, [](const Candidate::Edge& one) {
    return one.type == ontology::Relation::HasPart && one.inbound;
  });
  return edge != candidate.edges.end() ? edge->other : "";
}

// A name that comes again under another parent, or as another kind, is no repeat: it gets a scope.
void scope_namesakes(Candidates& candidates) {
  std::map<std::array<std::string, 3>, const Candidate*> firsts;
  for (Candidate& candidate : candidates) {
    Node& node = candidate.node;
    const Candidate& first =
        *firsts.try_emplace({fold(node.domain), key_of(node.name), node.scope}, &candidate).first->second;
    const auto differ = [](const auto& a, const auto& b, const auto& unstated) {
      return a != b && a != unstated && b != unstated;
    };
    if (differ(parent_of(candidate), parent_of(first), "")) {
      node.scope = parent_of(candidate);
    } else if (differ(node.kind, first.node.kind, ontology::NodeKind::Term)) {
      node.scope = lower(show(node.kind));
    }
  }
}

// What the source states replaces what the node says; the rest stays.
Node overlaid(Node node, const Candidate& candidate) {
  std::vector<std::string> stated = candidate.node.differences({});
  std::erase_if(stated,
                [](const std::string& field) { return field == "name" || field == "synonyms" || field == "scope"; });
  node.take(candidate.node, stated);
  for (const std::string& synonym : candidate.node.synonyms) {
    if (!std::ranges::contains(node.synonyms, key_of(synonym), key_of)) node.synonyms.push_back(synonym);
  }
  return node;
}

class Importer {
 public:
  Importer(Context& context, const ImportOptions& options)
      : context_(context), options_(options), steward_(session::as_steward(context)) {
    for (const catalog::Object* domain : ontology::readable_domains(context.access())) {
      for (const Node& node : ontology::readable_nodes(context.access(), *domain)) {
        if (node.edits != 0) continue;
        by_name_.emplace(key_of(node.name), node.id);
        for (const std::string& synonym : node.synonyms)
          by_synonym_.emplace(std::pair(node.domain_id, key_of(synonym)), node.id);
      }
    }
  }

  ResultSet run(Candidates candidates) && {
    std::vector<catalog::Id> ids;
    ids.reserve(candidates.size());
    for (Candidate& candidate : candidates) tidy(candidate.node);
    scope_namesakes(candidates);
    for (const Candidate& candidate : candidates) {
      ids.push_back(0);
      attempt("node", candidate.node.name, candidate, [&] { ids.back() = add_node(candidate); });
      for (const std::string& key : candidate.keys) {
        if (ids.back() != 0 && !key.empty()) by_key_.emplace(key, ids.back());
      }
    }
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      if (ids[i] != 0) add_links(candidates[i], ids[i]);
    }
    return std::move(report_);
  }

 private:
  Node stored(catalog::Id id) const { return ontology::read_node(context_.snapshot(), context_.snapshot().at(id)); }
  bool existed(catalog::Id id) const { return context_.edit().before().find(id) != nullptr; }
  bool unchanged(catalog::Id id) const {
    return existed(id) && *context_.edit().before().find(id) == context_.snapshot().at(id);
  }
  Status wanted() const { return options_.approve ? Status::Active : Status::Draft; }

  void tell(const char* action, const char* kind, const std::string& name, const Candidate& from,
            const std::string& note) {
    report_.rows.push_back({action, kind, name, from.place, note});
  }

  // One refusal does not stop the import.
  void attempt(const char* kind, const std::string& name, const Candidate& from, const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Failed) throw;
      tell("skip", kind, name, from, error.message());
    }
  }

  // As when another has imported the same into a domain with a separate approver. A refusal leaves the draft.
  void approve_if_allowed(const std::function<void()>& approve) const {
    try {
      if (options_.approve) approve();
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Failed) throw;
    }
  }

  catalog::Id ensure_domain(std::string name, catalog::Id parent) {
    std::ranges::replace(name, '.', ' ');
    const catalog::Object* found = context_.snapshot().find(catalog::kAccount, Kind::Domain, trim(name));
    if (found != nullptr && ontology::level(context_.access(), *found) != ontology::Level::None) return found->id;
    const catalog::Object& made = steward_.create_domain({.name = name, .parent = parent});
    report_.rows.push_back({"new", "domain", made.name, "", ""});
    return made.id;
  }

  catalog::Id domain_of(const Candidate& candidate) {
    if (!options_.domain.empty()) return ensure_domain(options_.domain, 0);
    catalog::Id parent = 0;
    for (const std::string& outer : candidate.outer_domains) parent = ensure_domain(outer, parent);
    return ensure_domain(candidate.node.domain.empty() ? kFallbackDomain : candidate.node.domain, parent);
  }

  std::vector<Node> named(std::string_view name) const {
    std::vector<Node> nodes;
    for (auto [entry, end] = by_name_.equal_range(key_of(name)); entry != end; ++entry)
      nodes.push_back(stored(entry->second));
    std::ranges::stable_sort(nodes, {}, [](const Node& node) { return node.status == Status::Draft; });
    return nodes;
  }

  // The node that the candidate became or stands for; 0 if there is none.
  catalog::Id add_node(const Candidate& candidate) {
    if (words(candidate.node.name).empty()) throw invalid("it has no name");
    if (!candidate.problem.empty()) throw invalid(candidate.problem);
    candidate.node.check();
    std::vector<Node> namesakes = named(candidate.node.name);
    if (options_.domain.empty() && candidate.node.domain.empty() && !namesakes.empty() &&
        !std::ranges::contains(namesakes, fold(kFallbackDomain), [](const Node& node) { return fold(node.domain); })) {
      tell("merge", "node", candidate.node.name, candidate,
           namesakes[0].qualified() + " has this name: name a domain for the import");
      return 0;
    }
    const catalog::Id domain = domain_of(candidate);
    std::erase_if(namesakes, [&](const Node& node) {
      return node.domain_id != domain || fold(node.scope) != fold(candidate.node.scope);
    });
    const auto synonym = by_synonym_.find({domain, key_of(candidate.node.name)});
    if (namesakes.empty() && synonym != by_synonym_.end()) {
      tell("reuse", "node", stored(synonym->second).qualified(), candidate,
           candidate.node.name + " is a synonym of it");
      return synonym->second;
    }
    if (!namesakes.empty() && places_.contains(namesakes[0].id)) {
      tell("skip", "node", namesakes[0].qualified(), candidate, "it repeats " + places_.at(namesakes[0].id));
      return namesakes[0].id;
    }
    return put_node(candidate, domain, namesakes);
  }

  catalog::Id put_node(const Candidate& candidate, catalog::Id domain, const std::vector<Node>& namesakes) {
    Node node = overlaid(
        namesakes.empty() ? Node{.name = candidate.node.name, .scope = candidate.node.scope} : namesakes[0], candidate);
    node.check();
    node.id = 0;
    node.domain_id = domain;
    node.writers.clear();
    if (node.status != Status::Deprecated || !options_.approve) node.status = wanted();
    node = steward_.ensure(node);
    if (node.status == Status::Draft) approve_if_allowed([&] { node = steward_.approve(node, Status::Active); });
    const catalog::Id id = node.edits != 0 ? node.edits : node.id;
    if (namesakes.empty()) by_name_.emplace(key_of(node.name), id);
    places_.emplace(id, candidate.place);
    tell(namesakes.empty()    ? "new"
         : unchanged(node.id) ? "reuse"
                              : "update",
         "node", node.qualified(), candidate, node.edits != 0 ? "draft edit" : lower(show(node.status)));
    return id;
  }

  // By the source's own key, else by name: in the same domain, in a domain written before it, or in only one domain.
  // Sources put a glossary or parents before the name, or `@glossary` after it.
  catalog::Id resolve(std::string_view reference, catalog::Id domain, std::string_view qualifier = "") const {
    if (const auto keyed = by_key_.find(std::string(reference)); keyed != by_key_.end()) {
      const auto [first, last] = by_key_.equal_range(keyed->first);
      if (std::next(first) == last && qualifier.empty()) return keyed->second;
    }
    const std::vector<Node> nodes = named(reference);
    const auto qualified =
        std::ranges::find(nodes, fold(qualifier), [](const Node& node) { return fold(node.domain); });
    if (qualified != nodes.end()) return qualified->id;
    if (const auto near = std::ranges::find(nodes, domain, &Node::domain_id); near != nodes.end()) return near->id;
    if (!nodes.empty())
      return std::ranges::count(nodes, nodes[0].domain_id, &Node::domain_id) == std::ssize(nodes) ? nodes[0].id : 0;
    if (const auto keyed = by_key_.find(std::string(reference)); keyed != by_key_.end() && !qualifier.empty())
      return keyed->second;
    const std::size_t dot = reference.find_first_of(".:");
    if (dot != reference.npos) return resolve(reference.substr(dot + 1), domain, reference.substr(0, dot));
    const std::size_t at = reference.rfind('@');
    return at == reference.npos ? 0 : resolve(reference.substr(0, at), domain);
  }

  // A link that exists is left as it is, and so is one that a steward deleted.
  void put_link(Link link, const char* kind, const Candidate& from) {
    link.status = wanted();
    const std::vector<Link> twins = ontology::readable_twins(context_.access(), link);
    const auto settled = std::ranges::find_if(
        twins, [&](const Link& twin) { return twin.status != Status::Draft || !options_.approve; });
    link = settled != twins.end() ? *settled : steward_.ensure(link);
    if (link.status == Status::Draft) approve_if_allowed([&] { link = steward_.approve(link); });
    if (!told_.insert(link.id).second) return;
    tell(!existed(link.id)    ? "new"
         : unchanged(link.id) ? "reuse"
                              : "update",
         kind, show(link), from, lower(show(link.status)));
  }

  void add_links(const Candidate& candidate, catalog::Id id) {
    constexpr std::size_t kLongestReference = 1000;
    for (const Candidate::Edge& edge : candidate.edges) {
      const std::string word(info(edge.type).word);
      const std::string name = fmt::format("{} {} {}", edge.inbound ? edge.other : candidate.node.name, word,
                                           edge.inbound ? candidate.node.name : edge.other);
      const catalog::Id other =
          edge.other.size() > kLongestReference ? 0 : resolve(edge.other, context_.snapshot().at(id).parent);
      if (other == 0) {
        tell("unresolved", "relationship", name, candidate, fmt::format("no one node is called {}", edge.other));
        continue;
      }
      const Link link{.node = edge.inbound ? other : id,
                      .to = ontology::Relationship{edge.type, edge.inbound ? id : other, edge.label}};
      attempt("relationship", name, candidate, [&] { put_link(link, "relationship", candidate); });
    }
    for (const ontology::Representation& one : candidate.representations) {
      attempt("representation", show(one), candidate,
              [&] { put_link({.node = id, .to = one}, "representation", candidate); });
    }
  }

  Context& context_;
  const ImportOptions& options_;
  ontology::Steward steward_;
  std::multimap<std::string, catalog::Id> by_name_;
  std::multimap<std::string, catalog::Id> by_key_;
  std::map<std::pair<catalog::Id, std::string>, catalog::Id> by_synonym_;  // of the nodes that were there before
  std::map<catalog::Id, std::string> places_;                              // of the nodes that were imported
  std::set<catalog::Id> told_;                                             // links
  ResultSet report_ = session::text_columns({"action", "kind", "name", "source", "note"});
};

Candidates read_object(Context& context, const std::string& written) {
  const Source source("source", written);
  const Name name{within(source, [&] { return sql::parse_name(source); }).parts};
  const catalog::Object* object =
      session::lookup(context.snapshot(), Kind::Table, session::qualify(context.caller().current, Kind::Table, name));
  if (object != nullptr && object->kind == Kind::SemanticView && context.access().sees(*object))
    return from_view(*session::inspect(context, *object));
  const session::Bound rows = context.bind(session::select_all(name));
  if (!cache_mark(context).empty()) {
    throw invalid(name.show() + " has a policy that applies to this role, and a domain's readers would see its rows")
        .hint("to share what you see of it, copy that with CREATE TABLE ... AS SELECT, and import the copy");
  }
  ResultSet table = context.run(rows);
  table.columns.insert(table.columns.begin(), {"row"});
  for (std::int64_t number = 0; Row& row : table.rows) row.insert(row.begin(), ++number);
  return from_table(table, context.warnings());
}

Candidates read_yaml_file(const Context& context, const Source& source) {
  const Yaml document = parse_yaml(source);
  if (document.find("tables") != nullptr) {
    semantic::Definition definition = semantic::read_yaml(document, source);
    definition.view.name =
        session::qualify(context.caller().current, Kind::SemanticView, session::applied_name(context, definition.view));
    Warnings told_by_check;
    return from_view(semantic::resolve(definition, told_by_check));
  }
  if (document.find("domain") != nullptr || document.find("domains") != nullptr) {
    throw invalid("this is an ontology in Glossa's own form", document.span).hint("give it to glossa apply");
  }
  if (document.find("nodes") != nullptr || document.find("terms") != nullptr) return from_datahub(document);
  throw invalid("this is neither a DataHub glossary nor a semantic view", document.span)
      .hint("the first has 'nodes' or 'terms', the second 'tables'");
}

Candidates read_file(Context& context, const std::string& path, const ImportOptions& options) {
  const std::string extension = lower(std::filesystem::path(path).extension().string());
  if (is_script(path))
    throw invalid("a script is not a glossary").hint("apply it, then import its semantic view by name");
  if (extension == ".yaml" || extension == ".yml") {
    const Source source = read_source(path);
    return within(source, [&] { return read_yaml_file(context, source); });
  }
  if (extension == ".json") {
    const Source source = read_source(path);
    if (auto found = from_dbt(source.text())) return std::move(*found);
    if (source.text().contains("\"resourceType\"") && source.text().contains("\"identifier\"")) {
      const Json resources = parse_json(source.text());
      if (resources.is_array()) return from_collibra(parse_yaml({path, dump(resources)}), context.warnings());
    }
  }
  engines::DataFile file = options.reading;
  file.path = path;
  return from_table(context.services().engine.read_as_text(file, context.warnings()), context.warnings());
}

Json import_report_json(const ResultSet& report) {
  Json results = Json::array();
  for (const Row& row : report.rows) {
    results.emplace_back();
    for (std::size_t i = 0; i < row.size(); ++i) results.back()[report.columns[i].name] = to_text(row[i]);
  }
  return {{"results", results}};
}

}  // namespace

ResultSet import_ontology(Context& context, const std::vector<std::string>& sources, const ImportOptions& options) {
  static const std::vector<std::string> kExtensions = {".csv",     ".tsv",  ".txt",  ".json", ".jsonl",
                                                       ".parquet", ".xlsx", ".yaml", ".yml"};
  Candidates candidates;
  for (const std::string& source : sources) {
    const bool is_file = std::filesystem::is_regular_file(source);
    if (!is_file && (source.contains('/') ||
                     std::ranges::contains(kExtensions, std::filesystem::path(source).extension().string()))) {
      throw Error(ErrorKind::NotFound, source + " is not a file");
    }
    for (Candidate& candidate : is_file ? read_file(context, source, options) : read_object(context, source)) {
      if (is_file && sources.size() > 1) candidate.place = source + ": " + candidate.place;
      candidates.push_back(std::move(candidate));
    }
  }
  return Importer(context, options).run(std::move(candidates));
}

Json import_upload(Context& context, const Upload& upload, const ImportOptions& options) {
  UploadFolder folder(context);
  const auto [path, name] = folder.store(upload);
  Candidates candidates;
  try {
    candidates = read_file(context, path, options);
  } catch (const Error& error) {
    std::string message = error.message();
    if (const std::size_t at = message.find(path); at != message.npos) message.replace(at, path.size(), name);
    throw Error(error.kind(), fmt::format("cannot import {}: {}", name, message)).hint(error.hint());
  }
  return import_report_json(Importer(context, options).run(std::move(candidates)));
}

Json import_object(Context& context, const std::string& name, const ImportOptions& options) {
  return import_report_json(Importer(context, options).run(read_object(context, name)));
}

void add_import_function(session::Registry& registry) {
  const auto run = [](const session::OntologyCall& call) {
    const Yaml settings = call.json(1);
    settings.allow_only({"domain", "approve"});
    const ImportOptions options{settings.text("domain"),
                                settings.find("approve") != nullptr && settings.require("approve").flag()};
    return import_object(call.context, call.text(0), options);
  };
  session::add_ontology_function(registry, {"IMPORT_{}", 1, 2, run});
}

}  // namespace glossa::project
