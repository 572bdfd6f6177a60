#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "semantic/definition/expression.h"
#include "semantic/definition/yaml_keys.h"
#include "semantic/definition/yaml_reader.h"
#include "semantic/definition/yaml_values.h"
#include "sql/functions.h"
#include "sql/tree.h"

namespace glossa::semantic {
namespace {

using Kind = Member::Kind;

// The older name of facts. Unlike a fact, a measure could hold an aggregate.
constexpr MemberList kMeasures{"measures", Kind::Fact};

// By Member::Kind.
constexpr std::array kParts{YamlPart::Fact, YamlPart::Dimension, YamlPart::Metric, YamlPart::Filter};

// data_type is advisory, and real files put anything after the type or in its place.
Type declared_type(const Yaml& node) {
  const Yaml* declared = node.find("data_type");
  if (declared == nullptr) return {};
  try {
    const Source text("data_type", declared->scalar);
    return sql::Parser(text).type();
  } catch (const Error&) {
    return {};
  }
}

std::optional<Aggregation> aggregation(const Yaml& node) {
  static const std::vector<std::string> kNames(kAggregationNames.begin(), kAggregationNames.end());
  // The numbers of the older schema's enum, and its other names.
  static const std::vector<std::pair<std::string_view, std::optional<Aggregation>>> kOlder{
      {"", {}},
      {"0", {}},
      {"none", {}},
      {"aggregation_type_unknown", {}},
      {"1", Aggregation::Sum},
      {"2", Aggregation::Average},
      {"average", Aggregation::Average},
      {"3", Aggregation::Minimum},
      {"4", Aggregation::Maximum},
      {"5", Aggregation::Count},
      {"6", Aggregation::CountDistinct},
      {"7", Aggregation::Median},
  };
  for (const auto& [spelling, meaning] : kOlder) {
    if (equals_ignoring_case(trim(node.text()), spelling)) return meaning;
  }
  return static_cast<Aggregation>(choose(node, kNames));
}

// A sample that YAML takes for a list or a map, for want of quotes, is left out.
std::vector<std::string> sample_values(const Yaml& node) {
  if (node.kind == Yaml::Kind::Scalar) return {node.scalar};
  std::vector<std::string> values;
  for (const Yaml& item : node.items()) {
    if (item.kind == Yaml::Kind::Scalar) values.push_back(item.scalar);
  }
  return values;
}

void read_whole_expression(const Source& text, Member& member) {
  sql::Parser parser(text);
  read_expression(parser, member);
  parser.expect_end();
}

}  // namespace

void YamlReader::members(const Yaml& node, const Table& table) {
  for (const MemberList& list : kMemberLists) {
    for (const Yaml& item : node.items(list.key)) member(item, list, &table);
  }
  for (const Yaml& item : node.items(kMeasures.key)) member(item, kMeasures, &table);
  for (const Yaml& item : node.items("columns")) {
    static constexpr std::array kLists{kMemberLists[0], kMemberLists[1], kMemberLists[2], kMemberLists[3], kMeasures};
    const std::size_t kind = choose(item.require("kind"), {"dimension", "time_dimension", "fact", "metric", "measure"});
    member(item, kLists[kind], &table);
  }
}

void YamlReader::member(const Yaml& node, const MemberList& list, const Table* table) {
  if (const Yaml* level = node.find("lod_dimension_type")) throw level_of_detail_refused(level->key_span);
  check_keys(node, kParts[static_cast<int>(list.kind)], definition_.warnings);
  if (list.kind == Kind::Filter && trim(node.require("name").text()).empty()) {
    definition_.warnings.push_back({"unusable_filter", fmt::format("a filter of {} has a blank name and is ignored",
                                                                   show_identifier(table->name))});
    return;
  }

  const Reference name = reference(node.require("name"));
  WrittenMember written;
  if (table != nullptr) written.table = {table->name, table->span};
  Member& member = written.member;
  member = {.kind = list.kind, .name = name.name, .type = declared_type(node), .is_time = list.is_time};
  member.span = name.span;
  member.spelling = name.spelling;
  read_whole_expression(fragment(node.require("expr")), member);
  if (list.key == kMeasures.key && sql::contains(*member.expr, sql::is_aggregate)) member.kind = Kind::Metric;

  if (const Yaml* access = node.find("access_modifier")) {
    member.is_private = choose(*access, {"public_access", "private_access"}) == 1;
  }
  for (const Yaml& label : node.items("labels")) member.is_filter = choose(label, {"filter"}) == 0;
  member.tags = tags(node);
  hints(node, table, member);
  metric_clauses(node, written);
  definition_.members.push_back(std::move(written));
}

void YamlReader::hints(const Yaml& node, const Table* table, Member& member) {
  if (const Yaml* text = node.find("description")) member.description = text->text();
  if (node.find("synonyms") != nullptr) member.synonyms = synonyms(node);
  if (const Yaml* values = node.find("sample_values")) member.sample_values = sample_values(*values);
  if (const Yaml* flag = node.find("unique"); flag != nullptr && member.is_row_level()) member.is_unique = flag->flag();
  if (const Yaml* word = node.find("default_aggregation"); word != nullptr && member.kind == Kind::Fact) {
    member.default_aggregation = aggregation(*word);
  }
  if (member.kind != Kind::Dimension) return;
  if (const Yaml* flag = node.find("is_enum")) member.is_enum = flag->flag();
  if (!trim(node.text("cortex_search_service_name")).empty()) {
    member.search_service = {.name = qualified_name(node, "cortex_search_service_name")};
  }
  if (const Yaml* service = node.find("cortex_search_service"); service != nullptr && !service->entries().empty()) {
    check_keys(*service, YamlPart::SearchService, definition_.warnings);
    member.search_service = {qualified_name(*service, "service", table->base),
                             identifier_from_label(service->text("literal_column"))};
  }
}

void YamlReader::metric_clauses(const Yaml& node, WrittenMember& metric) {
  if (const Yaml* filter = node.find("filter");
      filter != nullptr && (!filter->children.empty() || !filter->scalar.empty())) {
    throw unsupported("a metric's own filter", filter->key_span)
        .hint("put the condition inside the aggregate, as in SUM(IFF(condition, amount, NULL))");
  }
  if (const Yaml* names = node.find("using_relationships")) metric.using_relationships = references(*names);
  for (const Yaml& key : node.items("non_additive_dimensions")) {
    check_keys(key, YamlPart::SnapshotKey, definition_.warnings);
    const Reference dimension = reference(key.require("dimension"));
    sql::Expr column{.kind = sql::Expr::Kind::Column, .span = dimension.span};
    if (const Yaml* table = key.find("table")) column.name.parts.push_back(reference(*table).name);
    column.name.parts.push_back(dimension.name);

    sql::OrderKey order{sql::share(std::move(column))};
    if (const Yaml* word = key.find("sort_direction")) {
      order.descending = choose(*word, {"ascending", "descending"}) == 1;
    }
    if (const Yaml* word = key.find("null_order")) order.nulls_first = choose(*word, {"first", "last"}) == 0;
    metric.non_additive_by.push_back(std::move(order));
  }
}

void YamlReader::variable(const Yaml& node) {
  check_keys(node, YamlPart::Variable, definition_.warnings);
  const Reference name = reference(node.require("name"));
  Member member{.kind = Kind::Variable, .name = name.name, .description = node.text("description"), .span = name.span};
  if (const Yaml* type = node.find("data_type")) {
    const Source text = fragment(*type);
    sql::Parser parser(text);
    member.type = parser.type();
    parser.expect_end();
  }
  const Yaml* value = node.find("default_value");
  if (value == nullptr) value = node.find("default");
  if (value != nullptr)
    read_whole_expression(source_.fragment(default_as_sql(value->text(), member.type), value->span), member);
  definition_.members.push_back({std::move(member)});
}

}  // namespace glossa::semantic
