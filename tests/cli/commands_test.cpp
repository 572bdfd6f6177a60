#include <gtest/gtest.h>

#include "cli/real_program.h"

namespace glossa {
namespace {

namespace fs = std::filesystem;

TEST(Commands, SqlPrintsOneJsonLineAStatementInAPrivateHome) {
  const Program glossa;
  const Finished run =
      glossa.run({"--format", "json", "sql"},
                 "SELECT 1.50 AS a, DATE '2026-01-02' AS \"b c\", NULL AS n; SELECT PARSE_JSON('[1]') v");
  EXPECT_EQ(run.out,
            "{\"columns\":[\"A\",\"b c\",\"N\"],\"rows\":[[1.50,\"2026-01-02\",null]]}\n"
            "{\"columns\":[\"V\"],\"rows\":[[[1]]]}\n");
  EXPECT_EQ(fs::status(glossa.home).permissions(), fs::perms::owner_all);
}

TEST(Commands, CsvKeepsTextFromBecomingAFormula) {
  EXPECT_EQ(Program().run({"sql", "SELECT '=1+1' a, -2 b, 'x,\"y' c, '' d, NULL e", "--format", "csv"}).out,
            "A,B,C,D,E\n'=1+1,-2,\"x,\"\"y\",\"\",\n");
}

TEST(Commands, ExitStatusTellsErrorsFromWrongUsage) {
  const Program glossa;
  const std::string script = glossa.folder.write("bad.sql", "SELECT 1;\nSELECT (1 +;\n");
  const Finished bad = glossa.run({"sql", "-f", script});
  EXPECT_EQ(bad.status, 1);
  EXPECT_TRUE(bad.err.contains("bad.sql:2:") && bad.err.contains('^') && bad.err.contains("hint: ")) << bad.err;
  EXPECT_EQ(glossa.run({"sql", "SELECT 1", "--role", "nobody"}).status, 1);
  EXPECT_EQ(glossa.run({"ask", "anything", "--format", "json"}).json()["outcome"], "error");
  for (const Program::Arguments& usage : std::vector<Program::Arguments>{
           {}, {"frobnicate"}, {"load", "a.csv"}, {"ask", "q", "--now", "soon"}, {"sql", "--format", "xml"}}) {
    EXPECT_EQ(glossa.run(usage).status, 2);
  }
}

TEST(Commands, APlanChangesNothing) {
  const Program glossa;
  const std::string script = glossa.folder.write("p.sql", "CREATE DATABASE d; CREATE TABLE t (a INT);");
  EXPECT_EQ(glossa.json({"apply", script, "--plan"})["rows"].size(), 3U);
  EXPECT_TRUE(glossa.json({"sql", "SHOW DATABASES"})["rows"].empty());
  EXPECT_TRUE(fs::is_empty(glossa.home + "/tables"));
}

TEST(Commands, CheckAndDriftFailForCi) {
  const Program glossa;
  EXPECT_EQ(glossa.run({"check", "examples"}).status, 0);
  EXPECT_EQ(glossa.run({"check", glossa.folder.write("v.sql", "CREATE SEMANTIC VIEW v TABLES (t)")}).status, 1);
  glossa.run({"demo", "--home", glossa.home});
  EXPECT_EQ(glossa.json({"drift"})["blockers"], 0);
  glossa.run({"sql", R"sql(CALL SYSTEM$UPDATE_ONTOLOGY_TERM('Gross Revenue', '{"formula": "SUM(order_cost)"}'))sql"});
  EXPECT_EQ(glossa.run({"drift"}).status, 1);
}

TEST(Commands, AnExportedTableIsSafeInASpreadsheetAndImportsAsItself) {
  const Program glossa;
  const std::string terms =
      glossa.folder.write("t.csv", "name,description,synonyms,see also\nA,=1+1,\"x, y; z\",@B\n@B,b,,\n");
  glossa.json({"ontology", "import", terms, "--plan"});
  EXPECT_EQ(glossa.run({"ontology", "export"}).out, "domains: []\n");
  glossa.json({"ontology", "import", terms, "--approve"});
  const std::string csv = glossa.run({"ontology", "export", "--format", "csv"}).out;
  EXPECT_TRUE(csv.contains(",'=1+1,") && csv.contains(",'@B,")) << csv;
  const Json again = glossa.json({"ontology", "import", glossa.folder.write("again.csv", csv)})["rows"];
  ASSERT_EQ(again.size(), 3U);
  for (const Json& row : again) EXPECT_EQ(row[0], "reuse") << row;

  glossa.json({"apply", glossa.folder.write("links.yaml", R"(
domain: Core
nodes:
  - name: C
    relationships: [{type: CUSTOM, label: 'replaces, "in part"', target: A}]
    representations:
      - {semantic_view: d.s.v, member: t.m, role: DESCRIBES}
      - {table: d.s.t, column: '"Post Code"'}
      - {dashboard: "https://example.com/a?b=1"})")});
  const std::string linked = glossa.run({"ontology", "export", "--format", "csv"}).out;
  const Program other;
  other.json({"ontology", "import", other.folder.write("linked.csv", linked), "--approve"});
  EXPECT_EQ(other.run({"ontology", "export", "--format", "csv"}).out, linked);
  EXPECT_TRUE(linked.contains("Post Code") && linked.contains("in part")) << linked;
}

TEST(Demo, ShowsEachKindOfReplyAndSuggestsCommandsThatWork) {
  const Program glossa;
  const Finished demo = glossa.run({"demo", "--home", glossa.home});
  ASSERT_EQ(demo.status, 0) << demo.err;
  for (const char* part : {"Definition: Finance.Net Revenue", "SELECT", "Sales.Active Customer (TERM)",
                           "Which do you mean?", "I can't compute Finance.Customer Lifetime Value", "Next, try:"}) {
    EXPECT_TRUE(demo.out.contains(part)) << part << " is not in\n" << demo.out;
  }
  int suggested = 0;
  for (std::size_t at = 0; (at = demo.out.find(" ask \"", at)) != std::string::npos; ++suggested) {
    at += 6;
    EXPECT_EQ(glossa.json({"ask", demo.out.substr(at, demo.out.find('"', at) - at)})["outcome"], "answer");
  }
  EXPECT_GT(suggested, 0);
  EXPECT_EQ(glossa.run({"demo", "--home", glossa.home}).out, demo.out);
}

TEST(Demo, TheSqlOfAnAnswerGivesItsRowsAndAConversationKeepsItsThread) {
  const Program glossa;
  glossa.run({"demo", "--home", glossa.home});
  const Json answer = glossa.json({"ask", "net revenue by segment in 2026"});
  EXPECT_EQ(glossa.json({"sql", answer["sql"]})["rows"], answer["rows"]);
  EXPECT_TRUE(glossa.run({"ask"}, "margin in 2026\nFinance\n").out.contains("Definition: Finance.Margin"));
  EXPECT_EQ(glossa.json({"search", "object", "margin", "--types=business-ontology", "--role", "sales_team"}).size(),
            1U);
}

}  // namespace
}  // namespace glossa
