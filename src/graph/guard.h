#pragma once

// The first of three barriers around a query, before EXPLAIN and read mode. Those two stop writes; only this one stops
// what the server counts as reading: files, URLs, other databases, its own settings, and Cypher built at run time.

#include <optional>
#include <string>
#include <vector>

namespace glossa::graph {

struct Policy {
  int max_path_length = 6;
  // Procedures and functions besides the built-in list: a full name, or a namespace and ".*".
  std::vector<std::string> allowed;
};

// Why the query may not run, in words that tell how to mend it; nothing if it may.
std::optional<std::string> objection(std::string_view cypher, const Policy& policy);

}  // namespace glossa::graph
