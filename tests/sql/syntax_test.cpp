#include <gtest/gtest.h>

#include "sql/parser.h"
#include "sql/render.h"
#include "sql/tree.h"

namespace glossa::sql {
namespace {

// `text` is printed as `expected`, or as itself, and that reads back as the same tree.
void check(const std::string& text, const std::string& expected = "") {
  const ExprPtr tree = parse_expression(Source("test", text));
  const std::string printed = render(*tree, Dialect::Snowflake);
  EXPECT_EQ(printed, expected.empty() ? text : expected);
  EXPECT_TRUE(same(*tree, *parse_expression(Source("test", printed)))) << text;
}

TEST(Syntax, PrintsOnlyTheParenthesesNeeded) {
  check("((a + b)) * c - (d - e) + (f * g)", "(a + b) * c - (d - e) + f * g");
  check("(a and (b and c)) or not (d or e)", "a AND b AND c OR NOT (d OR e)");
  check("(a = b) = c");
  check("a || (b + 1)");
  check("- -1 - -a", "-(-1) - -a");
  check("not a is null and not b in (1)", "a IS NOT NULL AND b NOT IN (1)");
  check("a NOT BETWEEN 1 AND 2 AND b ILIKE 'x!%' ESCAPE '!'");
}

TEST(Syntax, ReadsLiteralsAndNames) {
  check(R"('it''s \'\u00e9\x41\101\q\n')", R"('it''s ''éAAq\n')");
  check(R"($$a\b'$$)", R"('a\\b''')");
  check("1e3 + .50 + 1.5e-2 + 007 + 1e300", "1000 + 0.50 + 0.015 + 7 + 1e+300");
  check("DATE '2024-02-29' < TIMESTAMP '2024-03-01 10:00:00'");
  check(R"(t."ORDER" + "MiXed" + "PLAIN" + t.select)", R"(t."ORDER" + "MiXed" + plain + t."SELECT")");
  check("a /* b */ -- c\n + 1 // d", "a + 1");
}

TEST(Syntax, DesugarsIntoCalls) {
  check(R"(v:"a b".Key[0]::string)", "v['a b'].Key[0]::VARCHAR");
  check("extract(yy from d) + datediff(mm, a, b)", "DATE_PART('year', d) + DATEDIFF('month', a, b)");
  check("case a when 1 then 2 end", "CASE WHEN a = 1 THEN 2 END");
  check("a like any ('x', 'y')", "a LIKE 'x' OR a LIKE 'y'");
  check("{'a': [1]}", "OBJECT_CONSTRUCT('a', ARRAY_CONSTRUCT(1))");
  check("d + interval '1 yr, 2 d'", "d + (INTERVAL '1 year' + INTERVAL '2 days')");
  check("a > all (select 1)", "NOT (a <= ANY (SELECT 1))");
  check("LAG(a, 1) IGNORE NULLS OVER (PARTITION BY EXCLUDING b ORDER BY c DESC NULLS LAST)");
  check("sum(a) over (order by b rows 2 preceding)",
        "SUM(a) OVER (ORDER BY b ROWS BETWEEN 2 PRECEDING AND CURRENT ROW)");
  check("LISTAGG(DISTINCT a, ',') WITHIN GROUP (ORDER BY a)");
}

TEST(Syntax, ReadsQueries) {
  check("(WITH RECURSIVE c (n) AS (SELECT 1 UNION ALL SELECT n FROM c) SELECT * FROM c ORDER BY 1 LIMIT 2 OFFSET 1)");
  check("((select 1) union select 2 intersect select 3)", "(SELECT 1 UNION (SELECT 2 INTERSECT SELECT 3))");
  check("(SELECT * EXCLUDE (a, b) RENAME (c AS d) FROM t LEFT JOIN (u JOIN v USING (k)) ON TRUE)");
  check("(select top 3 a b from t x, lateral flatten(input => x.v) f order by a)",
        "(SELECT a AS b FROM t AS x, TABLE(flatten(input => x.v)) AS f ORDER BY a LIMIT 3)");
  check("(SELECT a FROM t GROUP BY GROUPING SETS((a, b), ()), ROLLUP(c) HAVING a QUALIFY b)");
  check("(select * from semantic view(v metrics (a, t.b c) dimensions (d) where e variables x = 1))",
        "(SELECT * FROM SEMANTIC_VIEW(v METRICS a, t.b AS c DIMENSIONS d WHERE e VARIABLES x => 1))");
  check("(SELECT * FROM t PIVOT (SUM(a) FOR b IN ('x' AS x, 'y')) AS p)");
}

TEST(Syntax, AScriptKeepsTheStatementsBeforeABrokenOne) {
  const Source source("test", "select ';';; select 2; select 'x");
  std::vector<Parser> script = Parser::script(source);
  ASSERT_EQ(script.size(), 3U);
  EXPECT_EQ(render(*script[1].query(), Dialect::Snowflake), "SELECT 2");
  EXPECT_THROW(script[2].query(), Error);
  EXPECT_TRUE(ends_statement("select 1; -- done"));
  EXPECT_FALSE(ends_statement("select 1; select ';"));
}

}  // namespace
}  // namespace glossa::sql
