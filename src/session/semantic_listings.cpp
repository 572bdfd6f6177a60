// SHOW, DESCRIBE and INFORMATION_SCHEMA for semantic views.

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "semantic/groupings.h"
#include "session/definitions.h"
#include "session/semantic_views.h"
#include "session/tables.h"

namespace glossa::session {
namespace {

using catalog::Kind;
using catalog::Object;
using semantic::Member;
using semantic::Relationship;
using semantic::View;
using Texts = std::vector<std::string>;

struct MemberKind {
  Member::Kind kind;
  std::string word;
};

const std::vector<MemberKind> kMemberKinds = {
    {Member::Kind::Dimension, "DIMENSION"}, {Member::Kind::Fact, "FACT"}, {Member::Kind::Metric, "METRIC"}};

// Each of these gives "" when there is nothing to show.

std::string list(const Json& items) { return items.empty() ? "" : dump(items); }
std::string labels(const Member& member) { return member.is_filter ? list(Texts{"filter"}) : ""; }
std::string type_of(const Member& member) { return member.type.kind == Type::Kind::Unknown ? "" : member.type.show(); }
std::string table_of(const View& view, const Member& member) {
  return member.table == semantic::kNone ? "" : view.tables[member.table].name;
}
std::string part(const Name& name, std::size_t from_end) {
  return from_end < name.parts.size() ? name.parts[name.parts.size() - 1 - from_end] : "";
}

std::string foreign_key(const Relationship& relationship) {
  Texts columns;
  for (const Relationship::Pair& pair : relationship.columns) columns.push_back(pair.from);
  return list(columns);
}

std::string referenced_key(const Relationship& relationship) {
  Json columns = Json::array();
  for (const Relationship::Pair& pair : relationship.columns) {
    const std::array<Json, 3> by_match{
        Json(pair.to), Json{{"column", pair.to}, {"type", "ASOF"}},
        Json{{"start_column", pair.to}, {"end_column", pair.range_end}, {"type", "RANGE"}}};
    columns.push_back(by_match[static_cast<int>(pair.match)]);
  }
  return list(columns);
}

std::string snapshot_keys(const View& view, const Member& metric) {
  Json keys = Json::array();
  for (const Member::SnapshotKey& key : metric.non_additive_by) {
    const Member& dimension = view.members[key.dimension];
    keys.push_back({{"table", table_of(view, dimension)},
                    {"dimension", dimension.name},
                    {"sort_direction", key.descending ? "descending" : "ascending"},
                    {"null_order", key.nulls_first.value_or(key.descending) ? "first" : "last"}});
  }
  return list(keys);
}

void add_row(ResultSet& result, const Texts& cells) {
  Row& row = result.rows.emplace_back();
  for (const std::string& cell : cells) row.push_back(text_or_null(cell));
}

// Facts, dimensions and metrics, by table and name; derived metrics last.
std::vector<const Member*> sorted_members(const View& view) {
  std::vector<const Member*> members;
  for (const Member& member : view.members) {
    if (member.is_row_level() || member.kind == Member::Kind::Metric) members.push_back(&member);
  }
  std::ranges::sort(members, {}, [&](const Member* member) {
    return std::tuple(member->table == semantic::kNone, table_of(view, *member), member->name);
  });
  return members;
}

std::vector<const Member*> public_members(const View& view, std::optional<Member::Kind> kind) {
  std::vector<const Member*> members = sorted_members(view);
  std::erase_if(members, [&](const Member* one) { return one->is_private || one->kind != kind.value_or(one->kind); });
  return members;
}

const std::string& word_for(const Member& member) {
  return std::ranges::find(kMemberKinds, member.kind, &MemberKind::kind)->word;
}

// DESCRIBE: a row for each property that is set.
class Description {
 public:
  explicit Description(const View& view) : view_(view) {}

  ResultSet rows() && {
    add("", "", "", {{"COMMENT", view_.description}});
    std::map<std::string, std::vector<const Member*>> by_table;
    for (const semantic::Table& table : view_.tables) by_table[table.name];
    for (const Member* member : sorted_members(view_)) by_table[table_of(view_, *member)].push_back(member);
    for (const auto& [name, members] : by_table) {
      if (name.empty()) continue;
      add_table(view_.find_table(name));
      for (const Member* member : members) add_member(*member);
    }
    for (const Member* member : by_table[""]) add_member(*member);
    add_remarks();
    return std::move(result_);
  }

 private:
  void add(const std::string& kind, const std::string& name, const std::string& parent,
           const std::vector<std::pair<std::string, std::string>>& properties) {
    for (const auto& [property, value] : properties) {
      if (!value.empty()) add_row(result_, {kind, name, parent, property, value});
    }
  }

