#include "base/yaml_write.h"
#include "semantic/definition/spellings.h"
#include "semantic/definition/yaml_values.h"
#include "semantic/print.h"
#include "sql/render.h"

namespace glossa::semantic {
namespace {

using Kind = Member::Kind;

// Each of these gives a Null node when there is nothing to say, and a map leaves such entries out.

Yaml sample(const std::string& value) { return {.kind = Yaml::Kind::Scalar, .scalar = value, .quoted = true}; }
Yaml text(std::string_view value) { return value.empty() ? Yaml() : sample(std::string(value)); }
Yaml label(const std::string& identifier) { return identifier.empty() ? Yaml() : text(label_of(identifier)); }
Yaml word(bool given, const char* value) { return given ? Yaml{.kind = Yaml::Kind::Scalar, .scalar = value} : Yaml(); }
Yaml number(std::optional<std::int64_t> value) {
  return word(value.has_value(), std::to_string(value.value_or(0)).c_str());
}
Yaml type(Type type) { return type.kind == Type::Kind::Unknown ? Yaml() : text(type.show()); }

void add(Yaml& map, std::string_view key, Yaml value) {
  if (value.kind == Yaml::Kind::Null) return;
  map.kind = Yaml::Kind::Map;
  map.children.push_back(std::move(value));
  map.children.back().key = key;
}

Yaml map(std::initializer_list<std::pair<std::string_view, Yaml>> entries) {
  Yaml node;
  for (const auto& [key, value] : entries) add(node, key, value);
  return node;
}

template <class Items, class Print>
Yaml list(const Items& items, Print print) {
  Yaml node;
  for (const auto& item : items) {
    if (Yaml printed = print(item); printed.kind != Yaml::Kind::Null) node.children.push_back(std::move(printed));
  }
  if (!node.children.empty()) node.kind = Yaml::Kind::List;
  return node;
}

Yaml qualified(const Name& name, std::string_view last) {
  const auto part = [&](std::size_t from_end) {
    return from_end < name.parts.size() ? label(name.parts[name.parts.size() - 1 - from_end]) : Yaml();
  };
  return map({{"database", part(2)}, {"schema", part(1)}, {last, part(0)}});
}

Yaml tag(const Tag& tag) { return map({{"name", qualified(tag.name, "tag")}, {"value", sample(tag.value)}}); }
Yaml key(const Key& columns) { return map({{"columns", list(columns, label)}}); }
Yaml range(const std::string& start, const std::string& end) {
  return map({{"start_column", label(start)}, {"end_column", label(end)}});
}

Yaml search_service(const Member& member) {
  if (!member.search_service) return {};
  Yaml node = qualified(member.search_service->name, "service");
  add(node, "literal_column", label(member.search_service->column));
  return node;
}

Yaml member(const View& view, const Member& member) {
  const auto relationship_name = [&](RelationshipId id) { return label(view.relationships[id].name); };
  const auto snapshot_key = [&](const Member::SnapshotKey& key) {
    const Member& dimension = view.members[key.dimension];
    return map({{"table", label(view.tables[dimension.table].name)},
                {"dimension", label(dimension.name)},
                {"sort_direction", text(key.descending ? "descending" : "ascending")},
                {"null_order", word(key.nulls_first.has_value(), key.nulls_first == true ? "first" : "last")}});
  };
  return map({
      {"name", label(member.name)},
      {"synonyms", list(member.synonyms, text)},
      {"description", text(member.description)},
      {"expr", text(member.text)},
      {"data_type", member.is_row_level() ? type(member.type) : Yaml()},
      {"access_modifier", word(member.is_private, "private_access")},
      {"labels", list(std::array{word(member.is_filter, "filter")}, std::identity())},
      {"default_aggregation", text(member.default_aggregation ? name_of(*member.default_aggregation) : "")},
      {"unique", word(member.is_unique, "true")},
      {"sample_values", list(member.sample_values, sample)},
      {"is_enum", word(member.is_enum, "true")},
      {"cortex_search_service", search_service(member)},
      {"using_relationships", list(member.using_relationships, relationship_name)},
      {"non_additive_dimensions", list(member.non_additive_by, snapshot_key)},
      {"tags", list(member.tags, tag)},
  });
}

Yaml table(const View& view, const Table& table, const std::vector<const Member*>& members) {
  const auto constraint = [](const Table::Range& one) {
    return map({{"name", label(one.name)}, {"distinct_range", range(one.start, one.end)}});
  };
  Yaml node = map({
      {"name", label(table.name)},
      {"synonyms", list(table.synonyms, text)},
      {"description", text(table.description)},
      {"base_table",
       table.definition ? map({{"definition", text(table.definition_text)}}) : qualified(table.base, "table")},
      {"primary_key", key(table.primary_key)},
      {"unique_keys", list(table.unique_keys, key)},
      {"constraints", table.distinct_range ? list(std::array{*table.distinct_range}, constraint) : Yaml()},
      {"tags", list(table.tags, tag)},
  });
  for (const MemberList& kind : kMemberLists) {
    add(node, kind.key,
        list(members, [&](const Member* one) { return list_of(*one).key == kind.key ? member(view, *one) : Yaml(); }));
  }
  return node;
}

Yaml column_pair(const Relationship::Pair& pair) {
  const bool is_range = pair.match == Relationship::Match::Range;
  return map({{"left_column", label(pair.from)},
              {"right_column", is_range ? Yaml() : label(pair.to)},
              {"type", word(pair.match != Relationship::Match::Equal, is_range ? "range" : "asof")},
              {"right_range", is_range ? range(pair.to, pair.range_end) : Yaml()}});
}

Yaml default_value(const Member& variable) {
  if (!variable.expr) return {};
  const auto* value = std::get_if<std::string>(&variable.expr->value);
  if (value != nullptr && default_as_sql(*value, variable.type) == variable.text) return sample(*value);
  const bool reads_back = default_as_sql(variable.text, variable.type) == variable.text;
  return text(reads_back ? variable.text : "(" + variable.text + ")::" + variable.type.show());
}

Yaml variable(const Member& member) {
  if (member.kind != Kind::Variable) return {};
  return map({{"name", label(member.name)},
              {"data_type", type(member.type)},
              {"default_value", default_value(member)},
              {"description", text(member.description)}});
}

Yaml verified_query(const VerifiedQuery& query) {
  return map({{"name", text(query.name)},
              {"question", text(query.question)},
              {"sql", text(query.sql)},
              {"verified_at", number(query.verified_at)},
              {"verified_by", text(query.verified_by)},
              {"use_as_onboarding_question", word(query.onboarding, "true")}});
}

}  // namespace

std::string print_yaml(const View& view) {
  std::vector<std::vector<const Member*>> by_table(view.tables.size());
  for (const std::vector<Member>* members : {&view.members, &view.unusable_filters}) {
    for (const Member& one : *members) {
      if (one.table != kNone) by_table[one.table].push_back(&one);
    }
  }
  const auto own_table = [&](const Table& one) { return table(view, one, by_table[view.find_table(one.name)]); };
  const auto derived_metric = [&](const Member& one) {
    return one.kind == Kind::Metric && one.table == kNone ? member(view, one) : Yaml();
  };
  const auto relationship = [&](const Relationship& one) {
    return map({{"name", label(one.name)},
                {"left_table", label(view.tables[one.from].name)},
                {"right_table", label(view.tables[one.to].name)},
                {"relationship_columns", list(one.columns, column_pair)}});
  };
  return write_yaml(map({
      {"name", label(view.name.last())},
      {"description", text(view.description)},
      {"max_staleness", number(view.max_staleness)},
      {"execute_as", word(view.execute_as_caller, "CALLER")},
      {"tags", list(view.tags, tag)},
      {"tables", list(view.tables, own_table)},
      {"relationships", list(view.relationships, relationship)},
      {"variables", list(view.members, variable)},
      {"metrics", list(view.members, derived_metric)},
      {"verified_queries", list(view.verified_queries, verified_query)},
      {"module_custom_instructions", map({{"sql_generation", text(view.sql_instructions)},
                                          {"question_categorization", text(view.question_instructions)}})},
  }));
}

}  // namespace glossa::semantic
