#include "agent/sense.h"

#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>

#include "agent/grounds.h"
#include "agent/wording.h"
#include "base/json.h"
#include "base/text.h"
#include "ontology/review.h"
#include "search/index.h"
#include "session/clearance.h"
#include "session/definitions.h"
#include "session/ontology.h"
#include "session/printing.h"
#include "session/scope.h"
#include "session/tables.h"

namespace glossa::agent {
namespace {

using catalog::Kind;
using catalog::Object;
using session::Context;
using Texts = std::vector<std::string>;

constexpr std::size_t kMaxPastQuestions = 200;
constexpr std::size_t kMaxQueryBytes = 2000;

// A rule of Snowflake's scope file, in the keys of ours.
void read_rule(const Yaml& rule, Json& scope) {
  const Yaml& type = rule.require("type");
  const bool excluded = rule.find("excluded") != nullptr && rule.require("excluded").flag();
  if (type.text() == "pattern") {
    scope[excluded ? "exclude" : "include"].push_back(rule.require("pattern").text());
  } else if (type.text() == "ontology_domain" && !excluded) {
    scope["domains"].push_back(rule.require("domain").text());
  } else {
    throw unsupported("this rule", type.span).hint("a rule is a pattern, or an ontology_domain that is not excluded");
  }
}

Json read_scope(const Yaml& document, Warnings& warnings) {
  const Texts ignored = {"business_domain", "warehouse",    "concepts",
                         "relationships",   "associations", "additional_instructions"};
  Texts keys = {"domains", "include", "exclude", "sources"};
  keys.append_range(ignored);
  document.allow_only(keys);
  Json scope = Json::object();
  for (const Yaml& entry : document.entries()) {
    if (std::ranges::contains(ignored, entry.key)) {
      warnings.push_back({"key_ignored", fmt::format("The key {} has no effect on a context here.", entry.key)});
    } else if (entry.key != "sources") {
      scope[entry.key] = document.texts(entry.key);
    }
  }
  for (const Yaml& source : document.items("sources")) {
    if (source.find("enabled") != nullptr && !source.require("enabled").flag()) continue;
    for (const Yaml& rule : source.items("rules")) read_rule(rule, scope);
  }
  return scope;
}

ResultSet create(Context& context, sql::Parser& parser, const session::Creation& creation) {
  std::string comment;
  session::accept_comment(parser, comment);
  parser.expect("FROM SPECIFICATION");
  const Json scope = read_scope(parse_yaml(parser.string_source()), context.warnings());
  session::Placement placement(context, creation);
  if (placement.settled()) return placement.leave();
  placement.put({.comment = comment, .body = dump(scope)});
  return placement.created();
}

// What the context holds for this caller.
ResultSet describe(Context& context, sql::Parser& parser) {
  const Gathered gathered = gather(context, context.find(Kind::Context, parser.name()));
  ResultSet result = session::text_columns({"kind", "name"});
  for (const Object* domain : ontology::readable_domains(context.access())) {
    if (!gathered.domains || gathered.domains->contains(domain->id))
      result.rows.push_back({std::string(info(Kind::Domain).keyword), domain->name});
  }
  for (const Object* object : gathered.objects) {
    result.rows.push_back({std::string(info(object->kind).keyword), context.snapshot().name_of(*object).show()});
  }
  return result;
}

// Finds the documents that fit a query.
class Lookup {
 public:
  Lookup(Context& context, const Gathered& gathered, turns::Log& log)
      : context_(context), glossary_(session::open_glossary(context, gathered.domains)) {
    for (const Object* object : gathered.objects) {
      if_readable([&] { object->kind == Kind::SemanticView ? add_view(*object) : add_table(*object); });
    }
    const session::ClearanceTest clears = session::clearance_test(context);
    for (const turns::Answered& past : log.answered(owner_of(context), context.access().role(), kMaxPastQuestions)) {
      if (clears && !clears(past.clearance, true)) continue;
      if_readable([&] {
        const session::Bound bound = scope().bind(sql::parse_query({"sql", past.sql}));
        if (std::ranges::includes(files_, bound.files)) add_question(past.question, past.sql, {});
      });
    }
  }

