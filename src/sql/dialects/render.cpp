#include "sql/render.h"

#include <array>

#include "sql/dialects/writer.h"

namespace glossa::sql {
namespace {

const DialectRules& rules(Dialect dialect) {
  static constexpr std::array kRules = {&kSnowflakeRules, &kDuckDbRules, &kDuckDbWideRules,
                                        &kPostgresRules,  &kTrinoRules,  &kRemoteSnowflakeRules};
  return *kRules.at(static_cast<std::size_t>(dialect));
}

}  // namespace

std::string render(const Query& query, Dialect dialect) { return rules(dialect).query(query); }
std::string render(const Expr& expr, Dialect dialect) { return rules(dialect).expression(expr); }
std::string render(Type type, Dialect dialect) { return rules(dialect).type(type); }
std::string quote_string(std::string_view text, Dialect dialect) { return rules(dialect).string(text); }

}  // namespace glossa::sql
