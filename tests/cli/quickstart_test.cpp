// Snowflake's own tutorial for Cortex Analyst, read from ../shared.

#include <gtest/gtest.h>

#include "cli/real_program.h"

namespace glossa {
namespace {

const std::string kFolder = "../shared/corpus/quickstart/";
const std::string kSchema = "cortex_analyst_demo.revenue_timeseries";
constexpr double kRevenue = 2'231'740.09;

double sum_of_last_column(const Json& answer) {
  double sum = 0;
  for (const Json& row : answer.at("rows")) sum += row.back().get<double>();
  return sum;
}

bool warns_of_key(const Json& answer) { return dump(answer.at("warnings")).contains("duplicate_key"); }

TEST(Quickstart, AnswersItsQuestionsDespiteARepeatedKey) {
  if (!std::filesystem::exists(kFolder)) GTEST_SKIP() << kFolder << " is absent";
  const Program glossa;
  glossa.json({"sql",
               "CREATE DATABASE cortex_analyst_demo; CREATE SCHEMA revenue_timeseries;"
               "CREATE TABLE daily_revenue (date DATE, revenue FLOAT, cogs FLOAT, forecasted_revenue FLOAT, "
               "product_id INT, region_id INT); CREATE TABLE product_dim (product_id INT, product_line VARCHAR);"
               "CREATE TABLE region_dim (region_id INT, sales_region VARCHAR, state VARCHAR)"});
  glossa.json({"load", kFolder + "daily_revenue.csv", "--into", kSchema + ".daily_revenue"});
  glossa.json({"load", kFolder + "product.csv", "--into", kSchema + ".product_dim"});
  glossa.json({"load", kFolder + "region.csv", "--into", kSchema + ".region_dim"});
  EXPECT_TRUE(
      glossa.run({"apply", kFolder + "revenue_timeseries.yaml"}).err.contains("REGION (REGION_ID) is not unique"));

  EXPECT_NEAR(sum_of_last_column(glossa.json({"ask", "total revenue"})), kRevenue, 0.005);
  const Json by_region = glossa.json({"ask", "revenue by sales region"});
  EXPECT_NEAR(sum_of_last_column(by_region), kRevenue, 0.005);
  EXPECT_TRUE(warns_of_key(by_region));
  const Json monthly = glossa.json({"ask", "monthly profit in 2024"});
  const Json by_hand = glossa.json(
      {"sql", "SELECT SUM(revenue - cogs) FROM daily_revenue WHERE YEAR(date) = 2024", "--schema", kSchema});
  EXPECT_EQ(monthly["rows"].size(), 11U);
  EXPECT_NEAR(sum_of_last_column(monthly), sum_of_last_column(by_hand), 0.005);

  // A key is checked again when its data changes.
  EXPECT_FALSE(warns_of_key(glossa.json({"ask", "revenue by product line"})));
  glossa.json({"sql", "INSERT INTO product_dim VALUES (1, 'Electronics')", "--schema", kSchema});
  const Json by_line = glossa.json({"ask", "revenue by product line"});
  EXPECT_NEAR(sum_of_last_column(by_line), kRevenue, 0.005);
  EXPECT_TRUE(warns_of_key(by_line));
  glossa.json({"sql", "INSERT INTO product_dim VALUES (1, 'Garden')", "--schema", kSchema});
  const Json refused = glossa.run({"ask", "revenue by product line", "--format", "json"}).json();
  EXPECT_TRUE(refused["rows"].empty() && dump(refused["text"]).contains("PRODUCT (PRODUCT_ID)")) << refused;
}

}  // namespace
}  // namespace glossa
