#include "semantic/definition/yaml_keys.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.h"

namespace glossa::semantic {
namespace {

struct Shape {
  std::string noun;
  std::vector<std::string> keys;
};

std::vector<std::string> member_keys(std::vector<std::string> own) {
  own.insert(own.end(), {"name", "expr", "description", "synonyms", "data_type", "sample_values", "access_modifier",
                         "labels", "tags", "kind"});
  return own;
}

const std::map<YamlPart, Shape>& shapes() {
  static const std::map<YamlPart, Shape> kShapes{
      {YamlPart::View,
       {"the top level",
        {"name", "description", "tables", "relationships", "variables", "metrics", "facts", "dimensions", "imports",
         "verified_queries", "custom_instructions", "module_custom_instructions", "max_staleness", "execute_as",
         "tags"}}},
      {YamlPart::Table,
       {"a table",
        {"name", "description", "synonyms", "base_table", "primary_key", "unique_keys", "constraints", "dimensions",
         "time_dimensions", "facts", "measures", "metrics", "filters", "columns", "tags"}}},
      {YamlPart::BaseTable, {"a base_table", {"database", "schema", "table", "definition"}}},
      {YamlPart::Key, {"a key", {"name", "columns"}}},
      {YamlPart::Constraint, {"a constraint", {"name", "distinct_range"}}},
      {YamlPart::Range, {"a range", {"start_column", "end_column"}}},
      {YamlPart::Fact, {"a fact", member_keys({"default_aggregation", "unique"})}},
      {YamlPart::Dimension,
       {"a dimension", member_keys({"is_enum", "unique", "cortex_search_service", "cortex_search_service_name"})}},
      {YamlPart::Metric, {"a metric", member_keys({"using_relationships", "non_additive_dimensions", "filter"})}},
      {YamlPart::Filter, {"a filter", {"name", "expr", "description", "synonyms"}}},
      {YamlPart::Variable, {"a variable", {"name", "data_type", "default_value", "default", "description"}}},
      {YamlPart::SnapshotKey, {"a non-additive dimension", {"table", "dimension", "sort_direction", "null_order"}}},
      {YamlPart::SearchService, {"a search service", {"service", "literal_column", "database", "schema"}}},
      {YamlPart::Relationship,
       {"a relationship",
        {"name", "left_table", "right_table", "relationship_columns", "join_type", "relationship_type", "expr"}}},
      {YamlPart::RelationshipColumn, {"a relationship column", {"left_column", "right_column", "type", "right_range"}}},
      {YamlPart::VerifiedQuery,
       {"a verified query",
        {"name", "question", "sql", "verified_at", "verified_by", "use_as_onboarding_question",
         "semantic_model_name"}}},
      {YamlPart::Instructions, {"module_custom_instructions", {"sql_generation", "question_categorization"}}},
      {YamlPart::Tag, {"a tag", {"name", "value"}}},
      {YamlPart::TagName, {"a tag's name", {"database", "schema", "tag"}}},
  };
  return kShapes;
}

// Keys of the grammar that lose nothing of the view's behaviour when they stand in the wrong map.
bool is_remark(const std::string& key) {
  static const std::vector<std::string> kRemarks{"name",
                                                 "description",
                                                 "synonyms",
                                                 "sample_values",
                                                 "data_type",
                                                 "tags",
                                                 "is_enum",
                                                 "unique",
                                                 "default_aggregation",
                                                 "cortex_search_service",
                                                 "type",
                                                 "kind",
                                                 "value",
                                                 "database",
                                                 "cortex_search_service_name",
                                                 "schema",
                                                 "verified_at",
                                                 "tag",
                                                 "verified_by",
                                                 "semantic_model_name"};
  return std::ranges::contains(kRemarks, key);
}

// The key that `typed` was meant to be: its nearest, or what DDL or another tool calls the same thing.
std::optional<std::string> meant_key(const std::string& typed, const Shape& shape) {
  static const std::map<std::string, std::string> kOtherNames{
      {"non_additive_by", "non_additive_dimensions"},
      {"non_additive", "non_additive_dimensions"},
      {"using", "using_relationships"},
      {"private", "access_modifier"},
      {"is_private", "access_modifier"},
      {"access", "access_modifier"},
      {"expression", "expr"},
      {"joins", "relationships"},
      {"derived_metrics", "metrics"},
      {"aggregation", "default_aggregation"},
      {"direction", "sort_direction"},
      {"order", "sort_direction"},
      {"sort", "sort_direction"},
      {"sort_order", "sort_direction"},
      {"nulls", "null_order"},
      {"where", "filter"},
      {"filters", "filter"},
      {"ai_sql_generation", "module_custom_instructions"},
      {"ai_question_categorization", "module_custom_instructions"},
  };
  const auto other = kOtherNames.find(lower(typed));
  if (other != kOtherNames.end() && std::ranges::contains(shape.keys, other->second)) return other->second;
  return nearest(typed, shape.keys);
}

// The maps that have `key`, or one that it misspells by a letter.
std::vector<std::string> homes_of(const std::string& key) {
  std::vector<std::string> homes;
  for (const auto& [part, shape] : shapes()) {
    const auto matches = [&](const std::string& known) {
      return !is_remark(known) && edit_distance(key, known, 1) <= (key.size() > 8 ? 1U : 0U);
    };
    if (std::ranges::any_of(shape.keys, matches)) homes.push_back(shape.noun);
  }
  return homes;
}

}  // namespace

void check_keys(const Yaml& map, YamlPart part, Warnings& warnings) {
  const Shape& shape = shapes().at(part);
  for (const Yaml& entry : map.entries()) {
    if (std::ranges::contains(shape.keys, entry.key)) continue;
    if (!is_remark(entry.key)) {
      const std::vector<std::string> homes = homes_of(entry.key);
      const std::optional<std::string> meant = meant_key(entry.key, shape);
      if (meant && (homes.empty() || edit_distance(entry.key, *meant, 1) <= 1)) {
        throw invalid(fmt::format("unknown key '{}'", entry.key), entry.key_span)
            .hint(fmt::format("did you mean {}?", *meant));
      }
      const bool empty = entry.children.empty() && entry.scalar.empty();
      if (!homes.empty() && !empty) {
        throw invalid(fmt::format("'{}' does not belong in {}", entry.key, shape.noun), entry.key_span)
            .hint(fmt::format("it is a key of {}; check the indentation", enumerate(homes, "or")));
      }
    }
    Warning warning{"unknown_key",
                    fmt::format("the key '{}' means nothing in {} and is ignored", entry.key, shape.noun)};
    constexpr std::size_t kEnough = 100;
    if (warnings.size() < kEnough && !std::ranges::contains(warnings, warning)) warnings.push_back(std::move(warning));
  }
}

std::size_t choose(const Yaml& node, const std::vector<std::string>& words) {
  const auto found = std::ranges::find(words, lower(trim(node.text())));
  if (found != words.end()) return found - words.begin();
  throw invalid(fmt::format("'{}' is not a value of {}", node.text(), node.key.empty() ? "this list" : node.key),
                node.span)
      .hint("write " + enumerate(words, "or"));
}

}  // namespace glossa::semantic
