#include "evals/score.h"

#include <gtest/gtest.h>

namespace glossa::evals {
namespace {

TEST(HoldsRows, MatchesColumnsByValueAndAllowsExtraOnes) {
  const std::vector<Row> actual = {{std::int64_t{7}, Decimal{"1.50"}, "a"}, {std::int64_t{8}, Value(), "b"}};
  EXPECT_TRUE(holds_rows(actual, {{"b", Value()}, {"a", 1.5000001}}, false));
  EXPECT_FALSE(holds_rows(actual, {{"b", Value()}, {"a", 1.5}}, true));
  EXPECT_FALSE(holds_rows(actual, {{"b", 1.5}, {"a", Value()}}, false));
  EXPECT_FALSE(holds_rows(actual, {{"a", 1.5}}, false));
  EXPECT_FALSE(holds_rows({{1.0}}, {{1.0, 1.0}}, false));
}

TEST(HoldsRows, TakesADateForMidnight) {
  EXPECT_TRUE(holds_rows({{*Date::parse("2026-01-05")}}, {{"2026-01-05T00:00:00"}}, false));
  EXPECT_FALSE(holds_rows({{*Date::parse("2026-01-05")}}, {{"2026-01-05T00:00:01"}}, false));
}

TEST(HoldsRows, TakesDigitsForANumberUnlessTheyAreACode) {
  EXPECT_TRUE(holds_rows({{12.5}}, {{"12.50"}}, false));
  EXPECT_FALSE(holds_rows({{7.0}}, {{"007"}}, false));
}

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

}  // namespace
}  // namespace glossa::evals
