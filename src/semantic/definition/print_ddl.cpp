#include <fmt/format.h>
#include <fmt/ranges.h>

#include "semantic/definition/extension.h"
#include "semantic/print.h"
#include "sql/render.h"
#include "sql/tree.h"

namespace glossa::semantic {
namespace {

using Kind = Member::Kind;
using Items = std::vector<std::string>;

std::string quoted(const std::string& text) { return sql::quote_string(text, sql::Dialect::Snowflake); }

// In quotes where folding or a reserved word calls for them.
std::string identifier(const std::string& name) {
  const std::string rendered = sql::render(*sql::column(name), sql::Dialect::Snowflake);
  return rendered.starts_with('"') ? rendered : name;
}

template <class Item, class Print>
Items each(const std::vector<Item>& items, Print print) {
  Items printed;
  printed.reserve(items.size());
  for (const Item& item : items) printed.push_back(print(item));
  return printed;
}

std::string dotted(const Name& name) { return fmt::format("{}", fmt::join(each(name.parts, identifier), ".")); }

// `lead(a, b)`, or nothing for no items.
std::string listed(std::string_view lead, const Items& items) {
  return items.empty() ? "" : fmt::format("{}({})", lead, fmt::join(items, ", "));
}

std::string stated(std::string_view lead, const std::string& text) {
  return text.empty() ? "" : fmt::format("{}{}", lead, quoted(text));
}

std::string clause(std::string_view word, const Items& items) {
  return items.empty() ? "" : fmt::format("\n\t{} (\n\t\t{}\n\t)", word, fmt::join(items, ",\n\t\t"));
}

std::string tag(const Tag& tag) { return dotted(tag.name) + "=" + quoted(tag.value); }

std::string range(const std::string& start, const std::string& end) {
  return fmt::format("between {} and {} exclusive", identifier(start), identifier(end));
}

std::string table(const Table& table) {
  std::string text = table.definition ? "(" + table.definition_text + ")" : dotted(table.base);
  if (table.definition || table.base.last() != table.name) text = identifier(table.name) + " as " + text;
  text += listed(" primary key ", each(table.primary_key, identifier));
  for (const Key& key : table.unique_keys) text += listed(" unique ", each(key, identifier));
  if (const auto& constraint = table.distinct_range) {
    text += " constraint " + (constraint->name.empty() ? "" : identifier(constraint->name) + " ") + "distinct range " +
            range(constraint->start, constraint->end);
  }
  return text + listed(" with synonyms=", each(table.synonyms, quoted)) + stated(" comment=", table.description) +
         listed(" with tag ", each(table.tags, tag));
}

std::string relationship(const View& view, const Relationship& relationship) {
  const auto from = [](const Relationship::Pair& pair) { return identifier(pair.from); };
  const auto to = [](const Relationship::Pair& pair) {
    if (pair.match == Relationship::Match::Range) return range(pair.to, pair.range_end);
    return (pair.match == Relationship::Match::Asof ? "asof " : "") + identifier(pair.to);
  };
  return (relationship.name.empty() ? "" : identifier(relationship.name) + " as ") +
         listed(identifier(view.tables[relationship.from].name), each(relationship.columns, from)) + " references " +
         listed(identifier(view.tables[relationship.to].name), each(relationship.columns, to));
}

std::string qualified(const View& view, const Member& member) {
  return (member.table == kNone ? "" : identifier(view.tables[member.table].name) + ".") + identifier(member.name);
}

std::string variable(const Member& variable) {
  std::string text = identifier(variable.name);
  if (variable.type.kind != Type::Kind::Unknown) text += " " + sql::render(variable.type, sql::Dialect::Snowflake);
  if (variable.expr) text += " default " + variable.text;
  return text + stated(" comment ", variable.description);
}

std::string member(const View& view, const Member& member) {
  const auto relationship_name = [&](RelationshipId id) { return identifier(view.relationships[id].name); };
  const auto snapshot_key = [&](const Member::SnapshotKey& key) {
    std::string text = qualified(view, view.members[key.dimension]) + (key.descending ? " desc" : "");
    return key.nulls_first ? text + (*key.nulls_first ? " nulls first" : " nulls last") : text;
  };
  std::string text = (member.is_private ? "private " : "") + qualified(view, member);
  if (member.is_filter) text += " labels=(filter)";
  text += listed(" using ", each(member.using_relationships, relationship_name));
  text += listed(" non additive by ", each(member.non_additive_by, snapshot_key));
  text += " as " + member.text;
  text += listed(" with synonyms=", each(member.synonyms, quoted)) + listed(" with tag ", each(member.tags, tag));
  text += stated(" comment=", member.description) + listed(" sample_values ", each(member.sample_values, quoted));
  if (member.is_enum) text += " is_enum";
  if (const auto& service = member.search_service) {
    text += " with cortex search service " + dotted(service->name);
    if (!service->column.empty()) text += " using " + identifier(service->column);
  }
  return text;
}

Items members(const View& view, Kind kind) {
  Items printed;
  for (const Member& one : view.members) {
    if (one.kind == kind) printed.push_back(kind == Kind::Variable ? variable(one) : member(view, one));
  }
  return printed;
}

std::string verified_query(const VerifiedQuery& query) {
  std::string text = identifier(query.name) + " as (question " + quoted(query.question);
  if (query.verified_at) text += fmt::format(" verified_at {}", *query.verified_at);
  if (query.onboarding) text += " onboarding_question true";
  return text + stated(" verified_by ", query.verified_by) + " sql " + quoted(query.sql) + ")";
}

}  // namespace

std::string print_ddl(const View& view, const Name& name) {
  std::string text = "create or replace semantic view " + dotted(name);
  text += clause("tables", each(view.tables, table));
  text += clause("relationships", each(view.relationships, [&](const auto& one) { return relationship(view, one); }));
  text += clause("variables", members(view, Kind::Variable));
  text += clause("facts", members(view, Kind::Fact));
  text += clause("dimensions", members(view, Kind::Dimension));
  text += clause("metrics", members(view, Kind::Metric));
  text += stated("\n\tcomment=", view.description);
  if (view.max_staleness) text += fmt::format("\n\tmax_staleness={}", *view.max_staleness);
  if (view.execute_as_caller) text += "\n\texecute as caller";
  text += stated("\n\tai_sql_generation ", view.sql_instructions);
  text += stated("\n\tai_question_categorization ", view.question_instructions);
  text += clause("ai_verified_queries", each(view.verified_queries, verified_query));
  if (const std::string json = print_extension(view); !json.empty()) {
    text += "\n\twith extension (CA=" + quoted(json) + ")";
  }
  return text + listed("\n\twith tag ", each(view.tags, tag)) + ";";
}

}  // namespace glossa::semantic
