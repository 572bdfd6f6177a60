#pragma once

// The ontology as YAML: one domain with its `nodes`, or a list of `domains`.

#include "base/error.h"
#include "base/json.h"
#include "ontology/review.h"

namespace glossa::ontology {

// Makes the ontology hold what the file says. Short names of represented objects are completed from `home`.
// Returns how many nodes and links became drafts only because the role may not publish them.
int apply_file(Steward& steward, const Yaml& document, const Name& home, Warnings& warnings);
// Throws what apply_file() would for a malformed file.
void check_file(const Yaml& document);

// Sets the description, review rule and locations that `fields` names, in the file's spelling or the functions'.
void set_fields(Domain& domain, const Yaml& fields);

// As the file has it.
Json print_representation(const Representation& representation);

// What the role can read of these domains, in the form that apply_file() reads. Draft edits are left out.
std::string print_file(const catalog::Access& access, std::vector<const catalog::Object*> domains);

}  // namespace glossa::ontology
