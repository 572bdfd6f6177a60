#include "session/semantic_views.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "semantic/ossie.h"
#include "semantic/print.h"
#include "semantic/verified.h"
#include "session/clearance.h"
#include "session/definitions.h"
#include "session/policies.h"
#include "session/scope.h"
#include "sql/tree.h"

namespace glossa::session {
namespace {

using catalog::Kind;
using catalog::Object;

// A table without its schema is looked for beside the view, then in the current schema.
Name locate(const Context& context, const Namespace& home, const Name& base) {
  Name beside = qualify(home, Kind::Table, base);
  const Object* found = lookup(context.snapshot(), Kind::Table, beside);
  if ((found != nullptr && context.access().sees(*found)) || context.caller().current.schema.empty()) return beside;
  return qualify(context.caller().current, Kind::Table, base);
}

// The view's verified query that has this name or this question, or null.
const semantic::VerifiedQuery* rival_of(const semantic::View& view, std::string_view name, std::string_view question) {
  const auto found = std::ranges::find_if(view.verified_queries, [&](const semantic::VerifiedQuery& one) {
    return equals_ignoring_case(one.name, name) || fold(trim(one.question)) == fold(trim(question));
  });
  return found == view.verified_queries.end() ? nullptr : &*found;
}

// A definition, and the text that it was read from.
struct Written {
  semantic::Definition definition;
  std::string_view language;  // "yaml" or "ddl"
  std::string text;
};

// A subquery may also name columns of the query around it, so only its tables can be checked beforehand.
void require_tables(Scope& owner, const sql::Expr& expr) {
  try {
    if (expr.query) owner.bind(expr.query);
  } catch (const Error& error) {
    if (error.code() != "000904") throw;
  }
  sql::for_each_child(expr, [&](const sql::ExprPtr& child) { require_tables(owner, *child); });
}

// What the catalog is to hold, once the definition is found to fit its tables.
Object validate(Context& context, const Placement& placement, Written written) {
  Json body = {{"language", written.language}, {"text", written.text}, {"bases", Json::array()}};
  for (semantic::Table& table : written.definition.view.tables) {
    if (!table.definition) table.base = locate(context, placement.surroundings(), table.base);
    body["bases"].push_back(table.base.parts);
  }
  Scope owner(context, placement.owner(), placement.surroundings());
  const semantic::View view = semantic::resolve(
      written.definition, [&](const semantic::Table& table) { return owner.columns_of(table); }, context.warnings());
  for (const semantic::Member& member : view.members) {
    if (member.expr) require_tables(owner, *member.expr);
  }
  for (const semantic::KeyRef& key : semantic::declared_keys(view)) owner.repeats(view, key);
  return {.comment = view.description, .body = dump(body)};
}

ResultSet store(Context& context, const Creation& creation, Written written) {
  Placement placement(context, creation);
  if (placement.settled()) return placement.leave();
  const Json before = placement.existing() != nullptr ? Json::parse(placement.existing()->body) : Json::object();
  Json kept = Json::object();
  if (creation.mode == Creation::Mode::Alter) kept["tags"] = before.value("tags", Json());
  if (creation.mode == Creation::Mode::Alter || context.mode() == Context::Mode::Apply) {
    for (const Json& added : before.value("verified", Json::array())) {
      const auto text = [&](const char* key) { return added.at(key).get<std::string>(); };
      if (rival_of(written.definition.view, text("name"), text("question")) == nullptr)
        kept["verified"].push_back(added);
    }
  }
  Object content = validate(context, placement, std::move(written));
  Json body = Json::parse(content.body);
  body.merge_patch(kept);
  content.body = dump(body);
  placement.put(std::move(content));
  return placement.created();
}

ResultSet create_semantic_view(Context& context, sql::Parser& parser, Creation creation) {
  const std::size_t start = parser.position();
  Written written{semantic::read_ddl(parser, creation.name), "ddl", parser.text_since(start)};
  creation.copy_grants = parser.accept("COPY GRANTS");
  parser.expect_end();
  return store(context, creation, std::move(written));
}

ResultSet define_semantic_view(Context& context, sql::Parser& parser) {
  return create_semantic_view(context, parser, {Kind::SemanticView, parser.name(), Creation::Mode::Alter});
}

// ALTER leaves the text as it was written, and stores beside it what it set.
class Alteration {
 public:
  Alteration(Context& context, sql::Parser& parser, const Object& view)
      : context_(context), parser_(parser), view_(view), body_(Json::parse(view.body)) {}

