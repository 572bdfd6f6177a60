#pragma once

// Text in, validated view out.

#include <functional>

#include "base/yaml.h"
#include "semantic/view.h"
#include "sql/parser.h"

namespace glossa::semantic {

// A view as it was written: parsed, with no name resolved yet.
struct Definition {
  View view;  // name, description and tables are final
};

// `document` was parsed from `source`.
Definition read_yaml(const Yaml& document, const Source& source);
// Reads what follows the name in CREATE SEMANTIC VIEW, up to COPY GRANTS or the end of the statement.
Definition read_ddl(sql::Parser& parser, Name name);

// The columns of a table's base. Nothing means that there is no data to look at: any column is then accepted.
using ColumnLookup = std::function<std::optional<Columns>(const Table&)>;

// Resolves names, infers types and checks the rules of a view. The first broken rule is an Error at its place.
View resolve(const Definition& definition, const ColumnLookup& columns, Warnings& warnings);

}  // namespace glossa::semantic