  void add_table(semantic::TableId id) {
    const semantic::Table& table = view_.tables[id];
    add("TABLE", table.name, "",
        {{"BASE_TABLE_DATABASE_NAME", part(table.base, 2)},
         {"BASE_TABLE_SCHEMA_NAME", part(table.base, 1)},
         {"BASE_TABLE_NAME", part(table.base, 0)},
         {"DEFINITION", table.definition_text},
         {"SYNONYMS", list(table.synonyms)},
         {"PRIMARY_KEY", list(table.primary_key)},
         {"UNIQUE_KEYS", list(table.unique_keys)},
         {"COMMENT", table.description}});
    if (const auto& range = table.distinct_range) {
      add("CONSTRAINT", range->name, table.name,
          {{"CONSTRAINT_TYPE", "DISTINCT_RANGE"}, {"START_COLUMN", range->start}, {"END_COLUMN", range->end}});
    }
    for (const Relationship& relationship : view_.relationships) {
      if (relationship.from != id) continue;
      add("RELATIONSHIP", relationship.name, table.name,
          {{"TABLE", table.name},
           {"REF_TABLE", view_.tables[relationship.to].name},
           {"FOREIGN_KEY", foreign_key(relationship)},
           {"REF_KEY", referenced_key(relationship)}});
    }
  }

  void add_member(const Member& member) {
    const std::string table = table_of(view_, member);
    const Member::SearchService service = member.search_service.value_or(Member::SearchService());
    Texts paths;
    for (const semantic::RelationshipId id : member.using_relationships) paths.push_back(view_.relationships[id].name);
    add(table.empty() ? "DERIVED_METRIC" : word_for(member), member.name, table,
        {{"TABLE", table},
         {"EXPRESSION", member.text},
         {"DATA_TYPE", type_of(member)},
         {"SYNONYMS", list(member.synonyms)},
         {"COMMENT", member.description},
         {"ACCESS_MODIFIER", member.is_private ? "PRIVATE" : "PUBLIC"},
         {"LABELS", labels(member)},
         {"USING_RELATIONSHIPS", list(paths)},
         {"NON_ADDITIVE_DIMENSIONS", snapshot_keys(view_, member)},
         {"CORTEX_SEARCH_SERVICE_NAME", part(service.name, 0)},
         {"CORTEX_SEARCH_SERVICE_DATABASE_NAME", part(service.name, 2)},
         {"CORTEX_SEARCH_SERVICE_SCHEMA_NAME", part(service.name, 1)},
         {"CORTEX_SEARCH_SERVICE_COLUMN_NAME", service.column}});
  }

  void add_remarks() {
    for (const Member& member : view_.members) {
      if (member.kind != Member::Kind::Variable) continue;
      add("VARIABLE", member.name, "",
          {{"DATA_TYPE", type_of(member)}, {"DEFAULT_VALUE", member.text}, {"COMMENT", member.description}});
    }
    add("CUSTOM_INSTRUCTIONS", "", "",
        {{"AI_SQL_GENERATION", view_.sql_instructions}, {"AI_QUESTION_CATEGORIZATION", view_.question_instructions}});
    for (const semantic::VerifiedQuery& query : view_.verified_queries) {
      add("AI_VERIFIED_QUERY", query.name, "",
          {{"QUESTION", query.question},
           {"VERIFIED_AT", query.verified_at ? std::to_string(*query.verified_at) : ""},
           {"ONBOARDING_QUESTION", query.onboarding ? "true" : ""},
           {"VERIFIED_BY", query.verified_by},
           {"SQL", query.sql}});
    }
    add("EXTENSION", "CA", "", {{"VALUE", view_.extension}});
  }

