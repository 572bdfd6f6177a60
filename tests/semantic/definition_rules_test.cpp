// The rules that a view must keep, written in DDL.

#include <fmt/format.h>

#include <algorithm>

#include "semantic/definitions.h"
#include "sql/render.h"
#include "sql/tree.h"

namespace glossa::semantic::definitions {
namespace {

using Kind = Type::Kind;

// item -> sale -> shop <- refund; shop and lease are one-to-one; memo is related to nothing.
std::string trade(const std::string& members) {
  return "CREATE SEMANTIC VIEW trade TABLES (shop PRIMARY KEY (id), sale PRIMARY KEY (id), item, refund, "
         "lease PRIMARY KEY (shop_id), memo) RELATIONSHIPS (sold_at AS sale (shop_id) REFERENCES shop, "
         "part_of AS item (sale_id) REFERENCES sale, refund (shop_id) REFERENCES shop, lease (shop_id) REFERENCES "
         "shop) " +
         members;
}

std::optional<Columns> data(const Table&) {
  return Columns{{"ID", {Kind::Integer}},  {"SHOP_ID", {Kind::Integer}},    {"SALE_ID", {Kind::Integer}},
                 {"DAY", {Kind::Date}},    {"AMT", {Kind::Decimal, 12, 2}}, {"TOWN", {Kind::Text}},
                 {"Mixed", {Kind::Float}}, {"UNTIL", {Kind::Date}}};
}

// The resolved expression, with each member that it names as <TABLE.MEMBER>.
std::string resolved(const View& view, const std::string& name) {
  const sql::ExprPtr shown = sql::rewrite(member(view, name).expr, [&](const sql::ExprPtr& part) {
    return part->kind == sql::Expr::Kind::Slot ? sql::column("<" + view.show(part->slot) + ">") : nullptr;
  });
  std::string text = sql::render(*shown, sql::Dialect::Snowflake);
  std::erase(text, '"');
  return upper(text);
}

TEST(DefinitionRules, NamesResolve) {
  struct Case {
    std::string members, name, meaning;
  };
  const std::vector<Case> cases{
      {"DIMENSIONS (sale.amt AS amt * 2)", "sale.amt", "SALE.AMT * 2"},
      {"DIMENSIONS (sale.x AS amt + 1, sale.amt AS sale.amt * 2)", "sale.x", "<SALE.AMT> + 1"},
      {"METRICS (sale.amt AS SUM(amt), sale.mean AS AVG(amt))", "sale.mean", "AVG(SALE.AMT)"},
      {"METRICS (sale.amt AS SUM(amt), sale.twice AS amt * 2)", "sale.twice", "<SALE.AMT> * 2"},
      {"VARIABLES (amt INT DEFAULT 1) DIMENSIONS (sale.x AS amt + sale.amt)", "sale.x", "<AMT> + SALE.AMT"},
      {"DIMENSIONS (item.town AS shop.town)", "item.town", "SHOP.TOWN"},
      {"DIMENSIONS (shop.rent AS lease.amt)", "shop.rent", "LEASE.AMT"},
      {"DIMENSIONS (shop.n AS COUNT(sale.id))", "shop.n", "COUNT(SALE.ID)"},
      {"DIMENSIONS (shop.n AS sale.m) METRICS (sale.m AS COUNT(*))", "shop.n", "<SALE.M>"},
      {"METRICS (shop.best AS MAX(SUM(item.amt)))", "shop.best", "MAX(SUM(ITEM.AMT))"},
      {"METRICS (shop.mean AS AVG(sale.m), sale.m AS COUNT(*))", "shop.mean", "AVG(<SALE.M>)"},
      {"METRICS (shop.n AS COUNT(*), sale.each AS SUM(amt) / n)", "sale.each", "SUM(SALE.AMT) / <SHOP.N>"},
      {"METRICS (sale.m AS COUNT(*), memo.k AS COUNT(*), d AS m - k, e AS d * 2)", "e", "<D> * 2"},
      {"FACTS (sale.amt AS amt) METRICS (amt AS SUM(amt))", "amt", "SUM(<SALE.AMT>)"},
      {"DIMENSIONS (sale.x AS DATEDIFF(day, day, until))", "sale.x", "DATEDIFF('DAY', SALE.DAY, SALE.UNTIL)"},
  };
  for (const Case& one : cases) {
    SCOPED_TRACE(one.members);
    EXPECT_EQ(resolved(load(trade(one.members)), one.name), one.meaning);
    EXPECT_EQ(resolved(load(trade(one.members), data), one.name), one.meaning);
  }
}

TEST(DefinitionRules, MembersAreRefused) {
  const std::string sum = "METRICS (sale.m AS SUM(amt), ";
  const std::string day = "DIMENSIONS (sale.d AS day, item.k AS id) ";
  const std::vector<Refusal> refusals{
      {"FACTS (sale.x AS amt)", "at least one dimension or metric", "trade"},
      {"DIMENSIONS (sales.x AS amt)", "no table SALES", "sales", "did you mean SALE?"},
      {"DIMENSIONS (sale.x AS amtt)", "invalid identifier 'AMTT'", "amtt", "did you mean AMT?"},
      {"DIMENSIONS (sale.x AS mixed)", "invalid identifier", "mixed", "did you mean \"Mixed\"?"},
      {"DIMENSIONS (sale.x AS place, shop.place AS town)", "invalid identifier", "place", "SHOP.PLACE"},
      {"DIMENSIONS (sale.x AS db.sale.amt)", "invalid identifier", "db.sale.amt"},
      {"DIMENSIONS (sale.x AS id, sale.X AS amt)", "defined twice", "sale.X"},
      {"FACTS (sale.x AS id) DIMENSIONS (sale.X AS amt)", "has the name of fact SALE.X", "sale.X"},
      {"DIMENSIONS (PRIVATE sale.x AS id)", "cannot be private", "sale.x"},
      {"DIMENSIONS (sale.x LABELS = (FILTER) AS amt)", "must be BOOLEAN", "amt"},
      {"METRICS (sale.x LABELS = (FILTER) AS MAX(amt) > 0)", "cannot be labelled FILTER", "sale.x"},
      {"FACTS (sale.x AS id IS_ENUM)", "cannot have IS_ENUM", "sale.x"},
      {"DIMENSIONS (sale.a AS b + 1, sale.b AS a * 2)", "SALE.A and SALE.B are defined in terms of each other", "a"},
      {"DIMENSIONS (sale.a AS shop.town, shop.n AS COUNT(sale.id))", "use each other", "shop.town"},
      {"DIMENSIONS (sale.x AS SUM(amt))", "one value is needed for each row of SALE", "SUM(amt)", "make it a metric"},
      {"DIMENSIONS (shop.x AS COUNT(*))", "one value is needed", "COUNT(*)"},
      {"DIMENSIONS (shop.x AS SUM(lease.amt))", "one value is needed", "SUM(lease.amt)"},
      {"DIMENSIONS (shop.x AS sale.amt)", "many values for each row of SHOP", "sale.amt", "inside an aggregate"},
      {"DIMENSIONS (shop.x AS SUM(sale.amt * refund.amt))", "no path", "sale.amt"},
      {"DIMENSIONS (sale.x AS memo.town)", "no path", "memo.town"},
      {sum + "shop.n AS COUNT(*)) DIMENSIONS (sale.x AS shop.n)", "for each row of SALE", "shop.n"},
      {"METRICS (sale.x AS amt)", "outside an aggregate", "amt"},
      {"METRICS (sale.x AS 1 + 2)", "aggregates nothing", "1 + 2"},
      {"METRICS (sale.x AS SUM(SUM(amt)))", "one value is needed", "SUM(amt)"},
      {"METRICS (shop.x AS SUM(sale.amt))", "many values", "sale.amt", "aggregate twice"},
      {"METRICS (sale.x AS SUMM(amt) + COUNT(*))", "SUMM", "SUMM(amt)"},
      {sum + "sale.x AS AVG(m))", "uses metric SALE.M for each row", "m", "outside the aggregate"},
      {sum + "shop.x AS sale.m)", "without aggregating it", "sale.m"},
      {sum + "d AS m, sale.x AS d)", "uses derived metric D", "d"},
      {sum + "m AS sale.m * 2)", "has the name of metric SALE.M", "m"},
      {sum + "refund.m AS COUNT(*), d AS m)", "ambiguous", "m", "SALE.M or REFUND.M"},
      {sum + "d AS SUM(m))", "aggregated already", "m"},
      {sum + "d AS SUM(sale.amt))", "uses column SALE.AMT", "sale.amt", "define a fact"},
      {sum + "d AS COUNT(*))", "names no table", "COUNT(*)"},
      {sum + "d AS SUM(m) OVER ())", "has a window call", "SUM(m) OVER ()"},
      {sum + "d USING (sold_at) AS m)", "cannot have USING", "sold_at"},
      {day + sum + "x AS sale.d)", "outside an aggregate", "sale.d"},
      {sum + "sale.w AS SUM(m) OVER (), d AS w)", "window metric", "w"},
      {sum + "sale.w AS SUM(amt) OVER ())", "outside an aggregate", "amt"},
      {sum + "sale.w AS SUM(m) OVER (ORDER BY MAX(amt)))", "in OVER", "MAX(amt)"},
      {day + sum + "sale.w AS SUM(m) OVER (ORDER BY item.k))", "cannot be ordered or split by", "item.k"},
      {day + sum + "sale.w AS SUM(m) OVER (PARTITION BY EXCLUDING YEAR(d)))", "not a dimension", "YEAR(d)"},
      {day + "METRICS (sale.m NON ADDITIVE BY (d) AS SUM(amt), sale.x AS m * 2)", "NON ADDITIVE", "m"},
      {day + "METRICS (sale.m NON ADDITIVE BY (until) AS SUM(amt))", "lists dimensions", "until"},
      {day + "METRICS (sale.m NON ADDITIVE BY (item.k) AS SUM(amt))", "cannot be ordered", "sale.m"},
      {"METRICS (item.m USING (sold_at) AS SUM(amt))", "does not start at ITEM", "sold_at", "PART_OF"},
      {"VARIABLES (x INT) DIMENSIONS (sale.x AS id)", "variable X has the name of dimension SALE.X", "x"},
      {"VARIABLES (v ARRAY) " + day, "cannot be ARRAY", "v"},
      {"VARIABLES (v INT DEFAULT amt) " + day, "must be a constant", "amt"},
      {"VARIABLES (v INT DEFAULT MAX(1)) " + day, "must be a constant", "MAX(1)"},
      {day + "MAX_STALENESS = 60", "at least 120", "trade"},
      {day + "METRIC (sale.m AS COUNT(*))", "expected a clause", "METRIC", "METRICS"},
      {day + day, "DIMENSIONS is given twice", "DIMENSIONS"},
      {"DIMENSIONS (sale.x AS id WITH SYNONYM ('a'))", "expected", "SYNONYM", "SYNONYMS"},
      {"DIMENSIONS (town AS shop.town)", "belongs to a table", "town"},
      {"METRICS (SUM(amt) AS total)", "expected AS", "(", "the name goes before AS"},
      {day + "WITH EXTENSION (CA = '{')", "not JSON", "'{'"},
      {"IMPORTS (other)", "IMPORTS is not supported", "IMPORTS"},
      {"FACTS (f AS SUM(sale.amt) FIXED DIMENSIONS (shop.town))", "level-of-detail", "FIXED"},
      {"METRICS (d AS AVG(SUM(sale.amt) EXCLUDE DIMENSIONS (shop.town)))", "level-of-detail", "EXCLUDE"},
  };
  for (const Refusal& refusal : refusals) check_refused(trade(refusal.text), refusal, data);
}

TEST(DefinitionRules, TablesAndRelationshipsAreRefused) {
  const std::string two = "TABLES (a, b PRIMARY KEY (id)) RELATIONSHIPS ";
  const std::vector<Refusal> refusals{
      {"TABLES (a, s.a)", "two tables named A", "s.a"},
      {"TABLES (s.t AS a)", "the logical name goes before AS", "AS"},
      {"TABLES (a PRIMARY KEY (idd))", "invalid identifier 'IDD'", "idd", "did you mean ID?"},
      {"TABLES (a PRIMARY KEY (k)) FACTS (a.k AS id + 1)", "is computed", "k"},
      {"TABLES (a PRIMARY KEY (k)) VARIABLES (id INT) FACTS (a.k AS id)", "is computed", "k"},
      {"TABLES (a, c AS b PRIMARY KEY (id)) RELATIONSHIPS (a (id) REFERENCES b)", "no table B", "b", "called C"},
      {two + "(b (id) REFERENCES b)", "cannot refer to itself", "b"},
      {two + "(b (id) REFERENCES a)", "no primary key", "a"},
      {two + "(a (id, day) REFERENCES b)", "2 referring and 1 referenced", "a (id, day) REFERENCES b"},
      {two + "(a (day) REFERENCES b (day))", "many-to-many", "a (day) REFERENCES b (day)", "UNIQUE"},
      {two + "(a (id) REFERENCES b, b (id) REFERENCES a (id))", "form a cycle", "b (id) REFERENCES a (id)"},
      {two + "(r AS a (id) REFERENCES b, r AS a (id) REFERENCES b)", "two relationships", "r AS a (id) REFERENCES b"},
      {two + "(a (town) REFERENCES b (ASOF town))", "need a date", "town"},
      {two + "(a (day, id) REFERENCES b (ASOF day, ASOF id))", "only one ASOF", "id"},
      {two + "(a (id) REFERENCES b (BETWEEN day AND day EXCLUSIVE))", "two different columns", "day"},
      {two + "(a (id) REFERENCES b, a (shop_id) REFERENCES b) FACTS (a.t AS b.town)", "more than one path", "b.town"},
  };
  for (const Refusal& refusal : refusals) {
    check_refused("CREATE SEMANTIC VIEW v " + refusal.text + " DIMENSIONS (a.x AS 1)", refusal, data);
  }
}

TEST(DefinitionRules, KeysEndUpPhysical) {
  Warnings warnings;
  const View view = load(R"(CREATE SEMANTIC VIEW v
    TABLES (a PRIMARY KEY (ref), b UNIQUE (code), c, d PRIMARY KEY (id))
    RELATIONSHIPS (a (ref) REFERENCES b, a (town) REFERENCES c (town), a (id, day) REFERENCES d (id, day))
    DIMENSIONS (a.ref AS link, a.link AS a.shop_id, b.code AS id))",
                         warnings, data);
  EXPECT_EQ(view.tables[0].primary_key, Key{"SHOP_ID"});
  EXPECT_EQ(view.relationships[0].columns[0].from, "SHOP_ID");
  EXPECT_EQ(view.relationships[0].columns[0].to, "ID");
  EXPECT_TRUE(view.relationships[0].one_to_one);
  EXPECT_FALSE(view.relationships[2].one_to_one);
  ASSERT_EQ(warnings.size(), 1U);
  EXPECT_EQ(warnings[0].code, "undeclared_key");
}

TEST(DefinitionRules, TypesFollowTheData) {
  const View view =
      load(trade("DIMENSIONS (sale.d AS day, sale.y AS YEAR(d)) METRICS (top AS last, sale.last AS MAX(d))"), data);
  EXPECT_TRUE(member(view, "sale.d").is_time);
  EXPECT_FALSE(member(view, "sale.y").is_time);
  EXPECT_EQ(member(view, "top").type.kind, Kind::Date);
}

TEST(DefinitionRules, ClauseWordsAreNotReserved) {
  const View view = load(R"(CREATE SEMANTIC VIEW v COMMENT = 'first -- of all'
    METRICS (PRIVATE metrics.comment AS SUM(facts) COMMENT = $$it's$$, public AS metrics.comment, )
    DIMENSIONS (private.year AS comment -- a remark
                WITH SYNONYMS ('when'))
    TABLES (metrics AS db.s.tables, private))");
  EXPECT_EQ(view.description, "first -- of all");
  EXPECT_TRUE(member(view, "metrics.comment").is_private);
  EXPECT_EQ(member(view, "metrics.comment").description, "it's");
  EXPECT_EQ(member(view, "private.year").text, "comment");
  EXPECT_EQ(member(view, "public").table, kNone);
}

std::string chain(std::size_t length, const char* step, bool backwards) {
  std::vector<std::string> members{"a.m0 AS id"};
  for (std::size_t i = 1; i < length; ++i) {
    members.push_back(fmt::format("a.m{} AS ", i) + fmt::format(fmt::runtime(step), i - 1));
  }
  if (backwards) std::ranges::reverse(members);
  std::string text = "CREATE SEMANTIC VIEW v TABLES (a) DIMENSIONS (";
  for (const std::string& one : members) text += one + ", ";
  return text + ")";
}

TEST(DefinitionRules, ChainsAreBounded) {
  for (const bool backwards : {false, true}) {
    EXPECT_EQ(load(chain(kMaxMemberChain, "m{0} + 1", backwards)).members.size(), kMaxMemberChain);
    check_refused(chain(kMaxMemberChain + 1, "m{0} + 1", backwards), {"long", "chain of more than 64", "a.m64"});
    check_refused(chain(40, "m{0} * m{0}", backwards), {"doubling", "more than 100000 terms", "a.m16"});
  }
  check_refused(chain(5000, "m{0}", true), {"very long", "chain of more than 64", "a.m4999"});
  check_refused(chain(60, "ABS(ABS(ABS(ABS(ABS(ABS(ABS(ABS(m{0}))))))))", false), {"deep", "nests more than", "a.m50"});
}

}  // namespace
}  // namespace glossa::semantic::definitions
