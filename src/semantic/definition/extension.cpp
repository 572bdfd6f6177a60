#include "semantic/definition/extension.h"

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "semantic/definition/yaml_reader.h"
#include "semantic/definition/yaml_values.h"

namespace glossa::semantic {
namespace {

using Json = nlohmann::json;

Yaml to_yaml(const Json& json, Span span, std::size_t depth) {
  if (depth > kMaxYamlDepth) {
    throw Error(ErrorKind::Limit, fmt::format("the extension is nested more than {} levels deep", kMaxYamlDepth))
        .at(span);
  }
  Yaml node{.span = span, .key_span = span};
  if (json.is_structured()) {
    node.kind = json.is_object() ? Yaml::Kind::Map : Yaml::Kind::List;
    for (auto entry = json.begin(); entry != json.end(); ++entry) {
      node.children.push_back(to_yaml(*entry, span, depth + 1));
      if (json.is_object()) node.children.back().key = entry.key();
    }
  } else if (!json.is_null()) {
    node.kind = Yaml::Kind::Scalar;
    node.scalar = json.is_string() ? json.get<std::string>() : json.dump();
  }
  return node;
}

Yaml parse_json(const std::string& text, Span span) {
  try {
    return to_yaml(Json::parse(text), span, 0);
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    throw invalid(fmt::format("the extension is not JSON: {}", printable(what.substr(what.find("] ") + 2, 200))), span)
        .hint("in a quoted SQL string each backslash of the JSON is written twice; in $$...$$ it is not");
  }
}

// Finds things by the name that the extension gives, whose letter case need not be theirs.
template <class Thing>
class Lookup {
 public:
  void add(const std::string& owner, const std::string& name, Thing& thing) {
    exact_.emplace(std::pair(owner, name), &thing);
    loose_.emplace(std::pair(owner, upper(name)), &thing);
  }

  Thing* find(const std::string& owner, const std::string& name) const {
    if (const auto found = exact_.find({owner, name}); found != exact_.end()) return found->second;
    const auto found = loose_.find({owner, upper(name)});
    return found == loose_.end() ? nullptr : found->second;
  }

 private:
  std::map<std::pair<std::string, std::string>, Thing*> exact_;
  std::map<std::pair<std::string, std::string>, Thing*> loose_;
};

Json extension_of(const Member& member) {
  Json entry = Json::object();
  if (member.is_unique) entry["unique"] = true;
  if (member.default_aggregation) entry["default_aggregation"] = name_of(*member.default_aggregation);
  if (member.kind == Member::Kind::Filter) {
    entry["expr"] = member.text;
    if (!member.description.empty()) entry["description"] = member.description;
    if (!member.synonyms.empty()) entry["synonyms"] = member.synonyms;
  }
  // A dimension that has a date is a time dimension without saying so.
  if (!entry.empty() || (member.is_time && !member.type.has_date())) entry["name"] = label_of(member.name);
  return entry;
}

}  // namespace

std::string print_extension(const View& view) {
  if (!view.extension.empty()) return view.extension;
  std::map<TableId, Json> entries;
  for (const std::vector<Member>* members : {&view.members, &view.unusable_filters}) {
    for (const Member& member : *members) {
      Json entry = extension_of(member);
      if (!entry.empty()) entries[member.table][list_of(member).key].push_back(std::move(entry));
    }
  }
  Json tables;
  for (auto& [table, entry] : entries) {
    entry["name"] = label_of(view.tables[table].name);
    tables.push_back(std::move(entry));
  }
  return tables.empty() ? "" : Json{{"tables", tables}}.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void merge_extension(const Source& source, Span span, Definition& definition) {
  const Yaml document = parse_json(definition.view.extension, span);
  YamlReader reader(source, definition);
  Lookup<Table> tables;
  Lookup<Member> members;
  for (Table& table : definition.view.tables) tables.add("", table.name, table);
  for (WrittenMember& written : definition.members)
    members.add(written.table.name, written.member.name, written.member);
  const auto skip = [&](const std::string& name) {
    definition.warnings.push_back(
        {"extension_ignored", fmt::format("the extension describes {}, which the view does not define", name)});
  };

  std::vector<std::pair<const Yaml*, const Table*>> filters;  // added last: adding moves the members
  for (const Yaml& node : document.items("tables")) {
    const std::string name = reference(node.require("name")).name;
    Table* table = tables.find("", name);
    if (table == nullptr) {
      skip(show_identifier(name));
      continue;
    }
    if (table->description.empty()) table->description = node.text("description");
    for (const char* list : {"dimensions", "time_dimensions", "facts", "measures", "metrics"}) {
      for (const Yaml& item : node.items(list)) {
        const std::string member_name = reference(item.require("name")).name;
        Member* member = members.find(table->name, member_name);
        if (member == nullptr) {
          skip(Name{{table->name, member_name}}.show());
          continue;
        }
        member->is_time |= member->kind == Member::Kind::Dimension && std::string_view(list) == "time_dimensions";
        reader.hints(item, table, *member);
      }
    }
    for (const Yaml& item : node.items("filters")) filters.emplace_back(&item, table);
  }
  for (const auto& [node, table] : filters) reader.member(*node, {"filters", Member::Kind::Filter}, table);
  reader.guidance(document);
}

}  // namespace glossa::semantic
