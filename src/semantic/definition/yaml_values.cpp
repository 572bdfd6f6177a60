#include "semantic/definition/yaml_values.h"

#include "base/number.h"
#include "base/text.h"
#include "sql/render.h"
#include "sql/tree.h"

namespace glossa::semantic {

Reference reference(const Yaml& node) {
  const std::string_view label = trim(node.text());
  if (label.empty()) throw invalid("this name is blank", node.span).hint("write a name here");
  std::string name = identifier_from_label(label);
  return {name, node.span, label.starts_with('"') ? name : std::string(label)};
}

std::vector<Reference> references(const Yaml& node) {
  if (node.kind == Yaml::Kind::Scalar) return {reference(node)};
  std::vector<Reference> found;
  for (const Yaml& item : node.items()) found.push_back(reference(item));
  return found;
}

Name qualified_name(const Yaml& node, std::string_view last, const Name& nearby) {
  const auto given = [&](std::string_view key) { return !trim(node.text(key)).empty(); };
  Name name{.span = node.require(last).span};
  if (given("database")) name.parts.push_back(reference(node.require("database")).name);
  if (given("database") && !given("schema") && nearby.parts.size() > 1) {
    name.parts.push_back(nearby.parts[nearby.parts.size() - 2]);
  } else if (given("database") || given("schema")) {
    name.parts.push_back(reference(node.require("schema")).name);
  }
  name.parts.push_back(reference(node.require(last)).name);
  return name;
}

std::vector<std::string> synonyms(const Yaml& owner) {
  std::vector<std::string> found = owner.texts("synonyms");
  std::erase_if(found, [](const std::string& synonym) { return trim(synonym).empty(); });
  return found;
}

std::string default_as_sql(const std::string& text, Type type) {
  const bool is_text = type.kind == Type::Kind::Text || type.kind == Type::Kind::Time;
  if (!is_text && !(type.has_date() && Timestamp::parse(text))) return text;
  try {
    const auto is_column = [](const sql::Expr& part) { return part.kind == sql::Expr::Kind::Column; };
    const bool could_be_sql = text.contains('\'') || text.contains("()") || text.contains("::");
    if (could_be_sql && !sql::contains(*sql::parse_expression(Source("default", text)), is_column)) return text;
  } catch (const Error&) {
    return sql::quote_string(text, sql::Dialect::Snowflake);
  }
  return sql::quote_string(text, sql::Dialect::Snowflake);
}

std::int64_t whole_number(const Yaml& node) {
  if (const auto number = parse_count<std::int64_t>(trim(node.text()))) return *number;
  throw invalid("'" + node.key + "' must be a whole number of seconds", node.span).hint("write only digits");
}

}  // namespace glossa::semantic
