#include <gtest/gtest.h>

#include "cli/real_program.h"

namespace glossa {
namespace {

constexpr const char* kTill = R"(
  CREATE DATABASE shop; CREATE TABLE orders AS SELECT 1 AS id, 7 AS fee UNION ALL SELECT 2, 8;
  CREATE SEMANTIC VIEW till TABLES (orders PRIMARY KEY (id)) METRICS (orders.takings AS SUM(fee)))";

TEST(Eval, ScoresAFileAsJson) {
  const Program glossa;
  glossa.run({"sql", kTill});
  const std::string cases =
      glossa.folder.write("cases.jsonl",
                          "\xEF\xBB\xBF"
                          R"({"id": "a", "kind": "total", "question": "takings", "rows": [[15]]})"
                          "\r\n\r\n"
                          R"({"kind": "total", "question": "takings", "rows": [[1]], "caveat": "?"}
                                                   {"kind": "shy", "question": "wombats", "rows": [[1]]})");
  Json scores = glossa.json({"eval", cases, "--view", "till"});
  EXPECT_EQ(scores["kinds"]["total"]["wrong"], 1);
  EXPECT_EQ(scores["rows"][1],
            Json::parse(R"(["3", "total", "wrong", "takings", "expected (1), got (15) for: takings"])"));
  scores.erase("kinds");
  scores.erase("rows");
  EXPECT_EQ(scores, Json::parse(R"({"cost_per_question": 0, "cases": 3, "right": 1, "wrong": 1, "declined": 1,
    "clarified": 0, "answers": 2, "wrong_with_caveat": 1, "errors": 0, "broken": 0, "skipped": 0, "accuracy": 0.5,
    "completeness": 0.6666666666666666, "restraint": null, "run": 1, "previous_run": null, "regressed": [], "fixed": [],
    "columns": ["id", "kind", "verdict", "question", "reason"]})"));
}

TEST(Eval, AGoodTurnBecomesACaseAndAVerifiedQuery) {
  const Program glossa;
  glossa.run({"sql", kTill});
  const std::string turn = dump(glossa.json({"ask", "takings"})["turn_id"]);
  const std::string cases = glossa.folder.write("cases.jsonl", R"({"question": "wombats"})");
  glossa.json({"eval", "save", cases, "--into", "shop.public.weekly", "--view", "till"});
  glossa.json({"eval", "add", turn, "--into", "weekly"});
  EXPECT_EQ(glossa.json({"eval", "--suite", "weekly"})["right"], 2);
  glossa.json({"verify", turn, "--question", "the Friday number"});
  EXPECT_EQ(glossa.json({"ask", "the Friday number"})["rows"], Json::parse("[[15]]"));
  EXPECT_EQ(glossa.json({"eval", "--verified"})["declined"], 1);
}

}  // namespace
}  // namespace glossa
