#include "evals/score.h"

#include <gtest/gtest.h>

namespace glossa::evals {
namespace {

TEST(Score, OnlyAResultCanBeWrong) {
  const auto cases = read_cases({"set", R"({"question": "a", "rows": [[1]], "alternatives": [{"rows": [[2]]}]}
                                           {"question": "b", "category": "off_topic"})"});
  const turns::Turn two{.table = {.result = {.rows = {{2.0}}}}, .reply = {turns::Outcome::Answer}};
  const turns::Turn declined{.reply = {turns::Outcome::Decline}};
  EXPECT_EQ(score(cases[0], two).verdict, Verdict::Right);
  EXPECT_EQ(score(cases[0], declined).verdict, Verdict::Declined);
  EXPECT_EQ(score(cases[1], two).verdict, Verdict::Wrong);
  EXPECT_EQ(score(cases[1], declined).verdict, Verdict::Right);
}

TEST(Score, ProseIsNoEmptyTable) {
  const Case asked = read_cases({"set", R"({"question": "a", "rows": []})"}).front();
  turns::Turn turn{.reply = {turns::Outcome::Answer}};
  EXPECT_EQ(score(asked, turn).verdict, Verdict::Wrong);
  turn.table.result.columns.push_back({"A"});
  EXPECT_EQ(score(asked, turn).verdict, Verdict::Right);
}

TEST(Score, SaysWhenOnlyTheOrderIsWrong) {
  const Case asked = read_cases({"set", R"({"question": "a", "rows": [[1], [2]], "ordered": [1]})"}).front();
  const turns::Turn turn{.table = {.result = {.rows = {{2.0}, {1.0}}}}, .reply = {turns::Outcome::Answer}};
  EXPECT_TRUE(score(asked, turn).reason.contains("in another order"));
}

}  // namespace
}  // namespace glossa::evals
