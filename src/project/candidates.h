#pragma once

// What other catalogs hold, in Glossa's terms. Each reader only maps: nothing is checked against the ontology yet.

#include "ontology/node.h"
#include "semantic/view.h"

namespace glossa::project {

struct Candidate {
  struct Edge {
    ontology::Relation type;
    bool inbound = false;  // it leads from `other` to this node
    std::string other;     // as the source refers to it
    std::string label;
  };

  std::string place;                       // "row 12"
  ontology::Node node;                     // its domain by name, or ""
  std::vector<std::string> outer_domains;  // those above its own, outermost first
  std::vector<std::string> keys;           // what edges may call it, besides its name
  std::vector<Edge> edges;
  std::vector<ontology::Representation> representations;
  std::string problem;  // why it is not to be imported
};

using Candidates = std::vector<Candidate>;

// `table` has text cells, after a first column of row numbers. Its columns are known by their headers.
Candidates from_table(const ResultSet& table, Warnings& warnings);
// The nodes and links that the role can read, under headers that from_table() reads.
ResultSet to_table(const catalog::Access& access, const std::vector<const catalog::Object*>& domains);

// A list of resources, of which the assets are read.
Candidates from_collibra(const Yaml& document, Warnings& warnings);
// What a role of Collibra's, such as "is part of", says. Its `other` is left empty.
Candidate::Edge edge_of_role(std::string_view role);

Candidates from_datahub(const Yaml& document);
// Nothing if the text is not a dbt manifest.
std::optional<Candidates> from_dbt(const std::string& text);
// `view` has its full name.
Candidates from_view(const semantic::View& view);

}  // namespace glossa::project