  // Nodes, other documents and edges take turns.
  Json find(const std::string& query, std::size_t limit) const {
    std::array<std::vector<Json>, 3> ranked;
    std::set<catalog::Id> edges;
    for (const ontology::Node* node : session::search_nodes(context_, glossary_, query, limit)) {
      std::string markdown = word_definition(*node);
      for (const ontology::Link& link : glossary_.links(*node)) {
        markdown += "\n- " + show(link);
        if (link.relationship() != nullptr && edges.insert(link.id).second)
          ranked[2].push_back(document("ontology_edge", show(link), {}, show(link)));
      }
      ranked[0].push_back(document("ontology_node", node->qualified(), {}, markdown));
    }
    for (const search::Index::Hit& hit : index_.find(query, limit)) ranked[1].push_back(documents_[hit.document]);
    Json found = Json::array();
    for (std::size_t rank = 0; rank < limit; ++rank) {
      for (const std::vector<Json>& list : ranked) {
        if (rank < list.size() && found.size() < limit) found.push_back(list[rank]);
      }
    }
    return found;
  }

 private:
  session::Scope scope() const { return {context_, context_.access().role(), context_.caller().current}; }

  static void if_readable(const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Failed) throw;
    }
  }

  static Json document(const char* type, const std::string& key, const Name& object, const std::string& markdown) {
    Json json = {{"doc_type", type}, {"entity_key", key}, {"markdown", markdown}};
    if (!object.parts.empty())
      json.update({{"database", object.parts[0]}, {"schema", object.parts[1]}, {"table", object.last()}});
    return json;
  }

  void add(Json json, const std::string& title) {
    index_.add(documents_.size(), title, 5);
    index_.add(documents_.size(), json["markdown"].get<std::string>(), 1);
    documents_.push_back(std::move(json));
  }

  void add_question(const std::string& question, const std::string& sql, const Name& view) {
    add(document("qbe", question, view, question + "\n\n" + sql), question);
  }

  void add_table(const Object& table) {
    const Name name = context_.snapshot().name_of(table);
    const session::Bound bound = scope().bind(session::select_all(name));
    files_.insert_range(bound.files);
    std::string markdown = table.comment;
    for (const Column& column : *bound.query->bound_columns)
      markdown += fmt::format("\n- {} {}", column.name, column.type.show());
    add(document("table_entity", name.show(), name, std::string(trim(markdown))), table.name);
  }

  void add_view(const Object& object) {
    const auto view = scope().load(object);
    std::string markdown = view->description;
    for (semantic::MemberId id = 0; id < std::ssize(view->members); ++id) {
      const semantic::Member& member = view->members[id];
      if (!member.is_private)
        markdown += fmt::format("\n- {}: {} {}", view->show(id), member.description, fmt::join(member.synonyms, ", "));
    }
    add(document("datamart", view->name.show(), view->name, std::string(trim(markdown))), object.name);
    for (const semantic::VerifiedQuery& query : view->verified_queries)
      add_question(query.question, query.sql, view->name);
    for (const semantic::Table& table : view->tables) {
      files_.insert_range(scope().bind(table.definition ? table.definition : session::select_all(table.base)).files);
    }
  }

  Context& context_;
  ontology::Glossary glossary_;
  std::set<std::string> files_;  // the data that the context covers
  std::vector<Json> documents_;
  search::Index index_;
};

Yaml request_of(const Value& argument) {
  const Json request = parse_json(to_text(argument));
  if (!request.is_object()) throw invalid("the request is not a JSON object");
  return parse_yaml({"request", dump(request)});
}

Name name_in(const std::string& text) { return {sql::parse_name({"name", text}).parts}; }

