// Glossaries as tables: plain ones, and the layouts of Purview, OpenMetadata and Collibra.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/json.h"
#include "base/text.h"
#include "ontology/file.h"
#include "project/candidates.h"
#include "session/registry.h"

namespace glossa::project {
namespace {

using ontology::NodeKind;
using ontology::Relation;
using Texts = std::vector<std::string>;

enum class Field {
  Name,
  ShownName,
  Definition,
  Domain,
  Kind,
  Status,
  Scope,
  Synonyms,
  Formula,
  Exclusions,
  FormulaSource,
  Representations,
  Custom,
};

// Without spaces or punctuation, best first.
const std::vector<std::pair<Field, Texts>> kHeaders = {
    {Field::Name,
     {"name", "termname", "term", "businessterm", "glossaryterm", "metricname", "assetname", "concept", "metric", "kpi",
      "title", "fullname"}},
    {Field::ShownName, {"displayname", "nickname"}},
    {Field::Definition, {"definition", "businessdefinition", "description", "meaning", "comment"}},
    {Field::Domain, {"domain", "domainname", "businessdomain", "subjectarea", "glossary"}},
    {Field::Kind, {"kind", "itemkind", "termtype", "assettype", "type"}},
    {Field::Status, {"status", "glossarystatus"}},
    {Field::Scope, {"scope"}},
    {Field::Synonyms, {"synonyms", "synonym", "aliases", "alsoknownas", "aka", "acronym", "acronyms", "abbreviation"}},
    {Field::Formula,
     {"formula", "expression", "metricformula", "calculation", "sqlexpression", "sql", "query", "calculationrule"}},
    {Field::Exclusions, {"exclusions", "excludes"}},
    {Field::FormulaSource, {"formulasource"}},
    {Field::Representations, {"representations"}},
    {Field::Custom, {"custom"}},
};

struct EdgeHeader {
  Relation type;
  bool inbound;
  Texts headers;
  std::string label;  // if it is not the header
};

// Besides these, each type's own word heads a column of its targets.
const std::vector<EdgeHeader> kEdgeHeaders = {
    {Relation::Derives, true, {"derivedfrom"}},
    {Relation::Derives, false, {"sourceof"}},
    {Relation::HasPart, true, {"parent", "partof", "parentterm", "parenttermname"}},
    {Relation::RelatedTo, false, {"related", "seealso", "relatedterms"}},
    {Relation::EquivalentTo, false, {"alias"}},
};

const std::vector<std::pair<NodeKind, Texts>> kKindWords = {
    {NodeKind::Metric, {"metric", "kpi", "measure"}},
    {NodeKind::Dimension, {"dimension"}},
    {NodeKind::Entity, {"entity"}},
    {NodeKind::Policy, {"policy", "rule", "standard"}},
};

std::string squeezed(std::string_view text) {
  std::string letters;
  for (const Word& word : words(text)) letters += word.text;
  return letters;
}

// A JSON array, or items between semicolons, bars or lines; with none of those and `commas`, between commas.
Texts split_list(const std::string& cell, bool commas = true) {
  Texts items;
  const Json array = cell.starts_with('[') ? parse_json(cell) : Json();
  if (array.is_array()) {
    for (const Json& item : array) items.push_back(item.is_string() ? item.get<std::string>() : dump(item));
    return items;
  }
  const char* marks = commas && cell.find_first_of(";|\n") == cell.npos ? "," : ";|\n";
  for (std::size_t begin = 0, end = 0; end != cell.npos; begin = end + 1) {
    end = cell.find_first_of(marks, begin);
    if (const std::string_view item = trim(std::string_view(cell).substr(begin, end - begin)); !item.empty())
      items.emplace_back(item);
  }
  return items;
}

std::string join_list(const Texts& items) {
  const auto needs_quoting = [](const std::string& item) { return item.find_first_of(",;|\n[") != item.npos; };
  return std::ranges::any_of(items, needs_quoting) ? dump(items) : fmt::to_string(fmt::join(items, "; "));
}

// Rich text, which starts with a tag, as plain text.
std::string without_html(const std::string& text) {
  if (!text.starts_with('<') || !text.contains("</")) return text;
  static const std::map<std::string_view, char> kEntities = {{"&amp;", '&'},  {"&lt;", '<'},   {"&gt;", '>'},
                                                             {"&quot;", '"'}, {"&#39;", '\''}, {"&nbsp;", ' '}};
  constexpr std::size_t kLongestEntity = 6;
  std::string plain;
  for (std::string_view rest = text; !rest.empty();) {
    const auto entity = kEntities.find(rest.substr(0, rest.substr(0, kLongestEntity).find(';') + 1));
    if (rest.front() == '<') {
      const auto breaks = [&](const char* tag) { return rest.starts_with(tag); };
      if (std::ranges::any_of(std::array{"<p", "<br", "<li", "<div"}, breaks) && !plain.ends_with(' ')) plain += ' ';
      rest.remove_prefix(std::min(rest.find('>'), rest.size() - 1) + 1);
    } else {
      plain += entity != kEntities.end() ? entity->second : rest.front();
      rest.remove_prefix(entity != kEntities.end() ? entity->first.size() : 1);
    }
  }
  return std::string(trim(plain));
}

// Which column holds what.
class Layout {
 public:
  Layout(const Columns& columns, Warnings& warnings) : columns_(columns) {
    std::multimap<std::string, std::size_t> unread;
    for (std::size_t i = 1; i < columns.size(); ++i) unread.emplace(squeezed(columns[i].name), i);
    const auto take = [&](const std::string& header) { return unread.extract(header); };
    for (const auto& [field, headers] : kHeaders) {
      for (const std::string& header : headers) {
        if (field == Field::Name && fields_.contains(field)) break;
        while (const auto column = take(header)) fields_[field].push_back(column.mapped());
      }
    }
    std::vector<EdgeHeader> edges = kEdgeHeaders;
    for (const ontology::RelationInfo& relation : ontology::relations()) {
      if (relation.type != Relation::Custom) edges.push_back({relation.type, false, {squeezed(relation.word)}});
    }
    for (const EdgeHeader& edge : edges) {
      for (const std::string& header : edge.headers) {
        while (const auto column = take(header)) edges_.emplace_back(column.mapped(), edge);
      }
    }
    std::erase_if(unread, [&](const auto& entry) { return take_relation(entry.second); });
    Texts others;
    for (const auto& [header, column] : unread) others.push_back("'" + columns[column].name + "'");
    if (!fields_.contains(Field::Name))
      throw invalid("no column holds the names of the terms").hint("head it Name or Term");
    if (!others.empty())
      warnings.push_back({"columns_ignored", "These columns were not imported: " + enumerate(others) + "."});
  }

