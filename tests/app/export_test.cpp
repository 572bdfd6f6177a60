// The catalog as files, and back.

#include "project/export.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "app/test_home.h"
#include "base/json.h"
#include "ontology/link.h"

namespace glossa {
namespace {

using catalog::Kind;
using session::Context;

// Every kind of object, with names and texts that need quoting. LONER is a role that ACCOUNTADMIN does not inherit.
constexpr const char* kEverything = R"sql(
CREATE ROLE clerk COMMENT = 'it''s \\ a $$ role'; CREATE ROLE "loner/../x"; GRANT ROLE clerk TO ROLE sysadmin;
CREATE WAREHOUSE small WAREHOUSE_SIZE = XSMALL STATEMENT_TIMEOUT_IN_SECONDS = 30;
ALTER WAREHOUSE default_wh SET MAX_CONCURRENCY_LEVEL = 3;
CREATE USER ann PASSWORD = 'never-in-a-file' DEFAULT_ROLE = clerk DEFAULT_NAMESPACE = shop.mart EMAIL = 'a@b.example';
CREATE USER gone DISABLED = TRUE; GRANT ROLE clerk TO USER ann; ALTER USER ann ADD PAT laptop;
USE SCHEMA shop.mart; COMMENT ON TABLE sales IS 'Loaded';
CREATE TABLE "Odd ""name""" ("select" INT NOT NULL, "PRIMARY" VARCHAR DEFAULT 'x' || 'y', at TIMESTAMP_TZ, v VARIANT);
CREATE TABLE "odd ""name""" (n NUMBER(7,3));
CREATE VIEW b AS SELECT 1 AS n; CREATE VIEW a (m) COMMENT = 'On b' AS SELECT n FROM b -- why
;
CREATE FUNCTION twice(n INT DEFAULT 1) RETURNS INT COMMENT = 'Doubles' AS 'n * 2 + LENGTH(''$$'')';
CREATE ROW ACCESS POLICY mine AS (r VARCHAR) RETURNS BOOLEAN -> r IN (SELECT region FROM sales WHERE amount > twice());
CREATE MASKING POLICY round_off AS (v NUMBER, r VARCHAR) RETURNS NUMBER -> IFF(r = 'North', v, 0) COMMENT = 'Coarse';
ALTER TABLE sales ADD ROW ACCESS POLICY mine ON (region);
ALTER TABLE sales MODIFY COLUMN id SET MASKING POLICY round_off USING (id, region);
CREATE SEMANTIC VIEW takings TABLES (sales) DIMENSIONS (sales.region AS region) METRICS (sales.total AS SUM(amount));
CREATE SEMANTIC VIEW tagged TABLES (sales) METRICS (sales.total AS SUM(amount));
ALTER SEMANTIC VIEW tagged SET TAG tier = 'gold'; ALTER SEMANTIC VIEW tagged SET COMMENT = 'Altered';
CALL SYSTEM$CREATE_SEMANTIC_VIEW_FROM_YAML('shop.public', $$# Kept as written
name: afar
tables: [{name: s, base_table: {database: shop, schema: mart, table: sales}, metrics: [{name: n, expr: COUNT(*)}]}]
$$);
CREATE SECURE AGENT helper PROFILE = '{"display_name": "Help"}' FROM SPECIFICATION $$
instructions: {response: "Say: 'no'\nand # more", sample_questions: [{question: "2024"}]}
orchestration: {budget: {seconds: 30}}
tools: [tool_spec: {type: cortex_analyst_text_to_sql, name: data}]
tool_resources: {data: {semantic_view: takings}}
$$;
CREATE STAGE models; SELECT SYSTEM$PUT_STAGE_FILE('@models/a b/m.yaml', 'name: $$');
CREATE SECRET key TYPE = GENERIC_STRING SECRET_STRING = 'never-in-a-file';
CREATE SECRET login TYPE = OAUTH2 OAUTH_CLIENT_ID = 'me' OAUTH_CLIENT_SECRET = 'never-in-a-file'
  OAUTH_TOKEN_ENDPOINT = 'https://id.example/token' OAUTH_SCOPES = ('a', 'b');
CREATE CONNECTION model TYPE = OPENAI MODEL = 'm' SECRET = key MAX_TOKENS = 99 CONFIRM_GUESSES = TRUE;
CREATE CONNECTION desk TYPE = MCP URI = 'https://desk.example/mcp' SECRET = login;
CREATE EXTERNAL MCP SERVER desk DISPLAY_NAME = 'Desk' CONNECTION = desk;
CREATE MCP SERVER own FROM SPECIFICATION $$ tools: [{name: sql, type: SYSTEM_EXECUTE_SQL}] $$;
CREATE CORTEX CONTEXT money FROM SPECIFICATION $$ domains: [Finance] $$;
CREATE EVAL SUITE "SELECT" FOR AGENT helper AS '{"question": "total in $$", "rows": [[30]]}';
ALTER EVAL SUITE "SELECT" ADD CASES '{"question": "total by region"}';
CREATE CONNECTION far TYPE = SNOWFLAKE URI = 'https://far.example' SECRET = key;
CREATE EXTERNAL AGENT outside CONNECTION = far QUERY = 'SELECT ''a'' FROM log' COMMENT = 'Elsewhere'
  SEMANTIC_VIEWS = ('a.b."c"', '@a.b.c/m.yaml') PRICE_PER_1000_MESSAGES = 67.5;
CREATE EXTERNAL AGENT bare; GRANT OPERATE ON EXTERNAL AGENT outside TO ROLE clerk;
CREATE SEMANTIC VIEW taught TABLES (sales) METRICS (sales.total AS SUM(amount));
ALTER ACCOUNT SET TIMEZONE = 'Europe/Lisbon' FISCAL_YEAR_START_MONTH = 4 DEFAULT_MODEL = model
  TURN_RETENTION_DAYS = 30;
GRANT USAGE ON DATABASE shop TO ROLE public; GRANT USAGE ON SCHEMA mart TO ROLE public;
GRANT SELECT ON TABLE sales TO ROLE clerk WITH GRANT OPTION; GRANT SELECT ON FUTURE VIEWS IN SCHEMA mart TO ROLE clerk;
GRANT USAGE ON FUNCTION twice TO ROLE clerk; GRANT APPLY ON ROW ACCESS POLICY mine TO ROLE clerk;
GRANT CREATE ROLE ON ACCOUNT TO ROLE clerk; GRANT READ ON ONTOLOGY DOMAIN "Sales & more" TO ROLE clerk;
GRANT APPLICATION ROLE snowflake.cortex_analyst_requests_viewer TO ROLE clerk;
REVOKE DATABASE ROLE snowflake.cortex_user FROM ROLE public; GRANT DATABASE ROLE snowflake.cortex_user TO ROLE clerk;
GRANT OWNERSHIP ON VIEW b TO ROLE "loner/../x"; GRANT OWNERSHIP ON AGENT helper TO ROLE "loner/../x";
GRANT OWNERSHIP ON SCHEMA shop.public TO ROLE "loner/../x"; GRANT OWNERSHIP ON WAREHOUSE small TO ROLE clerk;
)sql";

constexpr const char* kDomains = R"(
domains:
  - name: Finance
    description: Money
    nodes:
      - name: Total
        kind: metric
        formula: SUM(amount)
        synonyms: [takings]
        relationships: [{type: related_to, target: Sales & more.Region}]
        representations: [{table: shop.mart.sales, column: amount}]
      - {name: Old, status: deprecated}
      - {name: Idea, status: draft}
  - name: Sales & more
    parent: Finance
    nodes: [{name: Region, relationships: [{type: classifies, target: Finance.Total}]}]
)";

