#include "semantic/ossie.h"

#include <algorithm>

#include "base/text.h"
#include "base/yaml_write.h"
#include "semantic/print.h"
#include "sql/parser.h"

namespace glossa::semantic {
namespace {

const std::string kVendor = "SNOWFLAKE";

// Snowflake's dialect if it is given, else standard SQL.
std::string expression_of(const Yaml& owner) {
  const Yaml& expression = owner.require("expression");
  if (expression.kind == Yaml::Kind::Scalar) return expression.scalar;
  for (const char* wanted : {"SNOWFLAKE", "ANSI_SQL"}) {
    for (const Yaml& one : expression.items("dialects")) {
      if (upper(one.text("dialect")) == wanted) return one.require("expression").text();
    }
  }
  throw unsupported("an expression in another dialect", expression.key_span).hint("add one in SNOWFLAKE or ANSI_SQL");
}

// Adds the name, description and synonyms, and whatever the vendor's extension holds, to what was read of a part.
Json completed(const Yaml& part, Json native) {
  native["name"] = part.text("name");
  native["description"] = part.text("description");
  const Yaml* context = part.find("ai_context");
  if (context != nullptr && context->kind == Yaml::Kind::Map && !native.contains("left_table")) {
    native[native.contains("tables") ? "custom_instructions" : "synonyms"] =
        context->texts(native.contains("tables") ? "instructions" : "synonyms");
  }
  for (const Yaml& extension : part.items("custom_extensions")) {
    if (upper(extension.text("vendor_name")) != kVendor) continue;
    const Json data = parse_json(extension.text("data"));
    if (!data.is_object())
      throw invalid("the extension's data is not a JSON object", extension.span).hint("write it as '{...}'");
    native.update(data);
  }
  return native;
}

Json read_dataset(const Yaml& dataset) {
  dataset.allow_only(
      {"name", "source", "primary_key", "unique_keys", "description", "ai_context", "fields", "custom_extensions"});
  const Source source("source", dataset.require("source").text());
  Json table = {
      {"base_table", sql::Parser(source).at_query() ? Json{{"definition", source.text()}} : Json(source.text())},
      {"primary_key", dataset.texts("primary_key")}};
  for (const Yaml& key : dataset.items("unique_keys")) table["unique_keys"].push_back({{"columns", to_json(key)}});
  for (const Yaml& field : dataset.items("fields")) {
    const Yaml* dimension = field.find("dimension");
    const bool is_time =
        dimension != nullptr && dimension->find("is_time") != nullptr && dimension->require("is_time").flag();
    const bool is_dimension = std::ranges::contains(field.entries(), "dimension", &Yaml::key);
    table[is_time        ? "time_dimensions"
          : is_dimension ? "dimensions"
                         : "facts"]
        .push_back(completed(field, {{"expr", expression_of(field)}}));
  }
  return completed(dataset, std::move(table));
}

Json read_relationship(const Yaml& relationship) {
  relationship.allow_only({"name", "from", "to", "from_columns", "to_columns", "ai_context", "custom_extensions"});
  const std::vector<std::string> from = relationship.texts("from_columns");
  const std::vector<std::string> to = relationship.texts("to_columns");
  if (from.size() != to.size())
    throw invalid("from_columns and to_columns differ in length", relationship.span).hint("pair them in order");
  Json native = {{"left_table", relationship.require("from").text()},
                 {"right_table", relationship.require("to").text()}};
  for (std::size_t i = 0; i < from.size(); ++i)
    native["relationship_columns"].push_back({{"left_column", from[i]}, {"right_column", to[i]}});
  return completed(relationship, std::move(native));
}

// Takes a key out of a part of the view's YAML.
Json take(Json& native, const char* key) {
  Json value = native.value(key, Json());
  native.erase(key);
  return value;
}

// What is left of `native` once the rest is taken goes into the vendor's extension.
Json exported(Json native, const Json& own) {
  Json part = {{"name", take(native, "name")}, {"description", take(native, "description")}};
  if (native.contains("expr"))
    part["expression"]["dialects"].push_back({{"dialect", kVendor}, {"expression", take(native, "expr")}});
  if (native.contains("synonyms")) part["ai_context"]["synonyms"] = take(native, "synonyms");
  part.update(own);
  if (!native.empty()) part["custom_extensions"].push_back({{"vendor_name", kVendor}, {"data", dump(native)}});
  return part;
}

Json print_dataset(Json native, const Table& table) {
  take(native, "base_table");
  Json own = {{"source", table.definition ? table.definition_text : table.base.show()}};
  if (native.contains("primary_key")) own["primary_key"] = take(native, "primary_key").at("columns");
  for (const Json& key : take(native, "unique_keys")) own["unique_keys"].push_back(key.at("columns"));
  for (const std::string list : {"dimensions", "time_dimensions", "facts"}) {
    const Json kind = list == "facts" ? Json::object() : Json{{"dimension", {{"is_time", list != "dimensions"}}}};
    for (const Json& member : take(native, list.c_str())) own["fields"].push_back(exported(member, kind));
  }
  return exported(std::move(native), own);
}

// Ossie has only equal columns, so an ASOF or range relationship keeps its own in the extension too.
Json print_relationship(Json native, const Relationship& relationship) {
  Json own = {{"from", take(native, "left_table")}, {"to", take(native, "right_table")}};
  for (const Json& pair : native.at("relationship_columns")) {
    own["from_columns"].push_back(pair.at("left_column"));
    own["to_columns"].push_back(pair.contains("right_range") ? pair.at("right_range").at("start_column")
                                                             : pair.at("right_column"));
  }
  const auto is_equal = [](const Relationship::Pair& pair) { return pair.match == Relationship::Match::Equal; };
  if (std::ranges::all_of(relationship.columns, is_equal)) take(native, "relationship_columns");
  return exported(std::move(native), own);
}

}  // namespace

std::string yaml_from_ossie(const Yaml& document) {
  const Yaml* models = document.find("semantic_model");
  if (models != nullptr && models->items().size() != 1) {
    throw invalid("a semantic view is made from exactly one model", models->key_span)
        .hint("give each its own document");
  }
  const Yaml& model = models != nullptr ? models->items()[0] : document;
  Json view = {{"name", model.require("name").text()}, {"tables", Json::array()}};
  for (const Yaml& dataset : model.require("datasets").items()) view["tables"].push_back(read_dataset(dataset));
  for (const Yaml& relationship : model.items("relationships"))
    view["relationships"].push_back(read_relationship(relationship));
  for (const Yaml& metric : model.items("metrics"))
    view["metrics"].push_back(completed(metric, {{"expr", expression_of(metric)}}));
  return write_as_yaml(completed(model, std::move(view)));
}

std::string print_ossie(const View& view) {
  Json native = to_json(parse_yaml(Source("view", print_yaml(view))));
  Json own;
  for (std::size_t i = 0; const Json& table : take(native, "tables"))
    own["datasets"].push_back(print_dataset(table, view.tables[i++]));
  for (std::size_t i = 0; const Json& one : take(native, "relationships"))
    own["relationships"].push_back(print_relationship(one, view.relationships[i++]));
  for (const Json& metric : take(native, "metrics")) own["metrics"].push_back(exported(metric, Json::object()));
  return write_as_yaml({{"version", "0.1.1"}, {"semantic_model", Json::array({exported(std::move(native), own)})}});
}

}  // namespace glossa::semantic