  void run() {
    if (parser_.accept("RENAME TO")) {
      rename();
    } else if (parser_.accept("DROP VERIFIED QUERY")) {
      drop_verified_query();
    } else if (parser_.at("SET TAG") || parser_.at("UNSET TAG")) {
      change_tags();
    } else if (parser_.at("SET") || parser_.at("UNSET")) {
      change_properties();
    } else if (parser_.peek(1).text == "MATERIALIZATION") {
      parser_.next();
      throw unsupported("a materialization", parser_.span()).hint("queries always read the base tables");
    } else {
      throw parser_.unexpected("RENAME TO, SET, UNSET or DROP VERIFIED QUERY", {"RENAME", "SET", "UNSET"});
    }
    view_.body = dump(body_);
    context_.edit().put(view_);
  }

 private:
  void rename() {
    const Name name = parser_.name();
    if (context_.mode() == Context::Mode::Apply) {
      throw invalid("RENAME cannot be repeated, so it cannot be applied", name.span).hint("run it with glossa sql");
    }
    const Placement placement(context_, {Kind::SemanticView, name});
    const Namespace home = placement.surroundings();
    view_.parent = context_.find(Kind::Schema, {{home.database, home.schema}}).id;
    view_.name = name.last();
  }

  void drop_verified_query() {
    const Span place = parser_.span();
    const std::string name = parser_.identifier();
    Json& added = body_["verified"];
    for (std::size_t i = 0; i < added.size(); ++i) {
      if (equals_ignoring_case(added[i].at("name").get<std::string>(), name)) return added.erase(i);
    }
    throw invalid(fmt::format("no verified query {} was added to the view from a turn", show_identifier(name)), place)
        .hint("one that its definition has is removed from there");
  }

  void change_tags() {
    const bool set = parser_.next().text == "SET";
    parser_.expect("TAG");
    std::vector<semantic::Tag> tags = stored_definition(context_.snapshot(), view_).view.tags;
    do {
      Name name = parser_.name();
      std::erase_if(tags, [&](const semantic::Tag& tag) { return tag.name == name; });
      if (!set) continue;
      parser_.expect("=");
      tags.push_back({std::move(name), parser_.string()});
    } while (parser_.accept(","));
    semantic::check_tags(tags);
    body_["tags"] = Json::array();
    for (const semantic::Tag& tag : tags) body_["tags"].push_back({{"name", tag.name.parts}, {"value", tag.value}});
  }

  void change_properties() {
    const bool set = parser_.next().text == "SET";
    do {
      if (parser_.accept("COMMENT")) {
        if (set) parser_.expect("=");
        view_.comment = set ? parser_.string() : "";
      } else if (parser_.accept("MAX_STALENESS")) {
        body_["max_staleness"] = set ? Json(read_staleness()) : Json();
      } else {
        throw parser_.unexpected("COMMENT, MAX_STALENESS or TAG", {"COMMENT", "MAX_STALENESS", "TAG"})
            .hint("to change the definition, use CREATE OR ALTER SEMANTIC VIEW");
      }
    } while (parser_.accept(",") || !parser_.at_end());
  }

  std::int64_t read_staleness() {
    parser_.expect("=");
    const Span place = parser_.span();
    const std::int64_t seconds = parser_.integer();
    semantic::check_staleness(seconds, place);
    return seconds;
  }

  Context& context_;
  sql::Parser& parser_;
  Object view_;
  Json body_;
};

ResultSet alter_semantic_view(Context& context, sql::Parser& parser) {
  const bool optional = parser.accept("IF EXISTS");
  if (const Object* view = find_owned(context, Kind::SemanticView, parser.name(), optional)) {
    Alteration(context, parser, *view).run();
  } else {
    while (!parser.at_end()) parser.next();
  }
  return status();
}

// The arguments of one call.
struct Arguments {
  const std::vector<Value>& values;
  const sql::Expr& call;