void load_sales(TestHome& test) {
  test.load({test.folder.write("sales.csv", "id,region,amount\n1,North,10\n2,South,20\n")}, {{{"SHOP", "MART"}}});
}

std::vector<project::ExportedFile> export_to(TestHome& test, const std::string& folder) {
  Context context(test.home.services(), {}, Context::Mode::Read);
  const std::vector<project::ExportedFile> files = project::export_catalog(context);
  project::write_export(files, folder, false);
  return files;
}

// Straight from the catalog, so that what the export forgets shows as a difference.
std::set<std::string> inventory(TestHome& test) {
  const catalog::Lease lease = test.home.services().catalog.read();
  const catalog::Snapshot& snapshot = *lease.snapshot;
  const auto name = [&](catalog::Id id) { return id == 0 ? "" : snapshot.name_of(snapshot.at(id)).show(); };
  std::set<std::string> lines;
  for (const auto& [id, object] : snapshot.objects()) {
    if (object.kind == Kind::Token) continue;
    auto body = nlohmann::json::parse(object.body);
    for (const char* key : {"DEFAULT_MODEL", "parent", "policy"}) {
      if (body.contains(key)) body[key] = name(body[key]);
    }
    for (const char* key : {"sealed", "PASSWORD", "writers", "modified"}) body.erase(key);
    if (object.kind == Kind::Stage) body.front().erase("modified");
    // In a file, a case that ALTER added is one like the others.
    if (object.kind == Kind::EvalSuite) {
      for (auto& one : body["cases"]) one.erase(2);
    }
    if (object.kind == Kind::SemanticView) {
      Context context(test.home.services(), {}, Context::Mode::Read);
      body = project::definition_of(context.services().registry, snapshot, object);
    }
    const std::string title = object.kind == Kind::Link ? show(ontology::read_link(snapshot, object)) : name(id);
    lines.insert(fmt::format("{} {} of {}: {} {}", info(object.kind).keyword, title, name(object.owner), object.comment,
                             body.dump()));
  }
  for (const catalog::Grant* grant : snapshot.grants()) {
    lines.insert(fmt::format("{} on {} to {} {}", grant->privilege, name(grant->object), name(grant->grantee),
                             grant->grant_option));
  }
  return lines;
}

