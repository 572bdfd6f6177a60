#include "ontology/link.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/json.h"
#include "ontology/spellings.h"
#include "sql/parser.h"

namespace glossa::ontology {
namespace {

using Target = Representation::Kind;

const Spellings<Target> kTargets = {{"TABLE", Target::Table},         {"VIEW", Target::View},
                                    {"COLUMN", Target::Column},       {"SEMANTIC_VIEW", Target::SemanticView},
                                    {"DASHBOARD", Target::Dashboard}, {"FUNCTION", Target::Function}};

const Yaml* first_of(const Yaml& fields, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (const Yaml* found = fields.find(key); found != nullptr && !trim(found->text()).empty()) return found;
  }
  return nullptr;
}

// A single label need not be a SQL identifier, as in a view's YAML.
std::vector<std::string> name_parts(const Yaml& node) {
  const std::string text(trim(node.text()));
  if (!text.contains('.')) return {identifier_from_label(text)};
  try {
    return sql::parse_name(Source("name", text)).parts;
  } catch (const Error&) {
    throw invalid(fmt::format("'{}' is not a name", text), node.span).hint("put a part with spaces in double quotes");
  }
}

Name full_name(const Yaml& node, const Name& home) {
  Name name{name_parts(node)};
  if (name.parts.size() < 3)
    name.parts.insert(name.parts.begin(), home.parts.begin(), home.parts.end() + 1 - name.parts.size());
  if (name.parts.size() != 3 || std::ranges::contains(name.parts, "")) {
    throw invalid(fmt::format("'{}' is not a full name", node.text()), node.span).hint("write database.schema.name");
  }
  return name;
}

std::string qualified(const catalog::Snapshot& snapshot, catalog::Id node) {
  const catalog::Object& object = snapshot.at(node);
  return snapshot.at(object.parent).name + "." + object.name;
}

}  // namespace

std::span<const RelationInfo> relations() {
  using enum Relation;
  static const std::vector<RelationInfo> kRelations = {
      {IsA, "IS_A", "is a kind of", "includes"},
      {HasVariant, "HAS_VARIANT", "has the variant", "is a variant of"},
      {HasPart, "HAS_PART", "has the part", "is part of"},
      {Derives, "DERIVES", "is an input of", "is derived from"},
      {Measures, "MEASURES", "measures", "is measured by", NodeKind::Metric},
      {IdentifiedBy, "IDENTIFIED_BY", "is identified by", "identifies", NodeKind::Entity},
      {Classifies, "CLASSIFIES", "classifies", "is classified by", NodeKind::Dimension, NodeKind::Entity},
      {AppliesTo, "APPLIES_TO", "applies to", "is governed by", NodeKind::Policy},
      {Scopes, "SCOPES", "scopes", "is scoped by", NodeKind::Dimension, NodeKind::Metric},
      {EquivalentTo, "EQUIVALENT_TO", "is equivalent to", "is equivalent to"},
      {RelatedTo, "RELATED_TO", "is related to", "is related to"},
      {Custom, "CUSTOM", "is linked to", "is linked from"},
  };
  return kRelations;
}

const RelationInfo& info(Relation type) { return relations()[static_cast<std::size_t>(type)]; }

Relation parse_relation(std::string_view word, Span place) {
  static const Spellings<Relation> kWords = [] {
    Spellings<Relation> all;
    for (const RelationInfo& relation : relations()) all.emplace_back(relation.word, relation.type);
    return all;
  }();
  return parse(kWords, "relationship type", word, place);
}

std::string mismatch(const Node& source, Relation type, const Node& target) {
  for (const auto& [node, usual, end] :
       {std::tuple(&source, info(type).source, "source"), std::tuple(&target, info(type).target, "target")}) {
    if (!usual || node->kind == *usual || node->kind == NodeKind::Term) continue;
    return fmt::format("the {} of {} is usually of kind {}, and {} is of kind {}", end, info(type).word, show(*usual),
                       node->qualified(), show(node->kind));
  }
  return "";
}

std::string_view show(Target kind) { return kTargets[static_cast<std::size_t>(kind)].first; }

std::string show_object(const Representation& representation) {
  return representation.kind == Target::Dashboard ? representation.object.last() : representation.object.show();
}

std::string show_field(const Representation& representation) {
  if (representation.field.empty()) return "";
  return (representation.table.empty() ? "" : show_identifier(representation.table) + ".") +
         show_identifier(representation.field);
}

std::string show(const Representation& representation) {
  return show_object(representation) + (representation.field.empty() ? "" : " (" + show_field(representation) + ")");
}

std::string show(const Link& link) {
  const Relationship* edge = link.relationship();
  return edge != nullptr ? fmt::format("{} {} {}", link.node_name, info(edge->type).word, edge->target_name)
                         : fmt::format("{} in {}", link.node_name, show(*link.representation()));
}

