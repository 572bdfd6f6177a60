// The spellings of YAML and of WITH EXTENSION.

#include "semantic/definitions.h"

namespace glossa::semantic::definitions {
namespace {

// `table` continues the only table; `top` follows at the top level.
std::string model(const std::string& table, const std::string& top = "") {
  return "name: My Model\ntables:\n  - name: sale\n    base_table: {database: db, schema: s, table: '\"Sale\"'}\n"
         "    time_dimensions: [{name: day, expr: d, data_type: text}]\n    " +
         table + "\n" + top;
}

std::vector<std::string> warning_codes(const std::string& text) {
  Warnings warnings;
  load(text, warnings);
  std::vector<std::string> codes;
  for (const Warning& warning : warnings) codes.push_back(warning.code);
  return codes;
}

TEST(DefinitionYaml, OlderSpellings) {
  const View view = load(model(R"(measures:
      - {name: amount, expr: amt, default_aggregation: 2, data_type: 'NUMBER(9,2) - junk'}
      - {name: total, expr: SUM(amount), default_aggregation: sum}
    columns:
      - {name: town, expr: town, kind: dimension, unique: true, cortex_search_service_name: towns,
         sample_values: [007, 1.50, no], data_type: '???'}
      - {name: paid, expr: paid, kind: time_dimension})",
                               "custom_instructions: Round to cents."));
  EXPECT_EQ(view.name.last(), "My Model");
  EXPECT_EQ(view.tables[0].base.show(), "DB.S.\"Sale\"");
  EXPECT_EQ(view.sql_instructions, "Round to cents.");
  EXPECT_EQ(member(view, "sale.amount").kind, Member::Kind::Fact);
  EXPECT_EQ(member(view, "sale.amount").default_aggregation, Aggregation::Average);
  EXPECT_EQ(member(view, "sale.amount").type.show(), "NUMBER(9,2)");
  EXPECT_EQ(member(view, "sale.total").kind, Member::Kind::Metric);
  EXPECT_EQ(member(view, "sale.town").sample_values, (std::vector<std::string>{"007", "1.50", "no"}));
  EXPECT_EQ(member(view, "sale.town").search_service->name.show(), "TOWNS");
  EXPECT_TRUE(member(view, "sale.day").is_time && member(view, "sale.paid").is_time);
}

TEST(DefinitionYaml, DataOutranksTheDeclaredType) {
  const auto columns = [](const Table&) { return Columns{{"D", {Type::Kind::Date}}}; };
  EXPECT_EQ(member(load(model("")), "sale.day").type.kind, Type::Kind::Text);
  EXPECT_EQ(member(load(model(""), columns), "sale.day").type.kind, Type::Kind::Date);
}

TEST(DefinitionYaml, DefaultsAreValuesUnlessWrittenAsSql) {
  const std::vector<std::array<std::string, 3>> cases{
      {"VARCHAR", "EMEA", "'EMEA'"},
      {"VARCHAR", "\"'EMEA'\"", "'EMEA'"},
      {"VARCHAR", "O'Neil", "'O''Neil'"},
      {"VARCHAR", "CURRENT_ROLE()", "CURRENT_ROLE()"},
      {"DATE", "2026-01-31", "'2026-01-31'"},
      {"DATE", "CURRENT_DATE() - 1", "CURRENT_DATE() - 1"},
      {"NUMBER", "42", "42"},
  };
  for (const auto& [type, written, sql] : cases) {
    const View view = load(model("", "variables:\n  - name: v\n    data_type: " + type + "\n    default: " + written));
    EXPECT_EQ(member(view, "v").text, sql);
  }
}

TEST(DefinitionYaml, NoKeyIsDroppedInSilence) {
  const std::string metric = "metrics:\n      - name: m\n        expr: SUM(amt)\n        ";
  const std::vector<Refusal> refusals{
      {model("", "relationship: []"), "unknown key", "relationship", "did you mean relationships?"},
      {model("primary_keys: {columns: [id]}"), "unknown key", "primary_keys", "primary_key"},
      {model("primary_key: {column: [id]}"), "unknown key", "column", "columns"},
      {model("Metrics: []"), "unknown key", "Metrics", "metrics"},
      {model("relationships: [{name: r}]"), "does not belong in a table", "relationships", "the top level"},
      {model("", "filters: [{name: f, expr: x}]"), "does not belong in the top level", "filters", "a table"},
      {model("", "facts: [{name: f, expr: x}]"), "does not belong in the top level", "facts", "a table"},
      {model("facts: [{name: f, expr: x, non_additive_dimensions: [{dimension: day}]}]"), "does not belong in a fact",
       "non_additive_dimensions", "a metric"},
      {model(metric + "non_additive_dimension: []"), "unknown key", "non_additive_dimension",
       "non_additive_dimensions"},
      {model(metric + "non_additive_by: [day]"), "unknown key", "non_additive_by", "non_additive_dimensions"},
      {model(metric + "private: true"), "unknown key", "private", "access_modifier"},
      {model(metric + "access_modifier: secret"), "not a value", "secret", "private_access"},
      {model(metric + "non_additive_dimensions: [{dimension: day, sort_direction: down}]"), "not a value", "down"},
      {model(metric + "filter: {expr: amt > 0}"), "not supported", "filter"},
      {model("dimensions: [{name: x, expression: x}]"), "unknown key", "expression", "expr"},
      {model("dimensions: [{name: x, expr: x, access_modifier: private_access}]"), "cannot be private", "x"},
      {model("dimensions:\n      - name: x\n        expr: UPPER(a b)"), "expected", "b"},
      {model("facts: [{name: f, expr: SUM(amt)}]"), "one value is needed", "SUM(amt)", "make it a metric"},
      {model("unique_keys: [a, b]"), "list of columns", "a"},
      {model("", "imports: [{name: other}]"), "IMPORTS is not supported", "imports"},
      {model("", "facts: [{name: f, expr: SUM(x), lod_dimension_type: fixed}]"), "level-of-detail",
       "lod_dimension_type"},
      {model("", "verified_queries: [{question: q, sql: SELECT 1}, {question: q, sql: SELECT 1}]"), "same question",
       "q"},
  };
  for (const Refusal& refusal : refusals) check_refused(refusal.text, refusal);
}

TEST(DefinitionYaml, Warnings) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {model("", "owner: finance"), "unknown_key"},
      {model("filters: [{name: big, expr: SUM(amt) > 5}]"), "unusable_filter"},
      {model("filters: [{name: ' ', expr: x}]"), "unusable_filter"},
      {model("facts: [{name: a, expr: a, synonyms: [sum]}, {name: b, expr: b, synonyms: [Sum]}]"), "shared_synonym"},
      {model("", "verified_queries: [{question: q, sql: SELECT FROM}]"), "unusable_verified_query"},
  };
  for (const auto& [text, code] : cases) EXPECT_EQ(warning_codes(text), std::vector{code}) << text;
  EXPECT_TRUE(warning_codes(model("filters: [{name: day, expr: day > '2020'}]")).empty());
}

