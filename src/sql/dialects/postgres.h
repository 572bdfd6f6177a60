#pragma once

#include "sql/ast.h"

namespace glossa::sql {

// What the SQL for PostgreSQL depends on. Dialect::Postgres stands for these defaults.
struct PostgresServer {
  int version = 17;
  bool is_utf8 = true;
  std::string letters = "pg_c_utf8";  // a collation that knows the cases of all letters
};

std::string render(const Query& query, const PostgresServer& server);

}  // namespace glossa::sql