  Candidate read(const Row& row) const {
    Candidate candidate{.place = "row " + to_text(row[0])};
    ontology::Node& node = candidate.node;
    read_name(row, candidate);
    node.domain = first(row, Field::Domain);
    node.definition = without_html(first(row, Field::Definition));
    node.scope = first(row, Field::Scope);
    node.formula = first(row, Field::Formula);
    node.formula_source = first(row, Field::FormulaSource);
    node.exclusions = split_list(first(row, Field::Exclusions), false);
    for (const std::string& cell : cells(row, Field::Synonyms)) node.synonyms.append_range(split_list(cell));
    read_kind(first(row, Field::Kind), candidate);
    const std::string status = squeezed(first(row, Field::Status));
    if (std::ranges::contains(std::array{"deprecated", "expired", "retired", "rejected", "obsolete", "deleted"},
                              status)) {
      candidate.problem = "its status is " + status;
    }
    try {
      read_listed_links(row, candidate);
    } catch (const Error& error) {
      candidate.problem = error.message();
    }
    for (const auto& [column, header] : edges_) {
      const std::string cell = text_of(row[column]);
      for (std::string other : header.type == Relation::HasPart && header.inbound ? Texts{cell} : split_list(cell)) {
        if (other.empty()) continue;
        const bool same = other.starts_with("synonym:");
        if (same) other.erase(0, other.find(':') + 1);
        if (header.type == Relation::HasPart && header.inbound)
          candidate.keys.push_back(other + "." + candidate.keys[0]);
        candidate.edges.push_back({same ? Relation::EquivalentTo : header.type, header.inbound, other,
                                   header.label.empty() ? lower(columns_[column].name) : header.label});
      }
    }
    return candidate;
  }

 private:
  // Collibra heads a relation's column as "[Business Term] is part of [Business Term] > Name".
  bool take_relation(std::size_t column) {
    std::string_view role = trim(columns_[column].name);
    if (!role.ends_with("> Name") || !role.contains('[')) return false;
    if (role.starts_with('[')) role.remove_prefix(role.find(']') + 1);
    const Candidate::Edge edge = edge_of_role(role.substr(0, role.find_first_of("[>")));
    edges_.emplace_back(column, EdgeHeader{edge.type, edge.inbound, {}, edge.label});
    return true;
  }

