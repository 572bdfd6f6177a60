#include "evals/compare.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "base/error.h"

namespace glossa::evals {
namespace {

bool same(const Value& actual, const Value& expected) { return holds_rows({{actual}}, {{expected}}); }

TEST(HoldsRows, MatchesColumnsByValueAndAllowsExtraOnes) {
  const std::vector<Row> actual = {{std::int64_t{7}, Decimal{"1.50"}, "a"}, {std::int64_t{8}, Value(), "b"}};
  EXPECT_TRUE(holds_rows(actual, {{"b", Value()}, {"a", 1.5000001}}));
  EXPECT_FALSE(holds_rows(actual, {{"b", 1.5}, {"a", Value()}}));
  EXPECT_FALSE(holds_rows(actual, {{"a", 1.5}}));
  EXPECT_FALSE(holds_rows({{1.0}}, {{1.0, 1.0}}));
  EXPECT_FALSE(holds_rows({{"a"}, {"a"}, {"b"}}, {{"a"}, {"b"}, {"b"}}));
}

TEST(HoldsRows, AllowsRoundingButNoOtherFigure) {
  EXPECT_TRUE(same(1.0 / 3, 0.333333));
  EXPECT_TRUE(same(Decimal{"1336688.07"}, 1336688.0699999));
  EXPECT_TRUE(same(Decimal{"1234567890123.45"}, 1234567890120.0));
  EXPECT_TRUE(same(Decimal{"4.00"}, std::int64_t{4}));
  EXPECT_FALSE(same(Decimal{"1336688.08"}, 1336688.07));
  EXPECT_FALSE(same(std::int64_t{2'000'001}, 2'000'000.0));
  EXPECT_FALSE(same(std::int64_t{9'007'199'254'740'993}, Decimal{"9007199254740992"}));
  EXPECT_FALSE(same(HUGE_VAL, 5.0));
  EXPECT_TRUE(same(std::nan(""), std::nan("")));
}

TEST(HoldsRows, TellsTypesApartUnlessOnlyTheSpellingDiffers) {
  EXPECT_TRUE(same(*Date::parse("2026-01-05"), "2026-01-05T00:00:00"));
  EXPECT_FALSE(same(*Date::parse("2026-01-05"), "2026-01-05T00:00:01"));
  EXPECT_TRUE(same(12.5, "12.50"));
  EXPECT_FALSE(same(7.0, "007"));
  EXPECT_FALSE(same("1.1", "1.10"));
  EXPECT_TRUE(same(true, JsonText{"true"}));
  EXPECT_TRUE(same(JsonText{R"("a")"}, "a"));
  EXPECT_TRUE(same(JsonText{R"({"b": 1, "a": [2]})"}, JsonText{R"({"a":[2],"b":1})"}));
  for (const Value& other : Row{0.0, "", "NULL", false}) EXPECT_FALSE(same(Value(), other));
}

TEST(HoldsRows, PairsRowsWhoseFiguresAreClose) {
  EXPECT_TRUE(holds_rows({{0.12344, "b"}, {0.12341, "a"}}, {{0.12341, "a"}, {0.12344, "b"}}));
  EXPECT_FALSE(holds_rows({{0.12344, "a"}, {0.12341, "b"}}, {{0.12341, "a"}, {0.12344, "b"}}));
  EXPECT_TRUE(holds_rows({{0.00004999, 2.0}, {0.00005001, 1.0}}, {{0.00005, 1.0}, {0.00005, 2.0}}));
}

TEST(HoldsRows, LetsTiesSwapOnlyIfTheOrderNamesItsColumns) {
  const std::vector<Row> expected = {{"a", 5.0}, {"b", 5.0}, {"c", 3.0}};
  const std::vector<Row> swapped = {{5.0, "b"}, {5.0, "a"}, {3.0, "c"}};
  EXPECT_FALSE(holds_rows(swapped, expected, {.by_all = true}));
  EXPECT_TRUE(holds_rows(swapped, expected, {.by = {1}}));
  EXPECT_FALSE(holds_rows({{3.0, "c"}, {5.0, "b"}, {5.0, "a"}}, expected, {.by = {1}}));
  EXPECT_FALSE(holds_rows({{5.0, "c"}, {5.0, "a"}, {3.0, "b"}}, expected, {.by = {1}}));
  EXPECT_THROW(holds_rows(swapped, expected, {.by = {2}}), Error);
}

// Any of the first columns fits any, and only the last shows that none does.
TEST(HoldsRows, GivesUpOnColumnsThatPairInEndlessWays) {
  constexpr std::size_t kSize = 12;
  std::vector<Row> actual(kSize, Row(kSize, 0.0));
  for (std::size_t i = 0; i < kSize; ++i) actual[i][i] = 1.0;
  std::vector<Row> expected = actual;
  std::swap(expected.front().back(), expected.back().back());
  EXPECT_THROW(holds_rows(actual, expected), Error);
}

bool holds_by_trying_every_order(const std::vector<Row>& actual, const std::vector<Row>& expected) {
  std::vector<std::size_t> columns(actual.front().size());
  std::iota(columns.begin(), columns.end(), 0);
  do {
    std::vector<Row> chosen(actual.size());
    for (std::size_t row = 0; row < actual.size(); ++row) {
      for (std::size_t i = 0; i < expected.front().size(); ++i) chosen[row].push_back(actual[row][columns[i]]);
    }
    if (std::ranges::is_permutation(chosen, expected)) return true;
  } while (std::ranges::next_permutation(columns).found);
  return false;
}

TEST(HoldsRows, AgreesWithTryingEveryOrderOfColumns) {
  std::mt19937 random(1);
  const auto table = [&](std::size_t width) {
    std::vector<Row> rows(4, Row(width));
    for (Row& row : rows) std::ranges::generate(row, [&] { return random() % 2 == 0 ? Value() : Value(1.0); });
    return rows;
  };
  int held = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    const std::vector<Row> actual = table(4);
    const std::vector<Row> expected = table(2 + (trial % 2));
    ASSERT_EQ(holds_rows(actual, expected), holds_by_trying_every_order(actual, expected)) << trial;
    held += holds_rows(actual, expected) ? 1 : 0;
  }
  EXPECT_GT(held, 200);
  EXPECT_LT(held, 1800);
}

}  // namespace
}  // namespace glossa::evals
