#include <fmt/format.h>

#include <set>

#include "base/error.h"
#include "base/text.h"
#include "ontology/review.h"

namespace glossa::ontology {
namespace {

struct WrittenDomain {
  const Yaml* name;
  std::string description;
  std::vector<std::pair<Node, Span>> nodes;
};

WrittenDomain read_domain(const Yaml& entry, const std::string& name_key) {
  entry.allow_only({name_key, "description", "nodes"});
  WrittenDomain domain{&entry.require(name_key), std::string(trim(entry.text("description"))), {}};
  std::set<std::pair<std::string, std::string>> seen;
  for (const Yaml& fields : entry.items("nodes")) {
    Node node{.status = Status::Active};
    set_fields(node, fields, {});
    if (!seen.emplace(fold(node.name), fold(node.scope)).second) {
      throw invalid(fmt::format("'{}' is defined twice in this domain", node.name), fields.require("name").span)
          .hint("remove one, or rename it");
    }
    domain.nodes.emplace_back(std::move(node), fields.span);
  }
  return domain;
}

std::vector<WrittenDomain> read_file(const Yaml& document) {
  if (document.find("domains") == nullptr) return {read_domain(document, "domain")};
  document.allow_only({"domains"});
  std::vector<WrittenDomain> domains;
  for (const Yaml& entry : document.items("domains")) domains.push_back(read_domain(entry, "name"));
  return domains;
}

}  // namespace

void check_file(const Yaml& document) { read_file(document); }

int apply_file(Steward& steward, const Yaml& document) {
  int held_back = 0;
  for (WrittenDomain& written : read_file(document)) {
    Span place = written.name->span;
    try {
      const catalog::Id domain = steward.ensure_domain(written.name->text(), written.description).id;
      for (auto& [node, span] : written.nodes) {
        place = span;
        node.domain_id = domain;
        if (steward.ensure(node).status == Status::Draft && node.status != Status::Draft) ++held_back;
      }
    } catch (Error& error) {
      throw std::move(error).at(place);
    }
  }
  return held_back;
}

}  // namespace glossa::ontology
