// The view, its tables and its relationships. Members are read in read_yaml_members.cpp.

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "semantic/definition/expression.h"
#include "semantic/definition/yaml_keys.h"
#include "semantic/definition/yaml_reader.h"
#include "semantic/definition/yaml_values.h"

namespace glossa::semantic {
namespace {

void add_instructions(const std::string& more, std::string& instructions) {
  if (trim(more).empty() || instructions.contains(more)) return;
  instructions += (instructions.empty() ? "" : "\n") + more;
}

// Seconds since 1970, or the date or time that people write instead.
std::optional<std::int64_t> moment(const Yaml& node) {
  if (trim(node.text()).empty()) return std::nullopt;
  if (const auto time = Timestamp::parse(node.text())) return std::max<std::int64_t>(time->micros / 1'000'000, 0);
  return whole_number(node);
}

}  // namespace

void YamlReader::view(const Yaml& document) {
  check_keys(document, YamlPart::View, definition_.warnings);
  if (!document.items("imports").empty()) throw imports_refused(document.require("imports").key_span);
  for (const char* key : {"facts", "dimensions"}) {
    for (const Yaml& node : document.items(key)) {
      if (const Yaml* level = node.find("lod_dimension_type")) throw level_of_detail_refused(level->key_span);
      throw invalid(fmt::format("'{}' does not belong in the top level", key), document.require(key).key_span)
          .hint("it is a key of a table; check the indentation");
    }
  }

  View& view = definition_.view;
  const Reference name = reference(document.require("name"));
  view.name = {{name.name}, name.span};
  view.description = document.text("description");
  view.tags = tags(document);
  if (const Yaml* seconds = document.find("max_staleness")) view.max_staleness = whole_number(*seconds);
  if (const Yaml* rights = document.find("execute_as")) {
    view.execute_as_caller = choose(*rights, {"owner", "caller"}) == 1;
  }
  for (const Yaml& node : document.require("tables").items()) table(node);
  for (const Yaml& node : document.items("relationships")) relationship(node);
  for (const Yaml& node : document.items("variables")) variable(node);
  for (const Yaml& node : document.items("metrics")) member(node, {"metrics", Member::Kind::Metric}, nullptr);
  guidance(document);
}

void YamlReader::table(const Yaml& node) {
  check_keys(node, YamlPart::Table, definition_.warnings);
  const Reference name = reference(node.require("name"));
  Table table{
      .name = name.name, .synonyms = synonyms(node), .description = node.text("description"), .span = name.span};
  table.spelling = name.spelling;
  table.tags = tags(node);
  base_table(node.require("base_table"), table);
  keys(node, table);
  members(node, table);
  definition_.view.tables.push_back(std::move(table));
}

void YamlReader::base_table(const Yaml& node, Table& table) {
  if (node.kind == Yaml::Kind::Scalar) {
    table.base = sql::parse_name(fragment(node));
    return;
  }
  check_keys(node, YamlPart::BaseTable, definition_.warnings);
  const Yaml* query = node.find("definition");
  if (query == nullptr) {
    table.base = qualified_name(node, "table");
    return;
  }
  if (node.find("table") != nullptr) {
    throw invalid("a base_table has a table or a definition, never both", query->key_span).hint("remove one of them");
  }
  const Source text = fragment(*query);
  sql::Parser parser(text);
  const std::size_t start = parser.position();
  table.definition = parser.query();
  table.definition_text = parser.text_since(start);
  parser.expect_end();
}

void YamlReader::keys(const Yaml& node, Table& table) {
  const auto id = static_cast<TableId>(definition_.view.tables.size());
  const auto add = [&](WrittenKey::Kind kind, const Yaml& key) {
    if (key.kind == Yaml::Kind::Map) check_keys(key, YamlPart::Key, definition_.warnings);
    const Yaml* columns = key.kind == Yaml::Kind::Map ? key.find("columns") : &key;
    if (columns == nullptr) return;
    if (auto named = references(*columns); !named.empty()) definition_.keys.push_back({kind, id, std::move(named)});
  };
  if (const Yaml* key = node.find("primary_key")) add(WrittenKey::Kind::Primary, *key);
  for (const Yaml& key : node.items("unique_keys")) {
    // A bare list could be one key of several columns or several keys of one.
    if (key.kind == Yaml::Kind::Scalar) {
      throw invalid("a unique key needs its list of columns", key.span).hint("write '- columns: [" + key.scalar + "]'");
    }
    add(WrittenKey::Kind::Unique, key);
  }
  for (const Yaml& constraint : node.items("constraints")) {
    check_keys(constraint, YamlPart::Constraint, definition_.warnings);
    const Yaml& range = constraint.require("distinct_range");
    check_keys(range, YamlPart::Range, definition_.warnings);
    table.distinct_range = {.name = identifier_from_label(constraint.text("name"))};
    definition_.keys.push_back({WrittenKey::Kind::DistinctRange,
                                id,
                                {reference(range.require("start_column")), reference(range.require("end_column"))}});
  }
}

void YamlReader::relationship(const Yaml& node) {
  check_keys(node, YamlPart::Relationship, definition_.warnings);
  if (!trim(node.text("expr")).empty()) {
    throw unsupported("a relationship given as an expression", node.require("expr").key_span)
        .hint("list its columns under relationship_columns");
  }
  const Yaml* name = node.find("name");
  WrittenRelationship written{.name = identifier_from_label(trim(node.text("name"))),
                              .span = name != nullptr ? name->span : node.span,
                              .from = reference(node.require("left_table")),
                              .to = reference(node.require("right_table"))};
  for (const Yaml& pair : node.require("relationship_columns").items()) {
    written.to_columns.push_back(target(pair));
    written.from_columns.push_back(reference(pair.require("left_column")));
  }
  if (written.from_columns.empty()) {
    throw invalid("a relationship needs at least one pair of columns", written.span)
        .hint("list a left_column and a right_column under relationship_columns");
  }
  const std::string join = lower(node.text("join_type"));
  const Warning ignored{"join_type_ignored", "join_type is ignored: rows that have no match are always kept"};
  if (!join.empty() && !join.starts_with("left") && !std::ranges::contains(definition_.warnings, ignored)) {
    definition_.warnings.push_back(ignored);
  }
  definition_.relationships.push_back(std::move(written));
}

WrittenRelationship::Target YamlReader::target(const Yaml& node) {
  using Match = Relationship::Match;
  check_keys(node, YamlPart::RelationshipColumn, definition_.warnings);
  Match match = node.find("right_range") != nullptr ? Match::Range : Match::Equal;
  if (const Yaml* type = node.find("type")) match = choose(*type, {"asof", "range"}) == 0 ? Match::Asof : Match::Range;
  if (match != Match::Range) return {reference(node.require("right_column")), match};
  const Yaml& range = node.require("right_range");
  check_keys(range, YamlPart::Range, definition_.warnings);
  return {reference(range.require("start_column")), match, reference(range.require("end_column"))};
}

void YamlReader::guidance(const Yaml& document) {
  View& view = definition_.view;
  for (const Yaml& node : document.items("verified_queries")) verified_query(node);
  if (const Yaml* modules = document.find("module_custom_instructions")) {
    check_keys(*modules, YamlPart::Instructions, definition_.warnings);
    add_instructions(modules->text("sql_generation"), view.sql_instructions);
    add_instructions(modules->text("question_categorization"), view.question_instructions);
  }
  for (const std::string& text : document.texts("custom_instructions")) add_instructions(text, view.sql_instructions);
}

void YamlReader::verified_query(const Yaml& node) {
  check_keys(node, YamlPart::VerifiedQuery, definition_.warnings);
  VerifiedQuery query{.name = node.text("name"),
                      .question = node.require("question").text(),
                      .sql = node.require("sql").text(),
                      .verified_by = node.text("verified_by"),
                      .span = node.require("question").span};
  if (trim(query.name).empty()) query.name = query.question;
  if (const Yaml* flag = node.find("use_as_onboarding_question")) query.onboarding = flag->flag();
  if (const Yaml* at = node.find("verified_at")) query.verified_at = moment(*at);

  View& view = definition_.view;
  const auto is_same = [&](const VerifiedQuery& other) {
    return other.question == query.question && other.sql == query.sql;
  };
  if (!view.extension.empty() && std::ranges::any_of(view.verified_queries, is_same)) return;
  view.verified_queries.push_back(std::move(query));
}

std::vector<Tag> YamlReader::tags(const Yaml& owner) {
  std::vector<Tag> found;
  for (const Yaml& node : owner.items("tags")) {
    check_keys(node, YamlPart::Tag, definition_.warnings);
    const Yaml& name = node.require("name");
    if (name.kind == Yaml::Kind::Map) check_keys(name, YamlPart::TagName, definition_.warnings);
    found.push_back({name.kind == Yaml::Kind::Map ? qualified_name(name, "tag") : sql::parse_name(fragment(name)),
                     node.text("value")});
  }
  return found;
}

Definition read_yaml(const Yaml& document, const Source& source) {
  Definition definition;
  YamlReader(source, definition).view(document);
  return definition;
}

}  // namespace glossa::semantic
