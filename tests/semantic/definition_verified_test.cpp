#include "semantic/definitions.h"
#include "semantic/verified.h"
#include "sql/render.h"

namespace glossa::semantic::definitions {
namespace {

std::optional<Columns> data(const Table&) {
  return Columns{{"ID"}, {"SHOP_ID"}, {"AMT"}, {"COST"}, {"MONTH"}, {"TOWN"}};
}

std::string tidy(const sql::QueryPtr& query) { return sql::render(*query, sql::Dialect::Snowflake); }

void check(const View& view, const std::string& written, const std::string& meant) {
  EXPECT_EQ(tidy(verified_sql(view, {.name = "q", .sql = written})), tidy(sql::parse_query(Source("meant", meant))))
      << written;
}

TEST(VerifiedSql, ReadsLogicalTables) {
  const View view =
      load(R"(CREATE SEMANTIC VIEW d.s.trade TABLES (sale AS d.s.sales, shop AS d.s.shops PRIMARY KEY (id))
    RELATIONSHIPS (sale (shop_id) REFERENCES shop)
    FACTS (sale.amount AS amt * 2, PRIVATE sale.cost AS cost) DIMENSIONS (shop.town AS town))",
           data);
  const std::string amounts = "WITH __sale AS (SELECT sale.amt * 2 AS amount FROM d.s.sales AS sale) ";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"SELECT SUM(amount) AS a FROM __sale", amounts + "SELECT SUM(amount) AS a FROM __sale AS __sale"},
      {"SELECT sale.amount FROM sale;", amounts + "SELECT sale.amount FROM __sale AS sale"},
      {"SELECT * FROM \"sale\" AS s", amounts + "SELECT * FROM __sale AS s"},
      {"SELECT (SELECT MAX(amount) AS m FROM sale) AS m",
       amounts + "SELECT (SELECT MAX(amount) AS m FROM __sale AS sale) AS m"},
      // A private fact is not offered, nor the column that it hides; an alias is not taken for a column.
      {"SELECT amount AS month, cost FROM sale ORDER BY month",
       amounts + "SELECT amount AS month, cost FROM __sale AS sale ORDER BY month"},
      {"WITH sale AS (SELECT amount FROM sale) SELECT amount FROM sale",
       amounts + ", sale AS (SELECT amount FROM __sale AS sale) SELECT amount FROM sale"},
      {"WITH __sale AS (SELECT amt FROM sales) SELECT amt FROM __sale",
       "WITH __sale AS (SELECT amt FROM d.s.sales) SELECT amt FROM __sale"},
      {"SELECT COUNT(*) AS n FROM shop",
       "WITH __shop AS (SELECT TRUE AS present FROM d.s.shops) SELECT COUNT(*) AS n FROM __shop AS shop"},
      {"SELECT town FROM sale a JOIN shop b ON a.shop_id = b.id",
       "WITH __sale AS (SELECT sale.shop_id FROM d.s.sales AS sale), __shop AS (SELECT shop.town, shop.id FROM "
       "d.s.shops "
       "AS shop) SELECT town FROM __sale a JOIN __shop b ON a.shop_id = b.id"},
      {"SELECT town FROM trade", "SELECT town FROM d.s.trade"},
      {"SELECT x FROM other.place", "SELECT x FROM other.place"},
  };
  for (const auto& [written, meant] : cases) check(view, written, meant);
}

TEST(VerifiedSql, AViewOfOneTableStandsForIt) {
  const View view = load("CREATE SEMANTIC VIEW costs TABLES (t) DIMENSIONS (t.place AS town)", data);
  check(view, "SELECT place FROM costs", "WITH __t AS (SELECT t.town AS place FROM t) SELECT place FROM __t AS costs");
}

}  // namespace
}  // namespace glossa::semantic::definitions
