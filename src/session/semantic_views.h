#pragma once

// Semantic views as the catalog keeps them: the text that defined them, and the full names of their base tables.

#include "semantic/definition.h"
#include "session/context.h"

namespace glossa::session {

// Under the object's present name and comment.
semantic::Definition stored_definition(const catalog::Snapshot& snapshot, const catalog::Object& view);

struct WrittenView {
  bool is_yaml = false;
  std::string text;  // of DDL, what follows the view's name
};

// The text that the view was made from, unless it has been altered since, or that text alone would find other tables.
std::optional<WrittenView> written_form(const catalog::Snapshot& snapshot, const catalog::Object& view);

// For showing, not for querying: a view whose tables no longer fit it is resolved without them, so that its definition
// can still be read and mended. Checks no right.
std::shared_ptr<const semantic::View> inspect(Context& context, const catalog::Object& view);

// Keeps it beside the view's text, so that it outlasts CREATE OR ALTER and `apply`, unless the new text has a verified
// query of the same name or question. The SQL must bind for the caller, whose right to change the view is not checked.
void add_verified_query(Context& context, const catalog::Object& view, const semantic::VerifiedQuery& query);

// A view from YAML goes into the current schema or, if there is none, into that of its first base table.
Name applied_name(const Context& context, const semantic::View& view);
// Creates or updates the view that `document`, parsed from `source`, defines.
void apply_semantic_yaml(Context& context, const Yaml& document, const Source& source);

}  // namespace glossa::session
