// DataHub's glossary file, dbt's manifest, and semantic views.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/json.h"
#include "base/text.h"
#include "project/candidates.h"
#include "sql/tree.h"

namespace glossa::project {
namespace {

using ontology::NodeKind;
using ontology::Relation;
using ontology::Representation;
using semantic::Member;
using Texts = std::vector<std::string>;

// NET_REVENUE gives "Net Revenue". A name in mixed case is one that a person chose.
std::string title_of(std::string name) {
  if (name != upper(name) && name != lower(name)) return name;
  name = lower(name);
  std::ranges::replace(name, '_', ' ');
  for (const Word& word : words(name)) name.replace(word.begin, 1, upper(name.substr(word.begin, 1)));
  return std::string(trim(name));
}

void read_datahub_node(const Yaml& group, const Texts& path, Candidates& found) {
  static const std::vector<std::pair<std::string, Relation>> kEdges = {{"inherits", Relation::IsA},
                                                                       {"contains", Relation::HasPart},
                                                                       {"values", Relation::HasVariant},
                                                                       {"related_terms", Relation::RelatedTo}};
  std::string prefix;
  for (const std::string& part : path) prefix += part + ".";
  for (const Yaml& term : group.items("terms")) {
    Candidate& candidate = found.emplace_back(prefix + term.text("name"));
    candidate.node = {.domain = path.empty() ? "" : path.back(),
                      .name = std::string(trim(term.text("name"))),
                      .definition = std::string(trim(term.text("description")))};
    if (!path.empty()) candidate.outer_domains.assign(path.begin(), path.end() - 1);
    candidate.keys = {candidate.place, term.text("id")};
    for (const auto& [key, type] : kEdges) {
      for (const std::string& other : term.texts(key)) candidate.edges.push_back({type, false, other, key});
    }
  }
  for (const Yaml& inner : group.items("nodes")) {
    Texts longer = path;
    longer.emplace_back(trim(inner.require("name").text()));
    read_datahub_node(inner, longer, found);
  }
}

// A domain's name is unique in the account, so groups that share a name are called by their paths.
void separate_domains(Candidates& found) {
  std::map<std::string, std::set<std::string>> paths;  // by name
  const auto each_domain = [&](const auto& visit) {
    for (Candidate& candidate : found) {
      std::string path;
      for (std::string& outer : candidate.outer_domains) visit(outer, path += outer + " ");
      visit(candidate.node.domain, path + candidate.node.domain + " ");
    }
  };
  each_domain([&](const std::string& name, const std::string& path) { paths[fold(name)].insert(fold(path)); });
  each_domain([&](std::string& name, const std::string& path) {
    if (paths[fold(name)].size() > 1) name = trim(path);
  });
}

// Keys are looked up often here, which the project's ordered JSON does slowly.
using Manifest = nlohmann::json;

const Manifest& at(const Manifest& object, std::initializer_list<const char*> path) {
  static const Manifest kNothing;
  const Manifest* found = &object;
  for (const char* key : path) found = found->contains(key) ? &found->at(key) : &kNothing;
  return *found;
}

std::string text_of(const Manifest& value) {
  return value.is_string() ? std::string(trim(value.get<std::string>())) : "";
}

Candidate read_dbt_resource(const std::string& id, const Manifest& resource, bool is_metric) {
  const auto meta = [&](const char* key) -> const Manifest& {
    return at(resource, {"meta", key}).is_null() ? at(resource, {"config", "meta", key}) : at(resource, {"meta", key});
  };
  const std::string name = text_of(at(resource, {"name"}));
  const std::string label = text_of(at(resource, {"label"}));
  Candidate candidate{.place = id, .keys = {id}};
  candidate.node = {.domain = text_of(meta("domain").is_string() ? meta("domain") : at(resource, {"package_name"})),
                    .name = label.empty() ? title_of(name) : label,
                    .kind = is_metric ? NodeKind::Metric : NodeKind::Entity,
                    .definition = text_of(at(resource, {"description"}))};
  if (fold(title_of(name)) != fold(candidate.node.name)) candidate.node.synonyms.push_back(name);
  for (const Manifest& synonym : meta("synonyms")) {
    if (synonym.is_string()) candidate.node.synonyms.push_back(text_of(synonym));
  }
  if (!is_metric) return candidate;
  candidate.node.formula = text_of(at(resource, {"type_params", "expr"}));
  for (const Manifest& input : at(resource, {"depends_on", "nodes"})) {
    const std::string other = text_of(input);
    if (other.starts_with("metric.")) candidate.edges.push_back({Relation::Derives, true, other});
    if (other.starts_with("model.")) candidate.edges.push_back({Relation::Measures, false, other});
  }
  return candidate;
}

class ViewReader {
 public:
  explicit ViewReader(const semantic::View& view) : view_(view) {
    for (const semantic::Table& table : view.tables) ++uses_[fold(title_of(table.name))];
    for (const Member& member : view.members)
      uses_[fold(title_of(member.name))] += static_cast<int>(is_imported(member));
  }

