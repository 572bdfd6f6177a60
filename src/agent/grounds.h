#pragma once

// A reply is kept with the rights that it rests on, and shown again only to a caller who has them all.

#include "agent/specification.h"

namespace glossa::agent {

// Whose the caller's turns and threads are: turns::Origin::owner.
catalog::Id owner_of(const session::Context& context);

// The caller's role, and what the caller holds of `target` (which may be null) and of what the tools read. With a turn,
// only as far as that may have used them.
std::string grounds_of(session::Context& context, const catalog::Object* target, const Specification& specification,
                       const turns::Turn* turn);

// The domains that the caller reads and whose nodes the turn names; with no turn, all that they read.
std::vector<catalog::Id> domains_named(const session::Context& context, const turns::Turn* turn);

// The same for the rows of a query, and for what came by way of an object that takes USAGE.
std::string grounds_of(session::Context& context, const session::Namespace& home, const std::string& query);
std::string grounds_of(session::Context& context, const catalog::Object& used);

// For a reply whose grounds are not known. These never hold, but tell which tenant asked.
std::string unknown_grounds(session::Context& context);

bool still_hold(session::Context& context, const std::string& grounds);
// Whether the question was asked with the caller's session attributes and variables.
bool asked_by_same_tenant(const session::Context& context, const std::string& grounds);

}  // namespace glossa::agent
