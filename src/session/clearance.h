#pragma once

// What policies mean for what is made of a query's rows: answers, caches, and results that are kept.

#include "semantic/plan.h"
#include "session/scope.h"

namespace glossa::session {

// Warns of the row access policies that `bound` reads through, and of the masked columns that it uses. Nothing in the
// warnings depends on the hidden data.
void warn_of_policies(Context& context, const Bound& bound);
// Throws if a figure of `bound` would be computed from a mask that is the same for every row.
void refuse_blank_figures(Context& context, const Bound& bound);
// Throws unless the plan's keys and joins mean under the caller's masks what they mean without them.
void refuse_masked_keys(Context& context, const Scope& scope, const semantic::View& view, const semantic::Plan& plan);

// Whether a policy keeps rows or values of this table or view from the caller, or may.
bool is_restricted(Context& context, const catalog::Object& relation);
// The number of an embedded table's rows; nothing where that would tell of hidden ones.
std::optional<std::int64_t> known_rows(Context& context, const catalog::Object& table);

// The view without the sample values of each member that policies keep something of from the caller. `scope` may read
// its tables.
std::shared_ptr<const semantic::View> without_hidden_samples(Context& context, Scope& scope,
                                                             std::shared_ptr<const semantic::View> view);

// For the key of a cache: a text that is the same only while the caller may see the same of the tables that this
// request has read. It is "" if policies keep nothing of them from the caller.
std::string cache_mark(Context& context);

// The tables and views that this request has read. Whoever later uses what it put in a cache counts them as read too.
std::set<catalog::Id> relations_read(Context& context);
void count_as_read(Context& context, const std::set<catalog::Id>& relations);
// For a request that tells of others' turns, since any policy may have a say in which of them it sees.
void count_protected_as_read(Context& context);

// A record of the tables that this request has read, of what their policies did, and of the rights that owners lent it.
std::string clearance_of(Context& context);
// This request tells what the one of that clearance found, so its own clearance holds only while that one does.
void rest_on(Context& context, const std::string& clearance);
// Whether the caller's policies show today all that was read then, and the owners still lend it. Outside a run, the
// session attributes of that request stand in for those that the caller has not set, since the caller could set them;
// and this request then rests on that one.
bool still_cleared(Context& context, const std::string& clearance);
// Whether the caller has, or by the same rule could set, the attributes and variables of that request.
bool of_same_tenant(const Context& context, const std::string& clearance);

// Whether the caller may read what another request made of the data, by that one's clearance_of(), or "" if there is
// none. `own` says that the caller made it. It is settled here and then asks no engine, so any thread may call it.
// Empty if the caller may read it all.
using ClearanceTest = std::function<bool(std::string_view clearance, bool own)>;
ClearanceTest clearance_test(const Context& context);

}  // namespace glossa::session
