#include "ontology/file.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/json.h"
#include "base/text.h"
#include "base/yaml_write.h"

namespace glossa::ontology {
namespace {

struct WrittenLink {
  Link link;  // without its ends
  const Yaml* fields;
};

struct WrittenNode {
  Node node;
  Span span;
  std::vector<WrittenLink> links;
};

struct WrittenDomain {
  const Yaml* name;
  const Yaml* fields;
  std::vector<WrittenNode> nodes;
};

Status link_status(const Yaml& fields) {
  const Yaml* word = fields.find("status");
  const Status status = word != nullptr ? parse_status(word->text(), word->span) : Status::Active;
  if (status == Status::Deprecated)
    throw invalid("a link is a draft or approved", word->span).hint("remove it, and apply with --prune");
  return status;
}

WrittenNode read_written_node(const Yaml& fields, const Name& home) {
  WrittenNode written{{.status = Status::Active}, fields.span};
  set_fields(written.node, fields, {"relationships", "representations"});
  for (const Yaml& edge : fields.items("relationships")) {
    edge.allow_only({"type", "target", "scope", "label", "status"});
    edge.require("target").text();
    const Yaml& type = edge.require("type");
    const Relationship relationship{.type = parse_relation(type.text(), type.span), .label = edge.text("label")};
    if (relationship.type == Relation::Custom) edge.require("label");
    written.links.push_back({{.status = link_status(edge), .to = relationship}, &edge});
  }
  for (const Yaml& one : fields.items("representations")) {
    written.links.push_back({{.status = link_status(one), .to = read_representation(one, home)}, &one});
  }
  return written;
}

WrittenDomain read_written_domain(const Yaml& entry, const std::string& name_key, const Name& home) {
  entry.allow_only({name_key, "description", "parent", "separate_approver", "locations", "nodes"});
  Domain settings;
  set_fields(settings, entry);
  WrittenDomain domain{&entry.require(name_key), &entry, {}};
  std::set<std::pair<std::string, std::string>> seen;
  for (const Yaml& fields : entry.items("nodes")) {
    const Node& node = domain.nodes.emplace_back(read_written_node(fields, home)).node;
    if (!seen.emplace(fold(node.name), fold(node.scope)).second) {
      throw invalid(fmt::format("'{}' is defined twice in this domain", node.name), fields.require("name").span)
          .hint("remove one, or rename it");
    }
  }
  return domain;
}

std::vector<WrittenDomain> read_file(const Yaml& document, const Name& home) {
  if (document.find("domains") == nullptr) return {read_written_domain(document, "domain", home)};
  document.allow_only({"domains"});
  std::vector<WrittenDomain> domains;
  for (const Yaml& entry : document.items("domains")) domains.push_back(read_written_domain(entry, "name", home));
  return domains;
}

catalog::Id ensure_domain(Steward& steward, const WrittenDomain& written) {
  const catalog::Access& access = steward.access();
  const catalog::Object* existing =
      access.snapshot().find(catalog::kAccount, catalog::Kind::Domain, trim(written.name->text()));
  if (existing == nullptr || level(access, *existing) == Level::None) {
    Domain domain{.name = written.name->text()};
    if (const Yaml* parent = written.fields->find("parent")) domain.parent = find_domain(access, parent->text()).id;
    set_fields(domain, *written.fields);
    return steward.create_domain(std::move(domain)).id;
  }
  Domain domain = read_domain(*existing);
  if (level(access, *existing) >= Level::Modify) set_fields(domain, *written.fields);
  return steward.update_domain(domain).id;
}

// A bare name is looked for in the node's own domain first.
Node find_target(const catalog::Access& access, const Node& source, const Yaml& fields) {
  const std::string target(trim(fields.text("target")));
  const bool nearby = !readable_namesakes(access, source.domain_id, target).empty();
  return find_node(access, nearby ? source.domain + "." + target : target, Prefer::Published, fields.text("scope"));
}

Link ensure_link(Steward& steward, const Node& source, WrittenLink written, Warnings& warnings) {
  written.link.node = source.edits != 0 ? source.edits : source.id;
  if (auto* edge = std::get_if<Relationship>(&written.link.to)) {
    const Node target = find_target(steward.access(), source, *written.fields);
    edge->target = target.id;
    const Warning odd{"unusual_relationship", mismatch(source, edge->type, target)};
    if (!odd.message.empty() && !std::ranges::contains(warnings, odd)) warnings.push_back(odd);
  }
  return steward.ensure(written.link);
}

Json print_link(const catalog::Access& access, const Link& link) {
  Json printed;
  if (const Relationship* edge = link.relationship()) {
    printed = {{"type", info(edge->type).word},
               {"target", edge->target_name},
               {"scope", read_node(access.snapshot(), access.snapshot().at(edge->target)).scope},
               {"label", edge->label}};
  } else {
    printed = print_representation(*link.representation());
  }
  printed["status"] = link.status == Status::Draft ? "draft" : "";
  return printed;
}

Json print_node(const catalog::Access& access, const Node& node) {
  Json printed = {{"name", node.name},
                  {"kind", show(node.kind)},
                  {"status", node.status == Status::Active ? "" : lower(show(node.status))},
                  {"scope", node.scope},
                  {"definition", node.definition},
                  {"synonyms", node.synonyms},
                  {"formula", node.formula},
                  {"exclusions", node.exclusions},
                  {"formula_source", node.formula_source}};
  for (const Link& link : readable_links(access, node.id)) {
    if (link.node != node.id || link.status == Status::Deprecated) continue;
    printed[link.relationship() != nullptr ? "relationships" : "representations"].push_back(print_link(access, link));
  }
  return printed;
}

}  // namespace

void set_fields(Domain& domain, const Yaml& fields) {
  for (const Yaml& entry : fields.entries()) {
    if (entry.key == "description") domain.description = trim(entry.text());
    if (entry.key == "separate_approver" || entry.key == "separateApprover") domain.separate_approver = entry.flag();
    if (entry.key == "locations") domain.locations = fields.texts(entry.key);
  }
}

void check_file(const Yaml& document) { read_file(document, {{"DATABASE", "SCHEMA"}}); }

int apply_file(Steward& steward, const Yaml& document, const Name& home, Warnings& warnings) {
  std::vector<WrittenDomain> domains = read_file(document, home);
  int held_back = 0;
  Span place;
  try {
    for (WrittenDomain& domain : domains) {
      place = domain.name->span;
      const catalog::Id id = ensure_domain(steward, domain);
      for (WrittenNode& written : domain.nodes) {
        place = written.span;
        written.node.domain_id = id;
        const bool meant_live = written.node.status != Status::Draft;
        written.node = steward.ensure(written.node);
        held_back += static_cast<int>(meant_live && written.node.status == Status::Draft);
      }
    }
    for (const WrittenDomain& domain : domains) {
      for (const WrittenNode& written : domain.nodes) {
        for (const WrittenLink& link : written.links) {
          place = link.fields->span;
          const Link stored = ensure_link(steward, written.node, link, warnings);
          held_back +=
              static_cast<int>(stored.status != link.link.status && !steward.may_publish(written.node.domain_id));
        }
      }
    }
  } catch (Error& error) {
    throw std::move(error).at(place);
  }
  return held_back;
}

Json print_representation(const Representation& representation) {
  const bool is_column = representation.kind == Representation::Kind::Column;
  Json printed = {{is_column ? "table" : lower(show(representation.kind)), show_object(representation)}};
  if (!representation.field.empty()) printed[is_column ? "column" : "member"] = show_field(representation);
  printed["role"] = representation.role;
  return printed;
}

std::string print_file(const catalog::Access& access, std::vector<const catalog::Object*> domains) {
  std::ranges::stable_sort(domains, {}, [&](const catalog::Object* domain) { return lineage(access, *domain).size(); });
  Json printed = Json::array();
  for (const catalog::Object* object : domains) {
    const Domain domain = read_domain(*object);
    const std::vector<const catalog::Object*> path = lineage(access, *object);
    printed.push_back({{"name", domain.name},
                       {"description", domain.description},
                       {"parent", path.size() > 1 ? path[path.size() - 2]->name : ""},
                       {"separate_approver", domain.separate_approver ? Json(true) : Json()},
                       {"locations", domain.locations}});
    std::vector<Node> nodes = readable_nodes(access, *object);
    std::ranges::stable_sort(nodes, {}, [](const Node& node) { return node.status == Status::Draft; });
    std::set<std::pair<std::string, std::string>> seen;
    for (const Node& node : nodes) {
      if (node.edits == 0 && seen.emplace(fold(node.name), fold(node.scope)).second)
        printed.back()["nodes"].push_back(print_node(access, node));
    }
  }
  return printed.empty() ? "domains: []\n" : write_as_yaml({{"domains", printed}});
}

}  // namespace glossa::ontology