  const std::string& text(std::size_t at) const {
    if (const auto* text = std::get_if<std::string>(&values[at])) return *text;
    throw invalid("this argument must be text", call.args[at]->span).hint("put it in single quotes");
  }
  bool flag(std::size_t at) const {
    if (at >= values.size()) return false;
    if (const auto* flag = std::get_if<bool>(&values[at])) return *flag;
    throw invalid("this argument must be TRUE or FALSE", call.args[at]->span).hint("write it without quotes");
  }
  Name name(std::size_t at) const {
    const Source source("name", text(at));
    try {
      return {sql::parse_name(source).parts, call.args[at]->span};
    } catch (const Error&) {
      throw invalid("this is not a name", call.args[at]->span).hint("write it as 'database.schema.name'");
    }
  }
};

Value get_ddl(Context& context, const std::vector<Value>& values, const sql::Expr& call) {
  const Arguments arguments{values, call};
  const std::string kind = upper(trim(arguments.text(0)));
  if (kind == "POLICY") return policy_definition(context, arguments.name(1));
  if (kind != "SEMANTIC_VIEW" && kind != "SEMANTIC VIEW") {
    throw unsupported("GET_DDL of a " + kind, call.args[0]->span).hint("it takes 'SEMANTIC_VIEW' or 'POLICY'");
  }
  const Object& object = context.find(Kind::SemanticView, arguments.name(1), "REFERENCES");
  const auto view = inspect(context, object);
  return semantic::print_ddl(*view, arguments.flag(2) ? view->name : Name{{object.name}});
}

Function printing(std::string (*print)(const semantic::View&)) {
  return {1, 1, false, [print](Context& context, const std::vector<Value>& values, const sql::Expr& call) {
            return print(*inspect(context, context.find(Kind::SemanticView, Arguments{values, call}.name(0))));
          }};
}

Value create_from(Context& context, const Arguments& arguments, const Source& source) {
  Name name = arguments.name(0);
  if (name.parts.size() != 2)
    throw invalid(name.show() + " is not a schema's full name", name.span).hint("write 'database.schema'");
  const bool verify_only = arguments.flag(2);
  const Creation::Mode mode = arguments.flag(3) ? Creation::Mode::Alter : Creation::Mode::Replace;
  try {
    Written written{semantic::read_yaml(parse_yaml(source), source), "yaml", source.text()};
    name.parts.push_back(written.definition.view.name.last());
    const Creation creation{Kind::SemanticView, name, mode, true};
    if (verify_only) {
      validate(context, Placement(context, creation), std::move(written));
      return "YAML file is valid for creating a semantic view. No object has been created yet.";
    }
    store(context, creation, std::move(written));
    return "Semantic view was successfully created.";
  } catch (Error& error) {
    error.locate(source);
    if (error.kind() == ErrorKind::Invalid && error.code().empty()) throw std::move(error).code("392400");
    throw;
  }
}

Value create_from_yaml(Context& context, const std::vector<Value>& values, const sql::Expr& call) {
  const Arguments arguments{values, call};
  return create_from(context, arguments, {"<yaml>", arguments.text(1)});
}

Value create_from_ossie(Context& context, const std::vector<Value>& values, const sql::Expr& call) {
  const Arguments arguments{values, call};
  const Source ossie("<yaml>", arguments.text(1));
  return create_from(context, arguments,
                     {"<converted yaml>", within(ossie, [&] { return semantic::yaml_from_ossie(parse_yaml(ossie)); })});
}

semantic::Definition read_definition(const Source& source, bool is_yaml, const Name& name) {
  if (is_yaml) return semantic::read_yaml(parse_yaml(source), source);
  sql::Parser parser(source);
  return semantic::read_ddl(parser, name);
}

}  // namespace

semantic::Definition stored_definition(const catalog::Snapshot& snapshot, const Object& view) {
  const Json body = Json::parse(view.body);
  const Source source(view.name, body.at("text"));
  semantic::Definition definition = read_definition(source, body.at("language") == "yaml", snapshot.name_of(view));
  definition.view.name = snapshot.name_of(view);
  definition.view.description = view.comment;
  for (std::size_t i = 0; i < definition.view.tables.size(); ++i) {
    definition.view.tables[i].base.parts = body.at("bases").at(i);
  }
  if (body.contains("max_staleness")) {
    const Json& seconds = body.at("max_staleness");
    definition.view.max_staleness = seconds.is_null() ? std::nullopt : std::optional(seconds.get<std::int64_t>());
  }
  if (body.contains("tags")) definition.view.tags.clear();
  for (const Json& tag : body.value("tags", Json::array()))
    definition.view.tags.push_back({{tag.at("name").get<std::vector<std::string>>()}, tag.at("value")});
  for (const Json& added : body.value("verified", Json::array())) {
    definition.view.verified_queries.push_back({added.at("name"), added.at("question"), added.at("sql"), false,
                                                added.at("at").get<std::int64_t>(), added.at("by")});
  }
  return definition;
}

std::optional<WrittenView> written_form(const catalog::Snapshot& snapshot, const Object& view) {
  Json body = Json::parse(view.body);
  const WrittenView written{body.at("language") == "yaml", body.at("text")};
  const Source source(view.name, written.text);
  const semantic::View read = read_definition(source, written.is_yaml, snapshot.name_of(view)).view;
  Json bases = Json::array();
  for (const semantic::Table& table : read.tables) {
    bases.push_back(table.definition ? table.base.parts
                                     : qualify(namespace_of(snapshot, view), Kind::Table, table.base).parts);
  }
  const bool same = body.at("bases") == bases && read.description == view.comment && read.name.last() == view.name;
  for (const char* key : {"language", "text", "bases"}) body.erase(key);
  return same && body.empty() ? std::optional(written) : std::nullopt;
}

void add_verified_query(Context& context, const Object& view, const semantic::VerifiedQuery& query) {
  const auto loaded = Scope(context).load(view);
  if (const semantic::VerifiedQuery* rival = rival_of(*loaded, query.name, query.question)) {
    throw invalid(fmt::format("the verified query {} has that name or that question already", rival->name));
  }
  Scope(context, context.access().role(), namespace_of(context.snapshot(), view))
      .bind(semantic::verified_sql(*loaded, query));
  Json body = Json::parse(view.body);
  body["verified"].push_back({{"name", query.name},
                              {"question", query.question},
                              {"sql", query.sql},
                              {"at", query.verified_at.value_or(0)},
                              {"by", query.verified_by}});
  Object changed = view;
  changed.body = dump(body);
  context.edit().put(std::move(changed));
}

std::shared_ptr<const semantic::View> inspect(Context& context, const Object& view) {
  try {
    auto loaded = Scope(context).load(view);
    if (context.access().owns(view)) return loaded;
    Scope owner(context, view.owner, namespace_of(context.snapshot(), view));
    return without_hidden_samples(context, owner, std::move(loaded));
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Failed) throw;
    context.warn("view_not_usable", error.message());
    Warnings told_at_creation;
    auto unchecked = std::make_shared<const semantic::View>(
        semantic::resolve(stored_definition(context.snapshot(), view), told_at_creation));
    Scope caller(context);
    return context.access().owns(view) ? unchecked : without_hidden_samples(context, caller, unchecked);
  }
}

