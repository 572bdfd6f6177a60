#pragma once

// From a name to an object, with a role's rights.

#include "base/error.h"
#include "catalog/access.h"

namespace glossa::session {

// Where names without a database or schema are looked up. Either may be "".
struct Namespace {
  std::string database;
  std::string schema;

  Name name() const { return {{database, schema}}; }
};

// The namespace that `object`, which lies in a schema, is in.
Namespace namespace_of(const catalog::Snapshot& snapshot, const catalog::Object& object);

// `name` with all its parts.
Name qualify(const Namespace& current, catalog::Kind kind, Name name);

// The object of that name, or of a kind that shares its names, whoever may see it. Null if there is none.
const catalog::Object* lookup(const catalog::Snapshot& snapshot, catalog::Kind kind, const Name& qualified);

// The same error for what is absent and what is hidden. It suggests only names that the role sees.
Error not_found(const catalog::Access& access, catalog::Kind kind, const Name& qualified);

// An object of that kind which the role sees.
const catalog::Object& find(const catalog::Access& access, const Namespace& current, catalog::Kind kind,
                            const Name& name);

// Throws unless the role has the privilege, which may be OWNERSHIP, on an object that it sees.
void require(const catalog::Access& access, const catalog::Object& object, std::string_view privilege, Span place = {});

}  // namespace glossa::session
