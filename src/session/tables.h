#pragma once

// Tables and views as the catalog keeps them.

#include "session/context.h"

namespace glossa::session {

engines::TableFile table_file(const catalog::Object& table);
// Makes `data` the table's rows, unless it breaks a NOT NULL.
void publish_rows(Context& context, catalog::Object table, const engines::TableFile& data);

// A table remembers the fingerprints of the files loaded into it until it is emptied, or told to forget them.
void note_loaded(Context& context, catalog::Object table, const std::string& fingerprint, bool forget_others);
bool was_loaded(const catalog::Object& table, const std::string& fingerprint);

// What a column gets when INSERT leaves it out. Not bound.
sql::ExprPtr default_value(const catalog::Object& table, const std::string& column);

// The stored query of a view, under its column names. Not bound.
sql::QueryPtr view_query(const catalog::Object& view);

// A query that gives these rows. Not bound.
sql::QueryPtr constant_rows(const ResultSet& result);

// SELECT * FROM name.
sql::QueryPtr select_all(const Name& name);
// The same for a version of a table's data. It checks no right.
Bound select_all(const engines::TableFile& data);

// Gives `table` its rows and then `added`, whose columns are the table's. Returns how many were added.
std::int64_t append_rows(Context& context, const catalog::Object& table, const Bound& added);

}  // namespace glossa::session