// Over the contexts that it names, else over all that the caller sees.
Value look_up(Context& context, turns::Log& log, const Value& argument) {
  const Yaml whole = request_of(argument);
  const Yaml& request = whole.require("request_structured");
  request.allow_only({"query", "fully_qualified_names", "context_names", "max_results"});
  const std::string query = request.require("query").text();
  if (query.size() > kMaxQueryBytes)
    throw Error(ErrorKind::Limit, fmt::format("the query is longer than {} bytes", kMaxQueryBytes));
  const Json limit = request.find("max_results") != nullptr ? to_json(request.require("max_results")) : Json(10U);
  if (!limit.is_number_unsigned() || limit > 1000) throw invalid("max_results is a whole number up to 1000");

  std::vector<const Object*> senses;
  for (const char* key : {"fully_qualified_names", "context_names"}) {
    for (const std::string& name : request.texts(key)) senses.push_back(&context.find(Kind::Context, name_in(name)));
  }
  Gathered all{std::set<catalog::Id>()};
  for (const Object* sense : senses.empty() ? session::visible_in(context, nullptr, Kind::Context) : senses) {
    const Gathered one = gather(context, *sense);
    if (!one.domains) all.domains.reset();
    if (all.domains) all.domains->insert_range(*one.domains);
    for (const Object* object : one.objects) {
      if (!std::ranges::contains(all.objects, object)) all.objects.push_back(object);
    }
  }
  const Json documents = Lookup(context, all, log).find(query, limit);
  return dump({{"response_structured", documents.empty() ? Json::object() : Json{{"documents", documents}}}});
}

Value manage(Context& context, const std::vector<Value>& arguments, const sql::Expr& call) {
  const std::string action = request_of(arguments[0]).text("action");
  if (action != "list-contexts") {
    throw unsupported("the action '" + action + "'", call.span)
        .hint("use CREATE CORTEX CONTEXT and DROP CORTEX CONTEXT: a context needs no build");
  }
  Json contexts = Json::array();
  for (const Object* sense : session::visible_in(context, nullptr, Kind::Context)) {
    contexts.push_back({{"name", context.snapshot().name_of(*sense).show()}, {"comment", sense->comment}});
  }
  return dump({{"contexts", contexts}});
}

}  // namespace

Gathered gather(const Context& context, const Object& sense) {
  const catalog::Snapshot& snapshot = context.snapshot();
  const Json scope = Json::parse(sense.body);
  Gathered gathered;
  if (scope.contains("domains")) gathered.domains.emplace();
  for (const std::string& name : scope.value("domains", Texts())) {
    if (const Object* domain = snapshot.find(catalog::kAccount, Kind::Domain, name))
      gathered.domains->insert(domain->id);
  }
  const Texts include = scope.value("include", Texts());
  const Texts exclude = scope.value("exclude", Texts());
  for (const Kind kind : {Kind::SemanticView, Kind::Table, Kind::View}) {
    for (const Object* object : session::visible_in(context, nullptr, kind)) {
      const std::string name = fmt::to_string(fmt::join(snapshot.name_of(*object).parts, "."));
      const auto matches = [&](const std::string& pattern) {
        return ::fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
      };
      const bool included =
          scope.contains("include") ? std::ranges::any_of(include, matches) : object->parent == sense.parent;
      if (included && std::ranges::none_of(exclude, matches) && context.access().has(*object, "SELECT"))
        gathered.objects.push_back(object);
    }
  }
  return gathered;
}

void add_sense_statements(session::Registry& registry, turns::Log& log) {
  registry.creators[Kind::Context] = create;
  registry.printers[Kind::Context] = session::print_specified;
  registry.add_describe("CORTEX CONTEXT", describe);
  registry.statements.push_back(
      {"SHOW CORTEX CONTEXTS", session::Statement::Effect::Reads, [](Context& context, sql::Parser& parser) {
         return session::describe_objects(context, session::read_listing(context, parser, Kind::Context),
                                          {"created_on", "name", "database_name", "schema_name", "owner", "comment"});
       }});
  registry.functions["SYSTEM$CORTEX_AGENT_CORTEX_CONTEXT"] = {
      1, 1, false, [&log](Context& context, const std::vector<Value>& arguments, const sql::Expr&) {
        return look_up(context, log, arguments[0]);
      }};
  registry.functions["SYSTEM$CORTEX_AGENT_CORTEX_CONTEXT_BUILDER"] = {1, 1, false, manage};
}

}  // namespace glossa::agent
