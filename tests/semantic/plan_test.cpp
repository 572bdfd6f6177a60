// The SQL that plans show, and the queries that are refused. Results are tested on the engine, in tests/app.

#include "semantic/plan.h"

#include <fmt/format.h>

#include "semantic/definitions.h"
#include "sql/render.h"

namespace glossa::semantic {
namespace {

const View& trade() {
  static const View view = definitions::load(R"(
    CREATE SEMANTIC VIEW trade
      TABLES (shop AS db.s.shops PRIMARY KEY (id), sale AS db.s.sales PRIMARY KEY (id), refund AS db.s.refunds)
      RELATIONSHIPS (sale (shop_id) REFERENCES shop, sold_at AS refund (shop_id) REFERENCES shop,
                     returned_to AS refund (other_id) REFERENCES shop)
      VARIABLES (rate NUMBER)
      FACTS (sale.amount AS amt, PRIVATE sale.margin AS amt - cost)
      DIMENSIONS (shop.town AS town, sale.day AS d)
      METRICS (sale.takings AS SUM(amt), sale.n AS COUNT(*), shop.shops AS COUNT(*), refund.refunds AS COUNT(*),
               refund.repaid USING (sold_at) AS SUM(amt), net AS takings - repaid,
               sale.so_far AS SUM(takings) OVER (ORDER BY day)))");
  return view;
}

std::string query_text(const std::string& lists) { return "SELECT * FROM SEMANTIC_VIEW(v " + lists + ")"; }

Request request(const std::string& lists, const View& view = trade()) {
  const Source source("query", query_text(lists));
  return to_request(view, *sql::parse_query(source)->from->semantic);
}

void check_sql(const Plan& planned, const std::string& expected) {
  const auto shown = [](const sql::QueryPtr& query) { return sql::render(*query, sql::Dialect::Snowflake); };
  EXPECT_EQ(shown(planned.query), shown(sql::parse_query(Source("expected", expected))));
}

TEST(Plan, JoinsOnlyWhatItNeeds) {
  check_sql(plan(trade(), request("DIMENSIONS day METRICS takings, n")),
            "SELECT sale.d AS day, SUM(sale.amt) AS takings, COUNT(*) AS n FROM db.s.sales AS sale GROUP BY sale.d");
  check_sql(plan(trade(), request("DIMENSIONS town METRICS takings WHERE day > 1")), R"(
    SELECT shop.town, SUM(sale.amt) AS takings
    FROM db.s.sales AS sale LEFT JOIN db.s.shops AS shop ON sale.shop_id = shop.id
    WHERE sale.d > 1 GROUP BY shop.town)");
}

TEST(Plan, UsesAnInnerJoinWhereNoRowIsLostByIt) {
  const std::string inner =
      "SELECT shop.town, COUNT(*) AS n FROM db.s.sales AS sale JOIN db.s.shops AS shop ON "
      "sale.shop_id = shop.id ";
  check_sql(plan(trade(), request("DIMENSIONS town METRICS n WHERE town = 'Ayr'")),
            inner + "WHERE shop.town = 'Ayr' GROUP BY shop.town");
  check_sql(plan(trade(), request("DIMENSIONS town METRICS n"), {.always_matches = [](auto) { return true; }}),
            inner + "GROUP BY shop.town");
}

TEST(Plan, LinesUpTablesOnTheirGroups) {
  check_sql(plan(trade(), request("DIMENSIONS town METRICS net")), R"(
    WITH sale_metrics AS (
      SELECT shop.town, SUM(sale.amt) AS takings
      FROM db.s.sales AS sale LEFT JOIN db.s.shops AS shop ON sale.shop_id = shop.id GROUP BY shop.town
    ), refund_metrics AS (
      SELECT shop.town, SUM(refund.amt) AS repaid
      FROM db.s.refunds AS refund LEFT JOIN db.s.shops AS shop ON refund.shop_id = shop.id GROUP BY shop.town
    ), all_metrics AS (
      SELECT town, takings, NULL AS repaid FROM sale_metrics
      UNION ALL SELECT town, NULL AS takings, repaid FROM refund_metrics
    )
    SELECT town, MAX(takings) - MAX(repaid) AS net FROM all_metrics GROUP BY town)");
}

TEST(Plan, ComparesInOnePass) {
  Request comparison = request("METRICS takings AS early, takings AS late");
  comparison.outputs[0].where = request("METRICS n WHERE day = 1").where;
  comparison.outputs[1].where = request("METRICS n WHERE day = 2").where;
  check_sql(plan(trade(), comparison), R"(
    SELECT SUM(CASE WHEN sale.d = 1 THEN sale.amt END) AS early, SUM(CASE WHEN sale.d = 2 THEN sale.amt END) AS late
    FROM db.s.sales AS sale WHERE sale.d = 1 OR sale.d = 2)");
}

TEST(Plan, ListsItsKeysAndReadsRepeatedOnesOnce) {
  const Request asked = request("DIMENSIONS town METRICS takings");
  const std::vector<Plan::KeyUse> keys = plan(trade(), asked).keys;
  ASSERT_EQ(keys.size(), 2);
  EXPECT_EQ(keys[0].columns, Key{"TOWN"});
  EXPECT_EQ(keys[1].columns, (Key{"AMT", "SHOP_ID"}));
  check_sql(plan(trade(), asked, {.repeats = [&](const KeyRef& key) { return key == keys[0].key; }}), R"(
    SELECT shop.town, SUM(sale.amt) AS takings
    FROM db.s.sales AS sale
    LEFT JOIN (SELECT DISTINCT id, town FROM db.s.shops AS shop) AS shop ON sale.shop_id = shop.id GROUP BY shop.town)");
}

TEST(Plan, RefusesWithCodePlaceAndHint) {
  struct Refusal {
    std::string lists, message, place, code;
  };
  for (const Refusal& refusal : std::vector<Refusal>{
           {"DIMENSIONS day METRICS shops", "SALE has many rows for each row of table SHOP", "day", "010234"},
           {"METRICS net WHERE day = 1", "SALE is not related to table REFUND", "day", "010234"},
           {"DIMENSIONS town METRICS refunds", "(SOLD_AT; RETURNED_TO)", "town", "010246"},
           {"DIMENSIONS town METRICS so_far", "needs dimension SALE.DAY", "so_far", "010260"},
           {"METRICS takngs", "invalid identifier 'TAKNGS'", "takngs", "000904"},
           {"FACTS margin", "invalid identifier 'MARGIN'", "margin", "000904"},
           {"FACTS sale.cost", "invalid identifier 'SALE.COST'", "sale.cost", "000904"},
           {"METRICS sales.*", "invalid identifier 'SALES'", "sales.*", "000904"},
           {"METRICS n VARIABLES rat => 1", "invalid identifier 'RAT'", "1", "000904"},
           {"METRICS *", "a bare *", "*"},
           {"METRICS COUNT(1)", "names no fact or dimension", "COUNT(1)"},
           {"METRICS amount", "neither aggregated nor", "amount"},
           {"METRICS SUM(takings)", "cannot be used in an aggregate", "takings"},
           {"METRICS AGG(amount)", "AGG takes the name of a metric", "AGG(amount)"},
           {"METRICS n * rate", "RATE has no default", "rate"},
           {"METRICS n VARIABLES rate => day", "cannot be used in VARIABLES", "day"},
           {"METRICS n WHERE takings > 1", "cannot be used in WHERE", "takings"},
           {"METRICS RANK() OVER (ORDER BY n)", "a window function", "RANK() OVER (ORDER BY n)"},
           {"DIMENSIONS MAX(day)", "cannot be used in DIMENSIONS", "MAX(day)"},
           {"DIMENSIONS town || day", "members of one table", "town || day"},
           {"FACTS amount DIMENSIONS town", "members of one table", "town"},
       }) {
    SCOPED_TRACE(refusal.lists);
    try {
      plan(trade(), request(refusal.lists));
      ADD_FAILURE() << "accepted";
    } catch (const Error& error) {
      const Span span = error.span();
      EXPECT_TRUE(error.message().contains(refusal.message)) << error.message();
      EXPECT_EQ(query_text(refusal.lists).substr(span.begin, span.end - span.begin), refusal.place);
      EXPECT_EQ(error.code(), refusal.code);
      EXPECT_NE(error.hint(), "");
    }
  }
}

TEST(Plan, RefusesMembersThatDoubleAtEveryStep) {
  std::string facts = "t.f0 AS x";
  std::string metrics = "t.m0 AS SUM(x)";
  for (int i = 0; i < 40; ++i) {
    facts += fmt::format(", t.f{0} AS f{1} + f{1}", i + 1, i);
    metrics += fmt::format(", t.m{0} AS m{1} + m{1}", i + 1, i);
  }
  const auto kind_of_error = [&](const std::string& lists) {
    try {
      const View view =
          definitions::load(fmt::format("CREATE SEMANTIC VIEW v TABLES (t) FACTS ({}) METRICS ({})", facts, metrics));
      plan(view, request(lists, view));
    } catch (const Error& error) {
      return error.kind();
    }
    return ErrorKind::Failed;
  };
  EXPECT_EQ(kind_of_error("FACTS f40"), ErrorKind::Limit);
  EXPECT_EQ(kind_of_error("METRICS m40"), ErrorKind::Limit);
}

}  // namespace
}  // namespace glossa::semantic
