// Collibra's import format, as JSON, and the roles of its relations.

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "project/candidates.h"
#include "session/registry.h"

namespace glossa::project {
namespace {

using ontology::Relation;

struct Role {
  Relation type;
  bool inbound;
  std::vector<std::string_view> words;  // without "is" in front
};

const std::vector<Role> kRoles = {
    {Relation::HasPart, false, {"contains", "groups", "has part"}},
    {Relation::HasPart, true, {"part of", "grouped by"}},
    {Relation::IsA, false, {"a", "a type of", "a kind of", "specializes"}},
    {Relation::IsA, true, {"generalizes", "has type"}},
    {Relation::Derives, false, {"used to calculate", "source of"}},
    {Relation::Derives, true, {"calculated using", "calculated from", "derived from"}},
    {Relation::AppliesTo, false, {"governs", "applies to"}},
    {Relation::AppliesTo, true, {"governed by", "complies to", "complies with"}},
    {Relation::Classifies, false, {"classifies"}},
    {Relation::Classifies, true, {"classified by"}},
    {Relation::Measures, false, {"measures"}},
    {Relation::EquivalentTo, false, {"has synonym", "synonym of", "has acronym", "acronym for"}},
};

// A thing that is written as a text, or as an object with a name.
std::string name_in(const Yaml* holder, const char* key) {
  const Yaml* named = holder != nullptr ? holder->find(key) : nullptr;
  return named == nullptr ? "" : named->kind == Yaml::Kind::Map ? named->text("name") : named->text();
}

// How relations refer to an asset.
std::string key_of(const Yaml& identifier) {
  const std::string domain = name_in(&identifier, "domain");
  if (identifier.find("name") != nullptr) return (domain.empty() ? "" : domain + ".") + identifier.text("name");
  return identifier.text(identifier.find("id") != nullptr ? "id" : "externalEntityId");
}

// A row for each asset and a column for each attribute, so that attributes are known as headers are.
ResultSet table_of(const std::vector<const Yaml*>& assets) {
  std::vector<std::string> headers = {"row", "name", "domain", "display name", "asset type", "status"};
  std::vector<Row> rows;
  for (const Yaml* asset : assets) {
    const auto field = [&](const char* key) {
      return name_in(asset->find(key) != nullptr ? asset : asset->find("identifier"), key);
    };
    Row& row = rows.emplace_back(Row{std::ssize(rows) + 1, field("name"), field("domain"), field("displayName"),
                                     field("type"), field("status")});
    if (asset->find("attributes") == nullptr) continue;
    for (const Yaml& attribute : asset->require("attributes").entries()) {
      std::vector<std::string> values;
      for (const Yaml& item : attribute.items()) {
        values.append_range(item.texts("value"));
        values.append_range(item.texts("values"));
      }
      const std::size_t column = std::ranges::find(headers, attribute.key) - headers.begin();
      if (column == headers.size()) headers.push_back(attribute.key);
      row.resize(headers.size());
      row[column] = fmt::to_string(fmt::join(values, "\n"));
    }
  }
  for (Row& row : rows) row.resize(headers.size());
  return {session::text_columns(headers).columns, std::move(rows)};
}

// Its key is `Head/role/co-role/Tail`, or an id, then `:TARGET` or `:SOURCE` for what the listed assets are.
void add_edges(const Yaml& relation, Candidate& candidate) {
  const auto parts = std::views::split(relation.key, '/') | std::ranges::to<std::vector<std::string>>();
  Candidate::Edge edge = edge_of_role(parts.size() == 4 ? parts[1] : "");
  edge.inbound ^= relation.key.ends_with(":SOURCE");
  for (const Yaml& other : relation.items()) {
    edge.other = key_of(other);
    candidate.edges.push_back(edge);
  }
}

}  // namespace

Candidate::Edge edge_of_role(std::string_view role) {
  const std::string label = lower(trim(role));
  const std::string_view words = std::string_view(label).substr(label.starts_with("is ") ? 3 : 0);
  const auto known =
      std::ranges::find_if(kRoles, [&](const Role& one) { return std::ranges::contains(one.words, words); });
  return known != kRoles.end() ? Candidate::Edge{known->type, known->inbound, "", label}
                               : Candidate::Edge{Relation::RelatedTo, false, "", label};
}

Candidates from_collibra(const Yaml& document, Warnings& warnings) {
  std::vector<const Yaml*> assets;
  for (const Yaml& resource : document.items()) {
    if (resource.text("resourceType") == "Asset") assets.push_back(&resource);
  }
  Candidates candidates = from_table(table_of(assets), warnings);
  for (auto [candidate, asset] : std::views::zip(candidates, assets)) {
    candidate.place.replace(0, candidate.place.find(' '), "asset");
    candidate.keys.push_back(candidate.node.domain + "." + candidate.keys.front());
    if (const Yaml* identifier = asset->find("identifier");
        identifier != nullptr && identifier->find("name") == nullptr) {
      candidate.keys.push_back(key_of(*identifier));
    }
    if (asset->find("relations") == nullptr) continue;
    for (const Yaml& relation : asset->require("relations").entries()) add_edges(relation, candidate);
  }
  return candidates;
}

}  // namespace glossa::project
