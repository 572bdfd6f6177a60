#include "sql/render.h"

#include "base/error.h"
#include "sql/dialects/writer.h"

namespace glossa::sql {
namespace {

const DialectRules& rules(Dialect dialect) {
  if (dialect != Dialect::Snowflake) throw unsupported("this dialect");
  return kSnowflakeRules;
}

}  // namespace

std::string render(const Query& query, Dialect dialect) { return rules(dialect).query(query); }
std::string render(const Expr& expr, Dialect dialect) { return rules(dialect).expression(expr); }
std::string render(Type type, Dialect dialect) { return rules(dialect).type(type); }
std::string quote_string(std::string_view text, Dialect dialect) { return rules(dialect).string(text); }

}  // namespace glossa::sql