  // Links that take more than a name are written as in the ontology's YAML, on one line.
  void read_listed_links(const Row& row, Candidate& candidate) const {
    const auto listed = [&](Field field) {
      return first(row, field).empty() ? std::vector<Yaml>() : parse_yaml({"cell", first(row, field)}).items();
    };
    for (const Yaml& item : listed(Field::Representations)) {
      candidate.representations.push_back(ontology::read_representation(item, {{"", ""}}));
    }
    for (const Yaml& item : listed(Field::Custom)) {
      candidate.edges.push_back({Relation::Custom, false, item.require("target").text(), item.text("label")});
    }
  }

  // Without the quote that keeps a spreadsheet from running it.
  static std::string text_of(const Value& value) {
    std::string text(is_null(value) ? "" : trim(to_text(value)));
    return text.starts_with('\'') && text.find_first_of("=+-@") == 1 ? text.substr(1) : text;
  }

  Texts cells(const Row& row, Field field) const {
    Texts filled;
    if (!fields_.contains(field)) return filled;
    for (const std::size_t column : fields_.at(field)) {
      if (std::string text = text_of(row[column]); !text.empty()) filled.push_back(std::move(text));
    }
    return filled;
  }

  std::string first(const Row& row, Field field) const {
    const Texts filled = cells(row, field);
    return filled.empty() ? "" : filled.front();
  }

  // Purview puts the names of a term's parents before its own.
  void read_name(const Row& row, Candidate& candidate) const {
    const std::string name = without_html(first(row, Field::Name));
    const std::string shown = without_html(first(row, Field::ShownName));
    candidate.keys = {name};
    candidate.node.name = shown.empty() ? name : shown;
    if (!name.empty() && !squeezed(name).ends_with(squeezed(candidate.node.name)))
      candidate.node.synonyms.push_back(name);
  }

  static void read_kind(const std::string& cell, Candidate& candidate) {
    for (const Word& word : words(cell)) {
      for (const auto& [kind, known] : kKindWords) {
        if (std::ranges::contains(known, singular(word.text))) candidate.node.kind = kind;
      }
    }
    if (!candidate.node.formula.empty() && candidate.node.kind == NodeKind::Term)
      candidate.node.kind = NodeKind::Metric;
  }

  const Columns& columns_;
  std::map<Field, std::vector<std::size_t>> fields_;
  std::vector<std::pair<std::size_t, EdgeHeader>> edges_;
};

}  // namespace

Candidates from_table(const ResultSet& table, Warnings& warnings) {
  const Layout layout(table.columns, warnings);
  Candidates candidates;
  candidates.reserve(table.rows.size());
  for (const Row& row : table.rows) candidates.push_back(layout.read(row));
  return candidates;
}

ResultSet to_table(const catalog::Access& access, const std::vector<const catalog::Object*>& domains) {
  Texts headers = {"domain",     "name",     "kind",    "status",     "scope",
                   "definition", "synonyms", "formula", "exclusions", "formula_source"};
  const auto types = ontology::relations().first(static_cast<std::size_t>(Relation::Custom));
  for (const ontology::RelationInfo& relation : types) headers.push_back(lower(relation.word));
  headers.insert(headers.end(), {"custom", "representations"});
  ResultSet table = session::text_columns(headers);
  for (const catalog::Object* domain : domains) {
    for (const ontology::Node& node : ontology::readable_nodes(access, *domain)) {
      if (node.edits != 0) continue;
      std::map<Relation, Texts> targets;
      Json custom;
      Json representations;
      for (const ontology::Link& link : ontology::readable_links(access, node.id)) {
        if (link.node != node.id || link.status == ontology::Status::Deprecated) continue;
        if (const ontology::Relationship* edge = link.relationship(); edge == nullptr) {
          representations.push_back(ontology::print_representation(*link.representation()));
        } else if (edge->type == Relation::Custom) {
          custom.push_back({{"label", edge->label}, {"target", edge->target_name}});
        } else {
          targets[edge->type].push_back(edge->target_name);
        }
      }
      Texts cells = {node.domain,
                     node.name,
                     std::string(show(node.kind)),
                     std::string(show(node.status)),
                     node.scope,
                     node.definition,
                     join_list(node.synonyms),
                     node.formula,
                     join_list(node.exclusions),
                     node.formula_source};
      for (const ontology::RelationInfo& relation : types) cells.push_back(join_list(targets[relation.type]));
      for (const Json* list : {&custom, &representations}) cells.push_back(list->is_null() ? "" : dump(*list));
      std::ranges::transform(cells, std::back_inserter(table.rows.emplace_back()), session::text_or_null);
    }
  }
  return table;
}

}  // namespace glossa::project