Name applied_name(const Context& context, const semantic::View& view) {
  for (const semantic::Table& table : view.tables) {
    if (!context.caller().current.schema.empty() || table.base.parts.size() != 3) continue;
    return {{table.base.parts[0], table.base.parts[1], view.name.last()}, table.base.span};
  }
  return view.name;
}

void apply_semantic_yaml(Context& context, const Yaml& document, const Source& source) {
  semantic::Definition definition = semantic::read_yaml(document, source);
  const Name name = applied_name(context, definition.view);
  store(context, {Kind::SemanticView, name, Creation::Mode::Alter}, {std::move(definition), "yaml", source.text()});
}

void add_semantic_views(Registry& registry) {
  registry.creators[Kind::SemanticView] = create_semantic_view;
  registry.statements.push_back({"DEFINE SEMANTIC VIEW", Statement::Effect::Defines, define_semantic_view});
  registry.statements.push_back({"ALTER SEMANTIC VIEW", Statement::Effect::Defines, alter_semantic_view});
  registry.functions["GET_DDL"] = {2, 3, false, get_ddl};
  registry.functions["SYSTEM$READ_YAML_FROM_SEMANTIC_VIEW"] = printing(semantic::print_yaml);
  registry.functions["SYSTEM$CREATE_SEMANTIC_VIEW_FROM_YAML"] = {2, 4, true, create_from_yaml};
  for (const std::string format : {"OSSIE", "OSI"}) {
    registry.functions["SYSTEM$READ_" + format + "_YAML_FROM_SEMANTIC_VIEW"] = printing(semantic::print_ossie);
    registry.functions["SYSTEM$CREATE_SEMANTIC_VIEW_FROM_" + format + "_YAML"] = {2, 2, true, create_from_ossie};
  }
}

}  // namespace glossa::session
