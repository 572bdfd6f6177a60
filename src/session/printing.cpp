#include "session/printing.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/yaml_write.h"
#include "sql/render.h"

namespace glossa::session {

std::string spell(const Name& name) {
  return sql::render(sql::Expr{.kind = sql::Expr::Kind::Column, .name = name}, sql::Dialect::Snowflake);
}

std::string spell(const Column& column) {
  // In a list of columns, these would start a constraint.
  constexpr std::array kOpeners = {"CONSTRAINT", "FOREIGN", "PRIMARY", "REFERENCES"};
  const bool opens = std::ranges::contains(kOpeners, column.name);
  return (opens ? quote_identifier(column.name) : spell(Name{{column.name}})) + " " +
         sql::render(column.type, sql::Dialect::Snowflake);
}

std::string spell_list(const std::vector<std::string>& identifiers) {
  std::vector<std::string> spelled;
  spelled.reserve(identifiers.size());
  for (const std::string& identifier : identifiers) spelled.push_back(spell(Name{{identifier}}));
  return fmt::format("({})", fmt::join(spelled, ", "));
}

std::string spell_text(std::string_view text) { return sql::quote_string(text, sql::Dialect::Snowflake); }

std::string spell_document(std::string_view text) {
  return text.contains("$$") || text.ends_with('$') ? spell_text(text) : fmt::format("$${}$$", text);
}

std::string specification_clause(const std::string& json) {
  return "\nFROM SPECIFICATION " + spell_document("\n" + write_yaml(parse_yaml({"specification", json})));
}

std::string create_clause(const catalog::Snapshot& snapshot, const catalog::Object& object) {
  return fmt::format("CREATE {} {}", info(object.kind).keyword, spell(snapshot.name_of(object)));
}

std::string comment_clause(const catalog::Object& object) {
  return object.comment.empty() ? "" : " COMMENT = " + spell_text(object.comment);
}

std::string print_specified(const catalog::Snapshot& snapshot, const catalog::Object& object) {
  return create_clause(snapshot, object) + comment_clause(object) + specification_clause(object.body);
}

}  // namespace glossa::session