TEST(DefinitionYaml, TheExtensionIsMerged) {
  Warnings warnings;
  const View view = load(R"(CREATE SEMANTIC VIEW v TABLES (sale) DIMENSIONS (sale.day AS d, sale."Town" AS town)
    WITH EXTENSION (CA = '{"tables": [{"name": "sale", "time_dimensions": [{"name": "Day"}, {"name": "gone"}],
      "dimensions": [{"name": "TOWN", "sample_values": ["St \\"A\\" \\ud83d\\ude00", 7], "is_enum": true}],
      "filters": [{"name": "in ayr", "expr": "town = ''Ayr''"}]}],
      "verified_queries": [{"name": "n", "question": "q", "sql": "SELECT 1", "verified_at": 1758594395}],
      "module_custom_instructions": {"question_categorization": "Be strict."}, "editor": {"zoom": 2}}'))",
                         warnings);
  EXPECT_TRUE(member(view, "sale.day").is_time);
  EXPECT_EQ(member(view, "sale.\"Town\"").sample_values, (std::vector<std::string>{"St \"A\" 😀", "7"}));
  EXPECT_EQ(member(view, "sale.\"in ayr\"").text, "town = 'Ayr'");
  EXPECT_EQ(view.verified_queries.at(0).verified_at, 1758594395);
  EXPECT_EQ(view.question_instructions, "Be strict.");
  EXPECT_TRUE(view.extension.contains("zoom"));
  ASSERT_EQ(warnings.size(), 1U);
  EXPECT_TRUE(warnings[0].message.contains("SALE.GONE"));
}

}  // namespace
}  // namespace glossa::semantic::definitions
