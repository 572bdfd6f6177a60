#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "app/test_home.h"
#include "base/json.h"

namespace glossa {
namespace {

constexpr const char* kOntology = R"(
domain: D
nodes:
  - name: A
    relationships: [{type: DERIVES, target: B}, {type: IS_A, target: B, status: draft}]
    representations: [{dashboard: Old}, {dashboard: New, status: draft}]
  - {name: B, definition: "=1+1", synonyms: ["x, y", "on"]}
  - {name: B, scope: EU, kind: METRIC, formula: -a, exclusions: [tests], status: deprecated}
  - {name: Waiting, status: draft}
)";

bool succeeds(TestHome& test, const std::string& call) {
  return Json::parse(to_text(test.sql("SELECT SYSTEM$" + call).result.rows[0][0]))["error"] == false;
}

TEST(OntologyPrivileges, EachOperationTakesItsLevel) {
  const std::vector<std::string> privileges = {"USAGE", "READ", "SUGGEST", "MODIFY", "OWNERSHIP"};
  // In an order in which each can succeed, with the least privilege that it takes.
  const std::vector<std::pair<std::string, std::string>> operations = {
      {"READ", "GET_ONTOLOGY_DOMAIN('D')"},
      {"READ", "GET_ONTOLOGY_TERM('D.A')"},
      {"READ", "GET_ONTOLOGY_TERM_LIST('D')"},
      {"READ", "GET_ONTOLOGY_TERM_ASSETS('D.A')"},
      {"READ", "GET_ONTOLOGY_TERM_HISTORY('D.A')"},
      {"READ", "GET_ONTOLOGY_TERM_SCOPES('B', 'D')"},
      {"READ", "GET_ONTOLOGY_GRAPH('D')"},
      {"MODIFY", "GET_ONTOLOGY_TERM('D.Waiting')"},
      {"SUGGEST", R"(DRAFT_ONTOLOGY_TERM('{"name": "Own", "domainName": "D"}'))"},
      {"SUGGEST", R"(UPDATE_ONTOLOGY_TERM('D.Own', '{"description": "x"}'))"},
      {"SUGGEST", "DELETE_ONTOLOGY_TERM_DRAFT('D.Own')"},
      {"SUGGEST", R"(DRAFT_ONTOLOGY_TERM_UPDATE('D.B', '{"description": "x"}'))"},
      {"SUGGEST", "DRAFT_ONTOLOGY_RELATIONSHIP('D.B', 'D.A', 'HAS_PART')"},
      {"SUGGEST", R"(DRAFT_ONTOLOGY_ASSET('D.B', '{"refType": "DASHBOARD", "fqn": "x"}', 'RELATED_DASHBOARD'))"},
      {"MODIFY", "APPROVE_ONTOLOGY_TERM('D.B')"},
      {"MODIFY", "APPROVE_ONTOLOGY_TERM('D.Waiting')"},
      {"MODIFY", "APPROVE_ONTOLOGY_RELATIONSHIP('D.B', 'D.A', 'HAS_PART')"},
      {"MODIFY", R"(APPROVE_ONTOLOGY_ASSET('D.A', '{"refType": "DASHBOARD", "fqn": "New"}'))"},
      {"MODIFY", "CREATE_ONTOLOGY_RELATIONSHIP('D.A', 'D.B', 'SCOPES')"},
      {"MODIFY", R"(CREATE_ONTOLOGY_ASSOCIATION('D.A', '{"refType": "DASHBOARD", "fqn": "y"}', 'RELATED_DASHBOARD'))"},
      {"MODIFY", R"(UPDATE_ONTOLOGY_TERM('D.A', '{"description": "x"}'))"},
      {"MODIFY", R"(UPDATE_ONTOLOGY_TERM('D.B', '{"status": "DEPRECATED"}'))"},
      {"MODIFY", "DELETE_ONTOLOGY_RELATIONSHIP('D.A', 'D.B', 'DERIVES')"},
      {"MODIFY", R"(DELETE_ONTOLOGY_ASSOCIATION('D.A', '{"refType": "DASHBOARD", "fqn": "Old"}'))"},
      {"MODIFY", "DELETE_ONTOLOGY_TERM('D.A')"},
      {"MODIFY", "RESTORE_ONTOLOGY_TERM('D.A')"},
      {"MODIFY", R"(UPDATE_ONTOLOGY_DOMAIN('D', '{"description": "x"}'))"},
      {"MODIFY", "CREATE_ONTOLOGY_DOMAIN('Inner', '', 'D')"},
      {"OWNERSHIP", R"(UPDATE_ONTOLOGY_DOMAIN('D', '{"separateApprover": true}'))"},
      {"OWNERSHIP", "DELETE_ONTOLOGY_DOMAIN('Empty')"},
  };
  for (auto held = privileges.begin(); held != privileges.end(); ++held) {
    TestHome test;
    test.apply({test.folder.write("o.yaml", kOntology)});
    test.sql(fmt::format(
        "CALL SYSTEM$CREATE_ONTOLOGY_DOMAIN('Empty'); CREATE ROLE r; GRANT {0} ON ONTOLOGY DOMAIN d TO ROLE r;"
        "GRANT {0} ON ONTOLOGY DOMAIN empty TO ROLE r",
        *held));
    test.act_as("R");
    EXPECT_EQ(test.home.search(test.caller(), "A", 5).empty(), *held == "USAGE");
    for (const auto& [least, call] : operations) {
      EXPECT_EQ(succeeds(test, call), held >= std::ranges::find(privileges, least)) << *held << ": " << call;
    }
  }
}

TEST(OntologyExport, ReadsBackAsItself) {
  const auto exported = [](const std::string& yaml) {
    TestHome test;
    test.apply({test.folder.write("o.yaml", yaml)});
    const std::string text =
        Json::parse(to_text(test.sql("SELECT SYSTEM$GET_ONTOLOGY_YAML()").result.rows[0][0]))["yaml"];
    EXPECT_TRUE(test.apply({test.folder.write("again.yaml", text)}).result.rows.empty()) << text;
    return text;
  };
  const std::string once = exported(kOntology);
  EXPECT_TRUE(once.contains("IS_A") && once.contains("dashboard: New") && once.contains("scope: EU")) << once;
  EXPECT_EQ(exported(once), once);
}

// The home that is edited keeps its index, and also holds nodes that the role cannot read. The other starts afresh.
TEST(OntologySearch, RanksDependOnlyOnTheReadableNodesOfToday) {
  const std::vector<std::string> pool = {"order",  "orders", "ordered", "refund", "refunds",
                                         "margin", "margim", "client",  "número"};
  std::mt19937 random(7);
  const auto text = [&] { return pool[random() % pool.size()] + " " + pool[random() % pool.size()]; };
  const auto ranks = [&](app::Home& home) {
    std::string names;
    for (const char* query : {"order", "margim", "refund client", "numero", "clinet", "margin orders"}) {
      for (const ontology::Node& hit : home.search({.role = "R"}, query, 8)) names += hit.name + ", ";
    }
    return names;
  };
  TestHome test;
  test.sql(
      "CALL SYSTEM$CREATE_ONTOLOGY_DOMAIN('Open'); CALL SYSTEM$CREATE_ONTOLOGY_DOMAIN('Shut'); CREATE ROLE r;"
      "GRANT READ ON ONTOLOGY DOMAIN open TO ROLE r");
  for (int step = 0; step < 60; ++step) {
    const std::string domain = random() % 2 == 0 ? "Open" : "Shut";
    const std::string name = text();
    const std::string put = fmt::format(R"(DRAFT_ONTOLOGY_TERM('{{"name": "{}", "domainName": "{}"}}'))", name, domain);
    if (succeeds(test, put)) succeeds(test, "APPROVE_ALL_ONTOLOGY_TERMS()");
    succeeds(test, fmt::format(R"(UPDATE_ONTOLOGY_TERM('{}.{}', '{{"description": "{}"}}'))", domain, name, text()));
    succeeds(test, fmt::format("DELETE_ONTOLOGY_TERM('{}.{}')", domain, text()));
    if (step % 10 == 9) ranks(test.home);
  }
  const std::string kept = ranks(test.home);
  ASSERT_TRUE(succeeds(test, R"(DELETE_ALL_ONTOLOGY_TERMS('{"domainFilter": "Shut"}'))"));
  app::Home fresh(test.folder / "home");
  EXPECT_GT(kept.size(), 300U);
  EXPECT_EQ(ranks(fresh), kept);
}

}  // namespace
}  // namespace glossa