Representation read_representation(const Yaml& fields, const Name& home) {
  fields.allow_only({"semantic_view", "table", "view", "dashboard", "function", "member", "column", "role", "status",
                     "refType", "fqn", "objectName", "dimensionName", "columnName", "subObjectType", "subObjectName",
                     "entityQualifier", "term"});
  const Yaml* object =
      first_of(fields, {"semantic_view", "table", "view", "dashboard", "function", "fqn", "objectName"});
  if (object == nullptr) {
    throw invalid("a representation must name its object", fields.span)
        .hint("give it a semantic_view, table, view, dashboard, function or fqn");
  }
  const Yaml* field = first_of(fields, {"member", "column", "subObjectName", "dimensionName", "columnName"});
  const bool typed = object->key == "fqn" || object->key == "objectName";
  Representation read{parse(kTargets, "refType", typed ? fields.require("refType").text() : object->key, object->span)};
  if (field != nullptr && (read.kind == Target::Table || read.kind == Target::View)) read.kind = Target::Column;
  read.object = read.kind == Target::Dashboard ? Name{{std::string(trim(object->text()))}} : full_name(*object, home);
  if (field != nullptr && read.kind != Target::Dashboard && read.kind != Target::Function) {
    const std::vector<std::string> parts = name_parts(*field);
    read.field = parts.back();
    if (read.kind == Target::SemanticView) {
      read.table = parts.size() > 1 ? parts[parts.size() - 2] : identifier_from_label(fields.text("entityQualifier"));
    }
  }
  if (read.kind == Target::Column && read.field.empty()) {
    throw invalid("a COLUMN representation must name its column", fields.span).hint("give it as dimensionName");
  }
  set_role(read, fields.text("role"), fields.span);
  return read;
}

void set_role(Representation& representation, std::string_view word, Span place) {
  static const Spellings<bool> kRoles = {{"IMPLEMENTS", true},     {"RELATED_SEMANTIC_VIEW", true},
                                         {"REPRESENTS", true},     {"DESCRIBES", true},
                                         {"REFERENCE_DATA", true}, {"RELATED_DASHBOARD", true}};
  // By Representation::Kind.
  constexpr std::array kUsual = {"REPRESENTS",        "REPRESENTS", "DESCRIBES", "RELATED_SEMANTIC_VIEW",
                                 "RELATED_DASHBOARD", "IMPLEMENTS"};
  const bool is_member = representation.kind == Target::SemanticView && !representation.field.empty();
  if (word.empty()) word = is_member ? "IMPLEMENTS" : kUsual[static_cast<std::size_t>(representation.kind)];
  parse(kRoles, "role", word, place);
  representation.role = upper(word);
}

const catalog::Object* represented_object(const catalog::Access& access, const Representation& representation) {
  using catalog::Kind;
  if (representation.kind == Target::Dashboard) return nullptr;
  const catalog::Object* object = &access.snapshot().at(catalog::kAccount);
  auto part = representation.object.parts.begin();
  for (const Kind kind :
       {Kind::Database, Kind::Schema, representation.kind == Target::Function ? Kind::Function : Kind::Table}) {
    object = access.snapshot().find(object->id, kind, *part++);
    if (object == nullptr) return nullptr;
  }
  const bool fits = (object->kind == Kind::SemanticView) == (representation.kind == Target::SemanticView);
  return fits && access.sees(*object) ? object : nullptr;
}

Link read_link(const catalog::Snapshot& snapshot, const catalog::Object& object) {
  const Json body = Json::parse(object.body);
  Link link{object.id, object.parent, qualified(snapshot, object.parent),
            parse_status(body.at("status").get<std::string>(), {}), object.owner};
  link.writer = body.value("writer", object.owner);
  const std::string type = body.at("type");
  if (object.subject != 0) {
    link.to =
        Relationship{parse_relation(type, {}), object.subject, body.at("label"), qualified(snapshot, object.subject)};
  } else {
    link.to = Representation{parse(kTargets, "refType", type, {}),
                             {body.at("object").get<std::vector<std::string>>()},
                             body.at("table"),
                             body.at("field"),
                             body.at("role")};
  }
  return link;
}

catalog::Object to_object(const Link& link) {
  catalog::Object object{.id = link.id, .kind = catalog::Kind::Link, .parent = link.node, .owner = link.author};
  Json body = {{"status", show(link.status)}};
  if (link.status == Status::Draft) body["writer"] = link.writer;
  if (const Relationship* edge = link.relationship()) {
    object.name = fmt::format("{} {}", info(edge->type).word, edge->target);
    object.subject = edge->target;
    body.update({{"type", info(edge->type).word}, {"label", edge->label}});
  } else {
    const Representation& one = *link.representation();
    object.name = fmt::format("{} {} {}", show(one.kind), one.object.show(), one.field);
    body.update({{"type", show(one.kind)},
                 {"object", one.object.parts},
                 {"table", one.table},
                 {"field", one.field},
                 {"role", one.role}});
  }
  object.body = dump(body);
  return object;
}

}  // namespace glossa::ontology