std::vector<std::string> differences(const std::set<std::string>& a, const std::set<std::string>& b) {
  std::vector<std::string> lines;
  std::ranges::set_symmetric_difference(a, b, std::back_inserter(lines));
  return lines;
}

TEST(Export, GivesTheSameCatalogAgain) {
  TestHome first;
  load_sales(first);
  first.apply({first.folder.write("words.yaml", kDomains)});
  first.apply({first.folder.write("rule.yaml", "domain: Finance\nseparate_approver: true\n")});
  first.sql(kEverything);
  first.home.ask({}, {.view = Name{{"TAUGHT"}}}, "total", 0);
  first.sql("SELECT SYSTEM$VERIFY_TURN(1)");
  for (const catalog::KindInfo& kind : catalog::kinds()) {
    EXPECT_FALSE(first.home.services().catalog.read().snapshot->all(kind.kind).empty()) << "make a " << kind.keyword;
  }
  const std::string folder = first.folder / "export";
  const std::vector<project::ExportedFile> files = export_to(first, folder);
  for (const project::ExportedFile& file : files) {
    EXPECT_FALSE(file.text.contains("never-in-a-file") || file.text.contains("argon")) << file.text;
  }
  EXPECT_TRUE(std::ranges::any_of(files, [](const auto& file) { return file.text.contains("TURN_1"); }));
  const std::set<std::string> original = inventory(first);
  EXPECT_EQ(show_rows(first.apply({folder}, true).result), "");
  EXPECT_EQ(differences(inventory(first), original), std::vector<std::string>());

  TestHome second;
  load_sales(second);
  second.apply({folder});
  EXPECT_EQ(differences(inventory(second), original), std::vector<std::string>());
  EXPECT_EQ(show_rows(second.apply({folder}, true).result), "");
  const std::vector<project::ExportedFile> again = export_to(second, second.folder / "export");
  ASSERT_EQ(again.size(), files.size());
  for (std::size_t i = 0; i < files.size(); ++i) EXPECT_EQ(again[i].text, files[i].text);
}

// An exported file that is as the catalog has it is not run, so this changes each by a comment.
TEST(Export, ChangesNothingEvenWhenItsFilesAreRun) {
  TestHome test;
  load_sales(test);
  test.apply({test.folder.write("words.yaml", kDomains)});
  test.sql(std::string(kEverything) + R"(GRANT ROLE "loner/../x" TO ROLE sysadmin)");
  const std::set<std::string> original = inventory(test);
  for (const project::ExportedFile& file : export_to(test, test.folder / "export")) {
    test.folder.write("export/" + file.path, file.text + (file.path.ends_with(".sql") ? "-- run\n" : "# run\n"));
  }
  // The views are stored as the text that was applied, and the suite's added case is now its file's.
  EXPECT_EQ(show_rows(test.apply({test.folder / "export"}).result),
            "update | semantic view | SHOP.MART.TAGGED\nupdate | semantic view | SHOP.PUBLIC.AFAR\n"
            "update | eval suite | SHOP.MART.SELECT\n");
  EXPECT_EQ(differences(inventory(test), original), std::vector<std::string>());
}

}  // namespace
}  // namespace glossa