  const View& view_;
  ResultSet result_ = text_columns({"object_kind", "object_name", "parent_entity", "property", "property_value"});
};

ResultSet show_views(Context& context, sql::Parser& parser) {
  const std::vector<const Object*> views = read_listing(context, parser, Kind::SemanticView);
  ResultSet result = describe_objects(
      context, views,
      {"created_on", "name", "database_name", "schema_name", "comment", "owner", "owner_role_type", "extension"});
  for (std::size_t i = 0; i < views.size(); ++i) {
    if (!stored_definition(context.snapshot(), *views[i]).view.extension.empty())
      result.rows[i].back() = list(Texts{"CA"});
  }
  return result;
}

ResultSet show_terse_views(Context& context, sql::Parser& parser) {
  ResultSet result = describe_objects(context, read_listing(context, parser, Kind::SemanticView),
                                      {"created_on", "name", "kind", "database_name", "schema_name"});
  for (Row& row : result.rows) row[2] = "SEMANTIC_VIEW";
  return result;
}

ResultSet show_groupings(const View& view, sql::Parser& parser, Narrowing narrowing) {
  const std::map<semantic::MemberId, bool> legal = semantic::groupings(view, parser.name());
  narrowing.read_rest(parser);
  ResultSet result = text_columns({"table_name", "name", "data_type", "required", "synonyms", "comment"});
  result.columns[3].type = {Type::Kind::Boolean};
  for (const Member* member : public_members(view, Member::Kind::Dimension)) {
    const auto found = legal.find(static_cast<semantic::MemberId>(member - view.members.data()));
    if (found == legal.end() || !narrowing.admits(member->name)) continue;
    add_row(result,
            {table_of(view, *member), member->name, type_of(*member), "", list(member->synonyms), member->description});
    result.rows.back()[3] = found->second;
  }
  result.rows.resize(narrowing.shown(result.rows.size()));
  return result;
}

ResultSet show_members(Context& context, sql::Parser& parser, Member::Kind kind) {
  Narrowing narrowing(parser);
  std::vector<const Object*> objects;
  if (parser.at("IN ACCOUNT") || parser.at("IN DATABASE") || parser.at("IN SCHEMA") || !parser.accept("IN")) {
    objects = visible_in(context, read_container(context, parser, Kind::SemanticView), Kind::SemanticView);
  } else {
    parser.accept("SEMANTIC VIEW");
    objects = {&context.find(Kind::SemanticView, parser.name())};
    if (kind == Member::Kind::Dimension && parser.accept("FOR METRIC")) {
      return show_groupings(*inspect(context, *objects[0]), parser, narrowing);
    }
  }
  narrowing.read_rest(parser);

  Texts columns = {"database_name", "schema_name", "semantic_view_name", "table_name",
                   "name",          "data_type",   "synonyms",           "comment"};
  if (kind != Member::Kind::Metric) columns.emplace_back("labels");
  ResultSet result = text_columns(columns);
  for (const Object* object : objects) {
    const auto view = inspect(context, *object);
    for (const Member* member : public_members(*view, kind)) {
      if (!narrowing.admits(member->name)) continue;
      add_row(result, {part(view->name, 2), part(view->name, 1), object->name, table_of(*view, *member), member->name,
                       type_of(*member), list(member->synonyms), member->description, labels(*member)});
      result.rows.back().resize(columns.size());
    }
  }
  result.rows.resize(narrowing.shown(result.rows.size()));
  return result;
}

// As Snowflake's drivers name types.
std::string type_as_json(Type type) {
  Json json = {{"type", type.kind == Type::Kind::Text    ? "TEXT"
                        : type.kind == Type::Kind::Float ? "REAL"
                                                         : type.show()}};
  if (type.kind == Type::Kind::Integer) json = {{"type", "FIXED"}, {"precision", 38}, {"scale", 0}};
  if (type.kind == Type::Kind::Decimal)
    json = {{"type", "FIXED"}, {"precision", type.precision}, {"scale", type.scale}};
  json["nullable"] = true;
  return dump(json);
}

ResultSet show_columns(Context& context, sql::Parser& parser) {
  const Narrowing narrowing(parser);
  parser.expect("IN");
  accept_kind(parser);
  const Name name = qualify(context.caller().current, Kind::Table, parser.name());
  ResultSet result = text_columns({"table_name", "schema_name", "column_name", "data_type", "null?", "default", "kind",
                                   "expression", "comment", "database_name", "autoincrement"});
  const auto add = [&](const Column& column, const std::string& kind, const std::string& comment) {
    if (!narrowing.admits(column.name)) return;
    add_row(result, {name.last(), name.parts[1], column.name, type_as_json(column.type), "true", "", kind, "", comment,
                     name.parts[0], ""});
  };
  const Object* object = lookup(context.snapshot(), Kind::Table, name);
  if (object == nullptr || object->kind != Kind::SemanticView || !context.access().sees(*object)) {
    const Bound bound = context.bind(select_all(name));
    for (const Column& column : *bound.query->bound_columns) add(column, "COLUMN", "");
    return result;
  }
  const auto view = inspect(context, *object);
  const std::vector<const Member*> members = public_members(*view, std::nullopt);
  std::map<std::string, int> uses;
  for (const Member* member : members) ++uses[member->name];
  for (const Member* member : members) {
    const bool clashes = uses[member->name] > 1 && member->table != semantic::kNone;
    add({(clashes ? table_of(*view, *member) + "." : "") + member->name, member->type}, word_for(*member),
        member->description);
  }
  return result;
}

// A view of INFORMATION_SCHEMA with some rows for each semantic view, after the three parts of its name.
void add_system_view(Registry& registry, const std::string& name, Texts columns,
                     const std::function<std::vector<Texts>(const View&)>& rows_of) {
  columns.insert(columns.begin(), {"SEMANTIC_VIEW_CATALOG", "SEMANTIC_VIEW_SCHEMA", "SEMANTIC_VIEW_NAME"});
  registry.information_schema[name] = [=](Context& context, const Object& database) {
    ResultSet result = text_columns(columns);
    for (Column& column : result.columns) {
      if (column.name == "SYNONYMS" || column.name.ends_with("_KEYS")) column.type = {Type::Kind::Array};
    }
    for (const Object* object : visible_in(context, &database, Kind::SemanticView)) {
      const auto view = inspect(context, *object);
      for (Texts& row : rows_of(*view)) {
        row.insert_range(row.begin(), view->name.parts);
        add_row(result, row);
      }
    }
    return result;
  };
}

void add_information_schema(Registry& registry) {
  registry.information_schema["SEMANTIC_VIEWS"] = [](Context& context, const Object& database) {
    return ResultSet{{{"CATALOG", {Type::Kind::Text}},
                      {"SCHEMA", {Type::Kind::Text}},
                      {"NAME", {Type::Kind::Text}},
                      {"OWNER", {Type::Kind::Text}},
                      {"CREATED", {Type::Kind::Timestamp}},
                      {"COMMENT", {Type::Kind::Text}}},
                     describe_objects(context, visible_in(context, &database, Kind::SemanticView),
                                      {"database_name", "schema_name", "name", "owner", "created_on", "comment"})
                         .rows};
  };
  add_system_view(
      registry, "SEMANTIC_TABLES",
      {"NAME", "BASE_TABLE_CATALOG", "BASE_TABLE_SCHEMA", "BASE_TABLE_NAME", "PRIMARY_KEYS", "SYNONYMS", "COMMENT"},
      [](const View& view) {
        std::vector<Texts> rows;
        rows.reserve(view.tables.size());
        for (const semantic::Table& table : view.tables) {
          rows.push_back({table.name, part(table.base, 2), part(table.base, 1), part(table.base, 0),
                          list(table.primary_key), list(table.synonyms), table.description});
        }
        return rows;
      });
  add_system_view(registry, "SEMANTIC_RELATIONSHIPS",
                  {"NAME", "TABLE_NAME", "FOREIGN_KEYS", "REF_TABLE_NAME", "REF_KEYS"}, [](const View& view) {
                    std::vector<Texts> rows;
                    rows.reserve(view.relationships.size());
                    for (const Relationship& one : view.relationships) {
                      rows.push_back({one.name, view.tables[one.from].name, foreign_key(one), view.tables[one.to].name,
                                      referenced_key(one)});
                    }
                    return rows;
                  });
  for (const MemberKind& kind : kMemberKinds) {
    add_system_view(registry, "SEMANTIC_" + kind.word + "S",
                    {"TABLE_NAME", "NAME", "DATA_TYPE", "EXPRESSION", "SYNONYMS", "COMMENT"},
                    [&kind](const View& view) {
                      std::vector<Texts> rows;
                      for (const Member* one : public_members(view, kind.kind)) {
                        rows.push_back({table_of(view, *one), one->name, type_of(*one), one->text, list(one->synonyms),
                                        one->description});
                      }
                      return rows;
                    });
  }
}

}  // namespace

void add_semantic_listings(Registry& registry) {
  const auto add = [&](std::string words, std::function<ResultSet(Context&, sql::Parser&)> run) {
    registry.statements.push_back({std::move(words), Statement::Effect::Reads, std::move(run)});
  };
  add("SHOW SEMANTIC VIEWS", show_views);
  add("SHOW TERSE SEMANTIC VIEWS", show_terse_views);
  add("SHOW COLUMNS", show_columns);
  for (const MemberKind& kind : kMemberKinds) {
    add("SHOW SEMANTIC " + kind.word + "S",
        [&kind](Context& context, sql::Parser& parser) { return show_members(context, parser, kind.kind); });
  }
  registry.add_describe("SEMANTIC VIEW", [](Context& context, sql::Parser& parser) {
    return Description(*inspect(context, context.find(Kind::SemanticView, parser.name()))).rows();
  });
  add_information_schema(registry);
}

}  // namespace glossa::session
