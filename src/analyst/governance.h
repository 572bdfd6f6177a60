#pragma once

// Which members of a view a node of the ontology stands for.

#include "analyst/source.h"
#include "ontology/glossary.h"

namespace glossa::analyst {

// Whether it says that the node is that member, and not merely that the member has a part in it.
bool binds(const ontology::Representation& representation);

// The node as the reader is to take it, without a place. A representation in one of `sources` decides, and then no
// other view may answer for a metric; else the node's name and synonyms do.
reader::Term term_of(const ontology::Glossary& glossary, const ontology::Node& node,
                     std::span<const ViewSource> sources);
std::vector<semantic::MemberId> members_of(const reader::Term& term, const ViewSource& source);

// The nodes that a representation binds to each member.
std::multimap<semantic::MemberId, const ontology::Node*> bound_nodes(const ontology::Glossary& glossary,
                                                                     const semantic::View& view);

}  // namespace glossa::analyst
