#pragma once

// Agents as the catalog keeps them.

#include "agent/specification.h"

namespace glossa::agent {

// CREATE, ALTER, DESCRIBE and SHOW.
void add_statements(session::Registry& registry);

// An agent's file is its specification, with `name` and optionally `comment` and `profile` beside it. It goes into the
// current schema or, if there is none, beside its first semantic view.
void apply_file(session::Context& context, const Yaml& document);
// These throw what applying a malformed file, or running a malformed statement, would. `parser` stands after the name
// in CREATE AGENT.
void check_file(const Yaml& document, Warnings& warnings);
void check_statement(sql::Parser& parser, Warnings& warnings);

// For the REST API, whose bodies hold `comment`, `profile` and the keys of the specification side by side.
ResultSet create(session::Context& context, const session::Creation& creation, const nlohmann::ordered_json& body);
// Replaces the keys that `body` has, and removes those that are null there.
void update(session::Context& context, const Name& name, const nlohmann::ordered_json& body);
nlohmann::ordered_json description_of(const session::Context& context, const catalog::Object& agent);

Error versions_refused();

// With the full names of its views.
Specification stored_specification(const catalog::Snapshot& snapshot, const catalog::Object& agent);

}  // namespace glossa::agent