  Candidates read() const {
    Candidates found;
    for (const semantic::Table& table : view_.tables) found.push_back(entity(table));
    for (const semantic::Relationship& relationship : view_.relationships) {
      found[relationship.from].edges.push_back(
          {Relation::RelatedTo, false, key_of(view_.tables[relationship.to]), "refers to"});
    }
    for (semantic::MemberId id = 0; id < std::ssize(view_.members); ++id) {
      if (is_imported(view_.members[id])) found.push_back(concept_of(id));
    }
    return found;
  }

 private:
  static bool is_imported(const Member& member) {
    return !member.is_private && (member.kind == Member::Kind::Metric || member.kind == Member::Kind::Dimension);
  }
  std::string key_of(const semantic::Table& table) const {
    return fmt::format("{} (table {})", view_.name.show(), show_identifier(table.name));
  }
  std::string key_of(semantic::MemberId id) const { return fmt::format("{} ({})", view_.name.show(), view_.show(id)); }

  Candidate entity(const semantic::Table& table) const {
    Candidate candidate{.place = key_of(table), .keys = {key_of(table)}};
    candidate.node = {.name = title_of(table.name),
                      .kind = NodeKind::Entity,
                      .definition = std::string(trim(table.description)),
                      .synonyms = table.synonyms};
    if (table.base.parts.size() == 3)
      candidate.representations.push_back({.object = {table.base.parts}, .role = "REPRESENTS"});
    return candidate;
  }

  Candidate concept_of(semantic::MemberId id) const {
    const Member& member = view_.members[id];
    const bool is_metric = member.kind == Member::Kind::Metric;
    const std::string table = member.table == semantic::kNone ? "" : view_.tables[member.table].name;
    Candidate candidate{.place = key_of(id), .keys = {key_of(id)}};
    const bool shared = uses_.at(fold(title_of(member.name))) > 1 && !table.empty();
    candidate.node = {.name = (shared ? title_of(table) + " " : "") + title_of(member.name),
                      .kind = is_metric ? NodeKind::Metric : NodeKind::Dimension,
                      .definition = std::string(trim(member.description)),
                      .synonyms = member.synonyms,
                      .formula = is_metric ? member.text : "",
                      .formula_source = is_metric ? view_.name.show() : ""};
    candidate.representations.push_back(
        {Representation::Kind::SemanticView, {view_.name.parts}, table, member.name, "IMPLEMENTS"});
    if (!table.empty())
      candidate.edges.push_back(
          {is_metric ? Relation::Measures : Relation::Classifies, false, key_of(view_.tables[member.table])});
    sql::contains(*member.expr, [&](const sql::Expr& part) {
      const bool is_input =
          is_metric && part.kind == sql::Expr::Kind::Slot && view_.members[part.slot].kind == Member::Kind::Metric;
      if (is_input && is_imported(view_.members[part.slot]))
        candidate.edges.push_back({Relation::Derives, true, key_of(part.slot)});
      return false;
    });
    return candidate;
  }

  const semantic::View& view_;
  std::map<std::string, int> uses_;  // of each name
};

}  // namespace

Candidates from_datahub(const Yaml& document) {
  Candidates found;
  read_datahub_node(document, {}, found);
  separate_domains(found);
  return found;
}

std::optional<Candidates> from_dbt(const std::string& text) {
  const Manifest manifest = Manifest::parse(text, nullptr, false);
  if (!at(manifest, {"nodes"}).is_object() && !at(manifest, {"metrics"}).is_object()) return std::nullopt;
  Candidates found;
  for (const std::string section : {"nodes", "sources", "exposures", "metrics"}) {
    for (const auto& [id, resource] : at(manifest, {section.c_str()}).items()) {
      if (section != "nodes" || id.starts_with("model."))
        found.push_back(read_dbt_resource(id, resource, section == "metrics"));
    }
  }
  return found;
}

Candidates from_view(const semantic::View& view) { return ViewReader(view).read(); }

}  // namespace glossa::project
