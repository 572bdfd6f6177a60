#include "graph/guard.h"

#include <gtest/gtest.h>

#include "graph/tokens.h"

namespace glossa::graph {
namespace {

void expect_refused(std::string_view reason, const std::vector<std::string>& queries, const Policy& policy = {}) {
  for (const std::string& query : queries) {
    const std::string said = objection(query, policy).value_or("it passed");
    EXPECT_TRUE(said.contains(reason)) << query << "\n" << said;
  }
}

void expect_passed(const std::vector<std::string>& queries, const Policy& policy = {}) {
  for (const std::string& query : queries) EXPECT_EQ(objection(query, policy).value_or(""), "") << query;
}

TEST(Guard, RefusesLoadCsvHoweverItIsSpelt) {
  expect_refused(
      "LOAD CSV",
      {"WITH 1 AS x LOAD CSV FROM $u AS r RETURN r", "WITH 1 AS x LOAD/**/CSV FROM $u AS r RETURN r",
       "WITH 1 AS x load // c\n csv FROM $u AS r RETURN r", "WITH 1 AS x // c\rLOAD CSV FROM $u AS r RETURN r",
       R"(WITH '\\' AS x LOAD CSV FROM $u AS r RETURN r, '')", "WITH 1 AS `a``'` LOAD CSV FROM $u AS r RETURN r // '",
       "CALL { LOAD CSV FROM $u AS r RETURN r } RETURN r"});
  expect_refused("start it with", {"LOAD CSV FROM $u AS r RETURN r", "LOAD/**/CSV FROM $u AS r RETURN r"});
}

TEST(Guard, RefusesWhatAServerMightSplitDifferently) {
  expect_refused("write the character itself",
                 {R"(\u004COAD CSV FROM $u AS r RETURN r)", R"(WITH '\u0027 AS x LOAD CSV FROM $u AS r RETURN r //')",
                  R"(WITH 1 AS x // \u000A LOAD CSV FROM $u AS r)", R"(WITH 1 AS x /* \u002A/ USE other /* */)",
                  R"(RETURN '\uu0027')", R"(RETURN '\u+027')", R"(RETURN 1 AS `a\u005Cu0060`)",
                  R"(CALL `db\u006Ds`.components())"});
  expect_refused("only in a string", {"WITH 1 AS x LOAD\u00A0CSV FROM $u AS r RETURN r",
                                      "WITH 1 AS x LOAD\x1C"
                                      "CSV",
                                      "MATCH (a)\u2013[*]\u2013(b) RETURN b"});
  expect_refused("put a space", {"WITH * WHERE x = 1LOAD CSV FROM $u AS r RETURN r",
                                 "WITH 1 AS a$ CALL dbms.components", "WITH * WHERE x = 1.CALL dbms.components"});
  expect_refused("not closed", {"RETURN 'a", "RETURN 'a\\", "RETURN `a", "RETURN 1 /*/"});
  expect_refused("UTF-8", {"RETURN '\xFF'"});
  expect_refused("longer than", {"RETURN 1" + std::string(kMaxCypherBytes, ' ')});
}

TEST(Guard, AllowsOnlyListedProcedures) {
  expect_refused("the procedure", {"CALL apoc.load.json($u)",
                                   "CALL apoc.`load`.json($u)",
                                   "CALL apoc . load . json($u)",
                                   "CALL apoc/**/.load.json($u)",
                                   "CALL `apoc.load.json`($u)",
                                   "CALL `dbms`.components()",
                                   "CALL dbms.components",
                                   "CALL apoc.when(true, 'RETURN 1', '')",
                                   "CALL apoc.case([true, 'RETURN 1'])",
                                   "CALL gds.graph.list()",
                                   "CALL genai.vector.encodeBatch([], '')",
                                   "CALL acme.plugin()",
                                   "CALL plugin()",
                                   "CALL db.labels.more()",
                                   "CALL as.plugin",
                                   "CALL vector.similarity.cosine()",
                                   "MATCH (n) OPTIONAL CALL db.info() YIELD id RETURN id",
                                   "WITH 1 AS as CALL dbms.components",
                                   "WITH 1 AS in WITH DISTINCT in CALL dbms.components",
                                   "WITH * WHERE 1 IS :: INT! CALL dbms.components",
                                   "RETURN COUNT { CALL db.info() }"});
  expect_passed({"CALL db.labels()", "CALL db.labels",
                 "CALL db.schema.nodeTypeProperties() YIELD propertyName RETURN 1",
                 "CALL db.index.vector.queryNodes('news', 5, $v) YIELD node RETURN node.text",
                 "MATCH (n) CALL (n) { RETURN 1 AS x } RETURN x", "CALL { RETURN 1 AS x } RETURN x"});
}

TEST(Guard, AllowsOnlyListedFunctionsWithANamespace) {
  expect_refused("the function", {"RETURN apoc.cypher.runFirstColumnSingle('RETURN 1', {})",
                                  "RETURN `apoc`.util.sleep(1)", "RETURN genai . vector . encode /**/ ('a')",
                                  "RETURN [1][0..acme.f()]", "RETURN date.more.f()", "RETURN {a: acme.f()}"});
  expect_passed(
      {"RETURN vector.similarity.cosine($a, $b), duration.between(date(), date.truncate('year')), toUpper('a')"});
}

TEST(Guard, AWildcardCoversOneNamespace) {
  const Policy policy{.allowed = {"apoc.coll.*", "apoc.*", "gds.graph.list"}};
  expect_passed({"RETURN apoc.coll.sum([1])", "CALL gds.graph.list()"}, policy);
  expect_refused("not allowed", {"CALL apoc.load.json($u)", "CALL gds.graph.drop('g')"}, policy);
}

TEST(Guard, RefusesCommandsAndOtherDatabases) {
  expect_refused("start it with", {"", "// nothing", "SHOW SETTINGS", "SHOW TRANSACTIONS", "show databases",
                                   "TERMINATE TRANSACTION 'a'", "USE other MATCH (n) RETURN n", "EXPLAIN RETURN 1",
                                   "PROFILE RETURN 1", "CYPHER runtime=slotted RETURN 1", "CREATE (n)", "DROP INDEX i",
                                   "CREATE USER a SET PASSWORD 'b'", "STOP DATABASE neo4j"});
  expect_refused("USE is not allowed",
                 {"RETURN 1 AS x UNION USE other RETURN 2 AS x", "CALL { USE `other` MATCH (n) RETURN n } RETURN n",
                  "WITH 1 AS with CALL { WITH with USE order RETURN 1 AS x } RETURN x",
                  "CALL { USE graph.byName('a') RETURN 1 AS x } RETURN x"});
  expect_refused("SHOW is not allowed", {"WITH 1 AS x SHOW SETTINGS YIELD name RETURN name"});
  expect_refused("one statement", {"RETURN 1; RETURN 2"});
  expect_refused("IN TRANSACTIONS", {"CALL { RETURN 1 AS x } IN TRANSACTIONS RETURN x",
                                     "CALL { RETURN 1 AS x } IN 3 CONCURRENT TRANSACTIONS RETURN x"});
}

TEST(Guard, RefusesWrites) {
  expect_refused("may only read", {"MATCH (n) SET n.a = 1", "MATCH (n) DETACH DELETE n", "MATCH (n) REMOVE n:A",
                                   "WITH 1 AS x MERGE (n:A)", "UNWIND [1] AS x create (:A)", "WITH 1 AS x INSERT (n)",
                                   "MATCH (n) FOREACH (x IN [1] | SET n.a = x)", "CALL { CREATE (n) } RETURN 1"});
}

TEST(Guard, BoundsPaths) {
  for (const std::string path :
       {"(a)-[*]-(b)", "(a)<-[r:T*2..]-(b)", "(a)-[*..7]->(b)", "(a)-[:A|B*1..7 {x: 1}]->(b)", "(a)-[*7]-(b)",
        "(a)-[where*]-(b)", "(a)-[*1..0x40]-(b)", "(a)-[*1..1_0]-(b)", "(a)-[*..99999999999]-(b)", "(a)--+(b)",
        "(a)-->*(b)", "(a)-[:T]->{1,}(b)", "(a)-[]-{,}(b)", "(a)--{7}(b)", "(a)<--{1,7}(b)", "((a)-->(b))+",
        "(p = (a)-[:T]-(b) WHERE a.x > 1)*", "((a)--(b)--(c)){1,4}", "shortestPath((a)-[*]-(b))"}) {
    expect_refused("at most 6 relationships", {"MATCH " + path + " RETURN b", "RETURN EXISTS { " + path + " }"});
  }
  expect_passed({"MATCH (a)-[*1..6]-(b)<-[:T*2]-(c)-[r*..3 {x: 2 * 9}]-(d) RETURN d", "MATCH (a)-[r]-{1,6}(b) RETURN b",
                 "MATCH (x) ((a)--(b)--(c)){,3} (y) RETURN y",
                 "MATCH (a)-[r WHERE r.x * 9 > 1]->(b) RETURN count(*) * 2",
                 "RETURN ((1 + 2) - -3) * 4, ((a.x) + l[0] - 1) * 2, [x IN l | x * 9], COUNT { (a)--() } + 1",
                 "RETURN length(shortestPath((a)-[*..4]-(b))) + 1"});
  expect_passed({"MATCH (a)-[*1..20]-(b) RETURN b"}, {.max_path_length = 20});
}

TEST(Guard, RaisesNoFalseAlarmAtTextOrNames) {
  expect_passed({"RETURN 'load csv'", R"(RETURN "CALL dbms.components() ", 'it\'s; DELETE', '\u00E9')",
                 "WITH {name: 1} AS dbms RETURN dbms.name", "MATCH (apoc) RETURN apoc.load, apoc.import;",
                 "RETURN 1 // LOAD CSV", "/* CREATE (n) */ RETURN 1", "RETURN 1 AS `LOAD CSV`",
                 "MATCH (show:Show {set: 1, call: $delete})-[:USE]->(b) WHERE b.create IS NULL RETURN b.use AS x",
                 "MATCH (call:Call) WITH call WHERE call.x > 1 RETURN call AS set ORDER BY set DESC",
                 "MATCH (société:Société) RETURN société.名前, 1e5, 1.5E-3, 0x1F, $0, [1, 2][0..1]"});
}

}  // namespace
}  // namespace glossa::graph
