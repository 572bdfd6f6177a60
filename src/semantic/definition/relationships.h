#pragma once

#include "semantic/definition/scope.h"

namespace glossa::semantic {

// Gives `view`, which `scope` looks into, its keys and relationships, in physical columns.
void resolve_relationships(const Definition& definition, const Scope& scope, View& view, Warnings& warnings);

// The relationships of a metric's USING clause. `metric` has its table already.
std::vector<RelationshipId> resolve_using(const View& view, const Member& metric, const std::vector<Reference>& names);

// "A, B and C", for messages.
std::string show_tables(const View& view, const std::vector<TableId>& tables);

}  // namespace glossa::semantic
