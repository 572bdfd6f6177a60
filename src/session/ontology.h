#pragma once

// The ontology as one request sees it.

#include "ontology/review.h"
#include "session/context.h"

namespace glossa::session {

// What the caller can read of the ontology. Changes that are not committed yet are kept out of the shared index.
ontology::Glossary open_glossary(const Context& context, const std::optional<std::set<catalog::Id>>& domains = {});

// The caller, as one who changes the ontology.
ontology::Steward as_steward(Context& context);

// By words and, where the embedding model is present, by meaning too. Neither downloads it.
std::vector<const ontology::Node*> search_nodes(const Context& context, const ontology::Glossary& glossary,
                                                std::string_view query, std::size_t limit);
// What to offer for a phrase that names no node.
std::vector<const ontology::Node*> suggest_nodes(const Context& context, const ontology::Glossary& glossary,
                                                 std::string_view phrase);
// Gets the embedding model, and embeds the nodes that the caller can read and that lack a vector. Gives their number.
std::size_t embed_nodes(const Context& context, const std::function<void(std::size_t done, std::size_t of)>& progress);

// The public fact, dimension, metric or filter that a representation names; kNone unless there is exactly one.
semantic::MemberId represented_member(const semantic::View& view, const ontology::Representation& representation);

// Worked out anew for each request, so it follows every change to a table or view: VALID; STALE if the object lacks
// the column or member; TARGET_MISSING if there is no such object that the caller sees.
std::string_view validity(Context& context, const ontology::Representation& representation);

}  // namespace glossa::session
